"""Dense blocks of the Burton-Miller matrix, from pairs of faces that are not close. Each face gets three points."""

import numpy as np

from auricle.acoustics.boundary import Boundary, places_in
from auricle.acoustics.green import F, green
from auricle.core import Complexes, Floats, Ints
from auricle.kernels.compiled import Real, inlined, serial

LANES = 128
# Rows of a chunk of trial faces: three points, the normal, three curls, and the weight of a point.
NORMAL, CURLS, WEIGHT, ROWS = 9, 12, 21, 22


class Block:
    """The entries between some vertices and others."""

    def __init__(self, boundary: Boundary, rows: Ints, columns: Ints) -> None:
        self.boundary, self.rows, self.columns = boundary, rows, columns
        self._faces = boundary.faces_at(rows), boundary.faces_at(columns)

    def matrix(self, k: float, coupling: float) -> Complexes:
        """−K + i·coupling·W."""
        mesh = self.boundary
        geometry = mesh.corners, mesh.normals, mesh.curls, mesh.areas
        close, (tests, trials) = (mesh.close.indptr, mesh.close.indices), self._faces
        places = places_in(self.rows, mesh.faces[tests].ravel()), places_in(self.columns, mesh.faces[trials].ravel())
        out = np.zeros((len(self.rows), len(self.columns)), np.complex64)
        _assemble(*geometry, *close, *places, tests, trials, F(k), F(coupling), out)
        return out


@serial
def _assemble(
    corners: Floats,
    normals: Floats,
    curls: Floats,
    areas: Floats,
    close_starts: Ints,
    close_faces: Ints,
    row_of: Ints,
    column_of: Ints,
    tests: Ints,
    trials: Ints,
    k: Real,
    coupling: Real,
    out: Complexes,
) -> None:
    """`trials` are sorted. Each corner of `tests` has a row of `out` or −1, and each of `trials` a column."""
    origin = corners[tests[0], 0]
    test_data = _packed(corners, normals, curls, areas, tests, origin, len(tests))
    sums, scratch = np.empty((len(out), 6 * LANES), F), np.empty(20 * LANES, F)
    for start in range(0, len(trials), LANES):
        chunk = trials[start : start + LANES]
        data = _packed(corners, normals, curls, areas, chunk, origin, np.int64(LANES))  # a literal compiles again
        weights = data[WEIGHT].copy()
        sums[:] = 0
        for test in range(len(tests)):
            for lane in range(LANES):
                data[WEIGHT, lane] = weights[lane]
            for other in close_faces[close_starts[tests[test]] : close_starts[tests[test] + 1]]:
                if chunk[0] <= other <= chunk[-1]:
                    lane = np.searchsorted(chunk, other)
                    data[WEIGHT, lane] *= chunk[lane] != other
            _between_points(test_data, test, data.ravel(), k, coupling, scratch)
            for corner in range(3):
                row = row_of[3 * test + corner]
                if row >= 0:
                    _add_to_row(test_data, test, corner, data.ravel(), coupling, scratch, sums[row])
        for row in range(len(out)):
            for place in range(3 * len(chunk)):
                column = column_of[3 * start + place]
                if column >= 0:
                    at = place % 3 * 2 * LANES + place // 3
                    out[row, column] += np.complex64(complex(sums[row, at], sums[row, at + LANES]))


@serial
def _packed(
    corners: Floats, normals: Floats, curls: Floats, areas: Floats, faces: Ints, origin: Floats, width: int | np.int64
) -> Floats:
    data = np.zeros((ROWS, width), F)
    for i, face in enumerate(faces):
        data[WEIGHT, i] = areas[face] / 3
        for axis in range(3):
            data[NORMAL + axis, i] = normals[face, axis]
            total = corners[face, 0, axis] + corners[face, 1, axis] + corners[face, 2, axis]
            for corner in range(3):
                data[3 * corner + axis, i] = total / 6 + corners[face, corner, axis] / 2 - origin[axis]
                data[CURLS + 3 * corner + axis, i] = curls[face, corner, axis]
    return data


@serial
def _between_points(tests: Floats, test: int, trials: Floats, k: float, coupling: float, out: Floats) -> None:
    """Two rows of `out` for each test point and trial point, and then two for the sum of G."""
    n0, n1, n2 = tests[NORMAL, test], tests[NORMAL + 1, test], tests[NORMAL + 2, test]
    out[18 * LANES :] = 0
    for a in range(3):
        x0, x1, x2 = tests[3 * a, test], tests[3 * a + 1, test], tests[3 * a + 2, test]
        for b in range(3):
            y, values, total = trials[3 * b * LANES :], out[(6 * a + 2 * b) * LANES :], out[18 * LANES :]
            for i in range(LANES):
                m0, m1, m2 = (
                    trials[NORMAL * LANES + i],
                    trials[(NORMAL + 1) * LANES + i],
                    trials[(NORMAL + 2) * LANES + i],
                )
                d0, d1, d2 = x0 - y[i], x1 - y[LANES + i], x2 - y[2 * LANES + i]
                g_re, g_im, slope_re, slope_im = green(d0, d1, d2, k)
                along, aligned = d0 * m0 + d1 * m1 + d2 * m2, coupling * k * k * (n0 * m0 + n1 * m1 + n2 * m2)
                values[i], values[LANES + i] = along * slope_re + aligned * g_im, along * slope_im - aligned * g_re
                total[i] += g_re
                total[LANES + i] += g_im


@serial
def _add_to_row(
    tests: Floats, test: int, corner: int, trials: Floats, coupling: float, values: Floats, row: Floats
) -> None:
    """Weigh the points' values by one test function and the three trial functions: ⅔ at their own point, else ⅙."""
    at, weight = CURLS + 3 * corner, tests[WEIGHT, test]
    c0, c1, c2 = tests[at, test], tests[at + 1, test], tests[at + 2, test]
    w0, w1, w2 = F(1 / 6 + (corner == 0) / 2), F(1 / 6 + (corner == 1) / 2), F(1 / 6 + (corner == 2) / 2)
    for part in range(2):
        own, out = values[part * LANES :], row[part * LANES :]
        other, factor = values[(19 - part) * LANES :], coupling if part else -coupling
        for i in range(LANES):
            v0 = w0 * own[i] + w1 * own[6 * LANES + i] + w2 * own[12 * LANES + i]
            v1 = w0 * own[2 * LANES + i] + w1 * own[8 * LANES + i] + w2 * own[14 * LANES + i]
            v2 = w0 * own[4 * LANES + i] + w1 * own[10 * LANES + i] + w2 * own[16 * LANES + i]
            common, whole, scale = (v0 + v1 + v2) * F(1 / 6), factor * other[i], weight * trials[WEIGHT * LANES + i]
            first = whole * _dot(trials, CURLS * LANES + i, c0, c1, c2)
            second = whole * _dot(trials, (CURLS + 3) * LANES + i, c0, c1, c2)
            out[i] += scale * (common + F(0.5) * v0 + first)
            out[2 * LANES + i] += scale * (common + F(0.5) * v1 + second)
            out[4 * LANES + i] += scale * (common + F(0.5) * v2 - first - second)  # the three curls sum to zero


@inlined
def _dot(rows: Floats, i: int, c0: float, c1: float, c2: float) -> Real:
    return c0 * rows[i] + c1 * rows[LANES + i] + c2 * rows[2 * LANES + i]
