"""Where two surfaces differ: the normalised currents distance in a window around each point (the paper's fig. 3)."""

import numpy as np

from auricle.align.cells import Cells
from auricle.core import Floats, Ints
from auricle.kernels.compiled import serial

WINDOW = 2.5  # the window's radius, in kernel widths
_VECTOR = 16  # windows are padded to this many cells, so that their sums have no scalar remainder


def dissimilarity(points: Floats, first: Cells, second: Cells, width: float) -> Floats:
    """‖A − B‖² / (‖A‖² + ‖B‖²) for each of (n, 3) points, in the currents norm of a Cauchy kernel `width` mm wide.

    A and B are the two surfaces, weighted by (1 − r²/R²)² within R = `WINDOW` widths of the point. The result is
    0 where they agree or both are absent, 1 where only one is present, and 2 where they coincide but face apart.
    """
    origin = points.mean(axis=0)  # single precision is ample only near the origin
    places = ((points - origin) / width).astype(np.float32)

    def along_x(cells: Cells) -> tuple[Floats, Ints]:
        """The cells in that order, and for each point the run of them that its window may hold."""
        rows = np.hstack([(cells.centres - origin) / width, cells.area_vectors / width**2])
        rows = np.ascontiguousarray(rows[np.argsort(rows[:, 0])].T, np.float32)
        return rows, np.searchsorted(rows[0], places[:, :1] + np.array([-WINDOW, WINDOW]))

    return _in_windows(places, *along_x(first), *along_x(second))


@serial
def _in_windows(points: Floats, first: Floats, first_runs: Ints, second: Floats, second_runs: Ints) -> Floats:
    a = np.zeros((6, first.shape[1] + _VECTOR), np.float32)
    b = np.zeros((6, second.shape[1] + _VECTOR), np.float32)
    values = np.zeros(len(points))
    for i in range(len(points)):
        in_a, in_b = _gather(points[i], first, first_runs[i], a), _gather(points[i], second, second_runs[i], b)
        norms = _dot(a, in_a, a, in_a) + _dot(b, in_b, b, in_b)
        if norms > 0:
            values[i] = min(max(1 - 2 * _dot(a, in_a, b, in_b) / norms, 0), 2)
    return values


@serial
def _gather(point: Floats, cells: Floats, run: Ints, window: Floats) -> int:
    """Fill `window` with the weighted cells of the run that are near the point, and count them."""
    count = 0
    for j in range(run[0], run[1]):
        d0, d1, d2 = cells[0, j] - point[0], cells[1, j] - point[1], cells[2, j] - point[2]
        inside = np.float32(1) - (d0 * d0 + d1 * d1 + d2 * d2) * np.float32(1 / WINDOW**2)
        if inside > 0:
            for axis in range(3):
                window[axis, count] = cells[axis, j]
                window[3 + axis, count] = cells[3 + axis, j] * inside * inside
            count += 1
    for axis in range(3, 6):
        for j in range(_VECTOR):
            window[axis, count + j] = 0
    return count


@serial
def _dot(a: Floats, in_a: int, b: Floats, in_b: int) -> float:
    """Σᵢⱼ k(aᵢ, bⱼ) aᵢ·bⱼ. Looping over b outermost leaves one horizontal sum for each vector of its cells."""
    total = 0.0
    for start in range(0, in_b, _VECTOR):
        sums = np.zeros(_VECTOR, np.float32)
        for i in range(in_a):
            x0, x1, x2, u0, u1, u2 = a[0, i], a[1, i], a[2, i], a[3, i], a[4, i], a[5, i]
            for lane in range(_VECTOR):
                j = np.uint64(start + lane)
                d0, d1, d2 = x0 - b[0, j], x1 - b[1, j], x2 - b[2, j]
                sums[lane] += (u0 * b[3, j] + u1 * b[4, j] + u2 * b[5, j]) / (
                    np.float32(1) + d0 * d0 + d1 * d1 + d2 * d2
                )
        for lane in range(_VECTOR):
            total += sums[lane]
    return total
