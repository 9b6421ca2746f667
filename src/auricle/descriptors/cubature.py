"""Gauss points on a shape's boundary, as many as a wave of a given length needs.

By the divergence theorem these give integrals over the solid, with no voxels and no test of what is inside.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.special import roots_sh_jacobi

from auricle.core import Floats, Ints, Surface
from auricle.kernels.compiled import inlined, serial
from auricle.mesh.closing import face_corners

Point = tuple[float, float, float]

BLOCK = 8192  # points at a time: they stay in the cache, and the largest face's fit
SMALL = 0.58  # radians along the longest side: the corners are then as exact as the centre is at one radian


def side_points(corners: Floats, wavenumber: float) -> tuple[Floats, Floats]:
    """(n, 2) points on an anticlockwise polygon, and for each its outward normal times its share of the length."""
    sides = np.roll(corners, -1, axis=0) - corners
    count = 3 + int(0.6 * wavenumber * np.abs(sides).sum(axis=1).max())
    places, weights = _rule(count, 0)
    points = corners[:, None] + places[:, None] * sides[:, None]
    return points.reshape(-1, 2), (weights[:, None] * (sides[:, ::-1] * (1, -1))[:, None]).reshape(-1, 2)


def face_points(solid: Surface, centre: Floats, half_sides: Floats, wavenumber: float) -> Iterator[Floats]:
    """(5, n) blocks of points on a mesh in this box, as if the box ran from −1 to 1. Each overwrites the last.

    Under x, y and z are a point's shares of its face's signed shadow along z, and of the cone from it to the centre.
    A face is swept from one corner to its shortest side, so a sliver costs only as much as its length.
    A small face gives its shares to its corners, of which a mesh has half as many as faces.
    """
    rules, block, face = _rules(wavenumber), np.empty((5, BLOCK)), 0
    corners = _corners(solid.vertices, centre, 1 / half_sides)
    while face < len(solid.faces):
        face, count = _fill(corners, solid.faces, wavenumber, rules, face, block)
        yield block[:, :count]
    for start in range(0, len(corners), BLOCK):
        yield np.ascontiguousarray(corners[start : start + BLOCK].T)


@cache
def _rule(count: int, power: int) -> Floats:
    """Places from 0 to 1, and weights that add up to 1, for a density of tᵖᵒʷᵉʳ."""
    places, weights = roots_sh_jacobi(count, power + 1, power + 1)
    return np.array([places, weights / weights.sum()])


@cache
def _rules(wavenumber: float) -> Floats:
    """`_rule` for each power, and each count up to that for the box's diagonal, padded."""
    most = _point_count.py_func(3.5 * wavenumber)  # type: ignore[attr-defined]
    rules = np.zeros((2, most + 1, 2, most))
    for power, count in np.ndindex(2, most):
        rules[power, count + 1, :, : count + 1] = _rule(count + 1, power)
    return rules


@inlined
def _point_count(radians: float) -> int:
    """Enough for a wave that turns so far along a side. It is one point under a radian, and then one in three."""
    return 1 + int((radians + 2 * np.sqrt(radians)) / 3)


@serial
def _corners(vertices: Floats, centre: Floats, scales: Floats) -> Floats:
    """A row for each vertex, as in a block, with no shares yet."""
    corners = np.zeros((len(vertices), 5))
    for vertex in range(len(vertices)):
        for axis in range(3):
            corners[vertex, axis] = (vertices[vertex, axis] - centre[axis]) * scales[axis]
    return corners


@inlined
def _place(corners: Floats, vertex: np.uint64) -> Point:
    return corners[vertex, 0], corners[vertex, 1], corners[vertex, 2]


@inlined
def _squared_distance(a: Point, b: Point) -> float:
    return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2


@serial
def _fill(corners: Floats, faces: Ints, wavenumber: float, rules: Floats, start: int, block: Floats) -> tuple[int, int]:
    """The first face for which there was no room, and the number of points."""
    count = 0
    for face in range(start, len(faces)):
        own = face_corners(faces, face)
        a, b, c = _place(corners, own[0]), _place(corners, own[1]), _place(corners, own[2])
        bc, ca, ab = _squared_distance(b, c), _squared_distance(c, a), _squared_distance(a, b)
        xa, xb, xc = b[0] * c[1] - b[1] * c[0], c[0] * a[1] - c[1] * a[0], a[0] * b[1] - a[1] * b[0]
        shadow, cone = (xa + xb + xc) / 2, (xa * a[2] + xb * b[2] + xc * c[2]) / 6
        squared = wavenumber * wavenumber * max(bc, ca, ab)
        if squared < SMALL**2:
            for vertex in own:
                corners[vertex, 3] += shadow / 3
                corners[vertex, 4] += cone / 3
            continue
        if squared < 1 and count < block.shape[1]:  # its centre will do
            block[0, count], block[1, count] = (a[0] + b[0] + c[0]) / 3, (a[1] + b[1] + c[1]) / 3
            block[2, count], block[3, count], block[4, count] = (a[2] + b[2] + c[2]) / 3, shadow, cone
            count += 1
            continue
        along, across = _point_count(np.sqrt(squared)), _point_count(wavenumber * np.sqrt(min(bc, ca, ab)))
        if count + along * across > block.shape[1]:
            return face, count
        if min(ca, ab) < bc:
            a, b, c = (b, c, a) if ca < ab else (c, a, b)
        for i in range(along):
            for j in range(across):
                s, t = rules[1, along, 0, i], rules[0, across, 0, j]
                share = rules[1, along, 1, i] * rules[0, across, 1, j]
                for axis in range(3):
                    block[axis, count] = a[axis] + s * (b[axis] + t * (c[axis] - b[axis]) - a[axis])
                block[3, count], block[4, count] = share * shadow, share * cone
                count += 1
    return len(faces), count
