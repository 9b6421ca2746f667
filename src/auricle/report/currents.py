"""How shapes with the mean's faces differ from the mean, as currents."""

import numpy as np

from auricle.align.cells import Cells, oriented
from auricle.align.dissimilarity import WINDOW, dissimilarity
from auricle.core import Floats, Surface, summed_by
from auricle.kernels.spread import spread
from auricle.report.packing import packed

CURRENTS_WIDTH = 0.2  # in widths of the deformations' kernel
PATCH_SPACING = 0.75  # in widths of the currents' kernel


class MeanShape:
    """`width` is the currents kernel's, in mm. Faces are grouped into cells, the same on every shape."""

    def __init__(self, mean: Surface, feature_size: float) -> None:
        self.mean = mean
        # A kernel narrower than the triangles would compare the meshes, not the shapes.
        edge = np.sqrt(2 * mean.area / len(mean.faces))
        self.width = float(max(CURRENTS_WIDTH * feature_size, edge))
        spacing = PATCH_SPACING * self.width
        self._patch_of = spread(oriented(mean.face_centres, mean.face_normals, spacing), spacing)[1]
        self._mean_cells = self._cells(mean)

    def dissimilarity(self, shape: Surface) -> Floats:
        """From the mean, at each vertex."""
        return dissimilarity(shape.vertices, self._cells(shape), self._mean_cells, self.width)

    def for_page(self) -> dict[str, object]:
        """What `static/currents.js` needs to find the same for a slider's shape."""
        return {
            "faces": packed(self.mean.faces, "uint16"),
            "patchOf": packed(self._patch_of, "uint16"),
            "width": self.width,
            "window": WINDOW,
        }

    def _cells(self, shape: Surface) -> Cells:
        def summed(values: Floats) -> Floats:
            return summed_by(self._patch_of, values)

        areas = shape.face_areas[:, None] + 1e-12
        centres = summed(shape.face_centres * areas) / summed(areas)
        return Cells(PATCH_SPACING * self.width, centres, summed(shape.area_vectors), np.full(len(centres), np.inf))
