"""Sums of f(u)·g(v)·h(w) over many weighted points, for many smooth f, g and h at once.

Each function is replaced by a cubic spline. The points then only have to be spread onto a small grid, at a cost
that does not depend on the number of functions, and the rest is three small products of matrices.
"""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.interpolate import BSpline

from auricle.core import Floats
from auricle.kernels.compiled import inlined, serial

CELLS_PER_WAVE = 5  # a spline is then within 0.5 % of the wave, by a ripple that cancels in a sum


def cell_count(waves: float) -> int:
    return int(CELLS_PER_WAVE * waves) + 4


def spline_table(functions: Callable[[Floats], Floats], waves: float) -> Floats:
    """(nodes, ...) spline coefficients for functions that take (n,) places from 0 to 1 to (n, ...) values.

    `waves` is how many periods the quickest of them has in that range.
    """
    cells = cell_count(waves)
    places = np.linspace(0, 1, 4 * cells + 1)
    splines = BSpline.design_matrix(places, np.arange(-3, cells + 4) / cells, 3).toarray()
    return np.tensordot(np.linalg.pinv(splines), functions(places), 1)


def spread(blocks: Iterable[tuple[Floats, Floats]], nodes: tuple[int, int, int]) -> Floats:
    """The grid that stands for blocks of (3, n) places from 0 to 1 and their weights, for tables of so many rows."""
    grid = np.zeros(nodes)
    for places, weights in blocks:
        _spread(places, weights, *nodes, grid.ravel())
    return grid


@inlined
def _splines(place: float, nodes: int) -> tuple[int, tuple[float, float, float, float]]:
    """The first of the four splines that reach this place, and their values."""
    place *= nodes - 3
    first = max(min(int(place), nodes - 4), 0)
    t = place - first
    s = 1 - t
    return first, (s * s * s / 6, 2 / 3 + t * t * (t / 2 - 1), 2 / 3 + s * s * (s / 2 - 1), t * t * t / 6)


@serial
def _spread(places: Floats, weights: Floats, nu: int, nv: int, nw: int, grid: Floats) -> None:
    for point in range(len(weights)):
        u, along_u = _splines(places[0, point], nu)
        v, along_v = _splines(places[1, point], nv)
        w, (a, b, c, d) = _splines(places[2, point], nw)
        total = weights[point]
        for i in range(4):
            for j in range(4):
                weight = total * along_u[i] * along_v[j]
                # An unsigned index needs no test for a negative one, which would double the time.
                node = np.uint64(((u + i) * nv + v + j) * nw + w)
                grid[node] += weight * a
                grid[node + np.uint64(1)] += weight * b
                grid[node + np.uint64(2)] += weight * c
                grid[node + np.uint64(3)] += weight * d
