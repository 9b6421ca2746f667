"""Nearest points and normals in a bare cloud of points."""

import numpy as np
from numba import prange

from auricle.core import Floats, Ints
from auricle.kernels.boxes import DEEPEST, FAR, FOUND, FREE, ONE, REACH, ZERO, X, Y, Z, next_leaf, packet_of, tree_of
from auricle.kernels.compiled import LANES, Real, inlined, threaded

LEAF = 24
NEIGHBOURS = 8  # the point itself is one
WIDENING = np.float32(2)  # a neighbour's weight fades to nothing at this many times the last one's squared distance
PAIRS_PER_QUERY = 100


class Cloud:
    """(n, 3) points, sorted for searching. Queries are quickest in `curve_order`."""

    def __init__(self, points: Floats) -> None:
        self._tree = tree_of(points[:, None], LEAF)
        self.points = np.take(points, self._tree.order, axis=0)
        self._normals = np.zeros_like(self.points)
        self._estimated = np.zeros(-(-len(points) // LANES), dtype=bool)

    def nearest(self, queries: Floats) -> Ints:
        """For each query, the row of `points` that is nearest."""
        return _nearest(queries, *self._tree[:4])

    def normals(self, rows: Ints) -> Floats:
        """Unit normals of either sign at those rows of `points`. Each is estimated when it is first asked for."""
        wanted = np.zeros_like(self._estimated)
        wanted[rows // LANES] = True
        packets = np.flatnonzero(wanted & ~self._estimated)
        if len(packets):
            _estimate(packets, self.points, *self._tree[:4], self._normals)
            self._estimated[packets] = True
        return np.take(self._normals, rows, axis=0)


@inlined
def _offset(packet: Floats, lane: int, x: Real, y: Real, z: Real) -> tuple[Real, Real, Real, Real]:
    dx, dy, dz = x - packet[X + lane], y - packet[Y + lane], z - packet[Z + lane]
    return dx, dy, dz, dx * dx + dy * dy + dz * dz


@threaded(lambda queries, *_: PAIRS_PER_QUERY * len(queries))
def _nearest(queries: Floats, boxes: Floats, links: Ints, frame: Floats, items: Floats) -> Ints:
    found = np.empty(len(queries), np.int64)
    for number in prange(-(-len(queries) // LANES)):
        _search(queries, number * LANES, boxes, links, frame, items, found)
    return found


@inlined
def _search(queries: Floats, first: int, boxes: Floats, links: Ints, frame: Floats, items: Floats, found: Ints) -> None:
    packet, stack, depth = packet_of(queries, first, frame, 0), np.zeros(DEEPEST, np.int32), 1
    rows = np.zeros(LANES, np.int32)
    while depth:
        start, stop, depth = next_leaf(boxes, links, packet, stack, depth)
        for item in range(start, stop):
            x, y, z = items[item, 0, 0], items[item, 0, 1], items[item, 0, 2]
            for lane in range(LANES):
                squared, best, row = _offset(packet, lane, x, y, z)[3], packet[REACH + lane], rows[lane]
                rows[lane] = max(row, np.int32(0)) if squared >= best else np.int32(item)
                packet[REACH + lane] = min(squared, best)
    for lane in range(min(LANES, len(queries) - first)):
        found[first + lane] = rows[lane]


@threaded(lambda packets, *_: 4 * PAIRS_PER_QUERY * LANES * len(packets))
def _estimate(
    packets: Ints, points: Floats, boxes: Floats, links: Ints, frame: Floats, items: Floats, normals: Floats
) -> None:
    for number in prange(len(packets)):
        first = packets[number] * LANES
        packet = packet_of(points, first, frame, max(NEIGHBOURS, 10))
        _reach_neighbours(packet, boxes, links, items)
        _sum_moments(packet, boxes, links, items)
        for lane in range(min(LANES, len(points) - first)):
            normals[first + lane, 0], normals[first + lane, 1], normals[first + lane, 2] = _thinnest(packet, lane)


@inlined
def _reach_neighbours(packet: Floats, boxes: Floats, links: Ints, items: Floats) -> None:
    """Set each lane's reach from its last neighbour. The free rows hold the least squared distances, in order."""
    stack, depth = np.zeros(DEEPEST, np.int32), 1
    packet[FREE:] = FAR
    while depth:
        start, stop, depth = next_leaf(boxes, links, packet, stack, depth)
        for item in range(start, stop):
            x, y, z = items[item, 0, 0], items[item, 0, 1], items[item, 0, 2]
            for lane in range(LANES):
                squared = _offset(packet, lane, x, y, z)[3]
                for rank in range(NEIGHBOURS - 1):
                    held = packet[FREE + rank * LANES + lane]
                    packet[FREE + rank * LANES + lane], squared = min(held, squared), max(held, squared)
                packet[REACH + lane] = min(packet[REACH + lane], squared)
    for lane in range(LANES):
        packet[REACH + lane] = max(WIDENING * packet[REACH + lane], np.float32(1e-20))


@inlined
def _sum_moments(packet: Floats, boxes: Floats, links: Ints, items: Floats) -> None:
    """Into the free rows, the weighted sums over each lane's neighbours of 1, x, y, z, xx, yy, zz, xy, xz and yz."""
    stack, depth = np.zeros(DEEPEST, np.int32), 1
    packet[FREE:] = ZERO
    while depth:
        start, stop, depth = next_leaf(boxes, links, packet, stack, depth)
        for item in range(start, stop):
            x, y, z = items[item, 0, 0], items[item, 0, 1], items[item, 0, 2]
            for lane in range(LANES):
                dx, dy, dz, squared = _offset(packet, lane, x, y, z)
                weight = max(packet[REACH + lane] - squared, ZERO)
                wx, wy, wz = weight * dx, weight * dy, weight * dz
                terms = weight, wx, wy, wz, wx * dx, wy * dy, wz * dz, wx * dy, wx * dz, wy * dz
                for term in range(10):
                    packet[FREE + term * LANES + lane] += terms[term]


@inlined
def _thinnest(packet: Floats, lane: int) -> tuple[Real, Real, Real]:
    """The direction in which a lane's neighbours vary least; zero if they lie on a line."""
    at, share = FREE + lane, 1 / np.float64(packet[FREE + lane])
    x, y, z = packet[at + LANES] * share, packet[at + 2 * LANES] * share, packet[at + 3 * LANES] * share
    xx, yy = packet[at + 4 * LANES] * share - x * x, packet[at + 5 * LANES] * share - y * y
    zz, xy = packet[at + 6 * LANES] * share - z * z, packet[at + 7 * LANES] * share - x * y
    xz, yz = packet[at + 8 * LANES] * share - x * z, packet[at + 9 * LANES] * share - y * z
    # That direction leads in the adjugate, and each squaring widens its lead, until every column is along it.
    a, b, c = yy * zz - yz * yz, xx * zz - xz * xz, xx * yy - xy * xy
    ab, ac, bc = xz * yz - xy * zz, xy * yz - xz * yy, xy * xz - xx * yz
    scale = 1 / (a + b + c) if a + b + c > 1e-6 * (xx + yy + zz) ** 2 else 0.0
    a, b, c, ab, ac, bc = a * scale, b * scale, c * scale, ab * scale, ac * scale, bc * scale
    for _ in range(3):
        a, b, c, ab, ac, bc = (
            a * a + ab * ab + ac * ac,
            ab * ab + b * b + bc * bc,
            ac * ac + bc * bc + c * c,
            ab * (a + b) + ac * bc,
            ac * (a + c) + ab * bc,
            bc * (b + c) + ab * ac,
        )
    x, y, z = (a, ab, ac) if a >= max(b, c) else (ab, b, bc) if b >= c else (ac, bc, c)
    scale = 1 / np.sqrt(max(x * x + y * y + z * z, 1e-100))
    return x * scale, y * scale, z * scale
