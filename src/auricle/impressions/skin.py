"""A scan reduced to evenly spread points with normals, which is all that posing and laying see of it.

Meshes and clouds become the same thing. Normals have no sign, since a cloud or an open bowl has no sure outside.
"""

from dataclasses import dataclass

import numpy as np

from auricle.core import Floats, InputError, Ints, Surface, Transform
from auricle.kernels.cloud import Cloud
from auricle.kernels.compiled import serial
from auricle.kernels.spread import spread

CELL = 1.0  # mm. The mean of what lies in a cell averages the scanner's noise away.
PIECE = 0.5  # mm, the side of the pieces in which large faces are sampled
SLIGHT = 0.15  # of the usual cell's weight: less is a spike, or the corner of a cell
LONELY = 6.0  # times the usual squared distance to the neighbours, beyond which a point is a stray
RADIUS = 1.3  # mm, within which every point has one of the even sample
FEWEST_CELLS = 60
MOST_AREA = 100_000  # mm², several times that of a whole pinna
CUT_TRIALS, CUT_FLATNESS, CUT_SHARE, CUT_COSINE = 48, 0.15, 0.08, 0.97


@dataclass(frozen=True, eq=False)
class Skin:
    """(n, 3) `points` and unit `normals` in the scan's principal axes, to which `frame` takes the scan.

    The first `even` points cover it evenly, and so does any shorter run from the start. Points lie about `spacing`
    mm apart.
    """

    points: Floats
    normals: Floats
    even: int
    spacing: float
    frame: Transform

    @property
    def centre(self) -> Floats:
        return self.points[: self.even].mean(axis=0)


def skin_of(shape: Surface | Floats) -> Skin:
    """The same for every pose and either hand, since the cells lie along the scan's own axes."""
    vertices = shape.vertices if isinstance(shape, Surface) else shape
    frame = _principal_frame(vertices)
    points = frame.apply(vertices)
    rows = np.floor(points.T / CELL, order="C")
    low = rows.min(axis=1) - 1
    cells = np.zeros((rows.max(axis=1) - low + 2).astype(int), np.int32)
    if isinstance(shape, Surface):
        if shape.area > MOST_AREA:
            raise InputError(f"it is not an ear impression: its area is {shape.area:.0f} mm²")
        sums = _cell_sums(_pieces(points, shape.faces, shape.face_areas), low, cells)
        sums = sums[sums[:, 3] >= SLIGHT * min(float(np.median(sums[:, 3])), CELL**2)]
    else:
        sums = _cell_sums(np.column_stack([points, np.ones(len(points))]), low, cells)
    _require_enough(len(sums))

    cloud = Cloud(sums[:, :3] / sums[:, 3:])
    planes = cloud.planes(np.arange(len(sums))).astype(float)
    normals, usual = planes[:, :3], np.median(planes[:, 4])
    kept = (planes[:, 4] < LONELY * usual) & normals.any(axis=1)
    _require_enough(kept.sum())
    kept[kept] = ~_flat_cut(cloud.points[kept], normals[kept])
    _require_enough(kept.sum())

    points, normals = cloud.points[kept], normals[kept]
    chosen = spread(points, RADIUS)[0]
    order = np.concatenate([chosen, np.delete(np.arange(len(points)), chosen)])
    return Skin(points[order], normals[order], len(chosen), float(np.sqrt(usual)), frame)


def _require_enough(count: int | np.integer) -> None:
    if count < FEWEST_CELLS:
        raise InputError("it is not an ear impression: it has next to no curved surface")


def _principal_frame(points: Floats) -> Transform:
    """Each axis points the way that the points are skewed, even if that makes the frame a mirror image."""
    rows = np.ascontiguousarray(points.T)
    centre = rows.mean(axis=1)
    rows = rows - centre[:, None]
    axes = np.linalg.eigh(rows @ rows.T).eigenvectors.T
    along = axes @ rows
    axes = axes * np.where(np.einsum("dn,dn->d", along * along, along) < 0, -1, 1)[:, None]
    return Transform.of(axes, -axes @ centre)


def _flat_cut(points: Floats, normals: Floats) -> np.ndarray:
    """The points of a large flat face that the scan could stand on: a knife made it, and not the ear."""
    tried = np.linspace(0, len(points) - 1, CUT_TRIALS).astype(int)
    heights = normals[tried] @ points.T - np.einsum("td,td->t", normals[tried], points[tried])[:, None]
    flat = (np.abs(heights) < 2 * CUT_FLATNESS) & (np.abs(normals[tried] @ normals.T) > CUT_COSINE)
    face, none = flat[np.count_nonzero(flat, axis=1).argmax()], np.zeros(len(points), dtype=bool)
    for _ in range(2):
        if face.mean() < CUT_SHARE:
            return none
        centre = points[face].mean(axis=0)
        normal = np.linalg.eigh((points[face] - centre).T @ (points[face] - centre)).eigenvectors[:, 0]
        heights = (points - centre) @ normal
        face = (np.abs(heights) < CUT_FLATNESS) & (np.abs(normals @ normal) > CUT_COSINE)
    beyond = min((heights > 3 * CUT_FLATNESS).mean(), (heights < -3 * CUT_FLATNESS).mean())
    if face.mean() < CUT_SHARE or beyond > 0.01 or heights[face].std() > CUT_FLATNESS / 2.5:
        return none
    return np.abs(heights) < 2 * CUT_FLATNESS


@serial
def _pieces(vertices: Floats, faces: Ints, areas: Floats) -> Floats:
    """Rows of a point and its area: the centre of a small face, or points all over a large or long one."""
    counts, total = np.empty(len(faces), np.int64), 0
    for face in range(len(faces)):
        a, b, c, squared = faces[face, 0], faces[face, 1], faces[face, 2], 0.0
        for axis in range(3):
            squared += (vertices[b, axis] - vertices[a, axis]) ** 2 + (vertices[c, axis] - vertices[a, axis]) ** 2
            squared += (vertices[c, axis] - vertices[b, axis]) ** 2
        counts[face] = 1 + int(max(areas[face] / PIECE**2, np.sqrt(squared) / (4 * PIECE)))
        total += counts[face]
    pieces, row = np.empty((total, 4)), 0
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        for _ in range(2):  # in order of x, so that the winding does not move the points
            a, b = (a, b) if vertices[a, 0] < vertices[b, 0] else (b, a)
            b, c = (b, c) if vertices[b, 0] < vertices[c, 0] else (c, b)
        for step in range(counts[face]):
            # Steps by the plastic number fill a square evenly; its upper half is folded onto the triangle.
            u, v = 1 / 3 + 0.7548776662 * step, 1 / 3 + 0.5698402910 * step
            u, v = u - int(u), v - int(v)
            if u + v > 1:
                u, v = 1 - u, 1 - v
            for axis in range(3):
                pieces[row, axis] = (1 - u - v) * vertices[a, axis] + u * vertices[b, axis] + v * vertices[c, axis]
            pieces[row, 3] = areas[face] / counts[face]
            row += 1
    return pieces


@serial
def _cell_sums(pieces: Floats, low: Floats, cells: Ints) -> Floats:
    """For each cell that holds any, the sums of the weighted points and of the weights. `cells` starts as zeros."""
    sums, count = np.empty((len(pieces), 4)), 0
    for row in range(len(pieces)):
        x, y, z, weight = pieces[row, 0], pieces[row, 1], pieces[row, 2], pieces[row, 3]
        cell = int(x / CELL - low[0]), int(y / CELL - low[1]), int(z / CELL - low[2])
        if cells[cell] == 0:
            sums[count, 0] = sums[count, 1] = sums[count, 2] = sums[count, 3] = 0.0
            count += 1
            cells[cell] = count
        held = cells[cell] - 1
        sums[held, 0] += weight * x
        sums[held, 1] += weight * y
        sums[held, 2] += weight * z
        sums[held, 3] += weight
    return sums[:count]
