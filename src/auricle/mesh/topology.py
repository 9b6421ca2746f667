"""How the faces of a triangle mesh are joined.

Half-edge `3 * f + k` runs from corner `k` of face `f` to its next corner.
"""

import numpy as np

from auricle.core import Ints


def half_edges(faces: Ints) -> Ints:
    """(3m, 2) vertex pairs: each face's three edges, directed as in that face."""
    return np.asarray(faces, dtype=np.int64)[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def used_vertices(faces: Ints) -> Ints:
    """In order. `np.unique` takes far longer on a large mesh."""
    return np.flatnonzero(np.bincount(faces.ravel()))


def boundary_edges(faces: Ints) -> Ints:
    """(k, 2) vertex pairs: the edges that belong to one face only, directed as in that face."""
    edges = half_edges(faces)
    order, starts, counts = _group(edges)
    return edges[np.sort(order[starts[counts == 1]])]


def face_neighbours(faces: Ints) -> Ints:
    """(k, 2) pairs of faces that share an edge. An edge of three or more faces gives no pair."""
    return twin_half_edges(faces) // 3


def twin_half_edges(faces: Ints) -> Ints:
    """(k, 2) indices into `half_edges`: the two sides of each edge that has exactly two faces."""
    order, starts, counts = _group(half_edges(faces))
    first = starts[counts == 2]
    return np.column_stack([order[first], order[first + 1]])


def _group(edges: Ints) -> tuple[Ints, Ints, Ints]:
    """An order that brings together the half-edges of each edge, and each run's start and length."""
    tail, head = edges.T
    keys = np.minimum(tail, head) << 32 | np.maximum(tail, head)
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return order, starts, np.diff(starts, append=len(keys))
