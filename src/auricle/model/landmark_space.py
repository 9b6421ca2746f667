"""Shapes as landmark coordinates in the tangent space of a Procrustes fit."""

from dataclasses import dataclass

import numpy as np

from auricle.align.generalised import Superimposition, mirrored, procrustes
from auricle.align.handedness import hands
from auricle.align.missing import LEAST_PLACED, estimate_missing
from auricle.align.naming import rows_in
from auricle.core import Floats, InputError, Landmarks, read_only


@dataclass(frozen=True, eq=False)
class LandmarkSpace:
    """Vectors are `pole` plus tangent coordinates, flattened, under the plain inner product.

    `template` is the mean, `pole` the shape onto which specimens are turned, and `placed_mean` the one from which
    missing landmarks are estimated. With `scale`, shapes have centroid size 1; without, the unit of their files.
    `sided` says that right specimens were mirrored to left ones, as new ones then are.
    """

    template: Landmarks
    pole: Floats
    placed_mean: Floats
    scale: bool = True
    reflect: bool = False
    sided: bool = False

    def __post_init__(self) -> None:
        for name in ("pole", "placed_mean"):
            object.__setattr__(self, name, read_only(getattr(self, name)))
            if getattr(self, name).shape != self.template.points.shape:
                raise InputError(f"its {name} does not suit its template")

    @property
    def size(self) -> int:
        return self.pole.size

    def vectors(self, fit: Superimposition) -> Floats:
        """Those of shapes that were laid on this pole."""
        return self.pole.ravel() + fit.tangent

    def encode(self, shape: Landmarks) -> Floats:
        """A specimen in any pose. Its missing landmarks are estimated."""
        points = points_like(self.template, shape)[None]
        require_shape(points[0])
        if self.sided and hands(points, self.placed_mean)[0] < 0:
            points = mirrored(points)
        points = estimate_missing(points, self.placed_mean, self.reflect)
        return self.vectors(procrustes(points, scale=self.scale, reflect=self.reflect, reference=self.pole))[0]

    def decode(self, vector: Floats) -> Landmarks:
        return self.template.with_points(self.points(vector))

    def metric(self, vectors: Floats) -> Floats:
        return vectors

    def points(self, vector: Floats) -> Floats:
        """Lifted from the tangent plane back to size 1, which undoes `encode` exactly."""
        points = vector.reshape(self.pole.shape)
        if not self.scale:
            return points
        tangent = points - self.pole
        return tangent + np.sqrt(max(1 - np.vdot(tangent, tangent), 0)) * self.pole


def points_like(template: Landmarks, shape: Landmarks) -> Floats:
    """The points of `shape` in the template's order: by name, or by position if either is only numbered."""
    if not isinstance(shape, Landmarks):
        raise InputError(f"a landmark model takes Landmarks, not {type(shape).__name__}")
    if shape.dimension != template.dimension:
        raise InputError(f"the landmarks are {shape.dimension}D, and must be {template.dimension}D")
    rows = rows_in(shape, template, ("it", "the others"))
    if absent := [name for name in template.names if name not in rows]:
        raise InputError(f"there is no landmark named {absent[0]!r}; give one that is missing as NaN")
    return shape.points[list(rows.values())]


def require_shape(points: Floats) -> None:
    placed = points[~np.isnan(points[:, 0])]
    if len(placed) < LEAST_PLACED or not np.ptp(placed, axis=0).any():
        raise InputError(f"a shape needs at least {LEAST_PLACED} landmarks, not all in one place")
