"""Zernike moments on the unit disc, in the orthonormal basis √((n+1)/π)·Rₙₘ(r)·exp(imθ).

A moment is the integral of the shape times the conjugate of a basis function. Those with m < 0 are the conjugates of
those with m > 0, and are left out. The rest are in order of n, then m.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from auricle.core import Complexes, Floats, InputError, Ints, Outline, read_only
from auricle.descriptors.expansion import require_order
from auricle.kernels.compiled import serial

HIGHEST_ORDER = 60
GAUSS_POINTS = 3  # on each piece of an edge, over which the highest order turns by about a radian
BLOCK = 256  # points whose polynomials fit in the cache


@cache
def disc_indices(order: int) -> tuple[Ints, Ints]:
    """The n and the m of each moment."""
    require_order(order, 0, HIGHEST_ORDER, "Zernike moments in 2D")
    n, m = np.array([(n, m) for n in range(order + 1) for m in range(n % 2, n + 1, 2)]).T
    return read_only(n, int), read_only(m, int)


def disc_basis(points: Floats, order: int) -> Complexes:
    """(moments, p) values at (p, 2) points."""
    norms = _norms(order)
    x, y = np.array(points.T, dtype=float, order="C")
    real, imaginary = _polynomials(x, y, order)
    return norms[:, None] * (real + 1j * imaginary)


def outline_moments(outline: Outline, order: int, centre: ArrayLike = (0, 0), radius: float = 1.0) -> Complexes:
    """Of the region inside an outline, on the disc of this centre and radius, with no pixels in between.

    With V = R·exp(imθ), (n+1)·V(n, m) is the ∂/∂z of V(n+1, m+1) − V(n−1, m+1), so by Green's theorem each integral
    over the region is one along its outline.
    """
    n, m = disc_indices(order)
    corners = ((outline.points - np.asarray(centre)) / radius).view(complex)[:, 0]
    if not np.abs(corners).max() <= 1 + 1e-9:
        raise InputError(f"it reaches {np.abs(corners).max():.2f} times as far as the disc that should hold it")
    places, steps = _along_edges(corners, 1 / (order + 1))
    sums = _sums(places, 0.5j * steps.conj(), order + 1)
    differences = sums[_row(n + 1, m + 1)] - np.where(m < n, sums[_row(n - 1, m + 1)], 0)
    return _norms(order) * differences.conj() / (n + 1)


def pixel_moments(image: ArrayLike, order: int, centre: ArrayLike, radius: float) -> Complexes:
    """Of an image's values within `radius` pixels of `centre`, which is (x, y): the column and the row."""
    norms, values = _norms(order), np.asarray(image)
    rows, columns = np.nonzero(values)
    x, y = np.asarray(centre, dtype=float)
    places = (columns - x + 1j * (rows - y)) / radius
    inside = np.abs(places) <= 1
    return norms * _sums(places[inside], values[rows, columns][inside].astype(complex), order).conj() / radius**2


def _norms(order: int) -> Floats:
    return np.sqrt((disc_indices(order)[0] + 1) / np.pi)


def _row(n: Ints, m: Ints) -> Ints:
    return (n + 1) ** 2 // 4 + m // 2


@cache
def _gauss_rule() -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(GAUSS_POINTS)
    return (nodes + 1) / 2, weights / 2


def _along_edges(corners: Complexes, longest: float) -> tuple[Complexes, Complexes]:
    """Places and steps dz for an integral around a polygon, whose edges are cut into pieces of at most `longest`."""
    edges = np.roll(corners, -1) - corners
    counts = (np.abs(edges) / longest).astype(int) + 1
    pieces = (edges / counts).repeat(counts)
    starts = corners[0] + pieces.cumsum() - pieces
    nodes, weights = _gauss_rule()
    return (starts + np.outer(nodes, pieces)).ravel(), np.outer(weights, pieces).ravel()


def _sums(places: Complexes, weights: Complexes, order: int) -> Complexes:
    """Σ weight·V(place), for each polynomial."""
    x, y, pairs = places.real.copy(), places.imag.copy(), weights.view(float).reshape(-1, 2)
    sums = np.zeros((2, (order + 2) ** 2 // 4, 2))
    for first in range(0, len(places), BLOCK):
        block = slice(first, first + BLOCK)
        sums += _polynomials(x[block], y[block], order) @ pairs[block]
    of_real, of_imaginary = sums.view(complex)[..., 0]
    return of_real + 1j * of_imaginary


@serial
def _polynomials(x: Floats, y: Floats, order: int) -> Floats:
    """The real and imaginary parts of each V at each point, by V(n, m) = z·V(n−1, m−1) + z̄·V(n−1, m+1) − V(n−2, m).

    No term exceeds 1 in the disc, so nothing cancels as it does among the factorials of the explicit sum.
    """
    values = np.empty((2, (order + 2) ** 2 // 4, len(x)))
    real, imaginary = values[0], values[1]
    for point in range(len(x)):
        real[0, point], imaginary[0, point] = 1.0, 0.0
    row = 0
    for n in range(1, order + 1):
        for m in range(n % 2, n + 1, 2):
            row += 1
            lower = n * n // 4 + abs(m - 1) // 2
            sign = 1.0 if m else -1.0  # V(n, −1) is the conjugate of V(n, 1)
            kept = 1.0 if m < n else 0.0  # V(n, m) is zero for m > n
            higher = n * n // 4 + (m + 1) // 2 if m < n else 0
            before = (n - 1) ** 2 // 4 + m // 2 if m < n else 0
            for point in range(len(x)):
                a, b = real[lower, point], sign * imaginary[lower, point]
                c, d = kept * real[higher, point], kept * imaginary[higher, point]
                real[row, point] = x[point] * (a + c) + y[point] * (d - b) - kept * real[before, point]
                imaginary[row, point] = x[point] * (b + d) + y[point] * (a - c) - kept * imaginary[before, point]
    return values
