"""The start point and turn that lay one Fourier contour nearest to another."""

from typing import NamedTuple

import numpy as np

from auricle.core import Complexes, Floats
from auricle.descriptors.contours import harmonics, series_values, started_at

SAMPLES_PER_COEFFICIENT = 4
NEWTON_STEPS = 6


class ContourFit(NamedTuple):
    """For each contour: where its t = 0 should be, its turn as a unit complex number, and then its inner product."""

    starts: Floats
    turns: Complexes
    overlaps: Floats

    def apply(self, contours: Complexes) -> Complexes:
        return started_at(contours, self.starts) * self.turns[:, None]


def fit_contours(contours: Complexes, target: Complexes, rotate: bool) -> ContourFit:
    """Least squares over all start points and, with `rotate`, all turns about the origin, for (n, k) contours.

    The inner product with the target is itself a Fourier series in the start. Every one of its peaks is climbed, since
    those of a nearly symmetric shape differ by less than a grid can tell.
    """
    products, m = contours * target.conj(), harmonics(target)
    count = SAMPLES_PER_COEFFICIENT * (len(target) - 1)
    spacing, sampled = 2 * np.pi / count, series_values(products, count)
    heights = np.abs(sampled) if rotate else sampled.real
    peaks = (heights > np.roll(heights, 1, axis=1)) & (heights >= np.roll(heights, -1, axis=1))
    peaks[np.arange(len(peaks)), heights.argmax(axis=1)] = True  # a circle has no peak
    # No peak rises further above its nearest sample than the series' greatest curvature allows.
    rise = np.abs(products) @ m**2 * spacing**2 / 8
    rows, columns = np.nonzero(peaks & (heights >= (heights.max(axis=1) - rise)[:, None]))

    starts, products = columns * spacing, products[rows]
    derivatives = (1j * m[:, None]) ** np.arange(3)
    for _ in range(NEWTON_STEPS):
        value, first, second = (started_at(products, starts) @ derivatives).T
        slope, bend = first.real, second.real
        if rotate:
            slope, bend = (first * value.conj()).real, (second * value.conj()).real + np.abs(first) ** 2
        starts -= np.divide(slope, bend, out=np.zeros_like(slope), where=bend < 0).clip(-spacing / 2, spacing / 2)

    values = started_at(products, starts).sum(axis=1)
    turns = np.exp(-1j * np.angle(values)) if rotate else np.ones_like(values)
    overlaps = (values * turns).real
    best = np.lexsort((-overlaps, rows))[np.searchsorted(rows, np.arange(len(contours)))]
    return ContourFit(starts[best], turns[best], overlaps[best])
