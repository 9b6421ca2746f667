"""Outlines as the SVG paths that `shown` in `templates/parts.html` draws."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from auricle.core import AuricleError, Floats
from auricle.model.shape_model import ShapeModel
from auricle.model.statistics import LEVEL, DifferenceMap, Statistics
from auricle.report.artist import Key, Picture, enlargement

UNITS = 2000  # along the mean's longer side: coordinates are whole numbers
POINTS = 200  # about as many are drawn of an outline in a crowd, and four times as many elsewhere
MARGIN = 0.06  # of the mean's longer side
FRAMED = 0.98  # the share of the outlines that reach no farther than the common frame, on each side


class Trace(NamedTuple):
    """`role` is a class in `static/report.css`, and `name` shows under the pointer."""

    role: str
    steps: str
    name: str = ""


class Tracer:
    """The model's shapes are drawn in one frame, which is made for the `population` of aligned outlines."""

    point_count = POINTS

    def __init__(self, model: ShapeModel[Any], population: Sequence[Floats], solid: bool) -> None:
        self.key = Key("outline", solid)
        self._space = model.representation
        self._made: dict[bytes, Floats | None] = {}
        mean = self._outline(model.pca.mean)
        self._mean: Floats = model.template.points if mean is None else mean
        self._centre, self._length = self._mean.mean(axis=0), float(np.ptp(self._mean, axis=0).max())
        low = np.quantile([points.min(axis=0) for points in population], 1 - FRAMED, axis=0)
        high = np.quantile([points.max(axis=0) for points in population], FRAMED, axis=0)
        self._frame = self._box([self._mean, np.array([low, high])])

    def for_page(self) -> dict[str, object]:
        return {}

    def pictures(self, vectors: list[Floats], against: Floats) -> list[Picture]:
        base = self._outline(against)
        behind = [] if base is None else [Trace("base", self._steps(base))]
        return [
            None if points is None else {"box": self._frame, "paths": [*behind, Trace("shape", self._steps(points))]}
            for points in map(self._outline, vectors)
        ]

    def difference(self, statistics: Statistics, found: DifferenceMap) -> Mapping[str, object]:
        factor = enlargement(found.offsets, np.ptp(self._mean, axis=0).min())  # more would pinch a slim shape
        moved = statistics.points + factor * found.offsets
        dots = "".join(f"M{x} {y}h0" for x, y in self._placed(moved[found.p <= LEVEL]))
        picture = self._against(moved, statistics.points, Trace("marked", dots))
        return {"pictures": [picture], "factor": factor, "names": []}

    def crowd(self, specimens: Mapping[str, Floats], suspect: int) -> Picture:
        members = [
            Trace("suspect" if rank < suspect else "member", self._steps(points, POINTS), name)
            for rank, (name, points) in enumerate(specimens.items())
        ]
        paths = [*reversed(members), Trace("middle", self._steps(self._mean))]  # the worst on top
        return {"box": self._box([self._mean, *specimens.values()]), "paths": paths}

    def portraits(self, specimens: Sequence[Floats], population: Sequence[Floats]) -> list[Picture]:
        box = self._box([self._mean, *specimens])
        return [self._against(points, self._mean) | {"box": box} for points in specimens]

    def _against(self, points: Floats, base: Floats, *more: Trace) -> dict[str, object]:
        paths = [Trace("base", self._steps(base)), Trace("shape", self._steps(points)), *more]
        return {"box": self._box([points, base]), "paths": paths}

    def _outline(self, vector: Floats) -> Floats | None:
        """None if nothing is left of the shape. Decoding a solid takes a while, and the means are drawn often."""
        if (name := vector.tobytes()) not in self._made:
            try:
                self._made[name] = self._space.decode(vector).points
            except AuricleError:
                self._made[name] = None
        return self._made[name]

    def _placed(self, points: Floats) -> Floats:
        return np.round((points - self._centre) * [1, -1] * UNITS / self._length).astype(int)

    def _steps(self, points: Floats, count: int = 4 * POINTS) -> str:
        return "M" + " ".join(map(str, self._placed(_thinned(points, count)).ravel().tolist())) + "Z"

    def _box(self, outlines: Sequence[Floats]) -> str:
        placed, margin = self._placed(np.vstack(outlines)), round(MARGIN * UNITS)
        return " ".join(map(str, [*placed.min(axis=0) - margin, *np.ptp(placed, axis=0) + 2 * margin]))


def _thinned(points: Floats, count: int) -> Floats:
    """The first point in each of `count` even stretches, and the start of any longer edge, so that no corner is cut."""
    edges = np.linalg.norm(np.roll(points, -1, axis=0) - points, axis=1)
    stretch = edges.sum() / count
    firsts = np.diff((np.cumsum(edges) - edges) // stretch, prepend=-1) > 0
    return points[firsts | (edges > stretch)]
