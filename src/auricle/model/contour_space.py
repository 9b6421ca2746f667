"""Outlines as the coefficients of their Fourier contours."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from auricle.core import Complexes, Floats, InputError, Outline
from auricle.descriptors.contours import HIGHEST_ORDER, contour_coefficients, contour_points, started_at
from auricle.descriptors.contours_fit import fit_contours
from auricle.descriptors.contours_pose import POSE_ORDER, mean_outline
from auricle.descriptors.expansion import require_order, require_shapes

DEFAULT_ORDER = 20
FEWEST_POINTS, POINTS_PER_ORDER = 256, 8


@dataclass(frozen=True, eq=False)
class ContourSpace:
    """Vectors hold the real and imaginary part of each coefficient, from −order to order.

    By Parseval, the distance between two is the root mean square distance between their curves, point for point.
    Each curve starts where that makes it nearest to the template.
    """

    template: Outline
    order: int
    guides: Complexes | None = None  # for `pose_outlines`

    def __post_init__(self) -> None:
        require_order(self.order, 1, HIGHEST_ORDER, "a contour")

    @classmethod
    def around(cls, shapes: Sequence[Outline], order: int | None = None) -> ContourSpace:
        require_shapes(shapes, Outline, "outlines")
        return cls(mean_outline(shapes), DEFAULT_ORDER if order is None else order)

    @property
    def size(self) -> int:
        return 2 * (2 * self.order + 1)

    def encode(self, shape: Outline) -> Floats:
        """The vector of an aligned outline, wherever it starts."""
        if not isinstance(shape, Outline):
            raise InputError(f"a model of outlines takes an Outline, not {type(shape).__name__}")
        (start,) = fit_contours(contour_coefficients(shape, POSE_ORDER)[None], self._pole, rotate=False).starts
        return started_at(contour_coefficients(shape, self.order), start).view(float)

    def decode(self, vector: Floats) -> Outline:
        return Outline(contour_points(_coefficients(vector), max(FEWEST_POINTS, POINTS_PER_ORDER * self.order)))

    def metric(self, vectors: Floats) -> Floats:
        return vectors

    def points(self, vector: Floats) -> Floats:
        return contour_points(_coefficients(vector), len(self.template.points))

    @cached_property
    def _pole(self) -> Complexes:
        return contour_coefficients(self.template, POSE_ORDER)


def _coefficients(vector: Floats) -> Complexes:
    return np.ascontiguousarray(vector, dtype=float).view(complex)
