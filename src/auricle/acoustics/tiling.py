"""The cells between unit vectors: triangles on the sphere, or arcs where all lie on one circle.

Cells that are much wider than a grid's step are holes, such as the cap below a measuring rig.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull, KDTree

from auricle.core import Floats, Ints

NEAR = float(np.radians(0.1))  # directions closer than this are the same
WIDEST_CELL = float(np.radians(22.6))  # the radius of a cell: half of the widest step that is bridged
HEMISPHERE = np.pi / 2 - NEAR
CANDIDATES = 500_000  # pairs of a target and a cell that are tested at once


def shares(vectors: Floats) -> Floats:
    """The part of the covered cells that is nearest to each vector. Repeats of a vector divide its part."""
    first, labels = _distinct(vectors)
    points = vectors[first]
    cells, centres, radii = _cells(points)
    # On a grid that is coarse all over, wide cells are not holes.
    typical = np.sort(radii)[(len(radii) - 1) // 2] if len(radii) else 0
    kept = (radii <= max(WIDEST_CELL, 1.9 * typical)) & (radii < HEMISPHERE)
    if not kept.any():
        sizes = np.ones(len(points))
    else:
        cells, centres, radii = cells[kept], centres[kept], radii[kept]
        parts = np.repeat(radii, 2) if cells.shape[1] == 2 else _voronoi_parts(points[cells], centres).ravel()
        sizes = np.maximum(np.bincount(cells.ravel(), parts, len(points)), 0)
    return (sizes / np.bincount(labels))[labels] / sizes.sum()


def mixing(vectors: Floats, targets: Floats) -> csr_array:
    """(targets, vectors) weights of the corners of each target's cell. Of repeated vectors, the first is used."""
    first, _ = _distinct(vectors)
    points = vectors[first]
    cells, _, radii = _cells(points)
    cells, radii = cells[radii < HEMISPHERE], radii[radii < HEMISPHERE]
    distances, nearest = KDTree(points).query(targets)
    corners = np.repeat(nearest[:, None], cells.shape[1], axis=1)
    weights = np.zeros(corners.shape)
    weights[distances <= NEAR, 0] = 1
    between = np.flatnonzero(distances > NEAR)
    if len(cells) and len(between):
        inverses = np.linalg.pinv(points[cells].transpose(0, 2, 1))
        for rows in np.array_split(between, min(len(between), 1 + len(between) * len(cells) // CANDIDATES)):
            # A target is in the cell whose corners add up to it with no negative weight.
            mixes = np.tensordot(inverses, targets[rows].T, axes=1)
            least = mixes.min(axis=1)
            best, each = least.argmax(axis=0), np.arange(len(rows))
            found = np.maximum(mixes[best, :, each], 0)
            misses = np.linalg.norm(np.einsum("tc,tcd->td", found, points[cells[best]]) - targets[rows], axis=1)
            # A short side counts even if the cell is wide, as between the planes of a grid that has only those.
            on_side = (found.min(axis=1) < 1e-6) & (found.sum(axis=1) <= 1 / np.cos(WIDEST_CELL))
            inside = (misses <= NEAR) & ((radii[best] <= WIDEST_CELL) | on_side)
            corners[rows[inside]] = cells[best[inside]]
            weights[rows[inside]] = found[inside] / found[inside].sum(axis=1, keepdims=True)
    rows = np.repeat(np.arange(len(targets)), cells.shape[1])
    return csr_array((weights.ravel(), (rows, first[corners].ravel())), shape=(len(targets), len(vectors)))


def _distinct(vectors: Floats) -> tuple[Ints, Ints]:
    """The first of each group of equal vectors, and each vector's group."""
    pairs = KDTree(vectors).query_pairs(NEAR, output_type="ndarray")
    _, labels = connected_components(csr_array((np.ones(len(pairs)), pairs.T), shape=(len(vectors),) * 2))
    return np.unique(labels, return_index=True)[1], labels


def _cells(points: Floats) -> tuple[Ints, Floats, Floats]:
    """Each cell's corners, the centre of the circle through them, and its radius as an angle."""
    offsets = points - points.mean(axis=0)
    axes = np.linalg.eigh(offsets.T @ offsets)[1].T
    if np.abs(offsets @ axes[0]).max() <= NEAR:
        return _arcs(points, axes)
    hull = ConvexHull(points)
    cells = hull.simplices
    normals = np.cross(points[cells[:, 1]] - points[cells[:, 0]], points[cells[:, 2]] - points[cells[:, 0]])
    centres = hull.equations[:, :3]
    anticlockwise = np.where(np.vecdot(normals, centres)[:, None] > 0, cells, cells[:, ::-1])
    return anticlockwise, centres, np.arccos(np.clip(-hull.equations[:, 3], -1, 1))


def _arcs(points: Floats, axes: Floats) -> tuple[Ints, Floats, Floats]:
    """`axes` are the circle's normal and two directions in its plane."""
    angles = np.arctan2(points @ axes[1], points @ axes[2])
    order = np.argsort(angles)
    cells = np.column_stack([order, np.roll(order, -1)])
    return cells, points[cells].mean(axis=1), np.diff(angles[order], append=angles.min() + 2 * np.pi) / 2


def _voronoi_parts(corners: Floats, centres: Floats) -> Floats:
    """For (n, 3, 3) corners, the signed solid angle of each triangle's part that is nearest to each corner."""
    a, b, c = corners, np.roll(corners, -1, axis=1), centres[:, None]
    # From the centre, each side spans an isosceles triangle, and half of that belongs to either end.
    halves = np.arctan2(np.vecdot(np.cross(a, b), c), 1 + np.vecdot(a, b) + np.vecdot(b, c) + np.vecdot(c, a))
    return halves + np.roll(halves, 1, axis=1)
