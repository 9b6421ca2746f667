"""Exact distances from points to a surface."""

import numpy as np

from auricle.core import Floats, Surface
from auricle.mesh.places import nearest
from auricle.mesh.topology import boundary_edges


def distances_within_rim(points: Floats, surface: Surface) -> Floats:
    """The distances of those points that lie over the surface, and not beyond its rim. If none does, of all."""
    distances, face, _ = nearest(points, surface)
    on_rim = np.zeros(len(surface.vertices), dtype=bool)
    on_rim[boundary_edges(surface.faces)] = True
    beyond = on_rim[surface.faces[face]].any(axis=1)
    return distances if beyond.all() else distances[~beyond]
