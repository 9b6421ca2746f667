"""Moving expansions between boxes: turn the offset onto z, shift along it, and turn back (Gumerov and Duraiswami).

That costs p³ for order p, and is stable at any frequency. Pairs of boxes whose offsets differ only in azimuth share
their matrices, so each step is one matrix product for all of them.
"""

from typing import NamedTuple

import numpy as np

from auricle.acoustics.green import F
from auricle.core import Complexes, Floats, Ints
from auricle.kernels.compiled import Real, inlined, serial

MOST_LANES = 64  # pairs worked at once, so that they stay in the cache


class Family(NamedTuple):
    """Pairs of boxes whose offsets have one length and one polar angle. `turns` is exp(i·azimuth) of each."""

    sources: Ints
    targets: Ints
    turns: Complexes
    distance: float
    tilt: int  # which of the tree's polar angles


def families(sources: Ints, targets: Ints, offsets: Ints, unit: float, angles: dict[float, int]) -> list[Family]:
    """Group pairs by their offsets, in whole `unit`s. New polar angles are added to `angles`."""
    kinds, kind_of = np.unique(np.c_[(offsets[:, :2] ** 2).sum(axis=1), offsets[:, 2]], axis=0, return_inverse=True)
    turns, found = np.exp(1j * np.arctan2(offsets[:, 1], offsets[:, 0])).astype(np.complex64), []
    for kind, (across, up) in enumerate(kinds):
        own, tilt = kind_of == kind, angles.setdefault(round(np.arctan2(np.sqrt(across), up), 12), len(angles))
        found.append(Family(sources[own], targets[own], turns[own], unit * np.sqrt(across + up * up), tilt))
    return found


@serial
def translate(
    given: Complexes,
    sums: Complexes,
    sources: Ints,
    targets: Ints,
    turns: Complexes,
    tilt: Floats,
    shift: Floats,
    from_order: int,
    to_order: int,
) -> None:
    """Add each source's row of `given`, translated, to its target's row of `sums`."""
    order, batches = max(from_order, to_order), -(-len(sources) // MOST_LANES)
    widest = 2 * -(-len(sources) // batches)
    buffers, small = np.empty((2, order * order * widest), F), np.empty((2, 2 * order * widest), F)
    for batch in range(batches):
        start, stop = batch * len(sources) // batches, (batch + 1) * len(sources) // batches
        lanes = stop - start
        # A row holds one term: the pairs' real parts, and then their imaginary parts.
        first = buffers[0, : order * order * 2 * lanes].reshape(-1, 2 * lanes)
        second = buffers[1, : order * order * 2 * lanes].reshape(-1, 2 * lanes)
        for lane in range(lanes):
            terms = given[sources[start + lane]]
            for term in range(from_order * from_order):
                first[term, lane], first[term, lanes + lane] = terms[term].real, terms[term].imag
        angles = _multiples(turns[start:stop], order)
        _spin(first, angles, from_order, F(1))
        _tilt(first, second, tilt, from_order, np.bool_(False))  # each literal would compile again
        _shift(second, first, shift, from_order, to_order, small)
        _tilt(first, second, tilt, to_order, np.bool_(True))
        _spin(second, angles, to_order, F(-1))
        for lane in range(lanes):
            terms = sums[targets[start + lane]]
            for term in range(to_order * to_order):
                terms[term] += np.complex64(complex(second[term, lane], second[term, lanes + lane]))


@serial
def _multiples(turns: Complexes, order: int) -> Floats:
    """Cosines and sines of m times each azimuth, twice over to match a row."""
    lanes = len(turns)
    out, powers = np.empty((order, 2, 2 * lanes), F), np.ones(lanes, np.complex64)
    for m in range(order):
        for lane in range(lanes):
            out[m, 0, lane] = out[m, 0, lanes + lane] = powers[lane].real
            out[m, 1, lane] = out[m, 1, lanes + lane] = powers[lane].imag
            powers[lane] *= turns[lane]
    return out


@serial
def _spin(terms: Floats, angles: Floats, order: int, sign: Real) -> None:
    for n in range(order):
        for m in range(1, n + 1):
            cosines, sines = terms[n * n + m], terms[n * n + n + m]
            for i in range(terms.shape[1]):
                cos, sin = angles[m, 0, i], sign * angles[m, 1, i]
                cosines[i], sines[i] = cos * cosines[i] + sin * sines[i], cos * sines[i] - sin * cosines[i]


@serial
def _tilt(terms: Floats, out: Floats, matrices: Floats, order: int, back: np.bool_) -> None:
    at = row = 0
    for n in range(order):
        for size in range(n + 1, max(n - 1, 0), -1):  # the cosines, and then any sines
            matrix = matrices[at : at + size * size].reshape(size, size)
            if back:
                np.dot(matrix.T, terms[row : row + size], out[row : row + size])
            else:
                np.dot(matrix, terms[row : row + size], out[row : row + size])
            at, row = at + size * size, row + size


@serial
def _shift(terms: Floats, out: Floats, matrices: Floats, from_order: int, to_order: int, work: Floats) -> None:
    lanes, at = terms.shape[1] // 2, 0
    if to_order > from_order:
        out[: to_order * to_order] = 0
    for m in range(min(from_order, to_order)):
        height, width, kinds = to_order - m, from_order - m, 2 if m else 1
        given = work[0, : 2 * width * kinds * lanes].reshape(2 * width, -1)
        found = work[1, : 2 * height * kinds * lanes].reshape(2 * height, -1)
        for n in range(m, from_order):
            for kind in range(kinds):
                _copy(terms[n * n + kind * n + m], given[n - m, kind * lanes :], lanes)
                _copy(terms[n * n + kind * n + m, lanes:], given[width + n - m, kind * lanes :], lanes)
        np.dot(matrices[at : at + 4 * height * width].reshape(2 * height, 2 * width), given, found)
        at += 4 * height * width
        for n in range(m, to_order):
            for kind in range(kinds):
                _copy(found[n - m, kind * lanes :], out[n * n + kind * n + m], lanes)
                _copy(found[height + n - m, kind * lanes :], out[n * n + kind * n + m, lanes:], lanes)


@inlined
def _copy(source: Floats, target: Floats, count: int) -> None:
    for i in range(count):
        target[i] = source[i]
