"""Outlines and paths, measured by arc length."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from auricle.core import Floats, InputError
from auricle.mesh.centreline_smoothing import places_along


@dataclass(frozen=True, eq=False)
class Polyline:
    """(n, 2) or (n, 3) points, none doubled. A closed line ends on its first point."""

    points: Floats
    closed: bool

    @classmethod
    def of(cls, points: ArrayLike, closed: bool = False) -> Polyline:
        points = np.asarray(points, dtype=float)
        if points.shape[1:] not in ((2,), (3,)) or not np.isfinite(points).all():
            raise InputError("an outline must be an (n, 2) or (n, 3) array of finite numbers")
        points = np.vstack([points, points[:1]]) if closed else points
        points = points[np.diff(points, axis=0, prepend=np.nan).any(axis=1)]
        if len(points) < 2:
            raise InputError("an outline needs at least two different points")
        return cls(points, closed)

    @cached_property
    def places(self) -> Floats:
        """The arc length at each point."""
        return places_along(self.points)

    @property
    def length(self) -> float:
        return float(self.places[-1])

    @property
    def anticlockwise(self) -> bool:
        """As seen from +z, with an open line's ends joined."""
        x, y = (self.points - self.points[0]).T[:2]
        return bool(x[:-1] @ y[1:] >= x[1:] @ y[:-1])

    def at(self, places: Floats) -> Floats:
        places = places % self.length if self.closed else places
        return np.stack([np.interp(places, self.places, axis) for axis in self.points.T], axis=-1)

    def evenly(self, count: int) -> Floats:
        """`count` points from end to end."""
        return self.at(np.linspace(0, self.length, count))

    def place_of(self, point: Floats) -> float:
        """The arc length at which the line comes nearest to a point."""
        steps, offsets = np.diff(self.points, axis=0), point - self.points[:-1]
        along = ((offsets * steps).sum(axis=1) / (steps**2).sum(axis=1)).clip(0, 1)
        step = np.linalg.norm(offsets - along[:, None] * steps, axis=1).argmin()
        return float(np.interp(step + along[step], np.arange(len(self.places)), self.places))
