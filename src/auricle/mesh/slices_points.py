"""A mesh or a cloud as the points that slices are fitted to."""

import numpy as np

from auricle.core import Floats, InputError, Ints, Surface
from auricle.kernels.compiled import serial
from auricle.mesh.measures import sample_faces

FEWEST_POINTS = 200
LONGEST_EDGE = 0.03  # of the root of the area: about 1.2 mm on an ear impression
POINTS_PER_SQUARE = 8  # of that edge, at most
SPIKES_SHARE = 0.08  # long faces with less of the area than this are taken for spikes


def wall_points(shape: Surface | Floats) -> Floats:
    """(3, n) points: a cloud's own, or a mesh's vertices, with points spread over any faces that are large."""
    if not isinstance(shape, Surface):
        return _cloud(shape)
    squares, areas = _face_sizes(shape.vertices, shape.faces)
    if not (area := areas.sum()) > 0:
        raise InputError("its triangles have no area")
    longest = LONGEST_EDGE * np.sqrt(area)
    used = np.zeros(len(shape.vertices), dtype=bool)
    used[shape.faces] = True
    points = shape.vertices if used.all() else shape.vertices[used]
    if areas[large := squares > longest**2].sum() > SPIKES_SHARE * area:
        centres, pieces, _ = sample_faces(Surface(shape.vertices, shape.faces[large]), longest)
        # Slivers are cut into far more pieces than their area is worth.
        chosen = np.diff(np.floor(pieces.cumsum() * POINTS_PER_SQUARE / longest**2), prepend=0) > 0
        points = np.vstack([points, centres[chosen]])
    return np.array(points.T, order="C")


def _cloud(points: Floats) -> Floats:
    points = np.asarray(points, dtype=float)
    if points.shape[1:] != (3,) or not np.isfinite(points).all():
        raise InputError("a cloud must be an (n, 3) array of finite numbers")
    if len(points) < FEWEST_POINTS:
        raise InputError(f"it has {len(points)} points, and finding a tube takes at least {FEWEST_POINTS}")
    return np.array(points.T, order="C")


@serial
def _face_sizes(vertices: Floats, faces: Ints) -> tuple[Floats, Floats]:
    """The square of each face's longest edge, and its area."""
    squares, areas = np.empty(len(faces)), np.empty(len(faces))
    for face in range(len(faces)):
        ab = ac = between = 0.0
        for k in range(3):
            a = vertices[faces[face, 0], k]
            b, c = vertices[faces[face, 1], k] - a, vertices[faces[face, 2], k] - a
            ab, ac, between = ab + b * b, ac + c * c, between + b * c
        squares[face] = max(ab, ac, ab + ac - 2 * between)
        areas[face] = np.sqrt(max(ab * ac - between * between, 0.0)) / 2
    return squares, areas
