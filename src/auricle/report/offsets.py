"""A survey's shapes, coloured by how far they lie outside or inside another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from auricle.core import Floats, Surface
from auricle.mesh.measures import vertex_normals
from auricle.mesh.orientation import inward_faces, reverse_faces
from auricle.model.shape_model import ShapeModel
from auricle.report.artist import Key, Picture
from auricle.report.light_mesh import lightening
from auricle.report.palette import SIGNED_STOPS, colours_of, signed_limit
from auricle.report.two_views import TwoViews

VERTICES = 1500
REACH = 2  # standard deviations
FRAMED_MODES = 3


class Offsets:
    """Of shapes that have the base's numbering. Outside is the more exposed side, however the base is wound."""

    def __init__(self, base: Surface) -> None:
        self.base = reverse_faces(base, inward_faces(base))

    def of(self, vertices: Floats, against: Floats) -> Floats:
        return np.einsum("...d,...d->...", vertices - against, vertex_normals(self.base.with_vertices(against)))

    def pictures(self, shapes: Sequence[Floats], against: Floats, views: TwoViews, limit: float) -> list[Picture]:
        silhouette = views.silhouette(self.base.with_vertices(against))
        colours = (colours_of((1 + self.of(shape, against) / limit) / 2, SIGNED_STOPS) for shape in shapes)
        return [
            views.picture(self.base.with_vertices(shape), own, silhouette)
            for shape, own in zip(shapes, colours, strict=True)
        ]


class OffsetPainter:
    """Draws vectors on a light mesh, with one frame and one colour scale, made for the first modes and for `others`."""

    def __init__(self, model: ShapeModel[Any], others: Sequence[Floats], solid: bool) -> None:
        self._points_of = model.representation.points
        template, self._mixing = lightening(model.template, VERTICES)
        self._made: dict[bytes, Floats] = {}
        mean = self.vertices(model.pca.mean)
        self.offsets = Offsets(template.with_vertices(mean))
        modes = range(1, min(FRAMED_MODES, model.mode_count) + 1)
        far = np.array([self.vertices(model.pca.along(mode, sd)) for mode in modes for sd in (-REACH, REACH)])
        self.key = Key("offset", solid, signed_limit(self.offsets.of(far, mean)))
        self._views = TwoViews(np.vstack([*far, *map(self.vertices, others)]))

    def vertices(self, vector: Floats) -> Floats:
        if (name := vector.tobytes()) not in self._made:  # the sliders and the pictures share many
            self._made[name] = self._mixing @ self._points_of(vector)
        return self._made[name]

    def pictures(self, vectors: list[Floats], against: Floats) -> list[Picture]:
        shapes = [self.vertices(vector) for vector in vectors]
        return self.offsets.pictures(shapes, self.vertices(against), self._views, self.key.limit)
