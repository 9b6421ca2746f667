"""The nearest point of a surface, among the triangles that face the query's way."""

from typing import NamedTuple

import numpy as np
from numba import prange

from auricle.core import Floats, Ints, Surface
from auricle.kernels.boxes import FREE, ONE, REACH, TINY, ZERO, X, Y, Z, next_leaf, packet_of, seeded_stack, tree_of
from auricle.kernels.compiled import LANES, Real, inlined, threaded

LEAF = 4
PAIRS_PER_QUERY = 2000
Vector = tuple[Real, Real, Real]


class Feet(NamedTuple):
    """Where queries meet a surface. A query that no triangle faces has face −1, and is its own foot."""

    points: Floats
    faces: Ints
    weights: Floats  # (n, 3), of the face's corners


class Triangles:
    """A surface, sorted for searching. Queries are quickest in `curve_order`."""

    def __init__(self, surface: Surface) -> None:
        self._corners = np.take(surface.vertices, surface.faces, axis=0)
        self._tree = tree_of(self._corners, LEAF)

    def feet(self, queries: Floats, normals: Floats | None = None, cosine: float = 0.0) -> Feet:
        """With unit `normals`, a triangle counts only if its own makes at least that `cosine` with the query's."""
        if normals is None:
            normals, cosine = np.zeros_like(queries), -1.0
        feet = Feet(queries.copy(), np.empty(len(queries), np.int64), np.zeros_like(queries))
        _search_all(queries, normals, np.float32(cosine), *self._tree, self._corners, *feet)
        return feet


@inlined
def _dot(a: Vector, b: Vector) -> Real:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def _less(a: Vector, b: Vector, times: Real) -> Vector:
    return a[0] - times * b[0], a[1] - times * b[1], a[2] - times * b[2]


@inlined
def _sides(corners: Floats, face: int) -> tuple[Vector, Vector, Vector]:
    """The first corner, and the edges from it to the other two."""
    a = corners[face, 0, 0], corners[face, 0, 1], corners[face, 0, 2]
    b = corners[face, 1, 0], corners[face, 1, 1], corners[face, 1, 2]
    c = corners[face, 2, 0], corners[face, 2, 1], corners[face, 2, 2]
    return a, _less(b, a, ONE), _less(c, a, ONE)


@inlined
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def _to_edge(offset: Vector, edge: Vector) -> tuple[Real, Real]:
    along = min(max(_dot(offset, edge) * (ONE / max(_dot(edge, edge), TINY)), ZERO), ONE)
    gap = _less(offset, edge, along)
    return _dot(gap, gap), along


@inlined
def _to_triangle(offset: Vector, ab: Vector, ac: Vector) -> tuple[Real, Real, Real]:
    """The squared distance from a + offset, and the weights of b and c in the nearest point.

    Each of the four candidates is a point of the triangle, so rounding in a sliver cannot make it seem too near.
    """
    normal = _cross(ab, ac)
    scale = ONE / max(_dot(normal, normal), TINY)
    u, v = _dot(offset, _cross(ac, normal)) * scale, _dot(offset, _cross(normal, ab)) * scale
    u = min(max(u, ZERO), ONE)
    v = min(max(v, ZERO), ONE - u)
    gap = _less(_less(offset, ab, u), ac, v)
    best = _dot(gap, gap)
    squared, along = _to_edge(offset, ab)
    u, v, best = along if squared < best else u, ZERO if squared < best else v, min(squared, best)
    squared, along = _to_edge(offset, ac)
    u, v, best = ZERO if squared < best else u, along if squared < best else v, min(squared, best)
    squared, along = _to_edge(_less(offset, ab, ONE), _less(ac, ab, ONE))
    return min(squared, best), ONE - along if squared < best else u, along if squared < best else v


@inlined
def _search(packet: Floats, cosine: Real, boxes: Floats, links: Ints, items: Floats) -> Ints:
    """Each lane's nearest item. The free rows hold the normals."""
    (stack, depth), found = seeded_stack(boxes, links, packet), np.full(LANES, -1, np.int32)
    while depth:
        start, stop, depth = next_leaf(boxes, links, packet, stack, depth)
        for item in range(start, stop):
            a, ab, ac = _sides(items, item)
            normal = _cross(ab, ac)
            least = cosine * np.sqrt(max(_dot(normal, normal), TINY))
            for lane in range(LANES):
                offset = _less((packet[X + lane], packet[Y + lane], packet[Z + lane]), a, ONE)
                facing = _dot((packet[FREE + X + lane], packet[FREE + Y + lane], packet[FREE + Z + lane]), normal)
                squared, best, held = _to_triangle(offset, ab, ac)[0], packet[REACH + lane], found[lane]
                squared = squared if facing >= least else best
                found[lane] = np.int32(item) if squared < best else max(held, np.int32(-1))
                packet[REACH + lane] = min(squared, best)
    return found


@threaded(lambda queries, *_: PAIRS_PER_QUERY * len(queries))
def _search_all(
    queries: Floats,
    normals: Floats,
    cosine: Real,
    boxes: Floats,
    links: Ints,
    frame: Floats,
    items: Floats,
    order: Ints,
    corners: Floats,
    points: Floats,
    faces: Ints,
    weights: Floats,
) -> None:
    for number in prange(-(-len(queries) // LANES)):
        first = number * LANES
        packet = packet_of(queries, first, frame, 3)
        for lane in range(LANES):
            for axis in range(3):
                packet[FREE + axis * LANES + lane] = normals[min(first + lane, len(queries) - 1), axis]
        found = _search(packet, cosine, boxes, links, items)
        for query in range(first, min(first + LANES, len(queries))):
            faces[query] = order[found[query - first]] if found[query - first] >= 0 else -1
            if faces[query] >= 0:
                a, ab, ac = _sides(corners, faces[query])
                offset = _less((queries[query, 0], queries[query, 1], queries[query, 2]), a, ONE)
                _, u, v = _to_triangle(offset, ab, ac)
                weights[query, 0], weights[query, 1], weights[query, 2] = 1 - u - v, u, v
                points[query, 0], points[query, 1], points[query, 2] = _less(_less(a, ab, -u), ac, -v)
