"""The product of `products.Dense` on the GPU: every pair of faces that are not close, with three points on each.

A face acts through six numbers: the weighted pressure at its points, and its weighted curl. The matrix is kept if
there is room for it. Otherwise each product integrates anew, which gives the same but for rounding.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda import libdevice
from numba.cuda.cudadrv.driver import CudaAPIError
from scipy.sparse import csr_array

from auricle.acoustics.boundary import CLOSE, Boundary
from auricle.acoustics.green import F, green_by, layers
from auricle.acoustics.products import Multiply
from auricle.acoustics.quadrature import THREE_POINTS
from auricle.core import Complexes
from auricle.kernels.boxes import curve_order
from auricle.kernels.compiled import Real
from auricle.kernels.gpu import Array, complex_total, device, kernel, launch, sum_pairs, threads_for

C = np.complex64
NORMAL, RADIUS = 9, 12  # rows of the faces' table, after their three points
WATCHED = F(CLOSE + 0.51)  # a point is within half a radius of its face's centre
GROUP = 256  # rows of the matrix that one thread fills, in its column
ROWS_AT_ONCE = 2
SPARED = 0.25  # of the card's memory, for other workers


class Gpu:
    def __init__(self, boundary: Boundary) -> None:
        self._boundary, count = boundary, len(boundary.faces)
        places, weights = THREE_POINTS
        points = places @ (boundary.corners - boundary.centres.mean(axis=0))  # where single precision is finest
        self._table = np.vstack([points.reshape(-1, 9).T, boundary.normals.T, boundary.radii]).astype(F, order="C")
        self._faces = _sent(
            self._table, boundary.close.indptr.astype(np.int32), boundary.close.indices.astype(np.int32)
        )
        # (6, faces, 3): the six numbers of each corner's hat function.
        at_points = (weights[:, None] * places)[:, None] * boundary.areas[:, None]
        self._hats = np.concatenate([at_points, boundary.curls.transpose(2, 0, 1) * boundary.areas[:, None] / 3])
        entries = self._hats.ravel(), np.tile(boundary.faces.ravel(), 6), 3 * np.arange(6 * count + 1)
        self._to_faces = csr_array(entries, shape=(6 * count, boundary.count))
        self._plan: _Plan | None = None

    def at(self, k: float, coupling: float) -> Multiply:
        count, context = self._boundary.count, cuda.current_context()
        context.deallocations.clear()  # numba-cuda puts off freeing the last frequency's matrix
        free, whole = context.get_memory_info()
        if 8 * count**2 < free - SPARED * whole:
            with suppress(CudaAPIError):  # another worker was quicker
                return self.kept(k, coupling)
        return self.anew(k, coupling)

    def anew(self, k: float, coupling: float) -> Multiply:
        count = len(self._boundary.faces)
        given, out = (cuda.device_array((6, count), C) for _ in range(2))

        def multiply(values: Complexes) -> Complexes:
            given.copy_to_device((self._to_faces @ values).astype(C).reshape(6, -1))
            launch(_integrate, threads_for(count, 1), *self._faces, given, F(k), F(coupling), out)
            return (self._to_faces.T @ out.copy_to_host().ravel()).astype(C)

        return multiply

    def kept(self, k: float, coupling: float) -> Multiply:
        count = self._boundary.count
        matrix, given, out = (cuda.device_array(shape, C) for shape in ((count, count), count, count))
        plan = self._plan = self._plan or _Plan(self._boundary, self._table, self._hats)
        launch(_assemble, -(-count // GROUP) * count, self._faces, plan.tests, plan.trials, F(k), F(coupling), matrix)

        def multiply(values: Complexes) -> Complexes:
            given.copy_to_device(values[plan.columns].astype(C))
            launch(_multiply, threads_for(count, ROWS_AT_ONCE), matrix, given, out)
            return out.copy_to_host()[plan.row_of]

        return multiply


class _Plan:
    """How one thread comes to own a column of a group of rows, so that no two add to one entry.

    Rows follow a curve, so that a group touches few faces. Columns go by their number of faces, so that the threads
    of a warp have equal work, and find their first faces side by side, then their second, and so on.
    """

    def __init__(self, boundary: Boundary, table: Array, hats: Array) -> None:
        rows, corners = curve_order(boundary.surface.vertices), boundary.faces.ravel()
        self.row_of, degrees = np.argsort(rows), np.bincount(corners, minlength=boundary.count)
        groups = [boundary.faces_at(rows[start : start + GROUP]) for start in range(0, len(rows), GROUP)]
        starts = np.cumsum([0, *map(len, groups)])
        numbers = (each.astype(np.int32) for each in (starts, np.concatenate(groups), self.row_of[boundary.faces]))
        self.tests = _sent(*numbers, hats.astype(F))

        self.columns = rows[np.argsort(-degrees[rows], kind="stable")]
        column = np.argsort(self.columns)[corners]
        by_column, degrees = np.argsort(column, kind="stable"), degrees[self.columns]
        turn = np.arange(len(corners)) - np.repeat(np.cumsum(degrees) - degrees, degrees)
        order = by_column[np.argsort(turn, kind="stable")]
        numbers = (each.astype(np.int32) for each in (np.cumsum([0, *np.bincount(turn)]), degrees, order // 3))
        self.trials = _sent(*numbers, table[:, order // 3], hats.reshape(6, -1)[:, order].astype(F))


def _sent(*arrays: Array) -> tuple[Array, ...]:
    return tuple(cuda.to_device(np.ascontiguousarray(each)) for each in arrays)


@device
def _rint(value: Real) -> Real:
    return libdevice.rintf(value)


@device
def _offset(tests: Array, i: int, a: int, trials: Array, j: int, b: int) -> tuple[Real, Real, Real]:
    x, y = 3 * a, 3 * b
    return tests[x, i] - trials[y, j], tests[x + 1, i] - trials[y + 1, j], tests[x + 2, i] - trials[y + 2, j]


@device
def _along_normal(trials: Array, j: int, x: Real, y: Real, z: Real) -> Real:
    return x * trials[NORMAL, j] + y * trials[NORMAL + 1, j] + z * trials[NORMAL + 2, j]


@device
def _are_close(faces: Any, i: int, trials: Array, j: int, face: int) -> bool:
    """By the CPU's own list, since a test in single precision could count a pair twice or never."""
    table, starts, close = faces
    d0, d1, d2 = _offset(table, i, 0, trials, j, 0)
    reach = WATCHED * (table[RADIUS, i] + trials[RADIUS, j])
    if d0 * d0 + d1 * d1 + d2 * d2 < reach * reach:
        for place in range(starts[i], starts[i + 1]):
            if close[place] == face:
                return True
    return False


@device
def _at_point(tests: Array, i: int, a: int, trials: Array, acting: Array, j: int, k: Real, factor: Real) -> Any:
    """What the trial face's points give at test point a, and their sum of G. The face is flat, so one height serves."""
    height = _along_normal(trials, j, *_offset(tests, i, a, trials, j, 0))
    value: Any = C(0)
    total: Any = C(0)
    for b in range(3):
        d0, d1, d2 = _offset(tests, i, a, trials, j, b)
        g = green_by(_rint, d0, d1, d2, k)
        real, imaginary = layers(g, height, factor)
        value, total = value + complex(real, imaginary) * acting[b, j], total + complex(g[0], g[1])
    return value, total


@device
def _between(faces: Any, i: int, trials: Array, acting: Array, j: int, face: int, k: Real, coupling: Real) -> Any:
    """What column j of `trials` and of `acting`, which is `face`, adds to the six numbers of face i."""
    if _are_close(faces, i, trials, j, face):
        return C(0), C(0), C(0), C(0), C(0), C(0)
    tests = faces[0]
    factor = -coupling * k * k * _along_normal(trials, j, tests[NORMAL, i], tests[NORMAL + 1, i], tests[NORMAL + 2, i])
    first, g0 = _at_point(tests, i, 0, trials, acting, j, k, factor)
    second, g1 = _at_point(tests, i, 1, trials, acting, j, k, factor)
    third, g2 = _at_point(tests, i, 2, trials, acting, j, k, factor)
    total = g0 + g1 + g2
    curl = complex(-coupling * total.imag, coupling * total.real)
    return first, second, third, curl * acting[3, j], curl * acting[4, j], curl * acting[5, j]


@device
def _face_terms(given: Any, i: int, j: int) -> Any:
    faces, acting, k, coupling = given
    return _between(faces, i, faces[0], acting, j, j, k, coupling)


@kernel
def _integrate(table: Array, starts: Array, close: Array, acting: Array, k: Real, coupling: Real, out: Array) -> None:
    given = (table, starts, close), acting, k, coupling
    sum_pairs(_face_terms, given, table.shape[1], cuda.local.array((1, 6), C), complex_total, out)


@kernel
def _assemble(faces: Any, tests: Any, trials: Any, k: Real, coupling: Real, matrix: Array) -> None:
    (group_starts, group_faces, rows, test_hats), (turns, degrees, trial_faces, table, trial_hats) = tests, trials
    group, column = divmod(cuda.grid(1), len(matrix))
    if group >= len(group_starts) - 1:
        return
    for row in range(group * GROUP, min((group + 1) * GROUP, len(matrix))):
        matrix[row, column] = 0
    sums = cuda.local.array(6, C)
    for place in range(group_starts[group], group_starts[group + 1]):
        i = np.uint32(group_faces[place])
        for term in range(6):
            sums[term] = 0
        for turn in range(degrees[column]):
            j = np.uint32(turns[turn] + column)
            terms = _between(faces, i, table, trial_hats, j, trial_faces[j], k, coupling)
            for term in range(6):
                sums[term] += terms[term]
        for corner in range(3):
            if rows[i, corner] // GROUP == group:
                entry = C(0)
                for term in range(6):
                    entry += test_hats[term, i, corner] * sums[term]
                matrix[rows[i, corner], column] += entry


@device
def _entry_terms(given: Any, i: int, j: int) -> tuple[Real]:
    return (given[0][i, j] * given[1][j],)


@kernel
def _multiply(matrix: Array, values: Array, out: Array) -> None:
    sum_pairs(_entry_terms, (matrix, values), len(values), cuda.local.array((ROWS_AT_ONCE, 1), C), complex_total, out)
