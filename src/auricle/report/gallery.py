"""The paper's figure 3: a mesh model's modes, from far below the mean to far above it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image

from auricle.core import Floats, Surface
from auricle.report.artist import Key
from auricle.report.currents import MeanShape
from auricle.report.mode_rows import MODES, pictured_modes
from auricle.report.modes import ModeShapes
from auricle.report.page import Section
from auricle.report.palette import colours_of
from auricle.report.raster import Camera, data_url

WEIGHTS = (-7, -2, -1, 0, 1, 2, 7)
PAGE_WEIGHTS = tuple(sorted((*WEIGHTS, -3, 3)))
SIZE = 280
LEAST_MARGIN, MOST_MARGIN = 1.04, 1.15  # the room made around the mean shape for the others


@dataclass(frozen=True, eq=False)
class Gallery:
    """`pictures` has a row for each of `modes` and a column for each of `weights`. `shares` is of all modes."""

    modes: Sequence[int]
    weights: Sequence[float]
    shares: Floats
    pictures: list[list[Image.Image | None]]


def first_modes(shapes: ModeShapes, shares: Floats) -> Gallery:
    modes = range(1, min(MODES, len(shares)) + 1)
    rows = [[shapes.at(mode, sd) for sd in PAGE_WEIGHTS] for mode in modes]
    return Gallery(modes, PAGE_WEIGHTS, shares, pictures_of(rows, shapes, SIZE, MOST_MARGIN))


def pictures_of(
    rows: Sequence[Sequence[Surface | None]], reference: MeanShape, size: int, most_margin: float
) -> list[list[Image.Image | None]]:
    """All at one scale, coloured by their dissimilarity from the mean. The shapes are in a view's frame."""
    reach = max(np.abs(shape.vertices[:, :2]).max() for row in rows for shape in row if shape)
    margin = np.clip(1.02 * reach / np.abs(reference.mean.vertices[:, :2]).max(), LEAST_MARGIN, most_margin)
    camera = Camera.around(reference.mean.vertices, size, margin)

    @cache  # the mean is in every row
    def picture(shape: Surface) -> Image.Image:
        return compared(shape, reference, camera)

    return [[picture(shape) if shape else None for shape in row] for row in rows]


def compared(shape: Surface, reference: MeanShape, camera: Camera) -> Image.Image:
    return camera.look_at(shape.vertices, shape.faces).painted(colours_of(reference.dissimilarity(shape)))


def gallery_section(gallery: Gallery, title: str) -> Section:
    rows = [[data_url(picture, SIZE) if picture else None for picture in row] for row in gallery.pictures]
    return pictured_modes(title, gallery.modes, gallery.weights, gallery.shares, rows, Key("mesh"))
