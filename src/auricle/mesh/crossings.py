"""Where a surface passes through itself."""

import numpy as np
from scipy.spatial import KDTree

from auricle.core import Floats, Ints, Surface
from auricle.kernels.compiled import cached

TOUCH = 1e-9  # of a triangle's size: nearer than this is rounding, and counts as lying in its plane

_compiled = cached()  # no fastmath, since signs decide
Point = tuple[float, float, float]


def crossing_faces(surface: Surface) -> Ints:
    """(k, 2) pairs of faces that cut through each other, or that overlap in one plane."""
    corners = surface.vertices[surface.faces]
    low, high = corners.min(axis=1), corners.max(axis=1)
    # The leaves of a k-d tree list the faces in an order that keeps neighbours together.
    order = KDTree(surface.face_centres, leafsize=1).indices
    leaves = 1 << int(len(order) - 1).bit_length()
    boxes = np.full((2 * leaves, 6), np.inf)  # a heap; each row is a box's low corner and its negated high one
    boxes[leaves : leaves + len(order)] = np.hstack([low, -high])[order]
    level = leaves
    while (level := level // 2) > 0:
        boxes[level : 2 * level] = boxes[2 * level : 4 * level].reshape(-1, 2, 6).min(axis=1)
    return order[np.array(_search(boxes, corners[order]), dtype=np.int64).reshape(-1, 2)]


@_compiled
def _search(boxes: Floats, corners: Floats) -> list[tuple[int, int]]:
    leaves = len(boxes) // 2
    found = []
    stack = [(1, 1)]
    while stack:
        a, b = stack.pop()
        apart = False
        for axis in range(3):
            apart |= boxes[a, axis] > -boxes[b, axis + 3] or boxes[b, axis] > -boxes[a, axis + 3]
        if apart:
            continue
        if a < leaves:
            for i in range(2 * a, 2 * a + 2):
                for j in range(max(i, 2 * b), 2 * b + 2):
                    stack.append((i, j))
        elif a != b and (_cuts(corners, a - leaves, b - leaves) or _cuts(corners, b - leaves, a - leaves)):
            found.append((a - leaves, b - leaves))
    return found


@_compiled
def _cuts(corners: Floats, first: int, second: int) -> bool:
    """Whether an edge of the first triangle passes through the second, or the two overlap in one plane."""
    a, b, c = _corner(corners, second, 0), _corner(corners, second, 1), _corner(corners, second, 2)
    normal = _cross(_minus(b, a), _minus(c, a))
    slack = TOUCH * _dot(normal, normal) ** 0.75
    in_plane = 0
    for k in range(3):
        p, q = _corner(corners, first, k), _corner(corners, first, k + 1)
        from_p, from_q = _dot(normal, _minus(p, a)), _dot(normal, _minus(q, a))
        in_plane += abs(from_p) <= slack
        if min(from_p, from_q) < -slack and max(from_p, from_q) > slack:
            turns = _volume(p, q, a, b), _volume(p, q, b, c), _volume(p, q, c, a)
            if min(turns) >= 0 or max(turns) <= 0:
                return True
    return in_plane == 3 and not (_parted(corners, first, second) or _parted(corners, second, first))


@_compiled
def _parted(corners: Floats, first: int, second: int) -> bool:
    """For triangles in one plane, whether an edge of the first has all of the second on its outer side."""
    for k in range(3):
        a = _corner(corners, first, k)
        edge = _minus(_corner(corners, first, k + 1), a)
        normal = _cross(edge, _minus(_corner(corners, first, k + 2), a))
        deepest = -np.inf
        for j in range(3):
            deepest = max(deepest, _dot(normal, _cross(edge, _minus(_corner(corners, second, j), a))))
        if deepest <= TOUCH * _dot(normal, normal):
            return True
    return False


@_compiled
def _corner(corners: Floats, face: int, k: int) -> Point:
    return corners[face, k % 3, 0], corners[face, k % 3, 1], corners[face, k % 3, 2]


@_compiled
def _volume(p: Point, q: Point, a: Point, b: Point) -> float:
    return _dot(_minus(q, p), _cross(_minus(a, p), _minus(b, p)))


@_compiled
def _minus(a: Point, b: Point) -> Point:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@_compiled
def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@_compiled
def _cross(a: Point, b: Point) -> Point:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
