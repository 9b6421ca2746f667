"""Joining landmarks to scans, and checking them against their surfaces before the long work."""

import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from auricle.align.naming import rows_in
from auricle.core import Floats, InputError, Landmarks, Surface, Transform
from auricle.io.landmarks import landmark_files, read_landmarks
from auricle.io.scans import Paths, Scan
from auricle.io.units import MM_PER_UNIT
from auricle.lddmm.matching import MatchOptions
from auricle.mesh.parts import diagonal
from auricle.mesh.places import nearest
from auricle.workflows.inputs import Marks
from auricle.workflows.table_rows import first_few

GivenLandmarks = Paths | Mapping[str, Landmarks]
Specimens = Mapping[str, Landmarks]

REACH = 0.3  # in feature sizes: how far from its surface a landmark may lie
PLAINLY = 4  # another frame must bring the landmarks this many times nearer
OTHER_FRAME = Transform.of(np.diag([-1.0, -1.0, 1.0]))  # RAS to LPS, and back

log = logging.getLogger("auricle")


def specimens_of(given: GivenLandmarks | None) -> Specimens:
    """Sets of 3D landmarks by id, all with the same names."""
    if given is None:
        return {}
    specimens = given if isinstance(given, Mapping) else read_landmarks(given)
    if not specimens:
        raise InputError("there are no landmarks")
    first = next(iter(specimens))
    for name, landmarks in specimens.items():
        if landmarks.dimension != 3:
            raise InputError(f"the landmarks of {name} are 2D, and a surface needs 3D ones")
        if landmarks.names != specimens[first].names:
            raise InputError(f"the landmarks of {name} are not named as those of {first}")
    return specimens


def files_of(given: GivenLandmarks | None) -> list[Path]:
    return [] if given is None or isinstance(given, Mapping) else landmark_files(given)


def named_as(specimens: Specimens, model: Landmarks) -> Specimens:
    """In the order of a model's landmarks: by name, or by position where either set is only numbered."""
    first = next(iter(specimens.values()))
    found = rows_in(first, model, ("each scan", "the model"))
    if not found:
        raise InputError(f"the model's landmarks are named {first_few(model.names)}, and not {first_few(first.names)}")
    if unknown := [name for row, name in enumerate(first.names) if row not in found.values()]:
        log.warning("the model has no landmarks named %s, so they are not used", first_few(unknown))
    rows = [found.get(name, -1) for name in model.names]
    gap = np.full((1, 3), np.nan)
    return {name: model.with_points(np.vstack([each.points, gap])[rows]) for name, each in specimens.items()}


def reach_on(surface: Surface) -> float:
    """How far from this surface a landmark may lie, in mm."""
    return REACH * MatchOptions().sized_for(diagonal(surface)).width


def on_scan(landmarks: Landmarks, scan: Scan) -> Marks:
    """From the file's unit to mm. A few that are far off the surface become missing; most are an InputError."""
    if landmarks.missing.all():
        raise InputError("none of its landmarks was placed")
    reach, in_mm, remarks = reach_on(scan.surface), Transform.of(scan.mm_per_unit).apply(landmarks), []
    gaps = _gaps(in_mm, scan.surface)
    if gaps.max() > reach:
        turned = _gaps(OTHER_FRAME.apply(in_mm), scan.surface)
        if (
            PLAINLY * np.median(turned) < np.minimum(np.median(gaps), reach)
            and (turned > reach).sum() < (gaps > reach).sum()
        ):
            in_mm, gaps = OTHER_FRAME.apply(in_mm), turned
            remarks.append("its landmarks were in Slicer's other frame (RAS against LPS), and were turned")
    far = np.flatnonzero(~landmarks.missing)[gaps > reach]
    if 2 * len(far) >= len(gaps):
        hint = _hint(landmarks, scan, reach)
        raise InputError(f"its landmarks are far off its surface ({gaps.mean():.1f} mm on average){hint}")
    points, names = np.array(in_mm.points), first_few([landmarks.names[number] for number in far])
    points[far] = np.nan
    doubts = [f"landmarks up to {gaps.max():.1f} mm off its surface were left out: {names}"] if len(far) else []
    return Marks(landmarks.with_points(points), tuple(remarks), tuple(doubts))


def on_template(landmarks: Landmarks, scan: Scan, name: str) -> Landmarks:
    """As `on_scan`, for a surface that has no row in the results: all that is odd is said at once."""
    try:
        marks = on_scan(landmarks, scan)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    for text in (*marks.remarks, *marks.doubts):
        log.warning("%s: %s", name, text)
    assert marks.landmarks is not None
    return marks.landmarks


def _gaps(landmarks: Landmarks, surface: Surface) -> Floats:
    return nearest(landmarks.points[~landmarks.missing], surface)[0]


def _hint(landmarks: Landmarks, scan: Scan, reach: float) -> str:
    for unit, scale in MM_PER_UNIT.items():
        for frame in (Transform(), OTHER_FRAME):
            if np.median(_gaps((frame @ Transform.of(scale)).apply(landmarks), scan.surface)) < reach / 2:
                ways = [f"in {unit}, but must have the scan's unit, {scan.unit}"] * (unit != scan.unit)
                ways += ["in Slicer's other frame (RAS against LPS)"] * (frame is OTHER_FRAME)
                return f"; they would fit {', and '.join(ways)}" if ways else ""
    return ""
