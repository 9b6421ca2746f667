"""Pairing points with their nearest ones on a fixed surface or cloud."""

from dataclasses import dataclass

import numpy as np

from auricle.core import Floats, Surface
from auricle.kernels.cloud import Cloud
from auricle.kernels.triangles import Triangles

ON_SURFACE = 1e-5  # of the root of its area: a gap this short has no direction of its own


@dataclass(frozen=True, eq=False)
class Pairs:
    """Points, their nearest ones, the target's unit normals there if wanted, and the mean squared distance."""

    points: Floats
    feet: Floats
    normals: Floats
    mean_square: float


class Pairing:
    """Keeps the closest `overlap` of the pairs."""

    def __init__(self, target: Surface | Floats, overlap: float, with_normals: bool) -> None:
        self._overlap, self._with_normals = overlap, with_normals
        self._index = Triangles(target) if isinstance(target, Surface) else Cloud(target)
        self._target = target

    def pairs(self, points: Floats) -> Pairs:
        if isinstance(self._index, Cloud):
            rows = self._index.nearest(points)
            feet = np.take(self._index.points, rows, axis=0)
        else:
            feet, rows, _ = self._index.feet(points)
        gaps = feet - points
        squares = np.einsum("nd,nd->n", gaps, gaps)
        count = max(3, round(self._overlap * len(points)))
        if count < len(points):
            kept = np.flatnonzero(squares <= np.partition(squares, count - 1)[count - 1])
            points, feet, gaps, rows, squares = (np.take(each, kept, 0) for each in (points, feet, gaps, rows, squares))
        if not self._with_normals:
            normals = np.empty((0, 3))
        elif isinstance(self._index, Cloud):
            normals = self._index.normals(rows)
        else:
            # Off an edge or a corner, the distance grows along the gap and not along the triangle's normal.
            assert isinstance(self._target, Surface)
            normals = np.take(self._target.face_normals, rows, axis=0)
            apart = squares > ON_SURFACE**2 * self._target.area
            np.divide(gaps, np.sqrt(squares)[:, None], out=normals, where=apart[:, None])
        return Pairs(points, feet, normals, float(squares.mean()))
