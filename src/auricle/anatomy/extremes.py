"""Landmarks that geometry alone defines: extremes of height and of curvature, on an outline or a surface."""

import igl
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import diags_array
from scipy.sparse.linalg import splu

from auricle.anatomy.polyline import Polyline
from auricle.core import Floats, InputError, Landmarks, Surface
from auricle.mesh.measures import vertex_areas, vertex_normals
from auricle.mesh.parts import diagonal
from auricle.mesh.topology import boundary_edges, half_edges, used_vertices

WIDTH = 0.02  # of the diagonal, by default
SAMPLES_PER_WIDTH = 20
MOST_SAMPLES = 20_000
STRAIGHT = 1e-3  # a radius of curvature of a thousand diagonals


def height_extremes(shape: Surface | ArrayLike, direction: ArrayLike) -> Landmarks:
    """The vertices of a surface or of an (n, d) outline that are "highest" and "lowest" along `direction`."""
    points = shape.vertices[used_vertices(shape.faces)] if isinstance(shape, Surface) else Polyline.of(shape).points
    direction = np.asarray(direction, dtype=float)
    if direction.shape != points.shape[1:] or not np.isfinite(direction).all() or not direction.any():
        raise InputError(f"the direction must be {points.shape[1]} finite numbers, not all zero")
    heights = points @ direction
    return Landmarks(points[[heights.argmax(), heights.argmin()]], ("highest", "lowest"))


def curvature_extremes(
    shape: Surface | ArrayLike, count: int, *, width: float | None = None, concave: bool = False, closed: bool = True
) -> Landmarks:
    """The `count` sharpest tips of a surface or of an (n, d) outline, sharpest first; with `concave`, its pits.

    Curvature, which on a surface is the mean curvature, is smoothed over `width`: by default 2 % of the diagonal.
    Peaks are at least two widths apart, and never on a rim or at an end. An outline in 3D has only tips.
    """
    if count < 1 or (width is not None and not 0 < width < np.inf):
        raise InputError("the count and the width must be positive")
    sign = -1 if concave else 1
    if isinstance(shape, Surface):
        size = diagonal(shape)
        width = width or WIDTH * size
        points, curvatures, peaks = _surface_peaks(shape.subset(shape.face_areas > 0), width, sign)
    else:
        line = Polyline.of(shape, closed)
        size = float(np.linalg.norm(np.ptp(line.points, axis=0)))
        width = width or WIDTH * size
        points, curvatures, peaks = _outline_peaks(line, width, sign)
    peaks &= curvatures * size > STRAIGHT
    left, chosen = points[peaks][np.argsort(-curvatures[peaks], kind="stable")], []
    for found in range(count):
        if not len(left):
            raise InputError(f"at a width of {width:.3g} it has only {found} {'pits' if concave else 'tips'}")
        chosen.append(left[0])
        left = left[np.linalg.norm(left - left[0], axis=1) >= 2 * width]
    return Landmarks(np.array(chosen))


def _outline_peaks(line: Polyline, width: float, sign: int) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    count = int(np.clip(SAMPLES_PER_WIDTH * line.length / width, 16, MOST_SAMPLES))
    places, step = np.linspace(0, line.length, count, endpoint=not line.closed, retstep=True)
    points = line.at(places)
    chords = np.roll(points, -1, axis=0) - points
    if not line.closed:
        chords[-1] = chords[-2]
    tangents = gaussian_filter1d(chords / step, width / step, axis=0, mode="wrap" if line.closed else "nearest")
    before = np.roll(tangents, 1, axis=0)
    if points.shape[1] == 2:
        turns = (before[:, 0] * tangents[:, 1] - before[:, 1] * tangents[:, 0]) * (1 if line.anticlockwise else -1)
    else:
        turns = np.linalg.norm(np.cross(before, tangents), axis=1)
    curvatures = sign * np.arctan2(turns, (before * tangents).sum(axis=1)) / step
    if not line.closed:
        curvatures[0] = curvatures[1]
    peaks = (curvatures > np.roll(curvatures, 1)) & (curvatures >= np.roll(curvatures, -1))
    peaks[[0, -1]] &= line.closed
    return points, curvatures, peaks


def _surface_peaks(surface: Surface, width: float, sign: int) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    laplacian, areas = igl.cotmatrix(np.array(surface.vertices), np.array(surface.faces)), vertex_areas(surface)
    inner = np.ones(len(areas), dtype=bool)
    inner[boundary_edges(surface.faces)] = False
    bending = -sign * (laplacian @ surface.vertices * vertex_normals(surface)).sum(axis=1) / 2
    # Heat spreads along the skin, so the two sides of a thin wall stay apart. Rims have no curvature to spread.
    matrix = (diags_array(areas) - width**2 / 2 * laplacian).tocsc()
    # It is definite, and so sparse that wider panels only waste time.
    heat = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=4, options={"SymmetricMode": True})
    curvatures = heat.solve(bending * inner) / np.maximum(heat.solve(areas * inner), np.finfo(float).tiny)
    tail, head = half_edges(surface.faces).T
    inner[tail[curvatures[tail] < curvatures[head]]] = False
    return surface.vertices, curvatures, inner
