"""From a scan of a listener's ear to that listener's HRTF."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from auricle.acoustics.directions import with_mirror_images
from auricle.acoustics.hrtf import Hrtf, both_ears
from auricle.anatomy.names import SIDE_WORDS, Side
from auricle.batch.runner import Batch, Failure, Progress, results_of
from auricle.core import InputError, Surface, Transform
from auricle.io.scans import Scan
from auricle.workflows.band import PAPER_FREQUENCY, Band, require_positive
from auricle.workflows.hrtf import read_wanted, require_clear
from auricle.workflows.hrtf_files import HrtfFiles
from auricle.workflows.inputs import Entry, list_entries
from auricle.workflows.scan_fit import Fitted, Outcome, fit_entries
from auricle.workflows.shapes import Model, opened
from auricle.workflows.solving import METHOD, Plan, plan, swept_hrtfs
from auricle.workflows.wearer import Head, ear_space, find_hosts, meshed, put_on

Ears = str | Path | Scan | Sequence[str | Path | Scan]

ORDINALS = ("first", "second")

log = logging.getLogger(__name__)


def personalize(
    model: Model,
    ears: Ears,
    out: str | Path | None = None,
    *,
    head: Head = None,
    directions: str | Path | ArrayLike | None = None,
    refinement: float = 1.0,
    max_frequency: float = PAPER_FREQUENCY,
    sampling_rate: float | None = None,
    unit: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    announce: Callable[[Plan], None] | None = None,
) -> Hrtf:
    """The HRTF of `head`, by default a made-up one, wearing a listener's ears at their own size.

    `ears` is one scan or one of each side, in any pose. With one, the other ear is its mirror image. The other
    arguments and the files written are those of `simulate_hrtf`.
    """
    require_positive("refinement", refinement)
    band, wanted = Band.of(None, max_frequency, sampling_rate), read_wanted(directions)
    entries = _entries(ears, unit)
    files = None if out is None else HrtfFiles(Path(out))
    if files:
        files.require_free(head, directions, *(entry.source.place for entry in entries))
    model = opened(model)
    space = ear_space(model)

    with Batch(workers, files.work if files else None, progress, scheduler) as batch:
        scans = _by_side(fit_entries(entries, space, model.placement, batch))
        names, hosts = [f"{SIDE_WORDS[side]} ear" for side in scans], find_hosts(head, unit, scans)
        calls = [
            (host, _as_left_ear(scan, space.template), space, model.placement)
            for host, scan in zip(hosts, scans.values(), strict=True)
        ]
        wearers = results_of(batch.map("Putting ears on the head", put_on, calls), names)
        jobs = [(wearer, Transform(), band.mesh_frequency, refinement) for wearer in wearers]
        meshes = dict(zip(names, results_of(batch.map("Meshing", meshed, jobs), names), strict=True))

        around, opposite = with_mirror_images(wanted)
        for mesh in meshes.values():
            require_clear(around, mesh.surface)
        expected = plan(list(meshes.values()), band, batch)
        if files:
            shown = [
                mesh if side == "L" else mesh.moved(Transform.mirror())
                for side, mesh in zip(scans, meshes.values(), strict=True)
            ]
            files.write_picture(shown)
        if announce:
            announce(expected)
        found = list(swept_hrtfs(meshes, band, around, batch).values())

    # Every ear was solved as a left one.
    left, right = found[0].subset(np.arange(len(wanted))), found[-1].subset(opposite).mirrored()
    record = [*_on_scans(scans), *dict.fromkeys(fact for host in hosts for fact in host.facts), METHOD]
    record += [*(wearer.fact for wearer in wearers), *(line for each in found for line in each.record)]
    result = both_ears(left, right, record)
    if files:
        files.finish(result, band.sampling_rate)
    return result


def _entries(ears: Ears, unit: str | None) -> list[Entry]:
    given = [ears] if isinstance(ears, str | Path | Scan) else ears
    entries = [
        entry for each in given for entry in list_entries([each] if isinstance(each, Scan) else each, None, unit)
    ]
    if not 1 <= len(entries) <= 2:
        raise InputError(f"a listener has one or two ear scans, and {len(entries)} were given")
    if entries[1:] and entries[0].id == entries[1].id:  # as in left/ear.stl and right/ear.stl
        return [replace(entry, id=f"{entry.id} ({order})") for entry, order in zip(entries, ORDINALS, strict=True)]
    return entries


def _by_side(outcomes: Sequence[Outcome]) -> dict[Side, Outcome]:
    """Left first, by their shapes. Of a whole head, one good ear is enough."""
    good = [each for each in outcomes if isinstance(each.fitted, Fitted) and not each.entry.source.coarse]
    found: dict[Side, Outcome] = {}
    for each in outcomes:
        entry, fitted = each.entry, each.fitted
        if isinstance(fitted, Failure) or entry.source.coarse:
            if not (entry.source.crop and any(other.entry.source.place == entry.source.place for other in good)):
                raise InputError(f"{entry.id}: {fitted.reason if isinstance(fitted, Failure) else each.doubts[0]}")
        elif other := found.get(fitted.pose.side):
            raise InputError(
                f"{other.entry.id} and {entry.id} both have the shape of a {SIDE_WORDS[fitted.pose.side]} ear"
            )
        else:
            found[fitted.pose.side] = each
            if fitted.unit not in ("mm", entry.source.unit):
                log.warning("%s is taken to be in %s, by its size; --unit states the unit", entry.id, fitted.unit)
        for doubt in each.doubts:
            log.warning("%s: %s", entry.id, doubt)
    return dict(sorted(found.items()))


def _as_left_ear(scan: Outcome, template: Surface) -> Surface:
    """The template laid on the scan, with the size that alignment took out."""
    assert isinstance(scan.fitted, Fitted)
    back = scan.fitted.transform.inverse()
    return (Transform.mirror() @ back if back.mirrors else back).apply(template.with_vertices(scan.fitted.vertices))


def _on_scans(scans: dict[Side, Outcome]) -> list[str]:
    lines = []
    for side, word in SIDE_WORDS.items():
        if side not in scans:
            lines.append(f"The {word} ear has no usable scan: it is the mirror image of the other.")
        else:
            doubts = "; ".join(scans[side].doubts)
            lines.append(f"The {word} ear is from a scan{f' that is doubtful: {doubts}' if doubts else ''}.")
    return lines
