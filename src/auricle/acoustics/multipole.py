"""The far part of the Burton-Miller product, by a multilevel fast multipole method.

Where two hat functions lie apart, their entry is the double layer's potential and normal derivative, so one
expansion serves. Degree n is scaled by the size of hₙ on its level, which keeps single precision down to 20 Hz.
"""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from auricle.acoustics import harmonics
from auricle.acoustics.boundary import Boundary
from auricle.acoustics.green import F
from auricle.acoustics.quadrature import SIX_POINTS
from auricle.acoustics.translation import Family, translate
from auricle.acoustics.tree import Leaf, Level, Tree
from auricle.core import Complexes, Floats, Ints
from auricle.kernels.compiled import serial

# Bounds the first term left out, for the worst two points of two boxes. A product is hundreds of times better.
TRUNCATION = 0.07
LEAST_ORDER = 5
NUDGE = 1e-4  # of a box or a radian, for the central difference along the normal
DISTANT = 3.0  # in a box's radii: how near the partners of its parent can come
FACES = 8  # whose waves are found at once

_POINTS, _WEIGHTS = SIX_POINTS


class Members(NamedTuple):
    """The vertices of one level's leaves, and their `boxes`.

    A face is listed for each of those boxes that it touches, with the `rows` of its corners that lie in it, or −1.
    """

    vertices: Ints
    boxes: Ints
    faces: Ints
    rows: Ints


class Expansions:
    """What the far field needs at all frequencies. `levels` start at the first with any far pairs."""

    def __init__(self, boundary: Boundary, tree: Tree) -> None:
        self.boundary, self._angles = boundary, tree.angles
        top = next((depth for depth, level in enumerate(tree.levels) if level.across), len(tree.levels))
        self.levels = tree.levels[top:]
        self.hardest = [[_hardest(level, family) for family in level.across] for level in self.levels]
        self.members = {
            depth - top: _members(boundary, leaves)
            for depth in range(top, len(tree.levels))
            if (leaves := [leaf for leaf in tree.leaves if leaf.level == depth])
        }
        self._tilts, self._tilt_order = np.empty((0, 0), np.float32), 0

    def tilts(self, order: int) -> Floats:
        if order > self._tilt_order:
            self._tilts, self._tilt_order = harmonics.tilts(self._angles, order), order
        return self._tilts


def _members(boundary: Boundary, leaves: list[Leaf]) -> Members:
    vertices = np.concatenate([leaf.vertices for leaf in leaves])
    boxes = np.repeat([leaf.box for leaf in leaves], [len(leaf.vertices) for leaf in leaves])
    row_of, box_of = np.full((2, boundary.count), -1)
    row_of[vertices], box_of[vertices] = np.arange(len(vertices)), boxes
    at_corners, count = box_of[boundary.faces], len(boundary.faces)
    box, faces = np.divmod(np.unique((count * at_corners + np.arange(count)[:, None])[at_corners >= 0]), count)
    return Members(
        vertices, boxes, faces, np.where(at_corners[faces] == box[:, None], row_of[boundary.faces[faces]], -1)
    )


class FarField:
    """Multiplies by −K + i·coupling·W, between vertices that the tree does not make near."""

    def __init__(self, expansions: Expansions, k: float, coupling: float) -> None:
        self._k, self._coupling, levels = k, coupling, expansions.levels
        across = [[_order(k * radius, distance) for radius, distance in each] for each in expansions.hardest]
        scales, outgoing, regular = [], [], []
        for level, own in zip(levels, across, strict=True):
            order = max([_order(k * level.radii.max(), DISTANT), *own])
            scales.append(np.abs(harmonics.hankel(order, k * level.side)) * k * level.side)
            outgoing.append(np.zeros((len(level.centres), order**2), np.complex64))
            regular.append(np.zeros_like(outgoing[-1]))
        self._terms, self._tilts = outgoing + regular, expansions.tilts(max(map(len, scales), default=0))

        self._steps: list[partial[None]] = []
        for at in range(len(levels) - 1, 0, -1):
            self._plan(levels[at].up, outgoing[at], outgoing[at - 1], False, scales[at - 1], 1 / scales[at])
        for at, level in enumerate(levels):
            if at:
                self._plan(level.down, regular[at - 1], regular[at], False, 1 / scales[at], scales[at - 1])
            for order in sorted(set(across[at])):
                alike = [family for family, own in zip(level.across, across[at], strict=True) if own == order]
                self._plan(alike, outgoing[at], regular[at], True, 1 / scales[at][:order], 1 / scales[at][:order])

        mesh, self._leaves = expansions.boundary, []
        for at, (vertices, boxes, faces, rows) in expansions.members.items():
            centres = levels[at].centres[boxes[rows.max(axis=1)], None]
            geometry = k * (mesh.corners[faces] - centres), mesh.normals[faces], mesh.areas[faces]
            steps, nudge = harmonics.legendre_steps(len(scales[at])), NUDGE * min(1, k * levels[at].side)
            waves = _tested_waves(*geometry, rows, len(vertices), scales[at], steps, nudge)
            self._leaves.append((vertices, boxes, waves, outgoing[at].view(F), regular[at].view(F)))

    def _plan(
        self, found: list[Family], given: Complexes, sums: Complexes, outgoing: bool, to: Floats, since: Floats
    ) -> None:
        shifts = cache(lambda distance: harmonics.shifts(self._k * distance, outgoing, to, since))
        for sources, targets, turns, distance, tilt in found:
            matrices = self._tilts[tilt], shifts(distance)
            self._steps.append(partial(translate, given, sums, sources, targets, turns, *matrices, len(since), len(to)))

    def __call__(self, values: Complexes) -> Complexes:
        for terms in self._terms:
            terms.fill(0)
        for vertices, boxes, waves, outgoing, _ in self._leaves:
            _expand(vertices, boxes, waves[1], values, outgoing)
        for step in self._steps:
            step()
        potential, slope = np.zeros((2, len(values)), np.complex64)
        for vertices, boxes, waves, _, regular in self._leaves:
            _test(vertices, boxes, waves[0], regular, potential)
            _test(vertices, boxes, waves[1], regular, slope)
        return -1j * self._k**2 * (potential + 1j * self._coupling * self._k * slope)


@serial
def _expand(vertices: Ints, boxes: Ints, waves: Floats, values: Complexes, terms: Floats) -> None:
    """Each box's `terms` are real and imaginary in turn."""
    for row in range(len(vertices)):
        value, own = values[vertices[row]], terms[boxes[row]]
        for term in range(waves.shape[1]):
            own[2 * term] += waves[row, term] * value.real
            own[2 * term + 1] += waves[row, term] * value.imag


@serial
def _test(vertices: Ints, boxes: Ints, waves: Floats, terms: Floats, out: Complexes) -> None:
    for row in range(len(vertices)):
        real, imaginary, own = F(0), F(0), terms[boxes[row]]
        for term in range(waves.shape[1]):
            real += waves[row, term] * own[2 * term]
            imaginary += waves[row, term] * own[2 * term + 1]
        out[vertices[row]] = complex(real, imaginary)


def _order(size: float, distance: float) -> int:
    """How many degrees a box of radius `size`/k needs, to be seen from `distance` radii away."""
    count = int(1.3 * size) + 25
    terms = np.abs(harmonics.bessel(count, size) * harmonics.hankel(count, size * distance)) * size * distance
    return max(LEAST_ORDER, int(np.flatnonzero(terms * (2 * np.arange(count) + 1) > TRUNCATION).max(initial=0)) + 1)


def _hardest(level: Level, family: Family) -> tuple[float, float]:
    """The largest radius among a family's boxes, and the fewest radii from which one is seen."""
    radii = np.sort([level.radii[family.sources], level.radii[family.targets]], axis=0)
    return radii.max(), ((family.distance - radii[0]) / radii[1]).min()


@serial
def _tested_waves(
    corners: Floats,
    normals: Floats,
    areas: Floats,
    rows: Ints,
    count: int,
    scales: Floats,
    steps: Floats,
    nudge: float,
) -> Floats:
    """(2, vertices, terms): each regular wave, and its normal derivative over k, integrated with each hat function."""
    terms, points, weights = len(scales) ** 2, _POINTS, _WEIGHTS
    out = np.zeros((2, count, terms), np.float32)
    places, waves = np.zeros((3, FACES, len(points), 2)), np.empty((terms, FACES * len(points) * 2))
    for start in range(0, len(corners), FACES):
        for face in range(start, min(start + FACES, len(corners))):
            for axis in range(3):
                (a, b, c), step = corners[face, :, axis], nudge * normals[face, axis]
                for point in range(len(points)):
                    place = points[point, 0] * a + points[point, 1] * b + points[point, 2] * c
                    places[axis, face - start, point, 0], places[axis, face - start, point, 1] = (
                        place + step,
                        place - step,
                    )
        harmonics.regular_waves(places.reshape(3, -1), scales, steps, waves)
        for face in range(start, min(start + FACES, len(corners))):
            for corner in range(3):
                row, at, half = rows[face, corner], np.uint64((face - start) * len(points) * 2), areas[face] / 2
                for term in range(terms if row >= 0 else 0):
                    total = slope = 0.0
                    for point in range(len(points)):
                        above, below = (
                            waves[term, at + np.uint64(2 * point)],
                            waves[term, at + np.uint64(2 * point + 1)],
                        )
                        total += weights[point] * points[point, corner] * (above + below)
                        slope += weights[point] * points[point, corner] * (above - below)
                    out[0, row, term] += half * total
                    out[1, row, term] += half / nudge * slope
    return out
