"""Fourier surfaces: a tube's wall as a Fourier series around it, times Legendre polynomials along it."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander

from auricle.core import Floats, Surface, read_only
from auricle.descriptors.expansion import require_order
from auricle.descriptors.tube_coordinates import tube_chart
from auricle.mesh.centreline import Tube, find_tube
from auricle.mesh.slices_points import wall_points

DEFAULT_ORDER, HIGHEST_ORDER = 5, 16
AROUND, ALONG = 48, 33  # vertices of the mesh
ELLIPSES_WEIGHT = 1e-3  # beside that of the points
STRAY_MEDIANS, STRAY_RADII = 5.0, 0.05  # a point is stray when it misses the first fit by more than both
ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class FourierSurface:
    """x(u, v), for the angle u around a centreline and the share v of its length, from the entrance.

    `coefficients` is (2·order + 1, 2·order + 1, 3): the terms 1, cos u, sin u, cos 2u..., by the degree in v, by the
    coordinate. Each term has a mean square of 1, so the distance between two sets of coefficients is the root mean
    square distance between points of the same (u, v).
    """

    coefficients: Floats

    def __post_init__(self) -> None:
        object.__setattr__(self, "coefficients", read_only(self.coefficients))

    def at(self, u: Floats, v: Floats) -> Floats:
        """(n, 3) points."""
        count = len(self.coefficients)
        lines = (_around(u, count // 2) @ self.coefficients.reshape(count, -1)).reshape(-1, count, 3)
        return (_along(v, count // 2)[:, None] @ lines)[:, 0]

    @property
    def rings(self) -> Floats:
        """(ALONG, AROUND, 3) points at even v and u."""
        order = len(self.coefficients) // 2
        along, around = _along(np.linspace(0, 1, ALONG), order), _around(_turn(AROUND), order)
        return around @ (along @ self.coefficients).transpose(1, 0, 2)

    @property
    def surface(self) -> Surface:
        """A mesh of `rings`, open at both ends and facing away from the centreline."""
        numbers = np.arange(ALONG * AROUND).reshape(ALONG, AROUND)
        beside = np.roll(numbers, -1, axis=1)
        corners = [numbers[:-1], beside[:-1], beside[1:], numbers[:-1], beside[1:], numbers[1:]]
        return Surface(self.rings.reshape(-1, 3), np.stack(corners, axis=2).reshape(-1, 3))


def fourier_surface(shape: Surface | Floats, order: int = DEFAULT_ORDER) -> FourierSurface:
    """The tube of a mesh or an (n, 3) cloud, in any pose. u starts from its long axis halfway along."""
    require_tube_order(order)
    wall = wall_points(shape)
    tube = find_tube(wall)
    return fitted_surface(wall, tube, tube.frames[abs(tube.places - tube.length / 2).argmin(), 1], order)


def require_tube_order(order: int) -> None:
    require_order(order, 1, HIGHEST_ORDER, "a tube")


def fitted_surface(wall: Floats, tube: Tube, across: Floats, order: int) -> FourierSurface:
    """The least-squares fit of (3, n) points on the tube's wall, with u = 0 towards `across`."""
    chart = tube_chart(tube, across)
    points, u, v = chart.on_wall(wall)
    # The sections' ellipses, very lightly weighted, hold the surface where there are no points.
    count = 2 * order + 4
    grid_u, grid_v = (
        each.ravel() for each in np.meshgrid(_turn(count), (1 - np.cos(np.linspace(0, np.pi, count))) / 2)
    )
    system = _sums(chart.ellipses(grid_u, grid_v), grid_u, grid_v, order) * ELLIPSES_WEIGHT * max(len(u), 1) / count**2
    system += _sums(points, u, v, order)
    first = _solved(system, order)
    misses = np.linalg.norm(first.at(u, v) - points, axis=1)
    stray = (misses > STRAY_MEDIANS * np.median(misses)) & (misses > STRAY_RADII * tube.radius)
    return _solved(system - _sums(points[stray], u[stray], v[stray], order), order) if stray.any() else first


def _sums(points: Floats, u: Floats, v: Floats, order: int) -> Floats:
    """The matrix of the normal equations, beside their three right-hand sides."""
    size = (2 * order + 1) ** 2
    sums = np.zeros((size, size + 3))
    for start in range(0, len(u), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        terms = (_around(u[rows], order)[:, :, None] * _along(v[rows], order)[:, None]).reshape(-1, size)
        sums += np.hstack([terms.T @ terms, terms.T @ points[rows]])
    return sums


def _solved(system: Floats, order: int) -> FourierSurface:
    return FourierSurface(np.linalg.solve(system[:, :-3], system[:, -3:]).reshape(2 * order + 1, -1, 3))


def _around(u: Floats, order: int) -> Floats:
    waves = np.sqrt(2) * np.repeat(np.exp(1j * u)[:, None], order, axis=1).cumprod(axis=1)
    return np.column_stack([np.ones(len(u)), waves.view(float)])


def _along(v: Floats, order: int) -> Floats:
    return legvander(2 * v - 1, 2 * order) * np.sqrt(2 * np.arange(2 * order + 1) + 1)


def _turn(count: int) -> Floats:
    return np.arange(count) * 2 * np.pi / count
