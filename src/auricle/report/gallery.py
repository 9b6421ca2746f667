"""The paper's figure 3: the first modes, from far below the mean to far above it."""

from functools import cache

import numpy as np

from auricle.core import Floats, Surface
from auricle.report.modes import ModeShapes
from auricle.report.page import Section
from auricle.report.palette import colours_of
from auricle.report.raster import Camera, data_url

MODES = 3
WEIGHTS = (-7, -2, -1, 0, 1, 2, 7)
SIZE = 280
MARGINS = (1.04, 1.15)  # around the mean shape: the least and the most room made for the others


def gallery_section(shapes: ModeShapes, shares: Floats) -> Section:
    rows = [[shapes.at(mode + 1, sd) for sd in WEIGHTS] for mode in range(min(MODES, len(shares)))]
    reach = max(np.abs(shape.vertices[:, :2]).max() for row in rows for shape in row if shape)
    margin = np.clip(1.02 * reach / np.abs(shapes.mean.vertices[:, :2]).max(), *MARGINS)
    camera = Camera.around(shapes.mean.vertices, SIZE, margin)

    @cache  # the mean is in every row
    def picture(shape: Surface) -> str:
        return data_url(camera.look_at(shape.vertices, shape.faces).painted(colours_of(shapes.dissimilarity(shape))))

    pictures = [[picture(shape) if shape else None for shape in row] for row in rows]
    return Section("gallery", "The first modes", {"weights": WEIGHTS, "rows": pictures, "shares": shares})
