"""A mesh model's shapes, on a light mesh in the view's frame, and how each differs from the mean."""

from collections.abc import Callable
from dataclasses import replace

from auricle.core import AuricleError, Floats, Surface, Transform
from auricle.lddmm.space import MomentumSpace, Morph
from auricle.model.shape_model import ShapeModel
from auricle.model.vertex_space import MovedMesh, VertexSpace
from auricle.report.currents import MeanShape
from auricle.report.light_mesh import lightening

VERTICES = 5000
STEP_TOLERANCE = 1e-2  # in kernel widths: less than a pixel


class ModeShapes(MeanShape):
    def __init__(self, model: ShapeModel[Morph | MovedMesh], view: Transform) -> None:
        space = model.representation
        assert isinstance(space, MomentumSpace | VertexSpace)
        self._model, self.view = model, view
        self.feature_size = space.options.width if isinstance(space, MomentumSpace) else space.feature_size
        self._template, self._mixing = lightening(space.template, VERTICES)
        self._shot: dict[tuple[int, int], Surface | None] = {}
        super().__init__(self._light(model.shape()), self.feature_size)

    def at(self, mode: int, sd: int) -> Surface | None:
        """None if the deformation is too violent to follow."""
        if sd == 0:
            return self.mean
        if (mode, sd) not in self._shot:
            self._shot[mode, sd] = self._followed(lambda: self._model.mode(mode, sd))
        return self._shot[mode, sd]

    def of(self, vector: Floats) -> Surface | None:
        return self._followed(lambda: self._model.representation.decode(vector))

    def _followed(self, shape: Callable[[], Morph | MovedMesh]) -> Surface | None:
        try:
            return self._light(shape())
        except AuricleError:
            return None

    def _light(self, shape: Morph | MovedMesh) -> Surface:
        if isinstance(shape, Morph):
            deformation = replace(shape.deformation, steps=shape.deformation.steps_for(STEP_TOLERANCE))
            vertices = deformation.apply(self._template.vertices)
        else:
            vertices = self._mixing @ shape.surface.vertices
        return self._template.with_vertices(self.view.apply(vertices))
