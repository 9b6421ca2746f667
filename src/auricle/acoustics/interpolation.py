"""Rational interpolation over frequency, with poles that all directions share.

A pinna's resonances belong to the head, not to a direction, so hundreds of directions pin them down where one alone
could not. At frequency f the interpolant is Σ aⱼHⱼ, with the weights that sum to 1 and minimise ‖Σ aⱼ(f − fⱼ)Hⱼ‖ over
the directions. That norm vanishes for a rational function of low enough degree, which is then reproduced. Choosing
the weights anew at each f leaves no pole on the real axis, so a solver's noise cannot make a spike.
"""

import numpy as np

from auricle.core import Complexes, Floats

NEIGHBOURS = 48
RIDGE = 1e-8  # the square of the relative noise below which the values are not believed


def interpolate(
    known: Floats, values: Complexes, wanted: Floats, delays: Floats, neighbours: int = NEIGHBOURS
) -> Complexes:
    """(wanted, directions) values, from (known, directions) ones at distinct positive frequencies in Hz.

    `delays` says roughly when each direction's sound arrives, in seconds; what remains without them varies slowly.
    0 Hz may be wanted, and gives the real low-frequency limit.
    """
    slow = values * _advance(known, delays)
    # A real impulse response gives the negative frequencies for nothing, and they put 0 Hz between known ones.
    nodes, slow = np.concatenate([known, -known]), np.concatenate([slow, slow.conj()])
    # Errors count in decibels, so a direction in the head's shadow must weigh as much as a loud one.
    levelled = slow / np.abs(slow).mean(axis=0)
    # The weights must serve f·H too. That tells apart poles whose patterns over direction are the same.
    gram = (levelled.conj() @ levelled.T) * (1 + np.outer(nodes, nodes) / known.max() ** 2)
    sizes = np.sqrt(gram.diagonal().real)
    gram = gram / np.outer(sizes, sizes) + RIDGE * np.eye(len(nodes))

    weights = np.zeros((len(wanted), len(nodes)), dtype=complex)
    for row, offsets in zip(weights, wanted[:, None] - nodes, strict=True):
        near = np.argsort(np.abs(offsets), kind="stable")[:neighbours]
        if offsets[near[0]] == 0:
            row[near[0]] = 1
            continue
        cauchy = 1 / (sizes[near] * offsets[near])
        row[near] = cauchy * np.linalg.solve(gram[np.ix_(near, near)], cauchy)
        row /= row.sum()
    result = weights @ slow / _advance(wanted, delays)
    result.imag[wanted == 0] = 0
    return result


def decibels_apart(first: Complexes, second: Complexes) -> Floats:
    """The mean absolute difference of level over the directions, which are the last axis."""
    return np.abs(20 * np.log10(np.abs(first / second))).mean(axis=-1)


def _advance(frequencies: Floats, delays: Floats) -> Complexes:
    return np.exp(2j * np.pi * np.outer(frequencies, delays))
