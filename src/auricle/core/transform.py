"""Maps of space."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from auricle.core.arguments import checked
from auricle.core.arrays import Floats, read_only
from auricle.core.errors import InputError
from auricle.core.landmarks import Landmarks
from auricle.core.surface import Surface


class SpatialMap(ABC):
    """Anything that moves points, and so surfaces."""

    @abstractmethod
    def _move(self, points: Floats) -> Floats:
        """Map an (n, 3) array."""

    @property
    def mirrors(self) -> bool:
        return False

    @overload
    def apply(self, shape: Surface) -> Surface: ...
    @overload
    def apply(self, shape: Landmarks) -> Landmarks: ...
    @overload
    def apply(self, shape: ArrayLike) -> Floats: ...
    @checked
    def apply(self, shape: Surface | Landmarks | ArrayLike) -> Surface | Landmarks | Floats:
        """Map a surface, 3D landmarks or (..., 3) points. A mirrored surface still faces outward."""
        if isinstance(shape, Landmarks):
            placed = np.array(shape.points)
            placed[~shape.missing] = self.apply(placed[~shape.missing])
            return shape.with_points(placed)
        if isinstance(shape, Surface):
            moved = shape.with_vertices(self._move(shape.vertices))
            return moved.flipped() if self.mirrors else moved
        points = np.asarray(shape, dtype=float)
        if points.shape[-1:] != (3,):
            raise InputError(f"points must have three coordinates, not shape {points.shape}")
        return self._move(points.reshape(-1, 3)).reshape(points.shape)


@dataclass(frozen=True, eq=False)
class Transform(SpatialMap):
    """An affine map, as a 4×4 matrix acting on column vectors. `a @ b` applies `b` first."""

    matrix: Floats = field(default_factory=lambda: np.eye(4))

    def __post_init__(self) -> None:
        object.__setattr__(self, "matrix", read_only(self.matrix))
        if self.matrix.shape != (4, 4):
            raise InputError(f"a transform is a 4×4 matrix, not {self.matrix.shape}")

    @classmethod
    def of(cls, linear: ArrayLike = 1.0, shift: ArrayLike = 0.0) -> Transform:
        """x ↦ linear·x + shift, where `linear` is a 3×3 matrix or a scale factor."""
        matrix, linear, shift = np.eye(4), read_only(linear), read_only(shift).squeeze()
        if linear.shape not in ((), (3, 3)) or shift.shape not in ((), (3,)):
            raise InputError(f"expected a factor or a 3×3 matrix, and a shift, not {linear.shape} and {shift.shape}")
        matrix[:3, :3] = linear if linear.ndim else linear * np.eye(3)
        matrix[:3, 3] = shift
        return cls(matrix)

    @classmethod
    def mirror(cls) -> Transform:
        """The reflection y ↦ −y, which swaps left and right in a head's frame."""
        return cls.of(np.diag([1.0, -1.0, 1.0]))

    @property
    def linear(self) -> Floats:
        return self.matrix[:3, :3]

    @property
    def shift(self) -> Floats:
        return self.matrix[:3, 3]

    @property
    def scale(self) -> float:
        """The mean factor by which lengths grow."""
        return float(np.cbrt(abs(np.linalg.det(self.linear))))

    @property
    def mirrors(self) -> bool:
        return bool(np.linalg.det(self.linear) < 0)

    def inverse(self) -> Transform:
        try:
            return Transform(np.linalg.inv(self.matrix))
        except np.linalg.LinAlgError:
            raise InputError("the transform flattens space, so it has no inverse") from None

    def __matmul__(self, first: Transform) -> Transform:
        if not isinstance(first, Transform):
            raise InputError(f"@ joins two transforms; use .apply for this {type(first).__name__}")
        return Transform(self.matrix @ first.matrix)

    def _move(self, points: Floats) -> Floats:
        return points @ self.linear.T + self.shift
