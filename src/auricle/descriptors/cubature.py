"""Gauss points on a shape's boundary, as many as a wave of a given length needs.

By the divergence theorem these give integrals over the solid, with no voxels and no test of what is inside.
"""

from functools import cache

import numpy as np
from scipy.special import roots_sh_jacobi

from auricle.core import Floats, Ints
from auricle.kernels.compiled import inlined, serial


def side_points(corners: Floats, wavenumber: float) -> tuple[Floats, Floats]:
    """(n, 2) points on an anticlockwise polygon, and for each its outward normal times its share of the length."""
    sides = np.roll(corners, -1, axis=0) - corners
    count = 3 + int(0.6 * wavenumber * np.abs(sides).sum(axis=1).max())
    places, weights = _rule(count, 0)
    points = corners[:, None] + places[:, None] * sides[:, None]
    return points.reshape(-1, 2), (weights[:, None] * (sides[:, ::-1] * (1, -1))[:, None]).reshape(-1, 2)


def face_points(vertices: Floats, faces: Ints, fluxes: Floats, wavenumber: float) -> tuple[Floats, Floats]:
    """(3, n) points on a mesh within the cube from −1 to 1, and for each its share of its face's flux.

    A face is swept from one corner to its shortest side, so a sliver costs only as much as its length.
    """
    rules = _rules(int(_point_count.py_func(wavenumber * 4)))  # type: ignore[attr-defined]
    plans = _plans(vertices, faces, wavenumber)
    samples = np.empty((4, plans[:, 1] @ plans[:, 2]))
    _place(vertices, faces, fluxes, plans, rules, samples)
    return samples[:3], samples[3]


@cache
def _rule(count: int, power: int) -> Floats:
    """Places from 0 to 1, and weights that add up to 1, for a density of tᵖᵒʷᵉʳ."""
    places, weights = roots_sh_jacobi(count, power + 1, power + 1)
    return np.array([places, weights / weights.sum()])


@cache
def _rules(most: int) -> Floats:
    """`_rule` for each power and count, padded."""
    rules = np.zeros((2, most + 1, 2, most))
    for power, count in np.ndindex(2, most):
        rules[power, count + 1, :, : count + 1] = _rule(count + 1, power)
    return rules


@inlined
def _point_count(radians: float) -> int:
    """Enough for a wave that turns so far along a side. Long sides need little over a point in four radians."""
    return 1 + int(radians / 4 + 0.75 * np.sqrt(radians))


@serial
def _plans(vertices: Floats, faces: Ints, wavenumber: float) -> Ints:
    """For each face: the corner that faces its shortest side, and the counts of points along and across."""
    plans = np.empty((len(faces), 3), np.int64)
    for face in range(len(faces)):
        shortest, longest, apex = 1e300, 0.0, 0
        for corner in range(3):
            tail, head, squared = faces[face, corner - 2], faces[face, corner - 1], 0.0
            for axis in range(3):
                squared += (vertices[head, axis] - vertices[tail, axis]) ** 2
            apex = corner if squared < shortest else apex
            shortest, longest = min(shortest, squared), max(longest, squared)
        plans[face, 0] = apex
        plans[face, 1] = _point_count(wavenumber * np.sqrt(longest))
        plans[face, 2] = _point_count(wavenumber * np.sqrt(shortest))
    return plans


@serial
def _place(vertices: Floats, faces: Ints, fluxes: Floats, plans: Ints, rules: Floats, samples: Floats) -> None:
    sample = 0
    for face in range(len(faces)):
        apex, along, across = plans[face, 0], plans[face, 1], plans[face, 2]
        a, b, c = faces[face, apex], faces[face, apex - 2], faces[face, apex - 1]
        for i in range(along):
            for j in range(across):
                s, t = rules[1, along, 0, i], rules[0, across, 0, j]
                for axis in range(3):
                    on_side = vertices[b, axis] + t * (vertices[c, axis] - vertices[b, axis])
                    samples[axis, sample] = vertices[a, axis] + s * (on_side - vertices[a, axis])
                samples[3, sample] = fluxes[face] * rules[1, along, 1, i] * rules[0, across, 1, j]
                sample += 1
