"""A copy of a surface with few enough vertices to store dozens of times in a page."""

import numpy as np

from auricle.align.cells import oriented
from auricle.core import Surface, summed_by
from auricle.kernels.spread import spread
from auricle.mesh.measures import vertex_normals
from auricle.mesh.topology import boundary_edges

AREA_PER_VERTEX = 1.7  # in squared spacings, as farthest-point sampling leaves them


def lightened(surface: Surface, vertex_count: int) -> Surface:
    """Merge vertices into about this many even clusters. Unlike edge collapse, that takes any mesh."""
    surface = surface.subset(surface.face_areas > 0)
    if len(surface.vertices) <= vertex_count:
        return surface
    spacing = np.sqrt(surface.area / vertex_count / AREA_PER_VERTEX)
    _, cluster = spread(oriented(surface.vertices, vertex_normals(surface), spacing), spacing)
    weights = np.ones(len(cluster))
    weights[boundary_edges(surface.faces)] = 1e6  # a cluster at the rim stays on it, or the rim would be ragged
    sums = summed_by(cluster, weights[:, None] * surface.vertices)
    faces = cluster[surface.faces]
    merged = Surface(sums / np.bincount(cluster, weights)[:, None], faces)
    return merged.subset((faces != np.roll(faces, 1, axis=1)).all(axis=1))
