"""Pictures of a mesh model's clusters, and of where its groups differ."""

from collections.abc import Mapping

import numpy as np
from PIL import ImageDraw
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from auricle.core import Floats, Surface
from auricle.kernels.spread import spread
from auricle.model.statistics import LEVEL, DifferenceMap, Statistics
from auricle.report.artist import Key, Picture
from auricle.report.currents import MeanShape
from auricle.report.gallery import MOST_MARGIN, SIZE, compared
from auricle.report.modes import ModeShapes
from auricle.report.palette import INK, colours_of
from auricle.report.raster import SAMPLES, Camera, data_url
from auricle.report.view import centred_view

MAP_SIZE, MAP_MARGIN = 420, 1.04
DOT_RADIUS, DOT_SPACING = 2, 7  # pixels
BLENDED = 4  # a map's points can be sparser than the vertices, so each vertex blends the nearest
# Degrees to the second view. Behind an ear lies the skin around it, which would hide the back of the pinna.
EAR_TURN, OTHER_TURN = 60, 180


class MeshArtist:
    key = Key("mesh")

    def __init__(self, shapes: ModeShapes, is_ear: bool) -> None:
        self._shapes = shapes
        self._turns = 0, EAR_TURN if is_ear else OTHER_TURN

    def pictures(self, vectors: list[Floats], against: Floats) -> list[Picture]:
        shapes = self._shapes
        base = shapes.of(against)
        if base is None:
            return [None] * len(vectors)
        reference, camera = MeanShape(base, shapes.feature_size), Camera.around(shapes.mean.vertices, SIZE, MOST_MARGIN)
        return [data_url(compared(shape, reference, camera)) if shape else None for shape in map(shapes.of, vectors)]

    def difference(self, statistics: Statistics, found: DifferenceMap) -> Mapping[str, object]:
        mean, points = self._shapes.mean, self._shapes.view.apply(statistics.points)
        lengths = np.linalg.norm(found.offsets, axis=1)
        gaps, rows = KDTree(points).query(mean.vertices, np.arange(min(BLENDED, len(points))) + 1)
        most = float(f"{lengths.max() or 1:.2g}")
        colours = colours_of(np.average(lengths[rows], axis=1, weights=1 / (gaps**2 + 1e-12)) / most)
        dots = points[found.p <= LEVEL]
        views = [centred_view(mean, Rotation.from_euler("y", -turn, degrees=True).as_matrix()) for turn in self._turns]
        camera = Camera.around(np.vstack([view.apply(mean.vertices) for view in views]), MAP_SIZE, MAP_MARGIN)
        return {
            "pictures": [_dotted(camera, view.apply(mean), colours, view.apply(dots)) for view in views],
            "most": most,
        }


def _dotted(camera: Camera, surface: Surface, colours: Floats, places: Floats) -> str:
    """Places that the surface hides get no dot, and crowded ones share one."""
    sight = camera.look_at(surface.vertices, surface.faces)
    image = sight.painted(colours)
    seen = places[np.isin(KDTree(surface.vertices).query(places)[1], sight.visible_vertices)]
    if len(seen):
        draw = ImageDraw.Draw(image)
        for x, y, _ in camera.samples_of(seen[spread(seen, DOT_SPACING * camera.pixel)[0]]) / SAMPLES:
            draw.circle((x, y), DOT_RADIUS, INK)
    return data_url(image)
