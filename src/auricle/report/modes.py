"""Shapes along a model's modes, on a light mesh in the view's frame, and how each differs from the mean."""

from dataclasses import replace

from auricle.core import AuricleError, Surface, Transform
from auricle.lddmm.space import Morph
from auricle.model.shape_model import ShapeModel
from auricle.report.currents import MeanShape
from auricle.report.light_mesh import lightened

VERTICES = 5000
STEP_TOLERANCE = 1e-2  # in kernel widths: less than a pixel


class ModeShapes(MeanShape):
    def __init__(self, model: ShapeModel[Morph], view: Transform) -> None:
        self._model, self._view = model, view
        self._template = lightened(model.template, VERTICES)
        self._shot: dict[tuple[int, int], Surface | None] = {}
        mean = model.shape()
        super().__init__(self._flow(mean), mean.deformation.kernel.width)

    def at(self, mode: int, sd: int) -> Surface | None:
        """None if the deformation is too violent to follow."""
        if sd == 0:
            return self.mean
        if (mode, sd) not in self._shot:
            try:
                self._shot[mode, sd] = self._flow(self._model.mode(mode, sd))
            except AuricleError:
                self._shot[mode, sd] = None
        return self._shot[mode, sd]

    def _flow(self, morph: Morph) -> Surface:
        deformation = replace(morph.deformation, steps=morph.deformation.steps_for(STEP_TOLERANCE))
        return self._template.with_vertices(self._view.apply(deformation.apply(self._template.vertices)))
