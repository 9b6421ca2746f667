"""The surface on which values sampled on a grid pass a level."""

import igl
import numpy as np

from auricle.core import Floats, InputError, Surface


def level_surface(values: Floats, corner: Floats, spacing: float | Floats, level: float) -> Surface:
    """The skin of the region where the (nx, ny, nz) values are above the level, by marching cubes.

    Node (i, j, k) lies at `corner + spacing * (i, j, k)`. Normals point to the lower values, so negate a signed
    distance. The surface is closed unless the region reaches the edge of the grid.
    """
    nx, ny, nz = values.shape
    nodes = np.indices((nx, ny, nz), dtype=float).reshape(3, -1).T
    # libigl counts its first axis fastest, and NumPy its last.
    vertices, faces, _ = igl.marching_cubes(level - values.ravel().astype(float), nodes, nz, ny, nx, 0.0)
    if len(faces) == 0:
        raise InputError(f"its values never pass the level {level:g}, so it has no surface")
    return Surface(corner + spacing * vertices, faces).flipped()
