"""Spherical waves fₙ(kr)·Yₙₘ with real, orthonormal Y, and the matrices that turn and shift sums of them.

An expansion of order p has p² terms. Degree n starts at n², with the cosines m = 0..n and then the sines m = 1..n.
"""

# ruff: noqa: E741  l is a degree

from functools import cache, lru_cache

import numpy as np

from auricle.core import Complexes, Floats
from auricle.kernels.compiled import serial

NEGLIGIBLE = 1e-14  # smaller entries would give subnormal products, which are slow


@serial
def bessel(order: int, x: float) -> Floats:
    """jₙ(x) for n below `order`. SciPy's takes a hundred times as long to call."""
    return _bessels(max(order, 2), np.full(1, x)).ravel()[:order]


@serial
def _bessels(order: int, x: Floats) -> Floats:
    """(order, len(x)), for an order of 2 or more."""
    out, ratios = np.empty((order, len(x))), np.zeros(len(x))
    for n in range(max(order, int(1.2 * x.max())) + 12, 0, -1):  # jₙ/jₙ₋₁ is stable downwards
        kept = out[min(n, order - 1)]
        for i in range(len(x)):
            kept[i] = ratios[i] = x[i] / (2 * n + 1 - x[i] * ratios[i] or 1e-300)
    for i in range(len(x)):
        # At a zero of j₀ the first ratio is all rounding, so the larger of j₀ and j₁ is the anchor.
        first = out[0, i] = np.sin(x[i]) / x[i]
        out[1, i] = first * out[1, i] if abs(out[1, i]) < 1 else (first - np.cos(x[i])) / x[i]
    for n in range(2, order):
        for i in range(len(x)):
            out[n, i] *= out[n - 1, i]
    return out


@serial
def hankel(order: int, x: float) -> Complexes:
    """hₙ(x) of the first kind, for n below `order`."""
    out, before, now = np.empty(order, np.complex128), np.exp(1j * x) / x, -1j * np.exp(1j * x) / x
    for n in range(order):
        out[n], before, now = now, now, (2 * n + 1) / x * now - before
    return out


@cache
def legendre_steps(order: int) -> Floats:
    """a[n, m], with which cos θ·Pₙᵐ = a[n, m]·Pₙ₊₁ᵐ + a[n − 1, m]·Pₙ₋₁ᵐ for normalised P."""
    n, m = np.ogrid[:order, :order]
    return np.sqrt(((n + 1) ** 2 - m**2).clip(0) / ((2 * n + 1) * (2 * n + 3)))


@serial
def regular_waves(points: Floats, scales: Floats, steps: Floats, out: Floats) -> None:
    """(terms, n) values of scalesₙ·jₙ(r)·Yₙₘ at (3, n) points in units of 1/k. `steps` are from `legendre_steps`."""
    order, count, work = len(scales), points.shape[1], np.zeros((8, points.shape[1]))
    r, x, y, z, cos, sin, before, now = work[0], work[1], work[2], work[3], work[4], work[5], work[6], work[7]
    for i in range(count):
        r[i] = np.sqrt(points[0, i] ** 2 + points[1, i] ** 2 + points[2, i] ** 2) + 1e-30
        x[i], y[i], z[i], cos[i] = points[0, i] / r[i], points[1, i] / r[i], points[2, i] / r[i], 1.0
    radial, diagonal = _bessels(order, r), np.sqrt(0.5 / np.pi)
    for m in range(order):
        before[:], now[:] = 0.0, diagonal if m else diagonal * np.sqrt(0.5)
        for n in range(m, order):
            scale, below, above = scales[n], steps[max(n - 1, 0), m], 1 / steps[n, m]
            own, cosines, sines = radial[n], out[n * n + m], out[n * n + n + m]
            for i in range(count if m else 0):
                sines[i] = scale * own[i] * now[i] * sin[i]
            for i in range(count):
                cosines[i] = scale * own[i] * now[i] * cos[i]
                before[i], now[i] = now[i], (z[i] * now[i] - below * before[i]) * above
        diagonal *= np.sqrt(1 + 0.5 / (m + 1))
        for i in range(count):
            cos[i], sin[i] = cos[i] * x[i] - sin[i] * y[i], sin[i] * x[i] + cos[i] * y[i]  # these carry sinᵐθ


@lru_cache(maxsize=1024)
def _tilt_generator(degree: int, sines: bool) -> tuple[Floats, Complexes]:
    m = np.arange(int(sines), degree)
    links = np.sqrt((degree - m) * (degree + m + 1) * np.where(m == 0, 2, 1)) / 2
    return np.linalg.eigh(1j * (np.diag(links, 1) - np.diag(links, -1)))


def tilts(angles: Floats, order: int) -> Floats:
    """For each angle, the matrices that give the terms of f(Ry(angle)·x) from those of f, end to end.

    Each degree has a square for its cosines, and then one for its sines, so a lower order is a prefix.
    """
    squares = []
    for degree in range(order):
        for sines in (False, True)[: degree + 1]:
            values, vectors = _tilt_generator(degree, sines)
            turned = (vectors * np.exp(-1j * np.outer(angles, values))[:, None]).reshape(-1, len(values))
            squares.append(_single((turned @ vectors.conj().T).real.reshape(len(angles), -1)))
    return np.hstack(squares)


def shifts(distance: float, outgoing: bool, to_scales: Floats, from_scales: Floats) -> Floats:
    """The matrices that re-expand waves about a centre `distance`/k further along z, end to end by m.

    With `outgoing`, outgoing waves become regular ones; otherwise either kind stays what it is. Rows are multiplied
    by `to_scales`, and columns by `from_scales`. Each is real, and acts on the real parts above the imaginary ones.
    """
    order = max(len(to_scales), len(from_scales))
    radial = hankel(2 * order, distance) if outgoing else bessel(2 * order, distance) + 0j
    return _single(_shifts(radial, legendre_steps(2 * order), to_scales, from_scales))


def _single(values: Floats) -> Floats:
    return np.where(np.abs(values) < NEGLIGIBLE, 0, values).astype(np.float32)


@serial
def _shifts(radial: Complexes, steps: Floats, to_scales: Floats, from_scales: Floats) -> Floats:
    """Derivatives along z and along x + iy commute with a shift, which gives a recurrence in n and one in m."""
    size, rows, columns = len(radial), len(to_scales), len(from_scales)
    out, at = np.empty(4 * rows * columns * min(rows, columns)), 0
    table = np.zeros((size // 2, size), np.complex128)  # table[n, l] for l ≥ n; the rest follows by symmetry
    for l in range(size):
        table[0, l] = (-1) ** l * np.sqrt(2 * l + 1) * radial[l]
    for m in range(min(rows, columns)):
        for l in range(m, size - m if m else 0):
            lower = np.sqrt((l + m - 1) * (l + m) / ((2 * l - 1) * (2 * l + 1))) * table[m - 1, l - 1]
            upper = np.sqrt((l - m + 2) * (l - m + 1) / ((2 * l + 1) * (2 * l + 3))) * table[m - 1, l + 1]
            table[m, l] = (lower + upper) * np.sqrt((2 * m + 1) / (2 * m))
        for n in range(m, size // 2 - 1):
            for l in range(n + 1, size - n - 1):
                before = steps[n - 1, m] * table[n - 1, l] if n > m else 0j
                along = steps[l - 1, m] * table[n, l - 1] - steps[l, m] * table[n, l + 1]
                table[n + 1, l] = (before + along) / steps[n, m]
        height, width = rows - m, columns - m
        matrix = out[at : at + 4 * height * width].reshape(2 * height, 2 * width)
        at += matrix.size
        for i in range(height):
            for j in range(width):
                value = table[m + j, m + i] if i >= j else (1 - 2 * ((i + j) % 2)) * table[m + i, m + j]
                value *= to_scales[m + i] * from_scales[m + j]
                matrix[i, j] = matrix[height + i, width + j] = value.real
                matrix[i, width + j], matrix[height + i, j] = -value.imag, value.imag
    return out[:at]
