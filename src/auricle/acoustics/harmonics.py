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
    out = np.empty(order + 1)
    _fill_bessel(x, out)
    return out[:order]


@serial
def _fill_bessel(x: float, out: Floats) -> None:
    """All but the last place."""
    last, ratio = len(out) - 1, 0.0
    for n in range(max(last, int(1.2 * x)) + 12, 0, -1):  # jₙ/jₙ₋₁ is stable downwards
        ratio = x / (2 * n + 1 - x * ratio or 1e-300)
        out[min(n, last)] = ratio
    # At a zero of j₀ the first ratio is all rounding, so the larger of j₀ and j₁ is the anchor.
    first = np.sin(x) / x
    out[0], out[1] = first, first * out[1] if abs(out[1]) < 1 else (first - np.cos(x)) / x
    for n in range(2, last):
        out[n] *= out[n - 1]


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
def regular_waves(x: float, y: float, z: float, scales: Floats, steps: Floats, work: Floats, out: Floats) -> None:
    """scalesₙ·jₙ(r)·Yₙₘ at a point in units of 1/k. `work` is (6, order + 1), and `steps` from `legendre_steps`."""
    order, r = len(scales), np.sqrt(x * x + y * y + z * z) + 1e-30
    radial, cos, sin, before, now, diagonal = work[0], work[1], work[2], work[3], work[4], work[5]
    _fill_bessel(r, radial)
    cos[0], sin[0], diagonal[0] = 1.0, 0.0, np.sqrt(0.5 / np.pi)
    x, y, z = x / r, y / r, z / r
    for n in range(order):
        if n:
            cos[n], sin[n] = cos[n - 1] * x - sin[n - 1] * y, sin[n - 1] * x + cos[n - 1] * y  # these carry sinᵐθ
            diagonal[n] = diagonal[n - 1] * np.sqrt(1 + 0.5 / n)
        for m in range(n):
            before[m], now[m] = now[m], (z * now[m] - steps[max(n - 2, 0), m] * before[m]) / steps[n - 1, m]
        before[n], now[n] = 0.0, diagonal[n]
        size = radial[n] * scales[n]
        out[n * n] = size * now[0] * np.sqrt(0.5)
        for m in range(1, n + 1):
            out[n * n + m], out[n * n + n + m] = size * now[m] * cos[m], size * now[m] * sin[m]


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
