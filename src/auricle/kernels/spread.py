"""Choosing well-spread points, and finding nearest ones, among oriented points.

An oriented point has six coordinates, its position and a multiple of its normal, so that the two faces of a
thin plate lie far apart. Points are sorted into compact blocks, and a block whose box is too far away is skipped.
"""

import numpy as np
from numba import prange

from auricle.core import Floats, Ints
from auricle.kernels.compiled import Real, inlined, serial, threaded

BLOCK = 32
FAR = 3e38
GRID_BITS = 10
PAIRS_PER_QUERY = 300
_SPACED = np.array([int(f"{cell:b}", 8) for cell in range(2**GRID_BITS)])  # with two zeros before each bit


def _blocks(points: Floats) -> tuple[Floats, Floats, Ints]:
    """The points along a Z-order curve, padded with the last; the corners of each block's box; and their numbers."""
    count, offsets = points.shape[1], points[:3] - points[:3].min()
    x, y, z = _SPACED[(offsets * np.float64((2**GRID_BITS - 1) / max(offsets.max(), 1e-30))).astype(int)]
    keys = np.sort((x | y << 1 | z << 2) << 32 | np.arange(count))  # several times quicker than an argsort
    order = keys.take(np.arange(-(-count // BLOCK) * BLOCK), mode="clip") & (1 << 32) - 1
    rows, starts = points.take(order, axis=1), np.arange(0, count, BLOCK)
    boxes = np.array([extreme.reduceat(rows[:3], starts, axis=1) for extreme in (np.minimum, np.maximum)])
    return rows.reshape(6, -1, BLOCK).transpose(1, 0, 2).copy(), boxes, order


@inlined
def _to_boxes(boxes: Floats, x: tuple[Real, ...], squared: Floats) -> None:
    zero = np.float32(0)
    for block in range(boxes.shape[2]):
        d0 = max(boxes[0, 0, block] - x[0], x[0] - boxes[1, 0, block], zero)
        d1 = max(boxes[0, 1, block] - x[1], x[1] - boxes[1, 1, block], zero)
        d2 = max(boxes[0, 2, block] - x[2], x[2] - boxes[1, 2, block], zero)
        squared[block] = d0 * d0 + d1 * d1 + d2 * d2


@inlined
def _to_point(tiles: Floats, block: int, i: int, x: tuple[Real, ...]) -> Real:
    d0, d1, d2 = tiles[block, 0, i] - x[0], tiles[block, 1, i] - x[1], tiles[block, 2, i] - x[2]
    d3, d4, d5 = tiles[block, 3, i] - x[3], tiles[block, 4, i] - x[4], tiles[block, 5, i] - x[5]
    return d0 * d0 + d1 * d1 + d2 * d2 + d3 * d3 + d4 * d4 + d5 * d5


@serial
def _column(points: Floats, i: int) -> tuple[Real, ...]:
    return points[0, i], points[1, i], points[2, i], points[3, i], points[4, i], points[5, i]


@inlined
def _bits(value: Real) -> Real:
    """Those of a number that is not negative sort as it does, and only an integer maximum or minimum vectorises."""
    return np.float32(value).view(np.int32)


@inlined
def _place(values: Floats, bits: Real) -> int:
    place = 0
    while _bits(values[place]) != bits:
        place += 1
    return place


@inlined
def _largest(values: Floats) -> int:
    top = _bits(values[0])
    for i in range(len(values)):
        top = max(top, _bits(values[i]))
    return _place(values, top)


@inlined
def _least_bits(values: Floats) -> Real:
    least = _bits(values[0])
    for i in range(len(values)):
        least = min(least, _bits(values[i]))
    return least


@serial
def _farthest_points(
    points: Floats, tiles: Floats, boxes: Floats, order: Ints, seed: int, radius: float
) -> tuple[Ints, Ints]:
    squared, owner = np.full((len(tiles), BLOCK), np.float32(FAR)), np.zeros((len(tiles), BLOCK), np.int32)
    worst, reach = np.full(len(tiles), np.float32(FAR)), np.empty(len(tiles), np.float32)
    seeds, found = np.empty(points.shape[1], np.int64), 0
    while True:
        seeds[found], x = seed, _column(points, seed)
        _to_boxes(boxes, x, reach)
        for block in range(len(tiles)):
            if reach[block] < worst[block]:
                top = np.int32(0)
                for i in range(BLOCK):
                    new, old = _to_point(tiles, block, i, x), squared[block, i]
                    owner[block, i] = np.int32(found) if new < old else owner[block, i]
                    squared[block, i] = min(new, old)
                    top = max(top, _bits(min(new, old)))
                worst[block] = np.int32(top).view(np.float32)
        found += 1
        block = _largest(worst)
        if worst[block] <= radius * radius:
            break
        seed = order[block * BLOCK + _largest(squared[block])]
    owners = np.empty(points.shape[1], np.int32)
    for place in range(len(order)):
        owners[order[place]] = owner[place // BLOCK, place % BLOCK]
    return seeds[:found], owners


@threaded(lambda queries, tiles, *_: queries.shape[1] * (PAIRS_PER_QUERY + len(tiles)))
def _nearest(queries: Floats, tiles: Floats, boxes: Floats, order: Ints) -> Ints:
    found = np.empty(queries.shape[1], np.int64)
    for number in prange(-(-len(found) // BLOCK)):
        _search(queries, number * BLOCK, tiles, boxes, order, found)
    return found


@serial
def _search(queries: Floats, start: int, tiles: Floats, boxes: Floats, order: Ints, found: Ints) -> None:
    reach, squared = np.empty(len(tiles), np.float32), np.empty(BLOCK, np.float32)
    for query in range(start, min(start + BLOCK, len(found))):
        x, best = _column(queries, query), np.float32(FAR)
        _to_boxes(boxes, x, reach)
        first = _place(reach, _least_bits(reach))
        for turn in range(-1, len(tiles)):
            block = first if turn < 0 else turn  # the nearest box first, which rules out most others
            if reach[block] < best and turn != first:
                for i in range(BLOCK):
                    squared[i] = _to_point(tiles, block, i, x)
                least = _least_bits(squared)
                if least < _bits(best):
                    i = _place(squared, least)
                    best, found[query] = squared[i], order[block * BLOCK + i]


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
    return _farthest_points(rows, *_blocks(rows), int(np.argmax((rows * rows).sum(axis=0))), float(radius))


def nearest(queries: Floats, points: Floats) -> Ints:
    """For each query, the number of the nearest point."""
    centre = points.mean(axis=0)
    return _nearest(_six_rows(queries, centre), *_blocks(_six_rows(points, centre)))
