"""How much a surface doubles back on itself at a given scale."""

import numpy as np

from auricle.core import Floats, Surface, summed_by


def folded_areas(surface: Surface, side: float) -> tuple[Floats, Floats]:
    """For each cube of a grid over the surface: the area in it, and how much of that cancels when added as vectors."""
    along = np.ascontiguousarray(surface.face_centres.T)
    steps = ((along - along.min(axis=1, keepdims=True)) / side).astype(np.int64)
    cube = np.ravel_multi_index(tuple(steps), steps.max(axis=1) + 1)
    areas = np.bincount(cube, surface.face_areas).astype(float)
    return areas, areas - np.linalg.norm(summed_by(cube, surface.area_vectors), axis=1)
