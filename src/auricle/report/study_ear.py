"""A study's ears as they are seen from the side."""

import numpy as np

from auricle.core import Surface
from auricle.model.study_results import StudyResults
from auricle.report.currents import MeanShape
from auricle.report.gallery import Gallery, pictures_of
from auricle.report.light_mesh import lightening
from auricle.report.view import FROM_THE_SIDE, centred_view

PRINT_SIZE, PRINT_MARGIN = 440, 1.3
PAGE_VERTICES = 4000


class StudyEar:
    """`mean`, `shapes` and `microphone` are in the view's frame. `mixing` takes values from `mean` to `light`."""

    def __init__(self, results: StudyResults) -> None:
        self._results = results
        shapes = results.shapes
        view = centred_view(shapes.mean, FROM_THE_SIDE)
        self.mean = view.apply(shapes.mean)
        self.microphone = view.apply(results.microphone[None])[0]
        self.shapes: list[dict[float, Surface]] = [
            {
                sd: self.mean.with_vertices(view.apply(vertices)) if sd else self.mean
                for sd, vertices in zip(shapes.weights.tolist(), row, strict=True)
                if np.isfinite(vertices).all()
            }
            for row in shapes.vertices
        ]
        self.light, self.mixing = lightening(self.mean, PAGE_VERTICES)

    def gallery(self) -> Gallery:
        """A shape that is not finite leaves a gap."""
        results, weights = self._results, self._results.shapes.weights.tolist()
        rows = [[row.get(sd) for sd in weights] for row in self.shapes]
        pictures = pictures_of(rows, MeanShape(self.mean, results.feature_size), PRINT_SIZE, PRINT_MARGIN)
        return Gallery(results.modes.tolist(), weights, results.shares, pictures)
