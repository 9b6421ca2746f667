"""The far part of the Burton-Miller product, by a multilevel fast multipole method.

Where two hat functions lie apart, their entry is the double layer's potential and normal derivative, so one
expansion serves. Degree n is scaled by the size of hₙ on its level, which keeps single precision down to 20 Hz.
"""

from functools import cache, partial

import numpy as np
from scipy.special import spherical_jn

from auricle.acoustics import harmonics
from auricle.acoustics.boundary import Boundary
from auricle.acoustics.quadrature import SIX_POINTS
from auricle.acoustics.translation import Family, translate
from auricle.acoustics.tree import Level, Tree
from auricle.core import Complexes, Floats, Ints
from auricle.kernels.compiled import serial

# Bounds the first term left out, for the worst two points of two boxes. A product is hundreds of times better.
TRUNCATION = 1e-2
LEAST_ORDER = 5
DISTANT = 3.0  # in a box's radii: how near the partners of its parent can come


class Expansions:
    """What the far field needs at all frequencies."""

    def __init__(self, boundary: Boundary, tree: Tree) -> None:
        self.boundary, self.tree = boundary, tree
        self.top = next((depth for depth, level in enumerate(tree.levels) if level.across), len(tree.levels))
        self.leaves = [(leaf, boundary.faces_at(leaf.vertices)) for leaf in tree.leaves]
        self._tilts, self._tilt_order = np.empty((0, 0), np.float32), 0

    def tilts(self, order: int) -> Floats:
        if order > self._tilt_order:
            self._tilts, self._tilt_order = harmonics.tilts(self.tree.angles, order), order
        return self._tilts


class FarField:
    """Multiplies by −K + i·coupling·W, between vertices that the tree does not make near."""

    def __init__(self, expansions: Expansions, k: float, coupling: float) -> None:
        self._k, self._coupling, top = k, coupling, expansions.top
        levels = dict(list(enumerate(expansions.tree.levels))[top:])
        across = {
            depth: [_order_across(k, level, family) for family in level.across] for depth, level in levels.items()
        }
        radii = {depth: level.radii.max() for depth, level in levels.items()}
        orders = {depth: max([_order(k * radii[depth], DISTANT), *across[depth]]) for depth in levels}
        scales = {
            depth: np.abs(harmonics.hankel(orders[depth], k * level.side)) * k * level.side
            for depth, level in levels.items()
        }
        self._tilts = expansions.tilts(max(orders.values(), default=0))
        shapes = {depth: (len(level.centres), orders[depth] ** 2) for depth, level in levels.items()}
        self._outgoing, self._regular = ({d: np.zeros(shapes[d], np.complex64) for d in levels} for _ in range(2))

        self._steps: list[partial[None]] = []
        for depth in sorted(levels, reverse=True)[:-1]:
            ends = self._outgoing[depth], self._outgoing[depth - 1]
            self._plan(levels[depth].up, *ends, False, scales[depth - 1], 1 / scales[depth])
        for depth, level in levels.items():
            if depth > top:
                ends = self._regular[depth - 1], self._regular[depth]
                self._plan(level.down, *ends, False, 1 / scales[depth], scales[depth - 1])
            for order in set(across[depth]):
                alike = [family for family, own in zip(level.across, across[depth], strict=True) if own == order]
                inverse = 1 / scales[depth][:order]
                self._plan(alike, self._outgoing[depth], self._regular[depth], True, inverse, inverse)

        mesh, self._leaves = expansions.boundary, []
        for leaf, faces in expansions.leaves:
            if leaf.level >= top:
                level, scale = levels[leaf.level], scales[leaf.level]
                corners = k * (mesh.corners[faces] - level.centres[leaf.box])
                rows = np.where(
                    np.isin(mesh.faces[faces], leaf.vertices), leaf.vertices.searchsorted(mesh.faces[faces]), -1
                )
                waves = _tested_waves(
                    corners,
                    mesh.normals[faces],
                    mesh.areas[faces],
                    rows,
                    *SIX_POINTS,
                    scale,
                    harmonics.legendre_steps(len(scale)),
                    1e-4 * min(1, k * level.side),
                )
                ends = self._outgoing[leaf.level][leaf.box], self._regular[leaf.level][leaf.box]
                self._leaves.append((leaf.vertices, waves, *map(_as_pairs, ends)))

    def _plan(
        self, found: list[Family], given: Complexes, sums: Complexes, outgoing: bool, to: Floats, since: Floats
    ) -> None:
        shifts = cache(lambda distance: harmonics.shifts(self._k * distance, outgoing, to, since))
        for sources, targets, turns, distance, tilt in found:
            matrices = self._tilts[tilt], shifts(distance)
            self._steps.append(partial(translate, given, sums, sources, targets, turns, *matrices, len(since), len(to)))

    def __call__(self, values: Complexes) -> Complexes:
        for terms in (*self._outgoing.values(), *self._regular.values()):
            terms.fill(0)
        pairs, tested = _as_pairs(values), np.zeros((2, len(values), 2), np.float32)
        for vertices, waves, outgoing, _ in self._leaves:
            np.dot(waves[1].T, pairs[vertices], out=outgoing)
        for step in self._steps:
            step()
        for vertices, waves, _, regular in self._leaves:
            tested[:, vertices] = waves @ regular
        potential, slope = tested.view(np.complex64)[..., 0]
        return -1j * self._k**2 * (potential + 1j * self._coupling * self._k * slope)


def _as_pairs(values: Complexes) -> Floats:
    return values.view(np.float32).reshape(-1, 2)


def _order_across(k: float, level: Level, family: Family) -> int:
    radii = np.sort([level.radii[family.sources], level.radii[family.targets]], axis=0)
    return _order(k * radii.max(), ((family.distance - radii[0]) / radii[1]).min())


def _order(size: float, distance: float) -> int:
    """How many degrees a box of radius `size`/k needs, to be seen from `distance` radii away."""
    degrees = np.arange(int(1.3 * size) + 30)
    terms = np.abs(spherical_jn(degrees, size) * harmonics.hankel(len(degrees), size * distance)) * size * distance
    return max(LEAST_ORDER, int(np.flatnonzero(terms * (2 * degrees + 1) > TRUNCATION).max(initial=0)) + 1)


@serial
def _tested_waves(
    corners: Floats,
    normals: Floats,
    areas: Floats,
    rows: Ints,
    points: Floats,
    weights: Floats,
    scales: Floats,
    steps: Floats,
    nudge: float,
) -> Floats:
    """(2, vertices, terms): each regular wave, and its normal derivative over k, integrated with each hat function."""
    terms = len(scales) ** 2
    out = np.zeros((2, rows.max() + 1, terms), np.float32)
    work, sides = np.empty((6, len(scales) + 1)), np.empty((2, terms))
    for face in range(len(corners)):
        normal = nudge * normals[face]
        places = points @ corners[face]
        for point in range(len(points)):
            x, y, z = places[point]
            harmonics.regular_waves(x + normal[0], y + normal[1], z + normal[2], scales, steps, work, sides[0])
            harmonics.regular_waves(x - normal[0], y - normal[1], z - normal[2], scales, steps, work, sides[1])
            for corner in range(3):
                row = rows[face, corner]
                if row >= 0:
                    weight = weights[point] * areas[face] * points[point, corner] / 2
                    for term in range(terms):
                        out[0, row, term] += weight * (sides[0, term] + sides[1, term])
                        out[1, row, term] += weight / nudge * (sides[0, term] - sides[1, term])
    return out
