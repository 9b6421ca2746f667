"""Landmarks as the sketches that `static/sketch.js` draws, in 2D or 3D."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from auricle.core import Floats, Landmarks
from auricle.model.shape_model import ShapeModel
from auricle.model.statistics import LEVEL, DifferenceMap, Statistics
from auricle.report.artist import ASTRAY, Key, Picture, enlargement
from auricle.report.packing import quantised

GRID_CELLS = 12  # along the longer side
GRID_STEPS = 3  # along each cell, so that its sides can bend
GRID_MARGIN = 0.05  # of the longer side
MOST_MARKED = 6


class Sketcher:
    """Sketches are in one frame whatever the unit: the mean lies about the origin, and its longest side is 1."""

    def __init__(self, model: ShapeModel[Any]) -> None:
        self._points_of = model.representation.points
        self.mean: Landmarks = model.shape()
        self.key = Key("3D" if self.mean.dimension == 3 else "2D")
        self.point_count = len(self.mean.points)
        self._centre = self.mean.points.mean(axis=0)
        axes = _axes(self.mean.points - self._centre)
        self._length = np.ptp(self.mean.points @ axes.T, axis=0).max()
        self._axes = axes / self._length

    def for_page(self) -> dict[str, object]:
        """What all sketches share. In 3D the shortest tree through the landmarks helps the eye to see a solid."""
        links = np.zeros((0, 2))
        if self.mean.dimension == 3:
            mean = self._framed(self.mean.points)
            links = np.column_stack(minimum_spanning_tree(cdist(mean, mean)).nonzero())
        return {"dimension": self.mean.dimension, "names": self.mean.names, "links": links.tolist()}

    def packed(self, points: Floats) -> dict[str, object]:
        return quantised(self._framed(points), "int16")

    def sketch(self, points: Floats, base: Floats, marked: ArrayLike = ()) -> dict[str, object]:
        """A line leads from each landmark of `base` to its place in `points`. `marked` numbers some of them."""
        return {"points": self.packed(points), "base": self.packed(base), "marked": np.asarray(marked).tolist()}

    def bent(self, points: Floats, base: Floats, marked: ArrayLike = ()) -> dict[str, object]:
        """In 2D, with a grid that the thin-plate spline from `base` to `points` has bent."""
        grid = _grid(self._framed(base), self._framed(points)) if self.mean.dimension == 2 else None
        return self.sketch(points, base, marked) | {"grid": grid}

    def pictures(self, vectors: list[Floats], against: Floats) -> list[Picture]:
        return [self.bent(self._points_of(vector), self._points_of(against)) for vector in vectors]

    def difference(self, statistics: Statistics, found: DifferenceMap) -> Mapping[str, object]:
        factor = enlargement(found.offsets, self._length)
        marked = np.flatnonzero(found.p <= LEVEL)
        picture = self.bent(statistics.points + factor * found.offsets, statistics.points, marked) | {"named": True}
        return {"pictures": [picture], "factor": factor, "names": [self.mean.names[index] for index in marked]}

    def crowd(self, specimens: Mapping[str, Floats], suspect: int) -> Picture:
        cloud = {"points": self.packed(np.array(list(specimens.values()))), "ids": list(specimens), "suspect": suspect}
        return self.sketch(self.mean.points, self.mean.points) | {"cloud": cloud, "named": True}

    def portraits(self, specimens: Sequence[Floats], population: Sequence[Floats]) -> list[Picture]:
        """The landmarks that lie farthest astray are marked."""
        mean = self.mean.points
        usual = np.median(np.linalg.norm(np.array(population) - mean, axis=2), axis=0)

        def portrait(points: Floats) -> Picture:
            offsets = np.linalg.norm(points - mean, axis=1)
            farthest = np.argsort(-offsets)[:MOST_MARKED]
            return self.sketch(points, mean, farthest[offsets[farthest] > ASTRAY * usual[farthest]])

        return [portrait(points) for points in specimens]

    def _framed(self, points: Floats) -> Floats:
        return (points - self._centre) @ self._axes.T


def _axes(centred: Floats) -> Floats:
    """A flat shape keeps its own. A solid one lies with its longest axis across, and is not mirrored."""
    if centred.shape[1] == 2:
        return np.eye(2)
    _, up, across = np.linalg.eigh(centred.T @ centred)[1].T
    across, up = (axis * np.sign(axis[np.abs(axis).argmax()]) for axis in (across, up))
    return np.array([across, up, np.cross(across, up)])


def _grid(base: Floats, points: Floats) -> dict[str, object] | None:
    """None for landmarks on one line, which say nothing of the plane."""
    from scipy.interpolate import RBFInterpolator  # slow to load, and landmarks in 3D do without it

    if np.linalg.matrix_rank(base - base.mean(axis=0), tol=1e-6) < 2:
        return None
    low, high = base.min(axis=0) - GRID_MARGIN, base.max(axis=0) + GRID_MARGIN
    cell = (high - low).max() / GRID_CELLS
    counts = np.ceil((high - low) / cell - 1e-6).astype(int) * GRID_STEPS
    x, y = (
        middle + (np.arange(count + 1) - count / 2) * cell / GRID_STEPS
        for middle, count in zip((low + high) / 2, counts, strict=True)
    )
    # A trace of smoothing lets landmarks coincide.
    spline = RBFInterpolator(base, points, kernel="thin_plate_spline", smoothing=1e-8)
    nodes = spline(np.dstack(np.meshgrid(x, y)).reshape(-1, 2))
    return {"nodes": quantised(nodes, "int16"), "columns": len(x), "steps": GRID_STEPS}
