"""From a solid to an even mesh of a round patch of its skin."""

import igl
import numpy as np

from auricle.core import Floats, Ints, Surface
from auricle.mesh.level_set import level_surface
from auricle.mesh.topology import boundary_edges
from auricle.synth.clay import Clay
from auricle.synth.edges import with_delaunay_flips, without_short_edges

_ROUNDS = 8
_SHORTEST_EDGE = 0.75  # of the edge asked for; collapsing these leaves the mean edge near it


def skin_patch(clay: Clay, centre: Floats, radius_mm: float, edge_mm: float) -> Surface:
    """The skin within `radius_mm` of the line through `centre` along y.

    Edges are merged and never split, so the clay's spacing must be under `edge_mm`.
    """
    skin = contour(clay)
    skin = skin.subset(_from_axis(skin.vertices, centre)[skin.faces].max(axis=1) < radius_mm)
    for progress in np.linspace(0, 1, _ROUNDS):
        # The shortest edges go first, or the mesh would coarsen unevenly.
        skin = without_short_edges(skin, _SHORTEST_EDGE * edge_mm * min(1, 0.5 + progress))
        skin = with_delaunay_flips(skin)
        rim, next_on_rim = boundary_edges(skin.faces).T
        vertices = _relaxed(skin, rim, next_on_rim)
        # Back onto the circle, and then along the normals onto the skin.
        offset = (vertices[rim] - centre) * (1, 0, 1)
        vertices[rim] += offset * (radius_mm / _from_axis(vertices[rim], centre) - 1)[:, None]
        normals = igl.per_vertex_normals(vertices, skin.faces)
        normals[rim] = (0, 1, 0)
        for _ in range(2):
            vertices -= clay.distance_at(vertices)[:, None] * normals
        skin = skin.with_vertices(vertices)
    return skin


def _from_axis(points: Floats, centre: Floats) -> Floats:
    return np.hypot(points[:, 0] - centre[0], points[:, 2] - centre[2])


def contour(clay: Clay) -> Surface:
    return level_surface(-clay.distance, clay.corner, clay.spacing, 0.0)


def _relaxed(skin: Surface, rim: Ints, next_on_rim: Ints) -> Floats:
    """Each vertex at the centre of area of its faces, or on the rim at the mean of itself and its two neighbours."""
    weights = np.repeat(skin.face_areas + 1e-12, 3)
    corners = skin.faces.ravel()
    sums = [np.bincount(corners, weights * np.repeat(coordinate, 3)) for coordinate in skin.face_centres.T]
    vertices = np.stack(sums, axis=1) / np.bincount(corners, weights)[:, None]
    vertices[rim] = (skin.vertices[rim] + skin.vertices[next_on_rim]) / 3
    vertices[next_on_rim] += skin.vertices[rim] / 3
    return vertices
