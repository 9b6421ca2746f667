"""Places from which a tube might be followed, found with no knowledge of pose or of which side is outside."""

from collections.abc import Iterator

import numpy as np

from auricle.core import Floats
from auricle.kernels.cloud import Cloud

SAMPLE = 2500
PROBES = 250
STRAYS = 3  # points that a ball may hold, since they can be spikes or dust
TOUCHING = 1.6  # radii within which the wall counts as around a ball


def seed_frames(wall: Floats, seed: int = 0) -> Floats:
    """(k, 4, 3) round frames (see `Slice`) of empty balls that touch the (3, n) wall, the most tube-like first."""
    rows = np.random.default_rng(seed).permutation(wall.shape[1])[:SAMPLE]
    cloud = Cloud(wall.T[rows] - wall.mean(axis=1))
    points, planes = cloud.points, cloud.planes(np.arange(len(rows))).astype(float)
    normals = planes[:, :3]
    probes = np.tile(np.arange(0, len(points), max(len(points) // PROBES, 1)), 2)
    sides = normals[probes] * np.repeat([1, -1], len(probes) // 2)[:, None]
    squares = _squared_distances(points[probes], points)
    heights = sides @ points.T - (sides * points[probes]).sum(axis=1, keepdims=True)
    # Close neighbours tell only of noise.
    curvatures = 2 * heights / np.where(squares > 2 * np.median(planes[:, 4]), squares, np.inf)
    curvatures = np.partition(curvatures, -STRAYS - 1, axis=1)[:, -STRAYS - 1]
    held = curvatures * np.sqrt(squares.max()) > 1
    radii = 1 / curvatures[held]
    centres = points[probes[held]] + sides[held] * radii[:, None]

    around = (_squared_distances(centres, points) < (TOUCHING * radii[:, None]) ** 2).astype(float)
    around /= np.maximum(around.sum(axis=1, keepdims=True), 1)
    spreads, axes = np.linalg.eigh((around @ (normals[:, :, None] * normals[:, None]).reshape(-1, 9)).reshape(-1, 3, 3))
    lopsided = np.linalg.norm(around @ points - centres, axis=1) / radii
    semi_axes = 1.2 * radii[:, None]
    frames = np.stack(
        [centres + wall.mean(axis=1), axes[..., 1] * semi_axes, axes[..., 2] * semi_axes, axes[..., 0]], axis=1
    )
    # A tube's normals span a plane, and its wall is on all sides.
    return frames[np.argsort(lopsided + 2 * spreads[:, 0] - spreads[:, 1])]


def _squared_distances(first: Floats, second: Floats) -> Floats:
    return (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T


def frames_along(wall: Floats, centres: Floats, radii: Floats) -> Iterator[Floats]:
    """Round frames at a few places on a rough centreline, each moved to the middle of the wall around it."""
    directions = np.gradient(centres, axis=0)
    for row in dict.fromkeys(int(share * len(centres)) for share in (0.8, 0.55, 0.95, 0.3)):
        direction, *across = np.linalg.svd(directions[row : row + 1])[2]
        centre, radius = centres[row], radii[row]
        slab = wall[:, abs(direction @ wall - direction @ centre) < 0.3 * radius].T
        for reach in (2.6, 2.2, 1.9):
            if (near := ((slab - centre) ** 2).sum(axis=1) < (reach * radius) ** 2).any():
                centre = slab[near].mean(axis=0)
        yield np.array([centre, radius * across[0], radius * across[1], direction])
