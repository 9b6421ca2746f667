"""Making a scan into the skin of a solid, or saying where that cannot be done safely. Lengths are in millimetres.

Every local flaw is mended alike: its faces are cut out and the hole is closed, provided that the shape barely changes.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auricle.core import Floats, InputError, Ints, Surface
from auricle.mesh.clean import clean, weld
from auricle.mesh.crossings import crossing_faces
from auricle.mesh.holes import MOST_RIM_VERTICES, closed, rims
from auricle.mesh.orientation import inward_faces, reverse_faces
from auricle.mesh.parts import component_labels, part_labels
from auricle.mesh.places import inside, nearest, place
from auricle.mesh.splitting import edge_lengths
from auricle.mesh.topology import boundary_edges, face_neighbours, half_edges, twin_half_edges

SLIVER = 0.02  # a triangle's height over its longest edge
SMALL_HOLE = 30.0  # across; a wider one is closed only if it is a flat cut, as through the neck
FLAT_CUT = 0.08  # how far a cut's rim may leave its plane, over its width
LARGEST_CUT = 0.3  # of the surface's area; half a head has 0.5
SAFE_CHANGE = 1.0  # how far mending may move the skin, or a quarter of the edges there if that is more
LARGEST_SCRAP = 500.0  # mm²; a larger piece that touches the skin may be a pinna
ROUNDS = 6

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Mended:
    """A closed, manifold, outward surface that does not cross itself. `wide_rims` are the cuts that were closed."""

    surface: Surface
    remarks: tuple[str, ...]
    wide_rims: tuple[Floats, ...]


def mended(scan: Surface) -> Mended:
    """A sound surface comes back as it is. Raises `InputError`, with the place, for a flaw that must stay."""
    cleaned = clean(scan)
    surface, remarks = cleaned.surface, list(cleaned.remarks)
    if tangles := _count("non-manifold edge or vertex", surface.vertices[_tangled(surface)]):
        surface = clean(_untangled(surface)).surface
        remarks.append(f"cut out {tangles}")

    loops = rims(surface.faces)
    wide = tuple(rim for loop in loops if _is_cut(rim := surface.vertices[loop], surface.area))
    remarks += [
        f"closed the cut {_width(rim):.0f} mm across at {place(rim.mean(axis=0))} with a flat cap" for rim in wide
    ]
    if small := [rim.mean(axis=0) for loop in loops if _width(rim := surface.vertices[loop]) <= SMALL_HOLE]:
        remarks.append(f"filled {_count('hole', np.array(small))}")
    if loops:
        surface = closed(surface, loops)
        surface = reverse_faces(surface, inward_faces(surface))  # only a closed surface has a sure outside

    surface, inner = _without_inner_shells(surface)
    _require_no_lost_piece(scan, surface)
    surface, local = _without_local_flaws(surface)
    return Mended(surface, (*remarks, *inner, *local), wide)


def _count(flaw: str, places: Floats) -> str:
    if len(places) == 0:
        return ""
    return f"a {flaw} at {place(places[0])}" + (f", and {len(places) - 1} more" if len(places) > 1 else "")


def _width(points: Floats) -> float:
    return 2 * float(np.linalg.norm(points - points.mean(axis=0), axis=1).max())


def _is_cut(rim: Floats, area: float) -> bool:
    """False for a small hole, and an error for a wide one that is no flat cut."""
    width, offsets = _width(rim), rim - rim.mean(axis=0)
    if width <= SMALL_HOLE and len(rim) <= MOST_RIM_VERTICES:
        return False
    span = np.cross(offsets, np.roll(offsets, -1, axis=0)).sum(axis=0) / 2
    opening = np.linalg.norm(span)
    flat = np.abs(offsets @ span).max() < FLAT_CUT * width * opening
    if not flat or opening > LARGEST_CUT * area or len(rim) > MOST_RIM_VERTICES:
        raise InputError(
            f"it has a hole {width:.0f} mm across at {place(rim.mean(axis=0))}, too large to close safely; "
            "close it in a mesh editor"
        )
    return True


def _tangled(surface: Surface) -> Mask:
    """The vertices whose faces are not one fan, all wound alike."""
    tails, twins = half_edges(surface.faces)[:, 0], twin_half_edges(surface.faces)
    twins = twins[tails[twins[:, 0]] != tails[twins[:, 1]]]
    following = twins - twins % 3 + (twins + 1) % 3
    fans = component_labels(len(tails), np.column_stack([twins.ravel(), following[:, ::-1].ravel()]))
    tangled = np.bincount(tails[np.unique(fans, return_index=True)[1]], minlength=len(surface.vertices)) > 1
    # What has no twin must be a true rim, and not an edge of three faces or of two wound against each other.
    lone = np.bincount(np.delete(tails, twins.ravel()), minlength=len(tangled))
    return tangled | (lone != np.bincount(boundary_edges(surface.faces)[:, 0], minlength=len(tangled)))


def _untangled(surface: Surface) -> Surface:
    """Cut away faces until every vertex has one fan, and drop the shreds that this sets loose."""
    while (tangled := _tangled(surface)).any():
        kept = np.flatnonzero(~tangled[surface.faces].any(axis=1))
        if len(kept) == 0:
            raise InputError(f"its faces do not join into a skin, as at {place(surface.vertices[tangled][0])}")
        surface = surface.subset(kept)
    pieces = component_labels(len(surface.faces), face_neighbours(surface.faces))
    areas = np.bincount(pieces, surface.face_areas)
    return surface.subset(areas[pieces] >= min(LARGEST_SCRAP, areas.max()))


def _without_inner_shells(surface: Surface) -> tuple[Surface, list[str]]:
    parts = part_labels(surface.faces)
    kept, remarks = np.ones(len(parts), dtype=bool), []
    for part in np.argsort(np.bincount(parts, surface.face_areas))[:-1]:
        shell = surface.subset(parts == part)
        if inside(shell.vertices, surface.subset(kept & (parts != part))).all():
            kept &= parts != part
            remarks.append(f"dropped an inner shell at {place(shell.centroid)}")
    return (surface if kept.all() else surface.subset(kept)), remarks


def _require_no_lost_piece(scan: Surface, skin: Surface) -> None:
    """A pinna that was only pushed into the head counts as debris by its size, and must not be dropped as such."""
    parts = part_labels(weld(scan).faces)
    areas = np.bincount(parts, scan.face_areas)
    for part in np.flatnonzero((areas > LARGEST_SCRAP) & (areas < areas.max())):
        piece = scan.subset(parts == part)
        gaps = nearest(piece.vertices, skin)[0]
        if gaps.min() < 2 * SAFE_CHANGE < (gaps * ~inside(piece.vertices, skin)).max():
            raise InputError(f"the piece at {place(piece.centroid)} touches the rest but is not joined to it")


def _slivers(surface: Surface) -> Ints:
    """The vertex at the widest angle of each sliver."""
    lengths = edge_lengths(surface)
    thin = np.flatnonzero(2 * surface.face_areas < SLIVER * lengths.max(axis=1) ** 2)
    return surface.faces[thin, (lengths[thin].argmax(axis=1) + 2) % 3]


def _without_local_flaws(original: Surface) -> tuple[Surface, list[str]]:
    surface = original
    found: dict[str, Floats] = {}
    best: tuple[Surface, Floats] | None = None  # the last mesh whose only flaws were slivers
    for attempt in range(ROUNDS):
        crossing = crossing_faces(surface)
        crossed, slivers, tangled = surface.faces[crossing].ravel(), _slivers(surface), _tangled(surface)
        flaws = {
            "self-intersection": surface.face_centres[crossing[:, 0]],
            "non-manifold edge or vertex": surface.vertices[tangled],
            "sliver": surface.vertices[slivers],
        }
        flaws = {name: places for name, places in flaws.items() if len(places)}
        found = flaws | found
        if not flaws:
            return surface, [f"mended {_count(name, places)}" for name, places in found.items()]
        if list(flaws) == ["sliver"] and (best is None or len(slivers) < len(best[1])):
            best = surface, flaws["sliver"]
        cut = tangled.copy()
        cut[crossed] = cut[slivers] = True
        if attempt >= ROUNDS // 2:
            cut[surface.faces[cut[surface.faces].any(axis=1)]] = True
        if (patched := _patched(surface, cut, original)) is None:
            break
        surface = patched
    if best is not None and (2 * best[0].face_areas / edge_lengths(best[0]).max(axis=1) ** 2).min() > SLIVER / 10:
        remarks = [f"mended {_count(name, places)}" for name, places in found.items() if name != "sliver"]
        return best[0], [*remarks, f"left {_count('sliver', best[1])}"]
    name, places = next(iter(flaws.items()))
    raise InputError(f"it has {_count(name, places)}, which cannot be mended without changing its shape")


def _patched(surface: Surface, cut: Mask, original: Surface) -> Surface | None:
    """Without these vertices and closed again; None if that is not the shape of the original."""
    kept = np.flatnonzero(~cut[surface.faces].any(axis=1))
    if len(kept) < len(surface.faces) / 2:
        return None
    opened = _untangled(surface.subset(kept))
    loops = rims(opened.faces)
    if any(len(loop) > MOST_RIM_VERTICES for loop in loops):
        return None
    result = closed(opened, loops) if loops else opened
    gaps, faces, _ = nearest(original.vertices, result)
    return result if (gaps <= np.maximum(SAFE_CHANGE, edge_lengths(result)[faces].min(axis=1) / 4)).all() else None
