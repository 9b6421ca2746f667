"""Polygons and strips, as files store them, cut into triangles."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from auricle.core import Floats, InputError, Ints, Surface, summed_by
from auricle.core.surface import vertex_numbers
from auricle.io.limits import MOST_CONCAVE_CORNERS, require_mesh_counts


class NoFaces(InputError):
    """The file holds `points` and no surface, which serves those who take clouds."""

    points: ArrayLike = ()


def polygon_surface(vertices: ArrayLike, corners: ArrayLike, sizes: ArrayLike, strips: ArrayLike = False) -> Surface:
    """The surface whose cell `i` has the next `sizes[i]` vertex numbers of `corners`.

    `strips` says, for all cells or for each, whether it is a triangle strip rather than a polygon.
    """
    corners, sizes = vertex_numbers(corners), np.asarray(sizes, dtype=np.int64)
    require_whole_cells(corners, sizes)
    if not (sizes >= 3).any():
        error = NoFaces("it has no faces: points or lines alone are not a surface")
        error.points = vertices
        raise error
    if (sizes == 3).all():
        return Surface(np.asarray(vertices), corners.reshape(-1, 3))

    counts = np.maximum(sizes - 2, 0)
    require_mesh_counts(faces=int(counts.sum()))
    first_corner, first_face = np.cumsum(sizes) - sizes, np.cumsum(counts) - counts
    cell = np.repeat(np.arange(len(sizes)), counts)
    step = np.arange(len(cell)) - first_face[cell]
    in_strip = np.broadcast_to(np.asarray(strips), sizes.shape)[cell]
    fan = np.column_stack([np.zeros_like(step), step + 1, step + 2])
    zigzag = np.column_stack([step + step % 2, step + 1 - step % 2, step + 2])
    faces = corners[first_corner[cell, None] + np.where(in_strip[:, None], zigzag, fan)]
    surface = Surface(np.asarray(vertices), faces)

    # A fan folds over itself where a polygon is concave.
    normals = summed_by(cell, surface.area_vectors)
    folded = (np.einsum("ij,ij->i", surface.area_vectors, normals[cell]) < 0) & ~in_strip
    for concave in np.unique(cell[folded]):
        if sizes[concave] > MOST_CONCAVE_CORNERS:
            raise InputError(
                f"a concave face has {sizes[concave]:,} corners, and the limit is {MOST_CONCAVE_CORNERS:,}; "
                "save it as triangles"
            )
        ring = corners[first_corner[concave] :][: sizes[concave]]
        faces[first_face[concave] :][: counts[concave]] = ring[_clip_corners(surface.vertices[ring], normals[concave])]
    return Surface(surface.vertices, faces)


def require_whole_cells(corners: Ints, sizes: Ints) -> None:
    if (sizes < 0).any() or sizes.sum() != len(corners):
        raise InputError("its list of faces is damaged")


def _clip_corners(points: Floats, normal: Floats) -> Ints:
    """Triangulate a polygon by cutting off, one by one, convex corners that hold no other vertex."""

    def can_cut(corner: list[int]) -> bool:
        starts = points[corner]
        inward = np.cross(normal, np.roll(starts, -1, axis=0) - starts)
        others = points[[index for index in ring if index not in corner]]
        inside = (np.einsum("nij,ij->ni", others[:, None] - starts, inward) >= 0).all(axis=1)
        return bool((starts[2] - starts[0]) @ inward[0] > 0 and not inside.any())

    ring, triangles = list(range(len(points))), []
    while len(ring) > 3:
        candidates = ([ring[i - 2], ring[i - 1], ring[i]] for i in range(len(ring)))
        if (cut := next(filter(can_cut, candidates), None)) is None:  # it crosses itself, so no way is right
            break
        triangles.append(cut)
        place = ring.index(cut[1])
        ring = ring[place + 1 :] + ring[:place]  # the search goes on from here, not over what has just failed
    return np.array([*triangles, *([ring[0], *pair] for pair in pairwise(ring[1:]))])
