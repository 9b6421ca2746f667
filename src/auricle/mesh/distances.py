"""Exact distances from points to a surface."""

import numpy as np

from auricle.core import Floats, Surface
from auricle.mesh.places import nearest
from auricle.mesh.topology import boundary_edges


def distances_over(points: Floats, surface: Surface, voxel: float = 0) -> Floats:
    """Each point's distance, or NaN if it is beyond the rim. For pictures, points in one `voxel` share a distance."""
    if voxel:
        keys = np.floor(points / voxel).astype(np.int64) @ [1 << 40, 1 << 20, 1]
        _, chosen, voxel_of = np.unique(keys, return_index=True, return_inverse=True)
        return distances_over(points[chosen], surface)[voxel_of]
    distances, face, _ = nearest(points, surface)
    on_rim = np.zeros(len(surface.vertices), dtype=bool)
    on_rim[boundary_edges(surface.faces)] = True
    return np.where(on_rim[surface.faces[face]].any(axis=1), np.nan, distances)


def distances_within_rim(points: Floats, surface: Surface) -> Floats:
    """The distances of those points that lie over the surface, and not beyond its rim. If none does, of all."""
    distances = distances_over(points, surface)
    beyond = np.isnan(distances)
    return nearest(points, surface)[0] if beyond.all() else distances[~beyond]
