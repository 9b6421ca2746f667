"""Sums of f(u)·g(v)·h(w) over many weighted points, for many smooth f, g and h at once.

Each function is replaced by a cubic spline. The points then only have to be spread onto a small grid, at a cost
that does not depend on the number of functions, and the rest is three small products of matrices.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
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
        w, along_w = _splines(places[2, point], nw)
        total = weights[point]
        for i in range(4):
            for j in range(4):
                _add_four(grid, ((u + i) * nv + v + j) * nw + w, total * along_u[i] * along_v[j], along_w)


@intrinsic
def _add_four(typing: Any, grid: Any, first: Any, factor: Any, values: Any) -> Any:
    """grid[first : first + 4] += factor * values, as one vector operation. Numba makes four, in twice the time."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, start, scale, four = arguments
        vector = ir.VectorType(scale.type, 4)
        scales = addends = vector(None)
        for lane in range(4):
            scales = builder.insert_element(scales, scale, start.type(lane))
            addends = builder.insert_element(addends, builder.extract_value(four, lane), start.type(lane))
        data = context.make_array(signature.args[0])(context, builder, array).data
        place = builder.bitcast(builder.gep(data, [start]), vector.as_pointer())
        builder.store(builder.fadd(builder.load(place, align=8), builder.fmul(scales, addends)), place, align=8)

    return numba.void(grid, first, factor, values), generate
