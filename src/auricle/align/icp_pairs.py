"""Pairing points with their nearest ones on a fixed surface or cloud."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from auricle.core import Floats, Ints, Surface
from auricle.kernels.cloud import Cloud
from auricle.kernels.triangles import Triangles

ON_SURFACE = 1e-5  # of the root of its area: a gap this short has no direction of its own


@dataclass(frozen=True, eq=False)
class Pairs:
    """Points, their nearest ones, the target's numbers for those, and the squared distances."""

    points: Floats
    feet: Floats
    rows: Ints
    squares: Floats

    @property
    def mean_square(self) -> float:
        return float(self.squares.mean())


class Target(ABC):
    @abstractmethod
    def _nearest(self, points: Floats) -> tuple[Floats, Ints]: ...

    @abstractmethod
    def planes(self, pairs: Pairs, rough: bool) -> Floats:
        """The target's shape at each foot, as `Cloud.planes` gives it."""

    def pairs(self, points: Floats, overlap: float) -> Pairs:
        """The closest `overlap` of the pairs."""
        feet, rows = self._nearest(points)
        gaps = feet - points
        squares, count = np.einsum("nd,nd->n", gaps, gaps), max(3, round(overlap * len(points)))
        if count >= len(points):
            return Pairs(points, feet, rows, squares)
        kept = np.flatnonzero(squares <= np.partition(squares, count - 1)[count - 1])
        return Pairs(points.take(kept, axis=0), feet.take(kept, axis=0), rows[kept], squares[kept])


class CloudTarget(Target):
    def __init__(self, points: Floats) -> None:
        self._cloud = Cloud(points)

    def _nearest(self, points: Floats) -> tuple[Floats, Ints]:
        rows = self._cloud.nearest(points)
        return self._cloud.points.take(rows, axis=0), rows

    def planes(self, pairs: Pairs, rough: bool) -> Floats:
        return self._cloud.planes(pairs.rows, rough)


class SurfaceTarget(Target):
    def __init__(self, surface: Surface) -> None:
        self._surface, self._triangles = surface, Triangles(surface)

    def _nearest(self, points: Floats) -> tuple[Floats, Ints]:
        return self._triangles.feet(points)[:2]

    def planes(self, pairs: Pairs, rough: bool) -> Floats:
        planes = np.zeros((len(pairs.rows), 5), np.float32)
        planes[:, :3] = self._surface.face_normals.take(pairs.rows, axis=0)
        # Off an edge or a corner, the distance grows along the gap and not along the triangle's normal.
        apart = pairs.squares > ON_SURFACE**2 * self._surface.area
        np.divide(pairs.feet - pairs.points, np.sqrt(pairs.squares)[:, None], out=planes[:, :3], where=apart[:, None])
        return planes
