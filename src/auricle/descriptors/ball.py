"""Zernike moments of a solid in a ball (Canterakis, 1999), straight from its mesh.

The functions are Rₙₗ(r)·Yₗₘ(θ, φ) for l ≤ n with n − l even, orthonormal in the unit ball. Each is a product of
functions of one variable, so all the moments come from one grid in spherical coordinates.
"""

# ruff: noqa: E741  l is a degree

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy.fft import next_fast_len
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from scipy.special import eval_jacobi, roots_sh_jacobi, sph_legendre_p_all

from auricle.core import Complexes, Floats, InputError, Ints, Outline, Surface, read_only
from auricle.descriptors.cubature import face_points
from auricle.descriptors.expansion import ROOM, boundary_points, interpolation, require_order, require_within
from auricle.descriptors.spreading import spline_table, spread
from auricle.descriptors.waves import to_complex, waves
from auricle.mesh.closing import closed, cone_volumes

LEAST_ORDER, MOST_ORDER = 2, 32
QUICKEST = 1.5  # the wave number of the functions at three quarters of the radius, over their order
NODES_PER_ORDER = 3
FEWEST_NODES = 32
TINY = 1e-30


@dataclass(frozen=True, eq=False)
class Ball:
    """Vectors hold the moments of the real functions, in the order of `indices`; m < 0 stands for sin(|m|φ).

    As the order grows, the squared distance of two vectors rises to the volume that only one of the two shapes fills.
    """

    centre: Floats
    radius: float
    order: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "centre", read_only(self.centre))
        if self.centre.shape != (3,) or not np.isfinite(self.centre).all() or not 0 < self.radius < np.inf:
            raise InputError("a ball needs a centre of three finite numbers, and a positive radius")
        require_order(self.order, LEAST_ORDER, MOST_ORDER, "Zernike moments in 3D")

    @classmethod
    def around(cls, shapes: Sequence[Surface], order: int) -> Ball:
        """About the mean of the solids' centres of mass."""
        centre = np.mean([_centre_of_mass(closed(shape)) for shape in shapes], axis=0)
        reach = max(float(cdist([centre], boundary_points(shape)).max()) for shape in shapes)
        return cls(centre, (1 + ROOM) * reach, order)

    @property
    def indices(self) -> Ints:
        """(3, size): n, l and m."""
        return _indices(self.order)

    @property
    def size(self) -> int:
        return self.indices.shape[1]

    @property
    def grid(self) -> tuple[Floats, Floats, int]:
        nodes = _node_count(self.order)
        return self.centre - self.radius, np.full(3, 2 * self.radius / (nodes - 1)), nodes

    def encode(self, shape: Outline | Surface) -> Floats:
        """The solid is a signed sum of cones from the centre, and a function's mean along a cone is a function too."""
        if not isinstance(shape, Surface):
            raise InputError("Zernike moments in a ball describe only meshes")
        require_within("ball", shape, lambda points: cdist([self.centre], points).max() / self.radius)
        radial, polar, around = _cone_tables(self.order)
        blocks = face_points(closed(shape), self.centre, np.full(3, self.radius), QUICKEST * self.order)
        nodes = radial.shape[1], polar.shape[1], len(around)
        grid = spread(((_spherical(block[:3]), block[4]) for block in blocks), nodes)
        by_m = (around.T @ grid.reshape(-1, len(around)).T).reshape(-1, *grid.shape[:2]) @ polar  # m, r, l
        n, l, m = self.indices
        return (np.ascontiguousarray(by_m.transpose(2, 0, 1)) @ radial)[l, self.order + m, n] * self.radius**1.5

    def field(self, vector: Floats) -> Floats:
        (radial, polar, around), within, reading = _field_tables(self.order)
        n, l, m = self.indices
        moments = np.zeros((self.order + 1, 2 * self.order + 1, self.order + 1))
        moments[l, self.order + m, n] = vector / self.radius**1.5
        by_m = np.ascontiguousarray((moments @ radial.mT).transpose(1, 2, 0)) @ polar.mT  # m, r, θ
        field = np.zeros((_node_count(self.order),) * 3)
        field.ravel()[within] = reading @ (by_m.reshape(len(by_m), -1).T @ around.T).ravel()
        return field

    def moments(self, vectors: Floats) -> Complexes:
        """For each of the `indices`, the integral of the conjugate of Rₙₗ·Yₗₘ over the solid, in the unit ball.

        Y is complex, with the Condon-Shortley sign, as in SciPy.
        """
        m, place = self.indices[2], np.arange(self.size)
        mix, column = to_complex(self.order).conj(), self.order + m
        partner = np.where(m == 0, 0, mix[self.order - m, column])
        moments = vectors * mix[column, column] + vectors[..., place - 2 * m] * partner
        return moments * (-1) ** np.maximum(-m, 0) / self.radius**1.5

    def magnitudes(self, vectors: Floats) -> Floats:
        """For each n and l, the length over m. These do not change when the shape turns about the ball's centre."""
        _, l, m = self.indices
        return np.sqrt(np.add.reduceat(np.square(vectors), np.flatnonzero(m == -l), axis=-1))


def radial_functions(radii: Floats, order: int) -> Floats:
    """Rₙₗ at [..., l, n], or zero where there is none. As Jacobi polynomials they come from a stable recurrence."""
    n, l, m = _indices(order)
    n, l, radii = n[m == 0], l[m == 0], radii[..., None]
    values = np.zeros((*radii.shape[:-1], order + 1, order + 1))
    values[..., l, n] = np.sqrt(2 * n + 3) * radii**l * eval_jacobi((n - l) // 2, 0, l + 0.5, 2 * radii**2 - 1)
    return values


def _cone_means(radii: Floats, order: int) -> Floats:
    """The mean of each radial function over a thin cone from the centre to that radius."""
    places, weights = roots_sh_jacobi(order // 2 + 1, 3, 3)
    return np.tensordot(weights / weights.sum(), radial_functions(places[:, None] * radii, order), 1)


def _polar(places: Floats, order: int) -> Floats:
    """At [place, order + m, l], what makes Yₗₘ of `_around`."""
    values = sph_legendre_p_all(order, order, np.pi * places)[0]
    return np.sqrt(2) * values[:, np.abs(np.arange(-order, order + 1))].T


def _around(places: Floats, order: int) -> Floats:
    return waves(2 * places - 1, order)


def _radii(places: Floats) -> Floats:
    """In this variable the radial functions are even waves, where in r they crowd towards the rim."""
    return np.sin(np.pi / 2 * places)


def _spherical(points: Floats) -> Floats:
    """(3, n) points of the unit ball as places from 0 to 1, for `_radii`, `_polar` and `_around`."""
    x, y, z = points
    squared = x * x + y * y
    radial = np.arcsin(np.sqrt(np.minimum(squared + z * z, 1))) * (2 / np.pi)
    # These take half the time of arctan2.
    polar = 0.5 - np.arctan(z / (np.sqrt(squared) + TINY)) / np.pi
    around = 0.5 + np.copysign(0.25 - np.arctan(x / (np.abs(y) + TINY)) / (2 * np.pi), y)
    return np.array([radial, polar, around])


@cache
def _indices(order: int) -> Ints:
    rows = [(n, l, m) for n in range(order + 1) for l in range(n % 2, n + 1, 2) for m in range(-l, l + 1)]
    return read_only(np.transpose(rows), np.int64)


@cache
def _cone_tables(order: int) -> tuple[Floats, Floats, Floats]:
    """Splines at [l, node, n], [order + m, node, l] and [node, order + m]."""
    radial = spline_table(lambda places: _cone_means(_radii(places), order), order / 4)
    polar = spline_table(lambda places: _polar(places, order), order / 2)
    around = spline_table(lambda places: _around(places, order), order)
    return radial.swapaxes(0, 1).copy(), polar.swapaxes(0, 1).copy(), around


@lru_cache(2)
def _field_tables(order: int) -> tuple[tuple[Floats, Floats, Floats], Ints, csr_array]:
    """Values on a spherical grid, laid out as the splines are; the cubic nodes in the ball; and their reading."""
    nodes = _node_count(order)
    points = np.indices((nodes,) * 3).reshape(3, -1) * 2 / (nodes - 1) - 1
    within = np.flatnonzero(np.square(points).sum(axis=0) < 1)
    counts = (nodes, 3 * nodes // 2, 5 * nodes // 2)
    radial, polar, around = (np.linspace(0, 1, count) for count in counts)
    tables = (
        radial_functions(_radii(radial), order).swapaxes(0, 1).copy(),
        _polar(polar, order).swapaxes(0, 1).copy(),
        _around(around, order),
    )
    return tables, within, interpolation(_spherical(points[:, within]).T * (np.array(counts) - 1), counts)


def _node_count(order: int) -> int:
    return next_fast_len(max(NODES_PER_ORDER * order, FEWEST_NODES), real=True)


def _centre_of_mass(solid: Surface) -> Floats:
    apex = solid.vertices[solid.faces[0, 0]]
    volumes = cone_volumes(solid.vertices, solid.faces, apex)
    return apex + 0.75 * volumes @ (solid.face_centres - apex) / volumes.sum()
