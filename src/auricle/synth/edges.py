"""Edge collapses and flips that keep a manifold mesh manifold. Each call makes one sweep."""

import igl
import numpy as np
from numpy.typing import NDArray

from auricle.core import Floats, Ints, Surface
from auricle.kernels.compiled import cached
from auricle.mesh.topology import boundary_edges


def without_short_edges(surface: Surface, shortest_mm: float) -> Surface:
    """Collapse shorter edges to their middles, at most one at each vertex."""
    vertices, faces = surface.vertices.copy(), surface.faces.copy()
    lengths = igl.edge_lengths(vertices, faces).ravel()
    short = np.flatnonzero(lengths < shortest_mm)
    on_rim = np.zeros(len(vertices), dtype=bool)
    on_rim[boundary_edges(faces)] = True
    kept = np.ones(len(faces), dtype=bool)
    fans, starts = igl.vertex_triangle_adjacency(faces, len(vertices))
    _collapse(vertices, faces, short[np.argsort(lengths[short], kind="stable")], fans, starts, on_rim, kept)
    return Surface(vertices, faces).subset(kept)


def with_delaunay_flips(surface: Surface) -> Surface:
    """Flip edges whose two facing angles add up to more than 180°, at most one at each vertex."""
    faces = surface.faces.copy()
    fans, starts = igl.vertex_triangle_adjacency(faces, len(surface.vertices))
    _flip(faces, igl.internal_angles(surface.vertices, faces), fans, starts)
    return Surface(surface.vertices, faces)


@cached()
def _collapse(
    vertices: Floats, faces: Ints, corners: Ints, fans: Ints, starts: Ints, on_rim: NDArray, kept: NDArray
) -> None:
    """Collapse, in place, the edge that faces each corner. Vertex v's faces are `fans[starts[v] : starts[v + 1]]`."""
    touched = on_rim & False
    last_seen_by = starts * 0 - 1
    for corner in corners:
        face = corner // 3
        a, b = faces[face, (corner + 1) % 3], faces[face, (corner + 2) % 3]
        if not kept[face] or touched[a] or touched[b] or on_rim[a] != on_rim[b]:
            continue

        # The ends may share no neighbours but the tips of the edge's own faces, or the surface would pinch.
        for other in fans[starts[a] : starts[a + 1]]:
            for vertex in faces[other]:
                if kept[other] and vertex != a and vertex != b:
                    last_seen_by[vertex] = corner
        shared = 0
        for other in fans[starts[b] : starts[b + 1]]:
            for vertex in faces[other]:
                if kept[other] and last_seen_by[vertex] == corner:
                    last_seen_by[vertex] = -1
                    shared += 1
        if shared != (1 if on_rim[a] else 2):
            continue

        touched[a] = touched[b] = True
        for axis in range(3):
            vertices[a, axis] = (vertices[a, axis] + vertices[b, axis]) / 2
        for other in fans[starts[b] : starts[b + 1]]:
            if faces[other, 0] == a or faces[other, 1] == a or faces[other, 2] == a:
                kept[other] = False
            for k in range(3):
                if faces[other, k] == b:
                    faces[other, k] = a


@cached()
def _flip(faces: Ints, angles: Floats, fans: Ints, starts: Ints) -> None:
    """Turn faces (tip, a, b) and (far, b, a) into (tip, a, far) and (far, b, tip), in place."""
    touched = starts * 0
    for corner in range(faces.size):
        face, k = corner // 3, corner % 3
        tip, a, b = faces[face, k], faces[face, (k + 1) % 3], faces[face, (k + 2) % 3]
        if angles[face, k] < np.pi / 2 or touched[tip] or touched[a] or touched[b]:
            continue
        twin, j = -1, -1
        for other in fans[starts[a] : starts[a + 1]]:
            for i in range(3):
                if faces[other, (i + 1) % 3] == b and faces[other, (i + 2) % 3] == a:
                    twin, j = other, i
        if twin < 0 or angles[face, k] + angles[twin, j] <= np.pi:
            continue
        far = faces[twin, j]
        already_joined = False
        for other in fans[starts[tip] : starts[tip + 1]]:
            for vertex in faces[other]:
                already_joined |= vertex == far
        if not touched[far] and not already_joined:
            faces[face, (k + 2) % 3] = far
            faces[twin, (j + 2) % 3] = tip
            touched[tip] = touched[a] = touched[b] = touched[far] = 1
