"""Procrustes analysis of outlines, which have no corresponding points: each is laid on the population's mean contour.

The usual rule turns each outline by its own first ellipse. That leaves a half turn open, and says nothing of a round
shape, so that like shapes get unlike coefficients.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from auricle.core import Complexes, Floats, Outline
from auricle.descriptors.contours import contour_coefficients, contour_points
from auricle.descriptors.contours_fit import fit_contours

POSE_ORDER = 32  # whatever the descriptor's order, so that all descriptors see the same poses
TEMPLATE_POINTS = 128
MOST_AVERAGED = 500
FIRST_GUESSES = 4
MOST_ROUNDS = 40
SETTLED = 1e-7  # of the mean's size


class Posed(NamedTuple):
    """`size` is the root mean square radius before any scaling; `misfit` is between unit shapes, from 0 to √2."""

    outline: Outline
    size: float
    misfit: float


def mean_outline(outlines: Sequence[Outline]) -> Outline:
    """The mean contour of outlines that are aligned already. Only their start points are chosen."""
    return _traced(_mean(_contours(outlines), rotate=False))


def procrustes_outline(outlines: Sequence[Outline], *, scale: bool = True) -> Outline:
    """The mean of outlines in any pose, about the origin. It faces as they did on average."""
    contours, _, sizes = _unit_contours(outlines)
    mean = _mean(contours, rotate=True)
    mean = mean * np.exp(-1j * np.angle(fit_contours(contours, mean, rotate=True).turns.sum())) / np.linalg.norm(mean)
    return _traced(mean if scale else mean * sizes.mean())


def pose_outlines(outlines: Sequence[Outline], template: Outline, *, scale: bool = True) -> list[Posed]:
    """Centre each on the origin, give it size 1, and turn it onto the template. No outline affects another."""
    contours, centres, sizes = _unit_contours(outlines)
    fit = fit_contours(contours, _unit_contours([template])[0][0], rotate=True)
    misfits = np.sqrt((2 - 2 * fit.overlaps).clip(0))
    posed = []
    for outline, centre, size, turn, misfit in zip(outlines, centres, sizes, fit.turns, misfits, strict=True):
        points = (outline.points.view(complex) - centre) * (turn / size if scale else turn)
        posed.append(Posed(Outline(points.view(float)), float(size), float(misfit)))
    return posed


def _contours(outlines: Sequence[Outline]) -> Complexes:
    return np.array([contour_coefficients(outline, POSE_ORDER) for outline in outlines])


def _unit_contours(outlines: Sequence[Outline]) -> tuple[Complexes, Complexes, Floats]:
    """Centred contours of size 1, and the centres and sizes that were taken out."""
    contours = _contours(outlines)
    centres = contours[:, POSE_ORDER].copy()
    contours[:, POSE_ORDER] = 0
    sizes = np.linalg.norm(contours, axis=1)
    return contours / sizes[:, None], centres, sizes


def _mean(contours: Complexes, rotate: bool) -> Complexes:
    """The tightest mean that a few first guesses lead to. They are chosen by shape, so the order does not matter."""
    by_roundness = contours[np.argsort(np.abs(contours[:, POSE_ORDER + 1]))]
    sample = _spread(by_roundness, MOST_AVERAGED)
    means = [_settled(sample, guess, rotate) for guess in _spread(sample, FIRST_GUESSES)]
    return fit_contours(contours, max(means, key=np.linalg.norm), rotate).apply(contours).mean(axis=0)


def _spread(rows: Complexes, most: int) -> Complexes:
    count = min(most, len(rows))
    return rows[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]


def _settled(contours: Complexes, mean: Complexes, rotate: bool) -> Complexes:
    for _ in range(MOST_ROUNDS):
        before, mean = mean, fit_contours(contours, mean, rotate).apply(contours).mean(axis=0)
        if np.linalg.norm(mean - before) < SETTLED * np.linalg.norm(mean):
            break
    return mean


def _traced(contour: Complexes) -> Outline:
    """From its rightmost point, so that the start does not depend on that of any one outline."""
    rightmost = fit_contours(contour[None], np.ones_like(contour), rotate=False)  # that product is x at the start
    return Outline(contour_points(rightmost.apply(contour[None])[0], TEMPLATE_POINTS))
