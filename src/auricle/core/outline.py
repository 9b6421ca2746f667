"""A closed curve in the plane."""

from dataclasses import dataclass

import numpy as np

from auricle.core.arrays import Floats, read_only
from auricle.core.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Outline:
    """A polygon of (n, 2) points, whose last joins its first. It runs anticlockwise, and no point follows itself."""

    points: Floats

    def __post_init__(self) -> None:
        points = read_only(self.points)
        if points.shape[1:] != (2,) or not np.isfinite(points).all():
            raise InputError("an outline is an (n, 2) array of finite numbers")
        points = points[(points != np.roll(points, -1, axis=0)).any(axis=1)]
        if len(points) < 3 or abs(area := _signed_area(points)) <= 1e-12 * np.ptp(points, axis=0).max() ** 2:
            raise InputError("an outline needs three points or more that enclose an area")
        object.__setattr__(self, "points", read_only(points if area > 0 else np.roll(points[::-1], 1, axis=0)))

    def __repr__(self) -> str:
        return f"Outline({len(self.points)} points)"

    @property
    def area(self) -> float:
        return _signed_area(self.points)


def _signed_area(points: Floats) -> float:
    x, y = (points - points[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2
