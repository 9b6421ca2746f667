"""Dense blocks of the Burton-Miller matrix, from pairs of faces that are not close. Each face gets three points.

G is the same both ways, so a block is made together with its opposite: that of its columns tested against its rows.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from auricle.acoustics.boundary import Boundary
from auricle.acoustics.green import F, green, layers
from auricle.core import Complexes, Floats, Ints
from auricle.kernels.compiled import Real, inlined, serial

LANES = 128
PARTS = 4  # real and imaginary, of a block and then of its opposite
# Rows of a chunk of trial faces: three points, the normal, three curls, and the weight of a point.
NORMAL, CURLS, WEIGHT, ROWS = 9, 12, 21, 22
TOTAL = 9 * PARTS  # where the sum of G follows the values between points


class Block:
    """The entries between some vertices and `columns`, which start with those same `rows`."""

    def __init__(self, boundary: Boundary, rows: Ints, others: Ints) -> None:
        self.boundary, self.rows, self.columns = boundary, rows, np.concatenate([rows, others])
        self._faces = boundary.faces_at(rows), boundary.faces_at(self.columns)

    def entries(self, k: float, coupling: float) -> Floats:
        """(rows, PARTS, columns) of −K + i·coupling·W."""
        mesh = self.boundary
        geometry, close = (mesh.corners, mesh.normals, mesh.curls, mesh.areas), (mesh.close.indptr, mesh.close.indices)
        table = np.full(mesh.count, -1, np.int32)
        table[self.columns] = np.arange(len(self.columns))
        tests, trials = self._faces
        places = table[mesh.faces[tests]].ravel(), table[mesh.faces[trials]].ravel()
        out = np.zeros((len(self.rows), PARTS, len(self.columns)), F)
        _assemble(*geometry, *close, *places, tests, trials, F(k), F(coupling), out)
        return out


def blocks_of(boundary: Boundary, groups: Sequence[Ints], partners: Iterable[Ints]) -> list[Block]:
    """For groups that hold each vertex once, and the vertices that act on each group, and on which it acts in turn."""
    group_of = np.empty(boundary.count, np.int64)
    group_of[np.concatenate(groups)] = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    return [Block(boundary, groups[number], each[group_of[each] > number]) for number, each in enumerate(partners)]


@serial
def add_product(entries: Floats, columns: Ints, values: Complexes, out: Complexes) -> None:
    """Of a block and of its opposite."""
    work = np.zeros((4, len(columns)), F)
    given_re, given_im, back_re, back_im = work[0], work[1], work[2], work[3]
    for i in range(len(columns)):
        given_re[i], given_im[i] = values[columns[i]].real, values[columns[i]].imag
    for row in range(len(entries)):
        own, own_re, own_im = entries[row], given_re[row], given_im[row]
        real = imaginary = F(0)
        for i in range(len(columns)):
            real += own[0, i] * given_re[i] - own[1, i] * given_im[i]
            imaginary += own[0, i] * given_im[i] + own[1, i] * given_re[i]
        for i in range(len(columns)):
            back_re[i] += own[2, i] * own_re - own[3, i] * own_im
            back_im[i] += own[2, i] * own_im + own[3, i] * own_re
        out[columns[row]] += complex(real, imaginary)
    for i in range(len(entries), len(columns)):  # among the rows themselves, the block holds both ways already
        out[columns[i]] += complex(back_re[i], back_im[i])


@serial
def _assemble(
    corners: Floats,
    normals: Floats,
    curls: Floats,
    areas: Floats,
    close_starts: Ints,
    close_faces: Ints,
    test_places: Ints,
    trial_places: Ints,
    tests: Ints,
    trials: Ints,
    k: Real,
    coupling: Real,
    out: Floats,
) -> None:
    """`trials` are sorted. The places are those of the faces' corners among the columns of `out`, or −1."""
    origin = corners[tests[0], 0]
    test_data = _packed(corners, normals, curls, areas, tests, origin, len(tests))
    sums, scratch = np.empty((len(out), 3 * PARTS * LANES), F), np.empty((TOTAL + 2) * LANES, F)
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
                row = test_places[3 * test + corner]
                if 0 <= row < len(out):
                    _add_to_row(test_data, test, corner, data.ravel(), coupling, scratch, sums[row])
        _add_to_columns(sums, trial_places[3 * start : 3 * (start + len(chunk))], out)


@serial
def _add_to_columns(sums: Floats, places: Ints, out: Floats) -> None:
    moves, count = np.empty((len(places), 2), np.uint64), 0  # unsigned, which spares a test for negative indices
    for corner in range(len(places)):
        moves[count, 0], moves[count, 1] = corner % 3 * PARTS * LANES + corner // 3, places[corner]
        count += places[corner] >= 0
    for row in range(len(out)):
        for move in range(count):
            for part in range(PARTS):
                out[row, part, moves[move, 1]] += sums[row, moves[move, 0] + np.uint64(part * LANES)]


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
    """PARTS rows of `out` for each test point and trial point, and then two for the sum of G."""
    n0, n1, n2 = tests[NORMAL, test], tests[NORMAL + 1, test], tests[NORMAL + 2, test]
    out[TOTAL * LANES :] = 0
    for a in range(3):
        x0, x1, x2 = tests[3 * a, test], tests[3 * a + 1, test], tests[3 * a + 2, test]
        for b in range(3):
            y, values, total = trials[3 * b * LANES :], out[(3 * a + b) * PARTS * LANES :], out[TOTAL * LANES :]
            for i in range(LANES):
                m0, m1, m2 = (
                    trials[NORMAL * LANES + i],
                    trials[(NORMAL + 1) * LANES + i],
                    trials[(NORMAL + 2) * LANES + i],
                )
                d0, d1, d2 = x0 - y[i], x1 - y[LANES + i], x2 - y[2 * LANES + i]
                g = green(d0, d1, d2, k)
                ahead, back = d0 * m0 + d1 * m1 + d2 * m2, d0 * n0 + d1 * n1 + d2 * n2
                factor = -coupling * k * k * (n0 * m0 + n1 * m1 + n2 * m2)
                values[i], values[LANES + i] = layers(g, ahead, factor)
                values[2 * LANES + i], values[3 * LANES + i] = layers(g, -back, factor)
                total[i] += g[0]
                total[LANES + i] += g[1]


@serial
def _add_to_row(
    tests: Floats, test: int, corner: int, trials: Floats, coupling: float, values: Floats, row: Floats
) -> None:
    """Weigh the points' values by one test function and the three trial functions: ⅔ at their own point, else ⅙."""
    at, weight = CURLS + 3 * corner, tests[WEIGHT, test]
    c0, c1, c2 = tests[at, test], tests[at + 1, test], tests[at + 2, test]
    w0, w1, w2 = F(1 / 6 + (corner == 0) / 2), F(1 / 6 + (corner == 1) / 2), F(1 / 6 + (corner == 2) / 2)
    step = PARTS * LANES
    for part in range(PARTS):
        own, out = values[part * LANES :], row[part * LANES :]
        other, factor = values[(TOTAL + 1 - part % 2) * LANES :], coupling if part % 2 else -coupling
        for i in range(LANES):
            v0 = w0 * own[i] + w1 * own[3 * step + i] + w2 * own[6 * step + i]
            v1 = w0 * own[step + i] + w1 * own[4 * step + i] + w2 * own[7 * step + i]
            v2 = w0 * own[2 * step + i] + w1 * own[5 * step + i] + w2 * own[8 * step + i]
            common, whole, scale = (v0 + v1 + v2) * F(1 / 6), factor * other[i], weight * trials[WEIGHT * LANES + i]
            first = whole * _dot(trials, CURLS * LANES + i, c0, c1, c2)
            second = whole * _dot(trials, (CURLS + 3) * LANES + i, c0, c1, c2)
            out[i] += scale * (common + F(0.5) * v0 + first)
            out[step + i] += scale * (common + F(0.5) * v1 + second)
            out[2 * step + i] += scale * (common + F(0.5) * v2 - first - second)  # the three curls sum to zero


@inlined
def _dot(rows: Floats, i: int, c0: float, c1: float, c2: float) -> Real:
    return c0 * rows[i] + c1 * rows[LANES + i] + c2 * rows[2 * LANES + i]
