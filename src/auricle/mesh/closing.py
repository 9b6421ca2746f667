"""The solid that a surface stands for: every rim is joined to its own centre by a fan of triangles.

A fan moves smoothly with its rim and does not depend on the numbering, so like shapes get like solids. For
shapely triangles that a solver can use, see `holes`.
"""

import numpy as np

from auricle.core import Floats, InputError, Ints, Surface, summed_by
from auricle.kernels.compiled import serial
from auricle.mesh.clean import weld
from auricle.mesh.orientation import inward_faces, reverse_faces
from auricle.mesh.parts import component_labels, part_labels

FLATNESS = 1e-9  # volume over cubed size, below which a surface is a sheet but for rounding


def closed(surface: Surface) -> Surface:
    """The surface with its rims closed, and wound outward whatever its winding. A part inside another is a cavity.

    Raises `InputError` if it then encloses nothing.
    """
    rim = _unmatched_edges(surface.faces, len(surface.vertices))
    if len(rim) and (welded := weld(surface)) is not surface:
        return closed(welded)
    # Two neighbours that are wound against each other run the same way along their edge.
    if len(np.unique(rim[:, 0] << 32 | rim[:, 1])) < len(rim):
        surface = reverse_faces(surface, inward_faces(surface))
        rim = _unmatched_edges(surface.faces, len(surface.vertices))
    return _outward(_with_fans(surface, rim) if len(rim) else surface)


@serial
def cone_volumes(vertices: Floats, faces: Ints, apex: Floats) -> Floats:
    """The signed volume between each face and the apex. Over a closed surface they add up to its volume."""
    volumes = np.zeros(len(faces))
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        for x, y, z in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
            minor = (vertices[b, y] - apex[y]) * (vertices[c, z] - apex[z])
            minor -= (vertices[b, z] - apex[z]) * (vertices[c, y] - apex[y])
            volumes[face] += (vertices[a, x] - apex[x]) * minor / 6
    return volumes


@serial
def _unmatched_edges(faces: Ints, vertex_count: int) -> Ints:
    """(k, 2) vertex pairs: the directed edges that are left when each cancels one that runs the other way."""
    # Each vertex keeps a linked list of the edges, unmatched so far, that end at it.
    first, following = np.empty(vertex_count, np.int64), np.empty(faces.size, np.int64)
    first[:] = -1
    corners, count = faces.ravel(), 0
    for edge in range(faces.size):
        tail, head = corners[edge], corners[edge + 1 if edge % 3 < 2 else edge - 2]
        before, other = -1, first[tail]
        while other >= 0 and corners[other] != head:
            before, other = other, following[other]
        if other >= 0:
            count -= 1
            if before < 0:
                first[tail] = following[other]
            else:
                following[before] = following[other]
        elif tail != head:
            following[edge], first[head] = first[head], edge
            count += 1
    edges = np.empty((count, 2), np.int64)
    for head in range(vertex_count):
        edge = first[head]
        while edge >= 0:
            count -= 1
            edges[count, 0], edges[count, 1], edge = corners[edge], head, following[edge]
    return edges


def _with_fans(surface: Surface, rim: Ints) -> Surface:
    """Centres are those of length, so they do not depend on the meshing. Rims that touch share one."""
    count = len(surface.vertices)
    loops = np.unique(component_labels(count, rim)[rim[:, 0]], return_inverse=True)[1]
    tails, heads = surface.vertices[rim.T]
    lengths = np.linalg.norm(heads - tails, axis=1)
    centres = summed_by(loops, lengths[:, None] * (tails + heads) / 2) / np.bincount(loops, lengths)[:, None]
    fans = np.column_stack([rim[:, ::-1], count + loops])
    return Surface(np.vstack([surface.vertices, centres]), np.vstack([surface.faces, fans]))


def _outward(solid: Surface) -> Surface:
    parts = part_labels(solid.faces)
    apex = solid.vertices[solid.faces[0, 0]]
    volumes = np.bincount(parts, cone_volumes(solid.vertices, solid.faces, apex))
    if np.abs(volumes).max() <= FLATNESS * np.ptp(solid.vertices - apex) ** 3:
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
