"""From the mesh of a head to its HRTF."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from auricle.acoustics.directions import (
    as_directions,
    default_directions,
    in_right_units,
    to_cartesian,
    with_mirror_images,
)
from auricle.acoustics.hrtf import Hrtf, both_ears
from auricle.batch.runner import Batch, Progress
from auricle.core import Floats, InputError, Ints, Surface
from auricle.io.directions import read_directions
from auricle.mesh.places import inside, nearest
from auricle.mesh.splitting import edge_lengths
from auricle.workflows.band import Band
from auricle.workflows.head import prepare_head
from auricle.workflows.hrtf_files import HrtfFiles
from auricle.workflows.solving import METHOD, Plan, plan, solved_hrtfs, swept_hrtfs

log = logging.getLogger(__name__)


def simulate_hrtf(
    head: str | Path | Surface,
    out: str | Path | None = None,
    *,
    left: ArrayLike | None = None,
    right: ArrayLike | None = None,
    frequencies: ArrayLike | None = None,
    directions: str | Path | ArrayLike | None = None,
    remesh: Literal["graded", "uniform"] | None = "graded",
    refinement: float = 1.0,
    max_frequency: float | None = None,
    sampling_rate: float | None = None,
    unit: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    announce: Callable[[Plan], None] | None = None,
) -> Hrtf:
    """The HRTF of a rigid head, about every 100 Hz from 0 to `max_frequency` (20 kHz), or at exactly `frequencies`.

    `left` and `right` are microphones in the file's frame and unit; without either, both are found. `directions` is a
    SOFA or CSV file, or rows of azimuth, elevation and distance. `refinement` divides the lengths of remeshed edges.
    `announce` is given the forecast before the first solve. With `out`, a SOFA file and a picture of the microphones
    are written, and a run that was cut short resumes.
    """
    band = Band.of(frequencies, max_frequency, sampling_rate)
    files = None if out is None else HrtfFiles(Path(out))
    if files:
        files.require_free(head, directions)
    wanted = read_wanted(directions)
    prepared = prepare_head(
        head, unit=unit, left=left, right=right, remesh=remesh, max_frequency=band.mesh_frequency, refinement=refinement
    )
    ears = prepared.ears
    for remark in prepared.remarks:
        log.warning("%s", remark)
    mirroring = len(ears) == 1 and left is None and right is None
    around, opposite = with_mirror_images(wanted)
    solved = around if mirroring else wanted
    for ear in ears:
        require_clear(solved, ear.surface)

    with Batch(workers, files.work if files else None, progress, scheduler) as batch:
        expected = plan(ears, band, batch)
        if files:
            files.write_picture(ears)
        if announce:
            announce(expected)
        named = {f"{ear.ear} ear": ear for ear in ears}
        found = list((swept_hrtfs if band.swept else solved_hrtfs)(named, band, solved, batch).values())
    record = [METHOD, *(line for each in found for line in each.record)]
    record += [f"Remeshing: {remesh or 'none'}.", *(f"Mesh: {remark}" for remark in prepared.remarks)]
    if mirroring:
        result = with_mirrored_ear(found[0], opposite, record)
    else:
        result = both_ears(found[0], found[1], record) if found[1:] else replace(found[0], record=tuple(record))
    if files:
        files.finish(result, band.sampling_rate)
    return result


hrtf = simulate_hrtf


def with_mirrored_ear(one: Hrtf, opposite: Ints, record: Sequence[str]) -> Hrtf:
    """Renderers need two ears. `one` was solved at the directions that `with_mirror_images` gave with `opposite`."""
    own = one.subset(np.arange(len(opposite)))
    image = replace(one.subset(opposite).mirrored(), directions=own.directions)
    left, right = (own, image) if own.ears == ("left",) else (image, own)
    return both_ears(left, right, (f"The {image.ears[0]} ear is the mirror image of the {own.ears[0]}.", *record))


def read_wanted(given: str | Path | ArrayLike | None) -> Floats:
    if given is None:
        return default_directions()
    return read_directions(given) if isinstance(given, str | Path) else in_right_units(as_directions(given))


def require_clear(directions: Floats, surface: Surface) -> None:
    """Within an edge's length of the skin, the field of the triangles is not that of the head."""
    points = to_cartesian(directions) * 1000
    distances, faces, _ = nearest(points, surface)
    edges = edge_lengths(surface)[faces].max(axis=1)
    if len(bad := np.flatnonzero((distances < edges) | inside(points, surface))):
        raise InputError(
            "direction {} (azimuth {:g}, elevation {:g}, at {:g} m) is inside the head, or within a triangle's length "
            "of its skin ({} of the {} are)".format(bad[0] + 1, *directions[bad[0]], len(bad), len(points))
        )
