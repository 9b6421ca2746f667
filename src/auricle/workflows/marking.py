"""Giving the scans of a run their landmarks, before the long work."""

import logging
from dataclasses import replace

from auricle.batch.runner import Batch, Failure
from auricle.core import InputError, Landmarks
from auricle.correspondence.spline import require_spread
from auricle.workflows.inputs import Marks
from auricle.workflows.marks import Specimens, on_scan
from auricle.workflows.screening import Screened
from auricle.workflows.sources import Source
from auricle.workflows.table_rows import first_few

log = logging.getLogger("auricle")


def mark(scans: Screened, specimens: Specimens, batch: Batch, needed: bool, template_id: str | None = None) -> Screened:
    """Give each entry its landmarks. Where they are `needed`, a scan without good ones fails; else it is doubtful."""
    ids = [entry.id for entry in scans.entries]
    if not specimens.keys() & {*ids, None if needed else template_id}:
        raise InputError(
            f"no landmarks have the id of a scan: they have ids such as {next(iter(specimens))!r}, "
            f"and the scans such as {ids[0]!r}"
        )
    if unknown := [name for name in specimens if name not in {*ids, template_id}]:
        log.warning("these ids have landmarks but name no scan: %s", first_few(unknown))
    usable = [entry for entry in scans.entries if entry.id in scans.sizes]
    having = [entry for entry in usable if entry.id in specimens]
    calls = [(entry.source, specimens[entry.id], needed) for entry in having]
    checks = batch.map("Checking landmarks", _check, calls) if calls else []
    found = dict(zip((entry.id for entry in having), checks, strict=True))
    marks, faults = {}, {}
    for entry in usable:
        check = found.get(entry.id, Failure("it has no landmarks") if needed else Marks())
        if isinstance(check, Failure) and needed:
            log.warning("%s: %s", entry.id, check.reason)
            faults[entry.id] = check.reason
            continue
        marks[entry.id] = (
            Marks(doubts=(f"{check.reason}; fitted without them",)) if isinstance(check, Failure) else check
        )
        for text in marks[entry.id].doubts:
            log.warning("%s: %s", entry.id, text)
    if turned := [name for name, each in marks.items() if each.remarks]:
        log.warning("these have landmarks in Slicer's other frame (RAS against LPS), now turned: %s", first_few(turned))
    return Screened(
        [replace(entry, marks=marks.get(entry.id, Marks())) for entry in scans.entries],
        {name: size for name, size in scans.sizes.items() if name not in faults},
        scans.faults | faults,
    )


def _check(source: Source, landmarks: Landmarks, for_spline: bool) -> Marks:
    marks = on_scan(landmarks, source.read())
    if for_spline and marks.landmarks:
        require_spread(marks.landmarks, "its")
    return marks
