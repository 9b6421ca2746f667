"""The Fourier series of a solid in a box, in 2D or 3D, straight from its outline or mesh."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.fft import next_fast_len

from auricle.core import Complexes, Floats, InputError, Ints, Outline, Surface, read_only
from auricle.descriptors.cubature import face_points, side_points
from auricle.descriptors.expansion import ROOM, boundary_points, require_order, require_within
from auricle.descriptors.spreading import spline_table, spread
from auricle.descriptors.waves import to_complex, wave_integrals, waves
from auricle.mesh.closing import closed

MOST_ORDER = {2: 100, 3: 20}
NODES_PER_WAVE = 7
FEWEST_NODES = {2: 96, 3: 32}


@dataclass(frozen=True, eq=False)
class Series:
    """Up to `order` periods along each side of the box `centre ± half_sides`.

    Vectors hold the coefficients of products of sines and cosines whose wave numbers lie within `order` + ½ of zero,
    so that no direction is favoured. As the order grows, the squared distance of two vectors rises to the area or
    volume that only one of the two shapes covers.
    """

    centre: Floats
    half_sides: Floats
    order: int

    def __post_init__(self) -> None:
        for name in ("centre", "half_sides"):
            object.__setattr__(self, name, read_only(getattr(self, name)))
        if self.centre.shape not in ((2,), (3,)) or self.half_sides.shape != self.centre.shape:
            raise InputError("a box needs a centre and half sides of two numbers each, or of three")
        if not np.isfinite([self.centre, self.half_sides]).all() or self.half_sides.min() <= 0:
            raise InputError("a box must be finite, with positive sides")
        require_order(self.order, 1, MOST_ORDER[self.dimension], f"a solid's series in {self.dimension}D")

    @classmethod
    def around(cls, shapes: Sequence[Outline] | Sequence[Surface], order: int) -> Series:
        bounds = np.array([_bounds(boundary_points(shape)) for shape in shapes])
        low, high = bounds.min(axis=(0, 1)), bounds.max(axis=(0, 1))
        return cls((low + high) / 2, (high - low + ROOM * (high - low).max()) / 2, order)

    @property
    def dimension(self) -> int:
        return len(self.centre)

    @property
    def size(self) -> int:
        return len(_kept(self.order, self.dimension))

    @property
    def grid(self) -> tuple[Floats, Floats, int]:
        nodes = next_fast_len(max(NODES_PER_WAVE * self.order, FEWEST_NODES[self.dimension]), real=True)
        return self.centre - self.half_sides, 2 * self.half_sides / (nodes - 1), nodes

    def coefficients(self, shape: Outline | Surface) -> Complexes:
        """At [order + m, order + n, ...], the mean over the box of u·exp(iπ(mx/L₁ + ny/L₂ + ...)), from its centre."""
        return _along_each_axis(self._integrals(shape), [to_complex(self.order) / 2**0.5] * self.dimension)

    def encode(self, shape: Outline | Surface) -> Floats:
        return self._integrals(shape).take(_kept(self.order, self.dimension)) * np.sqrt(self.half_sides.prod())

    def field(self, vector: Floats) -> Floats:
        coefficients = np.zeros((2 * self.order + 1,) * self.dimension)
        coefficients.flat[_kept(self.order, self.dimension)] = vector / np.sqrt(self.half_sides.prod())
        return _along_each_axis(coefficients, [waves(np.linspace(-1, 1, self.grid[2]), self.order).T] * self.dimension)

    def _integrals(self, shape: Outline | Surface) -> Floats:
        """Of each product of `waves` over the shape, with the box running from −1 to 1.

        Each is the flux through the boundary of a field along the last axis, whose divergence is that product.
        """
        if not isinstance(shape, Outline if self.dimension == 2 else Surface):
            raise InputError(
                f"a series in {self.dimension}D describes only {['outlines', 'meshes'][self.dimension - 2]}"
            )
        require_within("box", shape, lambda points: np.abs((_bounds(points) - self.centre) / self.half_sides).max())
        if isinstance(shape, Outline):
            points, normals = side_points((shape.points - self.centre) / self.half_sides, np.pi * self.order)
            return waves(points[:, 0], self.order).T @ (normals[:, 1:] * wave_integrals(points[:, 1], self.order))
        across, along = _tables(self.order)
        blocks = face_points(closed(shape), self.centre, self.half_sides, np.pi * self.order)
        grid = spread((((block[:3] + 1) / 2, block[3]) for block in blocks), (len(along),) * 3)
        return _along_each_axis(grid, [across, across, along])


def _bounds(points: Floats) -> Floats:
    return np.array([(column.min(), column.max()) for column in points.T]).T


def _along_each_axis(values: np.ndarray, matrices: list[np.ndarray]) -> np.ndarray:
    for matrix in matrices:  # each product moves its axis to the end
        values = (values.reshape(len(matrix), -1).T @ matrix).reshape(*values.shape[1:], -1)
    return values


@cache
def _kept(order: int, dimension: int) -> Ints:
    numbers = np.indices((2 * order + 1,) * dimension) - order
    return np.flatnonzero(np.linalg.norm(numbers, axis=0) <= order + 0.5)


@cache
def _tables(order: int) -> tuple[Floats, Floats]:
    return (
        spline_table(lambda places: waves(2 * places - 1, order), order),
        spline_table(lambda places: wave_integrals(2 * places - 1, order), order),
    )
