"""Turning a mesh as stored into a surface that can be measured."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auricle.core import Floats, InputError, Ints, Surface, summed_by
from auricle.mesh.orientation import inward_faces, reverse_faces
from auricle.mesh.parts import diagonal, part_labels

FLATNESS = 1e-10  # area over squared side, below which a face is a line but for rounding
DEBRIS_SHARE = 0.1  # of the largest part's area
FAR_DEBRIS_SHARE = 0.5
FAR_DIAGONALS = 2.0


@dataclass(frozen=True)
class Cleaned:
    """A clean surface, and what had to be done to get it."""

    surface: Surface
    remarks: tuple[str, ...]


def clean(surface: Surface) -> Cleaned:
    """Weld, drop what is not surface, and wind every face outward, in any unit and pose.

    The vertices and faces that remain keep their order and position. Raises `InputError` if no face has an area.
    """
    tidy = tidied(surface)
    inward = inward_faces(tidy.surface)
    if inward.all():
        remarks = ["inside out, so turned outward"]
    else:
        remarks = counted(inward.sum(), "flipped face turned outward", "flipped faces turned outward")
    return Cleaned(reverse_faces(tidy.surface, inward), (*tidy.remarks, *remarks))


def counted(count: int | np.integer, one: str, many: str) -> list[str]:
    """A remark on that many things, or none if there are none."""
    return [f"{count} {one if count == 1 else many}"] if count else []


def tidied(surface: Surface) -> Cleaned:
    """As `clean`, but the faces keep their winding, which spares most of the work."""
    remarks: list[str] = []

    def remark(count: int | np.integer, one: str, many: str) -> None:
        remarks.extend(counted(count, one, many))

    used = np.bincount(surface.faces.ravel(), minlength=len(surface.vertices)) > 0
    remark((~used).sum(), "unused vertex dropped", "unused vertices dropped")
    if not used.all():
        surface = surface.subset(np.arange(len(surface.faces)))

    welded = weld(surface)
    remark(len(surface.vertices) - len(welded.vertices), "coincident vertex welded", "coincident vertices welded")
    surface = welded

    degenerate = _degenerate(surface)
    if degenerate.all():
        raise InputError("none of its faces has any area")
    remark(degenerate.sum(), "degenerate face dropped", "degenerate faces dropped")
    surface = _without(surface, degenerate)

    duplicate = first_equal(ascending(surface.faces)) != np.arange(len(surface.faces))
    remark(duplicate.sum(), "duplicate face dropped", "duplicate faces dropped")
    surface = _without(surface, duplicate)

    parts = part_labels(surface.faces)
    debris = _debris(surface, parts)
    remark(debris.sum(), "loose piece dropped", "loose pieces dropped")
    if (~debris).sum() > 1:
        remarks.append(f"{(~debris).sum()} separate parts")
    return Cleaned(_without(surface, debris[parts]), tuple(remarks))


def weld(surface: Surface) -> Surface:
    """Merge each vertex into the first one at exactly the same place."""
    first = first_equal(surface.vertices + 0.0)  # adding zero turns −0.0 into 0.0
    kept = first == np.arange(len(first))
    if kept.all():
        return surface
    return Surface(surface.vertices[kept], (np.cumsum(kept) - 1)[first][surface.faces])


def first_equal(rows: Floats | Ints) -> Ints:
    """For each row of three 64-bit numbers, the index of the first row with the same bits."""
    bits = rows.view(np.uint64)
    # Sorting one hash per row is several times quicker than sorting rows, and mostly shows that all differ.
    hashes = np.zeros(len(bits), dtype=np.uint64)
    for column in bits.T:
        hashes = (hashes ^ column ^ (column >> 32)) * np.uint64(0x9E3779B97F4A7C15)
    if np.diff(np.sort(hashes)).all():
        return np.arange(len(rows))
    _, first, group = np.unique(np.ascontiguousarray(bits).view("V24").ravel(), return_index=True, return_inverse=True)
    return first[group]


def ascending(faces: Ints) -> Ints:
    """Each face's corners in order; several times quicker than sorting so many short rows."""
    a, b, c = faces.T
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    return np.stack([low, a + b + c - low - high, high]).T


def _degenerate(surface: Surface) -> NDArray[np.bool_]:
    spokes = surface.vertices.take(surface.faces[:, 0], axis=0) - surface.face_centres
    return surface.face_areas <= FLATNESS * np.einsum("ij,ij->i", spokes, spokes)


def _debris(surface: Surface, parts: Ints) -> NDArray[np.bool_]:
    """For each part, whether it is small beside the largest, or fairly small and far from it."""
    areas = np.bincount(parts, surface.face_areas)
    main = areas.argmax()
    debris = areas < DEBRIS_SHARE * areas[main]
    # In a surface shattered into many pieces, none is the place to measure distance from.
    if (~debris).sum() > 1 and areas[main] > areas.sum() / 2:
        centroids = summed_by(parts, surface.face_areas[:, None] * surface.face_centres) / areas[:, None]
        distances = np.linalg.norm(centroids - centroids[main], axis=1)
        far = distances > FAR_DIAGONALS * diagonal(surface.subset(parts == main))
        debris |= far & (areas < FAR_DEBRIS_SHARE * areas[main])
    return debris


def _without(surface: Surface, dropped_faces: NDArray[np.bool_]) -> Surface:
    return surface.subset(~dropped_faces) if dropped_faces.any() else surface
