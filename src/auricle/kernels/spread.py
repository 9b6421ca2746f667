"""Choosing well-spread points, and finding nearest ones, among oriented points.

An oriented point has six coordinates, its position and a multiple of its normal, so that the two faces of a
thin plate lie far apart.
"""

import numpy as np

from auricle.core import Floats, Ints
from auricle.kernels.compiled import serial

INDEX_BITS = 32


@serial
def _squared_distance(points: Floats, j: int, x: tuple[float, ...]) -> float:
    d0, d1, d2 = points[0, j] - x[0], points[1, j] - x[1], points[2, j] - x[2]
    d3, d4, d5 = points[3, j] - x[3], points[4, j] - x[4], points[5, j] - x[5]
    return d0 * d0 + d1 * d1 + d2 * d2 + d3 * d3 + d4 * d4 + d5 * d5


@serial
def _column(points: Floats, i: int) -> tuple[float, ...]:
    return points[0, i], points[1, i], points[2, i], points[3, i], points[4, i], points[5, i]


@serial
def _ranked(squared: float, index: int) -> int:
    """Distance and index as one integer that sorts like the distance: its maximum vectorises, argmax does not."""
    return (np.int64(np.float32(squared).view(np.int32)) << INDEX_BITS) | index


@serial
def _farthest_points(points: Floats, first: int, radius: float) -> tuple[Ints, Ints]:
    count = points.shape[1]
    squared = np.full(count, np.float32(3e38))
    owner = np.zeros(count, np.int32)
    seeds = np.empty(count, np.int64)
    seed, found = first, 0
    while True:
        seeds[found] = seed
        x, label, farthest = _column(points, seed), np.int32(found), np.int64(0)
        for j in range(count):
            new, old = _squared_distance(points, j, x), squared[j]
            owner[j] = label if new < old else owner[j]
            old = min(new, old)
            squared[j] = old
            farthest = max(farthest, _ranked(old, j))
        found += 1
        seed = farthest & ((1 << INDEX_BITS) - 1)
        if squared[seed] <= radius * radius:
            return seeds[:found], owner


@serial
def _nearest(queries: Floats, points: Floats) -> Ints:
    found = np.empty(queries.shape[1], np.int64)
    for i in range(queries.shape[1]):
        x, best = _column(queries, i), np.int64(2**63 - 1)
        for j in range(points.shape[1]):
            best = min(best, _ranked(_squared_distance(points, j, x), j))
        found[i] = best & ((1 << INDEX_BITS) - 1)
    return found


def _six_rows(points: Floats, centre: Floats) -> Floats:
    rows = np.zeros((6, len(points)), np.float32)
    rows[: points.shape[1]] = (points - centre).T
    return rows


def spread(points: Floats, radius: float) -> tuple[Ints, Ints]:
    """Farthest-point sampling of (n, 3) or (n, 6) points, until all lie within `radius` of a chosen one.

    Returns the chosen points' numbers, and for every point the rank of the chosen one nearest to it.
    Ties apart, the choice depends on neither pose nor numbering.
    """
    rows = _six_rows(points, points.mean(axis=0))
    return _farthest_points(rows, int(np.argmax((rows * rows).sum(axis=0))), float(radius))


def nearest(queries: Floats, points: Floats) -> Ints:
    """For each query, the number of the nearest point. Up to thousands of points this beats a tree."""
    centre = points.mean(axis=0)
    return _nearest(_six_rows(queries, centre), _six_rows(points, centre))
