"""A tree of boxes over points or triangles, searched by packets of queries.

One query at a time, a search spends its time on branches that the processor cannot predict. So 32 queries that lie
together walk the tree as one, and every box, point or triangle is tested against them all in a loop that vectorises.
A packet is one flat float32 array with a row of lanes for each quantity: at fixed offsets, the compiler can see that
the rows do not overlap. Single precision only chooses among candidates; callers measure in double.
"""

from typing import NamedTuple

import numpy as np

from auricle.core import Floats, Ints
from auricle.kernels.compiled import LANES, Real, inlined, serial

# The rows of every packet: the queries, and the squared distance within which each still looks. More may follow.
X, Y, Z, REACH, FREE = range(0, 5 * LANES, LANES)
FAR, TINY = np.float32(1e30), np.float32(1e-30)
ZERO, ONE = np.float32(0), np.float32(1)
GRID_BITS = 21
DEEPEST = 128  # a level for each bit of a code, and then for each halving of the items that share one


class Tree(NamedTuple):
    """Node 0 is the root. A node's `links` are its run of items, and the first of its two children or 0."""

    boxes: Floats  # (nodes, 6): the low corner, then the high
    links: Ints  # (nodes, 3)
    frame: Floats  # the centre and the scale that bring the items within ±1, where single precision serves
    items: Floats  # (n, corners, 3), in that frame and in the tree's order
    order: Ints  # the items' own numbers


def tree_of(items: Floats, leaf: int) -> Tree:
    """Over (n, corners, 3) items, with at most `leaf` of them in a leaf."""
    items = np.require(items, float, ["C", "W"])
    codes, order, frame = _sorted(items)
    links, placed = _split(codes, leaf), _placed(items, order, frame)
    return Tree(_bound(placed, links), links, frame, placed, order)


def curve_order(points: Floats) -> Ints:
    """An order along a Z curve. Queries in this order make compact packets, and every k-th is an even sample."""
    return _sorted(np.require(points, float, ["C", "W"]).reshape(-1, 1, 3))[1]


def _sorted(items: Floats) -> tuple[Ints, Ints, Floats]:
    """An item's number takes the last bits of its code, since a sort is several times quicker than an argsort."""
    bits = len(items).bit_length()
    keys, frame = _keys(items, bits)
    keys.sort()
    return keys >> bits, keys & (1 << bits) - 1, frame


@inlined
def _interleaved(cell: int) -> int:
    """With two zeros after each bit."""
    cell = (cell | cell << 32) & 0x1F00000000FFFF
    cell = (cell | cell << 16) & 0x1F0000FF0000FF
    cell = (cell | cell << 8) & 0x100F00F00F00F00F
    cell = (cell | cell << 4) & 0x10C30C30C30C30C3
    return (cell | cell << 2) & 0x1249249249249249


@inlined
def _middle(values: Floats) -> Real:
    """The median of a few values. Numba's own takes seconds to compile."""
    middle = -1e300
    for value in values:
        below = 0
        for other in values:
            below += other < value
        middle = max(middle, value) if 2 * below < len(values) else middle
    return middle


@serial
def _keys(items: Floats, bits: int) -> tuple[Ints, Floats]:
    frame, half = np.empty(4), 1e-30
    for axis in range(3):
        # A median, so that a stray point far away costs the others no precision.
        frame[axis] = _middle(items[:: 1 + len(items) // 32, 0, axis])
    x, y, z = frame[0], frame[1], frame[2]
    for item in range(len(items)):
        for corner in range(items.shape[1]):
            off = max(abs(items[item, corner, 0] - x), abs(items[item, corner, 1] - y), abs(items[item, corner, 2] - z))
            half = max(half, off)
    frame[3] = 1 / half
    keys, cells = np.empty(len(items), np.int64), 2 ** (GRID_BITS - 1) - 1
    for item in range(len(items)):
        code = 0
        for axis in range(3):
            centre = (items[item, 0, axis] + items[item, items.shape[1] // 2, axis] + items[item, -1, axis]) / 3
            code |= _interleaved(int(((centre - frame[axis]) * frame[3] + 1) * cells)) << axis
        keys[item] = code >> bits << bits | item
    return keys, frame


@serial
def _placed(items: Floats, order: Ints, frame: Floats) -> Floats:
    placed = np.empty(items.shape, np.float32)
    for item in range(len(items)):
        for corner in range(items.shape[1]):
            for axis in range(3):
                placed[item, corner, axis] = (items[order[item], corner, axis] - frame[axis]) * frame[3]
    return placed


@serial
def _split(codes: Ints, leaf: int) -> Ints:
    """Part each run of sorted codes at the highest bit in which they differ."""
    links = np.empty((2 * len(codes), 3), np.int32)
    links[0, 0], links[0, 1], node, count = 0, len(codes), 0, 1
    while node < count:
        start, stop, links[node, 2] = links[node, 0], links[node, 1], 0
        if stop - start > leaf:
            first, last = codes[start], codes[stop - 1]
            low, high = start, (start + stop) // 2 if first == last else stop - 1
            while first != last and high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if codes[middle] ^ first < codes[middle] ^ last else (low, middle)
            links[count, 0], links[count, 1], links[count + 1, 0], links[count + 1, 1] = start, high, high, stop
            links[node, 2], count = count, count + 2
        node += 1
    return links[:count].copy()


@serial
def _bound(items: Floats, links: Ints) -> Floats:
    boxes = np.empty((len(links), 6), np.float32)
    for node in range(len(links) - 1, -1, -1):
        child = links[node, 2]
        for axis in range(3):
            low, high = FAR, -FAR
            if child:
                low = min(boxes[child, axis], boxes[child + 1, axis])
                high = max(boxes[child, axis + 3], boxes[child + 1, axis + 3])
            else:
                for item in range(links[node, 0], links[node, 1]):
                    for corner in range(items.shape[1]):
                        low, high = min(low, items[item, corner, axis]), max(high, items[item, corner, axis])
            boxes[node, axis], boxes[node, axis + 3] = low, high
    return boxes


@inlined
def packet_of(queries: Floats, first: int, frame: Floats, rows: int) -> Floats:
    """The queries from `first` on, padded with the last, with no limit to their reach and `rows` more rows of zeros."""
    packet = np.zeros(FREE + rows * LANES, np.float32)
    for lane in range(LANES):
        query = min(first + lane, len(queries) - 1)
        for axis in range(3):
            packet[axis * LANES + lane] = (queries[query, axis] - frame[axis]) * frame[3]
        packet[REACH + lane] = FAR
    return packet


@inlined
def _box(boxes: Floats, node: int) -> tuple[Real, ...]:
    return boxes[node, 0], boxes[node, 1], boxes[node, 2], boxes[node, 3], boxes[node, 4], boxes[node, 5]


@inlined
def _to_box(box: tuple[Real, ...], x: Real, y: Real, z: Real) -> Real:
    dx, dy, dz = x - min(max(x, box[0]), box[3]), y - min(max(y, box[1]), box[4]), z - min(max(z, box[2]), box[5])
    return dx * dx + dy * dy + dz * dz


@inlined
def _nearer_child(boxes: Floats, child: int, packet: Floats, lane: int) -> int:
    x, y, z = packet[X + lane], packet[Y + lane], packet[Z + lane]
    return int(_to_box(_box(boxes, child + 1), x, y, z) < _to_box(_box(boxes, child), x, y, z))


@inlined
def seeded_stack(boxes: Floats, links: Ints, packet: Floats) -> tuple[Ints, int]:
    """Starts a walk at a leaf near each query, which rules out most others. The walk may meet those leaves twice."""
    stack, depth = np.zeros(DEEPEST + LANES, np.int32), 1
    for lane in range(LANES):
        node = 0
        while links[node, 2]:
            node = links[node, 2] + _nearer_child(boxes, links[node, 2], packet, lane)
        stack[depth] = node
        depth += node != stack[depth - 1]
    return stack, depth


@inlined
def next_leaf(boxes: Floats, links: Ints, packet: Floats, stack: Ints, depth: int) -> tuple[int, int, int]:
    """The run of items in the next leaf that any query reaches, and the new depth of the stack.

    A walk starts with a stack of zeros at depth 1, and is over at depth 0.
    """
    start = stop = 0
    while depth and start == stop:
        depth -= 1
        node = stack[depth]
        box, spare = _box(boxes, node), ZERO
        for lane in range(LANES):
            room = packet[REACH + lane] - _to_box(box, packet[X + lane], packet[Y + lane], packet[Z + lane])
            spare += max(room, ZERO)
        if spare > 0:
            child = links[node, 2]
            if child:  # the nearer child goes on top, since what it holds may rule out the other
                nearer = _nearer_child(boxes, child, packet, LANES // 2)
                stack[depth], stack[depth + 1], depth = child + 1 - nearer, child + nearer, depth + 2
            else:
                start, stop = links[node, 0], links[node, 1]
    return start, stop, depth
