"""Shapes as the Zernike moments of what they enclose. A mean in this space is nearer the median shape."""

from collections.abc import Sequence
from dataclasses import dataclass

from auricle.core import Floats, Surface
from auricle.descriptors.ball import Ball
from auricle.descriptors.expansion import require_shapes
from auricle.descriptors.phase_field import surface_of
from auricle.model.field_space import FieldSpace, Solid, mean_vector

BALL_ORDER = 20  # 1,771 numbers


@dataclass(frozen=True, eq=False)
class BallSpace(FieldSpace):
    """A squared distance is about the volume that only one of two solids fills."""

    template: Surface
    expansion: Ball

    @classmethod
    def around(cls, shapes: Sequence[Surface], order: int | None = None) -> BallSpace:
        require_shapes(shapes, Surface, "meshes")
        ball = Ball.around(shapes, BALL_ORDER if order is None else order)
        return cls(surface_of(ball.field(mean_vector(ball, shapes)), *ball.grid[:2]), ball)

    def decode(self, vector: Floats) -> Solid:
        return Solid(surface_of(self.expansion.field(vector), *self.expansion.grid[:2]))

    def invariants(self, vectors: Floats) -> Floats:
        """Magnitudes that do not change when a shape is turned about the ball's centre, or mirrored through it."""
        return self.expansion.magnitudes(vectors)
