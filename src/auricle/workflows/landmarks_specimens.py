"""The specimens of a landmark study: what the table says of each, what is wrong with it, and its hand."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from auricle.align.generalised import ROUNDING, mirrored
from auricle.align.handedness import hands
from auricle.align.missing import LEAST_PLACED, placed_mean
from auricle.anatomy.names import Side, person_in_name, side_in_name
from auricle.core import Floats, InputError, Landmarks
from auricle.model.results import Status
from auricle.workflows.table_rows import first_few, rows_by_id

THIN = 1e-5  # of a specimen's length: about the rounding of a text file
SOLID = 1e-2
FAILING_GAPS, DOUBTFUL_GAPS = 0.5, 0.25  # as shares of the landmarks

log = logging.getLogger("auricle")


@dataclass(frozen=True, eq=False)
class Specimen:
    """One row of `scans.csv`. A failed specimen has a `fault`, and no size, distance or scores.

    `landmarks` are in the file's frame, with any gaps filled, but `mirrored` if it was a right one among left ones.
    `size` is the centroid size. `distance` is from the mean: Riemannian, or without scaling in the files' unit.
    """

    id: str
    landmarks: Landmarks = field(repr=False)
    side: Side | None = None
    person: str = ""
    groups: Mapping[str, str] = field(default_factory=dict)
    fault: str = ""
    doubts: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    mirrored: bool = False
    size: float | None = None
    distance: float | None = None
    outlier: bool | None = None
    scores: Floats | None = field(default=None, repr=False)

    @property
    def status(self) -> Status:
        return "failed" if self.fault else "doubtful" if self.doubts else "ok"

    @property
    def reason(self) -> str:
        return self.fault or "; ".join(self.doubts)

    def doubted(self, *doubts: str) -> Specimen:
        return replace(self, doubts=(*self.doubts, *doubts)) if doubts else self

    def remarked(self, remark: str) -> Specimen:
        return replace(self, remarks=(*self.remarks, remark))


def list_specimens(landmarks: Mapping[str, Landmarks], table: str | Path | None) -> list[Specimen]:
    """As for scans, the table's side and person come before those in a name."""
    rows = rows_by_id(table, landmarks) if table is not None else {}
    specimens = []
    for name, own in landmarks.items():
        cells = dict(rows.get(name, {}))
        side, person = side_in_name(cells.pop("side", "")), cells.pop("person", "")
        specimens.append(Specimen(name, own, side or side_in_name(name), person or person_in_name(name), cells))
    return specimens


def stacked(specimens: Sequence[Specimen]) -> Floats:
    return np.array([specimen.landmarks.points for specimen in specimens])


def screened(specimens: Sequence[Specimen]) -> list[Specimen]:
    """Each with its fault or its doubts, and without the landmarks that no usable specimen has."""
    if (count := len(specimens[0].landmarks.names)) < LEAST_PLACED:
        raise InputError(f"a shape needs at least {LEAST_PLACED} landmarks, and the specimens have {count}")
    specimens = _without_unused(specimens)
    extents = np.array([_extents(specimen.landmarks) for specimen in specimens])
    solid = specimens[0].landmarks.dimension == 3 and bool(np.median(extents[:, -1] / _lengths(extents)) > SOLID)
    specimens = [
        replace(each, fault=_fault(each.landmarks, own, solid)) for each, own in zip(specimens, extents, strict=True)
    ]
    require_two(specimens)
    if extents.shape[1] == 3 and (extents[:, 2] <= THIN * extents[:, 0]).all():
        log.warning("every specimen's landmarks lie in a plane, so a mirror image passes for a specimen turned over")
    return with_copies(_with_coincidences([_with_gaps(specimen) for specimen in _without_unused(specimens)]))


def alone(specimen: Specimen) -> Specimen:
    """With the doubts that need no others to compare it with. A fault is an InputError."""
    if fault := _fault(specimen.landmarks, _extents(specimen.landmarks), solid=False):
        raise InputError(fault)
    return _with_gaps(specimen)


def of_one_hand(specimens: Sequence[Specimen]) -> list[Specimen]:
    """Where there are both sides, mirror the right ones. Any other that looks mirrored is doubtful."""
    points = stacked(specimens)
    looks = hands(points, placed_mean(points, reflect=True))
    left, right = (np.array([specimen.side == side for specimen in specimens]) for side in "LR")
    if not (left.any() and right.any()):
        left, right = np.ones_like(left), np.zeros_like(right)
    looks *= np.sign(looks[left].sum() or -looks[right].sum() or looks[np.abs(looks).argmax()])
    # Right specimens are often mirrored before they are digitised, and must not be mirrored back.
    if looks[right].sum() > 0:
        log.warning("right specimens that already have the hand of the left ones were not mirrored")
        right &= looks < 0
    return [_handed(*each) for each in zip(specimens, looks.tolist(), right.tolist(), strict=True)]


def _handed(specimen: Specimen, look: int, to_mirror: bool) -> Specimen:
    if to_mirror and look > 0:
        return specimen.doubted("it is labelled right but has the hand of the left ones, so it was not mirrored")
    if to_mirror:
        landmarks = specimen.landmarks.with_points(mirrored(specimen.landmarks.points))
        return replace(specimen, landmarks=landmarks, mirrored=True).remarked("mirrored, as a right one")
    if look < 0:
        return specimen.doubted("it looks mirrored; check its side and its numbering, or allow --reflect")
    return specimen


def with_copies(specimens: Sequence[Specimen]) -> list[Specimen]:
    """No two measurements agree in every digit. Copies would count as evidence, and make a cluster of their own."""
    originals: dict[bytes, str] = {}

    def judged(specimen: Specimen) -> Specimen:
        original = originals.setdefault(specimen.landmarks.points.tobytes(), specimen.id)
        return specimen if original == specimen.id else specimen.doubted(f"it is an exact copy of {original}")

    return [specimen if specimen.fault else judged(specimen) for specimen in specimens]


def require_two(specimens: Sequence[Specimen]) -> None:
    faults = [f"{specimen.id}: {specimen.fault}" for specimen in specimens if specimen.fault]
    if len(specimens) - len(faults) < 2:
        cause = f"{len(faults)} of the {len(specimens)} failed:" if faults else f"there is only {specimens[0].id!r}"
        raise InputError("\n".join([f"a model needs at least two usable specimens, and {cause}", *faults[:5]]))


def _without_unused(specimens: Sequence[Specimen]) -> Sequence[Specimen]:
    used = ~np.all([specimen.landmarks.missing for specimen in specimens if not specimen.fault], axis=0)
    if used.all() or not used.any():
        return specimens
    names = np.array(specimens[0].landmarks.names)
    log.warning("landmarks that no usable specimen has were left out: %s", first_few(names[~used].tolist()))
    kept = tuple(names[used].tolist())
    return [replace(each, landmarks=Landmarks(each.landmarks.points[used], kept)) for each in specimens]


def _extents(landmarks: Landmarks) -> Floats:
    """The spread along each principal axis, longest first."""
    placed, extents = landmarks.points[~landmarks.missing], np.zeros(landmarks.dimension)
    if len(placed) >= LEAST_PLACED:
        extents = np.linalg.svd(placed - placed.mean(axis=0), compute_uv=False)
        extents *= extents[0] > ROUNDING * np.abs(placed).max()
    return extents


def _lengths(extents: Floats) -> Floats:
    return np.maximum(extents[:, 0], np.finfo(float).tiny)


def _fault(landmarks: Landmarks, extents: Floats, solid: bool) -> str:
    """`solid` says that the others are far from flat."""
    count, gaps = len(landmarks.names), int(landmarks.missing.sum())
    if gaps > FAILING_GAPS * count or count - gaps < LEAST_PLACED:
        return f"it has only {count - gaps} of the {count} landmarks"
    if not extents[0]:
        return "its landmarks all lie in one place"
    if extents[1] <= THIN * extents[0]:
        return "its landmarks all lie on one line"
    if solid and not gaps and extents[2] <= THIN * extents[0]:
        return "its landmarks all lie in one plane, and those of the others do not"
    return ""


def _with_gaps(specimen: Specimen) -> Specimen:
    names, missing = specimen.landmarks.names, specimen.landmarks.missing
    if specimen.fault or not missing.any():
        return specimen
    if missing.mean() > DOUBTFUL_GAPS:
        specimen = specimen.doubted(f"{missing.sum()} of its {len(names)} landmarks are estimates")
    return specimen.remarked(f"missing and estimated: {', '.join(names[row] for row in np.flatnonzero(missing))}")


def _with_coincidences(specimens: Sequence[Specimen]) -> list[Specimen]:
    """Two landmarks in one place are a slip, unless most specimens have them so, as where two curves meet."""
    found = [[] if specimen.fault else _coincident(specimen.landmarks) for specimen in specimens]
    counts = Counter(pair for pairs in found for pair in pairs)
    usual = [pair for pair, count in counts.items() if count > sum(not each.fault for each in specimens) / 2]
    if usual:
        log.warning("landmarks that coincide in most specimens count twice: %s", first_few(usual))
    odd = ([pair for pair in pairs if pair not in usual] for pairs in found)
    return [
        specimen.doubted(f"landmarks {first_few(pairs)} coincide") if pairs else specimen
        for specimen, pairs in zip(specimens, odd, strict=True)
    ]


def _coincident(landmarks: Landmarks) -> list[str]:
    rows = np.flatnonzero(~landmarks.missing)
    points = landmarks.points[rows]
    pairs = sorted(KDTree(points).query_pairs(THIN * np.ptp(points, axis=0).max()))
    return [f"{landmarks.names[rows[first]]} and {landmarks.names[rows[second]]}" for first, second in pairs]
