"""Shapes along a model's modes, on a light mesh in the view's frame, and how each differs from the mean."""

from dataclasses import replace

import numpy as np

from auricle.align.cells import Cells, oriented
from auricle.align.dissimilarity import dissimilarity
from auricle.core import AuricleError, Floats, Surface, Transform, summed_by
from auricle.kernels.spread import spread
from auricle.lddmm.space import Morph
from auricle.model.shape_model import ShapeModel
from auricle.report.light_mesh import lightened

VERTICES = 5000
STEP_TOLERANCE = 1e-2  # in kernel widths: less than a pixel
CURRENTS_WIDTH = 0.2  # in kernel widths
PATCH_SPACING = 0.75  # in widths of the currents' kernel


class ModeShapes:
    """`patch_of` groups the faces into cells, the same on every shape. `width` is the currents kernel's, in mm."""

    def __init__(self, model: ShapeModel[Morph], view: Transform) -> None:
        self._model, self._view = model, view
        self._template = lightened(model.template, VERTICES)
        self._shot: dict[tuple[int, int], Surface | None] = {}
        mean = model.shape()
        self.mean = self._flow(mean)
        # A kernel narrower than the triangles would compare the meshes, not the shapes.
        edge = np.sqrt(2 * self.mean.area / len(self.mean.faces))
        self.width = float(max(CURRENTS_WIDTH * mean.deformation.kernel.width, edge))
        spacing = PATCH_SPACING * self.width
        self.patch_of = spread(oriented(self.mean.face_centres, self.mean.face_normals, spacing), spacing)[1]
        self._mean_cells = self._cells(self.mean)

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

    def dissimilarity(self, shape: Surface) -> Floats:
        """From the mean, at each vertex. `static/currents.js` does the same for the sliders."""
        return dissimilarity(shape.vertices, self._cells(shape), self._mean_cells, self.width)

    def _flow(self, morph: Morph) -> Surface:
        deformation = replace(morph.deformation, steps=morph.deformation.steps_for(STEP_TOLERANCE))
        return self._template.with_vertices(self._view.apply(deformation.apply(self._template.vertices)))

    def _cells(self, shape: Surface) -> Cells:
        def summed(values: Floats) -> Floats:
            return summed_by(self.patch_of, values)

        areas = shape.face_areas[:, None] + 1e-12
        centres = summed(shape.face_centres * areas) / summed(areas)
        return Cells(PATCH_SPACING * self.width, centres, summed(shape.area_vectors), np.full(len(centres), np.inf))
