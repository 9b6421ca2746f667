"""Galerkin integrals over listed pairs of faces, each by a rule that suits how near they are."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from auricle.acoustics import quadrature
from auricle.acoustics.boundary import Boundary
from auricle.acoustics.green import F, green, layers
from auricle.core import Complexes, Floats, Ints
from auricle.kernels.compiled import Real, inlined, serial

TOUCHING_ORDERS = (3, 4, 6)  # for one, two and three shared corners
VERY_NEAR = 0.9  # in sums of radii, for faces that do not touch: across a thin gap, or beside slivers
LANES = 32
POINTS = 128  # of a rule, whose values stay in the cache until they are summed
CHUNK = 1 << 16


class Integrand(NamedTuple):
    """−u·v·∂G/∂n_y + i·G·(u·v·(plain + aligned·nₓ·n_y) + curl·(curl u·curl v))."""

    plain: float = 0
    aligned: float = 0
    curl: float = 0


class FacePairs:
    """Pairs of a test face and a trial face."""

    def __init__(self, boundary: Boundary, test: Ints, trial: Ints) -> None:
        self._boundary = boundary
        shared, test_order, trial_order = _shared_first(boundary.faces, test, trial)
        kinds = np.where(shared > 0, shared + 1, boundary.nearness(test, trial) < VERY_NEAR)
        order = np.argsort(kinds, kind="stable")
        self._ends = np.cumsum(np.bincount(kinds, minlength=5))
        self._faces = np.column_stack([test, trial])[order].astype(np.int32)
        self._corners = np.stack([test_order, trial_order], axis=1)[order]

    def integrals(self, k: float, integrand: Integrand) -> Iterator[tuple[Ints, Ints, Complexes]]:
        """A part at a time: the test faces' vertices (n, 3), the trial faces', and (n, 3, 3, 2) integrals.

        The second of each two is the integral with the roles of the faces exchanged, which needs the same values of G.
        """
        mesh, factors = self._boundary, np.array(integrand, F)
        rules = [quadrature.product(rule) for rule in (quadrature.SIX_POINTS, quadrature.conical(4))]
        rules += [quadrature.touching(shared, order) for shared, order in enumerate(TOUCHING_ORDERS, 1)]
        for rule, first, last in zip(rules, [0, *self._ends], self._ends, strict=False):
            places = np.hstack([rule.test[:, 0, 1:], rule.trial[:, 0, 1:]]).astype(F)
            moments = np.einsum("qma,qmb,qm->qab", *rule).reshape(-1, 9).astype(F, order="C")
            for start in range(first, last, CHUNK):
                faces, corners = (array[start : min(start + CHUNK, last)] for array in (self._faces, self._corners))
                geometry = mesh.corners, mesh.normals, mesh.curls, mesh.areas
                values = _integrate(*geometry, faces, corners, places, moments, moments.sum(axis=1), F(k), factors)
                vertices = mesh.faces[faces[..., None], corners]
                yield vertices[:, 0], vertices[:, 1], values


@serial
def _shared_first(faces: Ints, test: Ints, trial: Ints) -> tuple[Ints, Ints, Ints]:
    """How many corners each pair shares, and an order of each face's corners that starts with those."""
    counts, orders = np.zeros(len(test), np.int64), np.empty((2, len(test), 3), np.int8)
    for pair in range(len(test)):
        first, second = orders[0, pair], orders[1, pair]
        for corner in range(3):
            first[corner] = second[corner] = corner
        for a in range(3):
            for b in range(counts[pair], 3):
                if faces[test[pair], first[a]] == faces[trial[pair], second[b]]:
                    slot = counts[pair]
                    first[a], first[slot] = first[slot], first[a]
                    second[b], second[slot] = second[slot], second[b]
                    counts[pair] += 1
                    break
    return counts, orders[0], orders[1]


@serial
def _integrate(
    corners: Floats,
    normals: Floats,
    curls: Floats,
    areas: Floats,
    faces: Ints,
    orders: Ints,
    places: Floats,
    moments: Floats,
    weights: Floats,
    k: Real,
    factors: Floats,
) -> Complexes:
    """Each lane of a vector holds a pair, so that all follow the same rule at once."""
    plain, aligned, curl = factors
    out = np.empty((len(faces), 3, 3, 2), np.complex64)
    lanes, values = np.zeros((24, LANES), F), np.empty((POINTS, 4 * LANES), F)
    for start in range(0, len(faces), LANES):
        count = min(LANES, len(faces) - start)
        for i in range(count):
            (x, y), order, cosine = faces[start + i], orders[start + i], 0.0
            for axis in range(3):
                lanes[axis, i] = corners[x, order[0, 0], axis] - corners[y, order[1, 0], axis]
                for edge in range(2):
                    lanes[3 + 3 * edge + axis, i] = corners[x, order[0, edge + 1], axis] - corners[x, order[0, 0], axis]
                    lanes[9 + 3 * edge + axis, i] = corners[y, order[1, 0], axis] - corners[y, order[1, edge + 1], axis]
                lanes[15 + axis, i], lanes[18 + axis, i] = normals[y, axis], normals[x, axis]
                cosine += normals[x, axis] * normals[y, axis]
            lanes[21, i] = plain + aligned * cosine
        lanes[22:] = 0
        sums = np.zeros((9, 4 * LANES), F)
        for first in range(0, len(places), POINTS):
            some = moments[first : first + POINTS]
            _evaluate(lanes.ravel(), places[first : first + POINTS], weights[first:], k, values)
            sums += some.T @ values[: len(some)]
        for i in range(count):
            (x, y), order = faces[start + i], orders[start + i]
            whole = curl * complex(-lanes[23, i], lanes[22, i])
            for a in range(3):
                for b in range(3):
                    both = 0.0
                    for axis in range(3):
                        both += curls[x, order[0, a], axis] * curls[y, order[1, b], axis]
                    for way in range(2):
                        own = complex(sums[3 * a + b, 2 * way * LANES + i], sums[3 * a + b, (2 * way + 1) * LANES + i])
                        out[start + i, a, b, way] = (own + both * whole) * (areas[x] * areas[y])
    return out


@serial
def _evaluate(lanes: Floats, places: Floats, weights: Floats, k: float, values: Floats) -> None:
    """Rows of `lanes`: the offset and four edges; the two normals; the factor of i·G; and the sum of G."""
    for point in range(len(places)):
        s, t, u, v = places[point, 0], places[point, 1], places[point, 2], places[point, 3]
        out, weight = values[point], weights[point]
        for i in range(LANES):
            d0 = _offset(lanes, i, s, t, u, v)
            d1 = _offset(lanes, LANES + i, s, t, u, v)
            d2 = _offset(lanes, 2 * LANES + i, s, t, u, v)
            g, factor = green(d0, d1, d2, k), lanes[21 * LANES + i]
            ahead = d0 * lanes[15 * LANES + i] + d1 * lanes[16 * LANES + i] + d2 * lanes[17 * LANES + i]
            back = d0 * lanes[18 * LANES + i] + d1 * lanes[19 * LANES + i] + d2 * lanes[20 * LANES + i]
            out[i], out[LANES + i] = layers(g, ahead, factor)
            out[2 * LANES + i], out[3 * LANES + i] = layers(g, -back, factor)
            lanes[22 * LANES + i] += weight * g[0]
            lanes[23 * LANES + i] += weight * g[1]


@inlined
def _offset(lanes: Floats, i: int, s: float, t: float, u: float, v: float) -> Real:
    on_test = s * lanes[3 * LANES + i] + t * lanes[6 * LANES + i]
    return lanes[i] + on_test + u * lanes[9 * LANES + i] + v * lanes[12 * LANES + i]
