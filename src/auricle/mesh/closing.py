"""The solid that a surface stands for: every rim is joined to its own centre by a fan of triangles.

A fan moves smoothly with its rim and does not depend on the numbering, so like shapes get like solids. For
shapely triangles that a solver can use, see `holes`.
"""

import numpy as np

from auricle.core import Floats, InputError, Ints, Surface, read_only, summed_by
from auricle.kernels.compiled import inlined, serial
from auricle.mesh.clean import ascending, first_equal, weld
from auricle.mesh.orientation import inward_faces, reverse_faces
from auricle.mesh.topology import half_edges
from auricle.mesh.union_find import lowest_joined, row_components

FLATNESS = 1e-9  # volume over cubed size, below which a surface is a sheet but for rounding


def closed(surface: Surface) -> Surface:
    """The surface with its rims closed, and wound outward whatever its winding. A part inside another is a cavity.

    A face counts once however often it is stored. Raises `InputError` if the surface then encloses nothing.
    """
    (rim, counts), faces, vertex_count = _unmatched_edges(surface), surface.faces, len(surface.vertices)
    # By Euler's formula, one closed piece with so few faces has none to spare for repeats.
    if not len(rim) and len(faces) < 2 * vertex_count and not lowest_joined(faces, vertex_count).any():
        return _outward(surface, np.zeros(len(faces), int))
    single = _once_each(weld(surface))
    if len(single.faces) < len(faces) or (len(rim) and single is not surface):
        return closed(single)
    if (counts > 1).any():  # two neighbours that are wound against each other run the same way along their edge
        surface = reverse_faces(surface, inward_faces(surface))
        rim, counts = _unmatched_edges(surface)
    solid = _with_fans(surface, rim.repeat(counts, axis=0)) if len(rim) else surface
    return _outward(solid, row_components(solid.faces, len(solid.vertices)))


@serial
def cone_volumes(vertices: Floats, faces: Ints, apex: Floats) -> Floats:
    """The signed volume between each face and the apex. Over a closed surface they add up to its volume."""
    volumes, x, y, z = np.zeros(len(faces)), apex[0], apex[1], apex[2]
    for face in range(len(faces)):
        a, b, c = face_corners(faces, face)
        ax, ay, az = vertices[a, 0] - x, vertices[a, 1] - y, vertices[a, 2] - z
        bx, by, bz = vertices[b, 0] - x, vertices[b, 1] - y, vertices[b, 2] - z
        cx, cy, cz = vertices[c, 0] - x, vertices[c, 1] - y, vertices[c, 2] - z
        volumes[face] = (ax * (by * cz - bz * cy) + ay * (bz * cx - bx * cz) + az * (bx * cy - by * cx)) / 6
    return volumes


def _once_each(surface: Surface) -> Surface:
    """A face that is stored both ways round is a wall between two solids, and goes; unless every face is."""
    first = first_equal(ascending(surface.faces))
    kept = first == np.arange(len(first))
    if kept.all():
        return surface
    turns = np.sign(surface.faces - np.roll(surface.faces, 1, axis=1)).sum(axis=1)
    net = np.bincount(first, turns, len(first))
    return reverse_faces(surface, net * turns < 0).subset(net != 0 if net.any() else kept)


def _unmatched_edges(surface: Surface) -> tuple[Ints, Ints]:
    """(k, 2) directed edges, and how often each is left when every edge cancels one that runs the other way."""
    on_rim, near = _near_rims(surface.faces, len(surface.vertices))
    edges = half_edges(surface.faces[near])
    tails, heads = edges[on_rim[edges].all(axis=1)].T
    keys, which = np.unique(np.minimum(tails, heads) << 32 | np.maximum(tails, heads), return_inverse=True)
    net = np.bincount(which, np.sign(heads - tails)).astype(int)
    rising = np.column_stack([keys >> 32, keys & 0xFFFFFFFF])
    return np.where(net[:, None] > 0, rising, rising[:, ::-1])[net != 0], np.abs(net[net != 0])


@serial
def _near_rims(faces: Ints, vertex_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Which vertices have an unmatched edge, and which faces have two of them. Sorting all edges takes far longer.

    Elsewhere the edges out of a vertex go where its edges in come from, so sums of hashes of those cancel.
    """
    sums = np.zeros(vertex_count, np.uint64)
    for face in range(len(faces)):
        a, b, c = face_corners(faces, face)
        sums[a] += _hashed(b) - _hashed(c)
        sums[b] += _hashed(c) - _hashed(a)
        sums[c] += _hashed(a) - _hashed(b)
    on_rim, near = np.zeros(vertex_count, np.bool_), np.zeros(len(faces), np.bool_)
    for vertex in range(vertex_count):
        on_rim[vertex] = sums[vertex] != 0
    for face in range(len(faces) if on_rim.any() else 0):
        near[face] = on_rim[faces[face, 0]] + on_rim[faces[face, 1]] + on_rim[faces[face, 2]] >= 2
    return on_rim, near


@inlined
def face_corners(faces: Ints, face: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    """An unsigned index spares the test for a negative one."""
    return np.uint64(faces[face, 0]), np.uint64(faces[face, 1]), np.uint64(faces[face, 2])


@inlined
def _hashed(vertex: np.uint64) -> np.uint64:
    bits = (vertex + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return bits ^ (bits >> np.uint64(32))


def _with_fans(surface: Surface, rim: Ints) -> Surface:
    """Centres are those of length, so they do not depend on the meshing. Rims that touch share one."""
    count = len(surface.vertices)
    loops = row_components(read_only(rim, np.int64), count)
    tails, heads = surface.vertices[rim.T]
    lengths = np.linalg.norm(heads - tails, axis=1)
    centres = summed_by(loops, lengths[:, None] * (tails + heads) / 2) / np.bincount(loops, lengths)[:, None]
    fans = np.column_stack([rim[:, ::-1], count + loops])
    return Surface(np.vstack([surface.vertices, centres]), np.vstack([surface.faces, fans]))


def _outward(solid: Surface, parts: Ints) -> Surface:
    apex = solid.vertices[solid.faces[0, 0]]
    cones = cone_volumes(solid.vertices, solid.faces, apex)
    volumes = np.bincount(parts, cones) if parts.any() else cones.sum(keepdims=True)
    size = np.ptp(solid.vertices[solid.faces[:: 1 + len(parts) // 100]] - apex)  # a sample tells its magnitude
    if np.abs(volumes).max() <= FLATNESS * size**3:
        raise InputError("it is flat, and encloses no volume even when closed")
    inward = volumes < 0
    if len(volumes) > 1:
        inward ^= _cavities(reverse_faces(solid, inward[parts]), parts)
    return reverse_faces(solid, inward[parts]) if inward.any() else solid


def _cavities(solid: Surface, parts: Ints) -> np.ndarray:
    """For each outward part, whether all its extreme points lie inside an odd number of the others."""
    import igl  # slow to load, and most solids are in one piece

    members = np.split(solid.faces[np.argsort(parts)], np.cumsum(np.bincount(parts))[:-1])
    points = (solid.vertices[faces.ravel()] for faces in members)
    extremes = np.array([each[np.concatenate([each.argmin(axis=0), each.argmax(axis=0)])] for each in points])
    lows, highs = extremes.min(axis=1), extremes.max(axis=1)
    cavity = np.zeros(len(members), dtype=bool)
    for faces, low, high in zip(members, lows, highs, strict=True):
        if (boxed := ((lows > low) & (highs < high)).all(axis=1)).any():
            windings = igl.winding_number(np.array(solid.vertices), faces, extremes[boxed].reshape(-1, 3))
            cavity[boxed] ^= (windings.reshape(-1, 6) > 0.5).all(axis=1)
    return cavity
