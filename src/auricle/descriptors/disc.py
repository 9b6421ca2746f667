"""The region inside an outline, expanded in Zernike's functions on one disc."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from auricle.core import Complexes, Floats, InputError, Outline, Surface, read_only
from auricle.descriptors.contours import contour_coefficients
from auricle.descriptors.disc_moments import HIGHEST_ORDER, disc_basis, disc_indices, outline_moments
from auricle.descriptors.expansion import ROOM, require_order

LEAST_ORDER = 2
NODES_PER_ORDER, FEWEST_NODES = 3, 96


@dataclass(frozen=True, eq=False)
class Disc:
    """Vectors hold the real parts of the moments, then the imaginary parts of those with m > 0.

    As the order grows, the squared distance of two vectors rises to the area that only one of the two shapes covers.
    """

    centre: Floats
    radius: float
    order: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "centre", read_only(self.centre))
        if self.centre.shape != (2,) or not np.isfinite(self.centre).all() or not 0 < self.radius < np.inf:
            raise InputError("a disc needs a centre of two finite numbers, and a positive radius")
        require_order(self.order, LEAST_ORDER, HIGHEST_ORDER, "Zernike moments in 2D")

    @classmethod
    def around(cls, shapes: Sequence[Outline], order: int) -> Disc:
        """About the mean of the outlines' centres, which are what posing turns them about."""
        middle = np.mean([contour_coefficients(shape, 1)[1] for shape in shapes])
        centre = np.array([middle.real, middle.imag])
        reach = max(np.linalg.norm(shape.points - centre, axis=1).max() for shape in shapes)
        return cls(centre, float((1 + ROOM) * reach), order)

    @property
    def size(self) -> int:
        return (self.order + 1) * (self.order + 2) // 2

    @property
    def grid(self) -> tuple[Floats, Floats, int]:
        nodes = 2 * len(_half_axis(self.order))
        return self.centre - self.radius, np.full(2, 2 * self.radius / (nodes - 1)), nodes

    def encode(self, shape: Outline | Surface) -> Floats:
        if not isinstance(shape, Outline):
            raise InputError("Zernike moments on a disc describe only outlines")
        return self.radius * _as_real(outline_moments(shape, self.order, self.centre, self.radius), self.order)

    def field(self, vector: Floats) -> Floats:
        basis, signs = _quadrant(self.order)
        half = len(_half_axis(self.order))
        quadrants = ((signs * (vector / self.radius)).astype(np.float32) @ basis).reshape(4, half, half)
        own, over_x, over_y, over_both = quadrants.astype(float)
        return np.block([[over_both[::-1, ::-1], over_x[::-1]], [over_y[:, ::-1], own]])

    def magnitudes(self, vectors: Floats) -> Floats:
        """For each n and m ≥ 0, the length over ±m. These do not change when the shape turns about the centre."""
        paired = disc_indices(self.order)[1] > 0
        squares = np.square(vectors[..., : len(paired)])
        squares[..., paired] += np.square(vectors[..., len(paired) :])
        return np.sqrt(squares)


def _as_real(moments: Complexes, order: int) -> Floats:
    """One with m > 0 stands for its conjugate too."""
    paired = disc_indices(order)[1] > 0
    scaled = moments * np.where(paired, np.sqrt(2), 1)
    return np.concatenate([scaled.real, scaled.imag[..., paired]], axis=-1)


def _half_axis(order: int) -> Floats:
    half = max(NODES_PER_ORDER * order, FEWEST_NODES) // 2
    return np.linspace(-1, 1, 2 * half)[half:]


@lru_cache(2)
def _quadrant(order: int) -> tuple[Floats, Floats]:
    """The real functions on the grid's first quadrant, and their signs there and with x, y or both reversed."""
    axis, m = _half_axis(order), disc_indices(order)[1]
    basis = np.zeros((len(m) + np.count_nonzero(m), len(axis), len(axis)), np.float32)
    for row, x in enumerate(axis):
        ys = axis[x * x + axis * axis < 1]
        values = disc_basis(np.column_stack([np.full_like(ys, x), ys]), order)
        basis[:, row, : len(ys)] = _as_real(values.T.conj(), order).T
    over_y = np.where(np.arange(len(basis)) < len(m), 1, -1)
    over_both = (-1) ** np.append(m, m[m > 0])
    return basis.reshape(len(basis), -1), np.array([np.ones_like(over_y), over_y * over_both, over_y, over_both])
