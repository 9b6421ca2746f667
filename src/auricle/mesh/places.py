"""Places on a surface: the nearest one, the skin around one, and how to name one in a message."""

import igl
import numpy as np
from numpy.typing import NDArray

from auricle.core import Floats, Ints, Surface
from auricle.mesh.parts import component_labels
from auricle.mesh.topology import face_neighbours


def nearest(points: Floats, surface: Surface) -> tuple[Floats, Ints, Floats]:
    """For (n, 3) points: the distance to the surface, the nearest face, and the nearest point of that face."""
    squared, faces, feet = igl.point_mesh_squared_distance(
        np.array(points, dtype=float), np.array(surface.vertices), np.array(surface.faces)
    )
    return np.sqrt(squared), faces, feet


def inside(points: Floats, solid: Surface) -> NDArray[np.bool_]:
    """Which of (n, 3) points a closed surface holds, whichever way it is wound."""
    return np.abs(igl.fast_winding_number(np.array(solid.vertices), np.array(solid.faces), np.array(points))) > 0.5


def faces_around(surface: Surface, point: Floats, radius: float) -> Ints:
    """The faces centred within `radius` of a point of the surface, without those across a gap or behind a wall."""
    seed = nearest(point[None], surface)[1][0]
    close = np.union1d(np.flatnonzero(np.linalg.norm(surface.face_centres - point, axis=1) < radius), [seed])
    labels = component_labels(len(close), face_neighbours(surface.faces[close]))
    return close[labels == labels[np.searchsorted(close, seed)]]


def place(point: Floats) -> str:
    return "({:.1f}, {:.1f}, {:.1f}) mm".format(*np.round(point, 1) + 0.0)


def ray_lengths(origins: Floats, directions: Floats, surface: Surface) -> Floats:
    """How far each ray goes, in lengths of its direction, before it meets the surface; infinite if it never does."""
    vertices, faces = np.array(surface.vertices), np.array(surface.faces)
    tree = igl.AABB()
    tree.init(vertices, faces)
    hit, lengths, _ = tree.intersect_ray_first(vertices, faces, np.array(origins), np.array(directions))
    return np.where(hit >= 0, lengths, np.inf)
