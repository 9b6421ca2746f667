"""Nearest points and normals in a bare cloud of points."""

import numpy as np
from numba import prange

from auricle.core import Floats, Ints
from auricle.kernels.boxes import DEEPEST, FAR, FREE, ONE, REACH, TINY, ZERO, X, Y, Z, next_leaf, packet_of, tree_of
from auricle.kernels.compiled import LANES, Real, inlined, serial, threaded

LEAF = 16
WINDOW = 8  # how far to either side of a packet, along the curve, neighbours are counted
NEIGHBOURS = 4
WIDENING = np.float32(2.5)  # a neighbour's weight fades to nothing at this many times the last one's squared distance
GATHERED = 512  # candidates that are summed at a time
LINE = np.float32(1e-5)
PAIRS_PER_QUERY = 200
Symmetric = tuple[Real, Real, Real, Real, Real, Real]  # xx, yy, zz, xy, xz, yz


class Cloud:
    """(n, 3) points, sorted for searching. Queries are quickest in `curve_order`."""

    def __init__(self, points: Floats) -> None:
        self._tree = tree_of(points.reshape(-1, 1, 3), LEAF)
        self.points = np.take(points, self._tree.order, axis=0)
        self._planes = np.empty((len(points), 5), np.float32)
        self._estimated = np.zeros(-(-len(points) // LANES), dtype=bool)

    def nearest(self, queries: Floats) -> Ints:
        """For each query, the row of `points` that is nearest."""
        return _nearest(queries, *self._tree[:4])

    def planes(self, rows: Ints, rough: bool = False) -> Floats:
        """At those rows of `points`: the local shape, which is estimated when it is first asked for.

        That is a unit normal of either sign, the neighbours' mean height along it, and their mean squared distance.
        `rough` ones look only along the curve, and spare a few scattered rows the cost of their whole packets.
        """
        if rough:
            return _rough_planes(rows, self.points, *self._tree[2:4])
        wanted = np.zeros_like(self._estimated)
        wanted[rows // LANES] = True
        packets = np.flatnonzero(wanted & ~self._estimated)
        if len(packets):
            _estimate(packets, self.points, *self._tree[:4], self._planes)
            self._estimated[packets] = True
        return np.take(self._planes, rows, axis=0)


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


@threaded(lambda packets, *_: 2 * PAIRS_PER_QUERY * LANES * len(packets))
def _estimate(
    packets: Ints, points: Floats, boxes: Floats, links: Ints, frame: Floats, items: Floats, planes: Floats
) -> None:
    for number in prange(len(packets)):
        first = packets[number] * LANES
        packet = packet_of(points, first, frame, max(NEIGHBOURS, 10))
        _reach_neighbours(packet, items, first)
        _sum_moments(packet, boxes, links, items)
        _store_planes(packet, frame, planes, first)


@serial
def _rough_planes(rows: Ints, points: Floats, frame: Floats, items: Floats) -> Floats:
    planes, gathered, chosen = np.empty((len(rows), 5), np.float32), np.empty(3 * GATHERED, np.float32), points[rows]
    count = min(2 * WINDOW, len(items))
    for first in range(0, len(rows), LANES):
        packet = packet_of(chosen, first, frame, 10)
        for lane in range(min(LANES, len(rows) - first)):
            start, mean = min(max(rows[first + lane] - WINDOW, 0), len(items) - count), ZERO
            for i in range(count):
                x, y, z = items[start + i, 0, 0], items[start + i, 0, 1], items[start + i, 0, 2]
                gathered[i], gathered[GATHERED + i], gathered[2 * GATHERED + i] = x, y, z
                mean += np.sqrt(_offset(packet, lane, x, y, z)[3]) / np.float32(count)
            packet[REACH + lane] = max(WIDENING * mean * mean, TINY)
            _add_moments(packet, lane, gathered, count)
        _store_planes(packet, frame, planes, first)
    return planes


@inlined
def _store_planes(packet: Floats, frame: Floats, planes: Floats, first: int) -> None:
    _fit_planes(packet)
    for lane in range(min(LANES, len(planes) - first)):
        for axis in range(3):
            planes[first + lane, axis] = packet[axis * LANES + lane]
        planes[first + lane, 3] = packet[REACH + lane] / frame[3]
        planes[first + lane, 4] = packet[FREE + lane] / frame[3] ** 2


@inlined
def _reach_neighbours(packet: Floats, items: Floats, first: int) -> None:
    """Fit each lane's reach to the cloud's density there. The free rows hold the least squared distances, in order."""
    for place in range(FREE, len(packet)):
        packet[place] = FAR
    for item in range(max(0, first - WINDOW), min(len(items), first + LANES + WINDOW)):
        x, y, z = items[item, 0, 0], items[item, 0, 1], items[item, 0, 2]
        for lane in range(LANES):
            squared = _offset(packet, lane, x, y, z)[3]
            squared = squared if squared > 0 else FAR  # a point's own copies say nothing of the density
            for rank in range(NEIGHBOURS - 1):
                held = packet[FREE + rank * LANES + lane]
                packet[FREE + rank * LANES + lane], squared = min(held, squared), max(held, squared)
            packet[REACH + lane] = min(packet[REACH + lane], squared)
    for lane in range(LANES):
        packet[REACH + lane] = WIDENING * packet[REACH + lane] if packet[REACH + lane] < FAR else TINY


@inlined
def _sum_moments(packet: Floats, boxes: Floats, links: Ints, items: Floats) -> None:
    """Into the free rows, the weighted sums over each lane's neighbours of 1, x, y, z, xx, yy, zz, xy, xz and yz."""
    stack, depth = np.zeros(DEEPEST, np.int32), 1
    for place in range(FREE, len(packet)):
        packet[place] = ZERO
    gathered, count = np.empty(3 * GATHERED, np.float32), 0
    while depth:
        start, stop, depth = next_leaf(boxes, links, packet, stack, depth)
        for item in range(start, stop):
            gathered[count], gathered[GATHERED + count] = items[item, 0, 0], items[item, 0, 1]
            gathered[2 * GATHERED + count], count = items[item, 0, 2], count + 1
        if depth == 0 or count > GATHERED - LEAF:
            while count % 16:  # whole vectors, filled up with points that nothing reaches
                gathered[count] = gathered[GATHERED + count] = gathered[2 * GATHERED + count] = np.float32(1e3)
                count += 1
            for lane in range(LANES):
                _add_moments(packet, lane, gathered, count)
            count = 0


@inlined
def _add_moments(packet: Floats, lane: int, gathered: Floats, count: int) -> None:
    """This loop vectorises over the points and not the lanes, so that its ten sums stay in registers."""
    one = x = y = z = xx = yy = zz = xy = xz = yz = ZERO
    for i in range(count):
        dx, dy, dz, squared = _offset(packet, lane, gathered[i], gathered[GATHERED + i], gathered[2 * GATHERED + i])
        weight = max(packet[REACH + lane] - squared, ZERO)
        wx, wy, wz = weight * dx, weight * dy, weight * dz
        one, x, y, z = one + weight, x + wx, y + wy, z + wz
        xx, yy, zz, xy, xz, yz = xx + wx * dx, yy + wy * dy, zz + wz * dz, xy + wx * dy, xz + wx * dz, yz + wy * dz
    sums = one, x, y, z, xx, yy, zz, xy, xz, yz
    for row in range(10):
        packet[FREE + row * LANES + lane] += sums[row]


@inlined
def _fit_planes(packet: Floats) -> None:
    """Replace the first five rows by what `Cloud.planes` gives. The normal is where the neighbours vary least."""
    for lane in range(LANES):
        at = FREE + lane
        share, spread = (
            ONE / max(packet[at], TINY),
            packet[at + 4 * LANES] + packet[at + 5 * LANES] + packet[at + 6 * LANES],
        )
        unit = ONE / max(spread, TINY)
        x, y, z = packet[at + LANES], packet[at + 2 * LANES], packet[at + 3 * LANES]
        u, v, w = x * share, y * share, z * share
        xx, yy = (packet[at + 4 * LANES] - x * u) * unit, (packet[at + 5 * LANES] - y * v) * unit
        zz, xy = (packet[at + 6 * LANES] - z * w) * unit, (packet[at + 7 * LANES] - x * v) * unit
        xz, yz = (packet[at + 8 * LANES] - x * w) * unit, (packet[at + 9 * LANES] - y * w) * unit
        x, y, z = _least_axis((xx, yy, zz, xy, xz, yz))
        packet[X + lane], packet[Y + lane], packet[Z + lane] = x, y, z
        packet[REACH + lane], packet[at] = u * x + v * y + w * z, spread * share


@inlined
def _least_axis(matrix: Symmetric) -> tuple[Real, Real, Real]:
    """Of a covariance whose trace is about 1; zero for points on a line.

    That axis leads in the adjugate, and each squaring widens its lead, until every column lies along it.
    """
    xx, yy, zz, xy, xz, yz = matrix
    a, b, c = yy * zz - yz * yz, xx * zz - xz * xz, xx * yy - xy * xy
    scale = ONE / max(a + b + c, LINE) if a + b + c > LINE else ZERO
    ab, ac, bc = (xz * yz - xy * zz) * scale, (xy * yz - xz * yy) * scale, (xy * xz - xx * yz) * scale
    a, b, c, ab, ac, bc = _squared(_squared(_squared((a * scale, b * scale, c * scale, ab, ac, bc))))
    x, y, z = (a, ab, ac) if a >= max(b, c) else (ab, b, bc) if b >= c else (ac, bc, c)
    scale = ONE / np.sqrt(max(x * x + y * y + z * z, TINY))
    return x * scale, y * scale, z * scale


@inlined
def _squared(matrix: Symmetric) -> Symmetric:
    a, b, c, ab, ac, bc = matrix
    diagonal = a * a + ab * ab + ac * ac, ab * ab + b * b + bc * bc, ac * ac + bc * bc + c * c
    return (*diagonal, ab * (a + b) + ac * bc, ac * (a + c) + ab * bc, bc * (b + c) + ab * ac)
