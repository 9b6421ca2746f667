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
MOST_COMPARED = 200  # in pairs, to find families
FEWEST_MEMBERS, SMALLEST_SHARE = 4, 0.03
SEPARATION = 1.6  # a family's distance from its neighbours, over the widest one within it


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


def family_guides(outlines: Sequence[Outline], template: Outline) -> Complexes:
    """The mean contour of each family that stands apart, turned onto the template, or onto a wider family's mean.

    A family that is unlike the template may fit it about equally in two poses, and noise would then split the family
    between them. Its own mean leaves no such doubt. One cloud of shapes has no families, and needs none.
    """
    from scipy.cluster.hierarchy import linkage, to_tree  # slow to load, and scoring does without it

    sample, guides = _sample(_unit_contours(outlines)[0], MOST_COMPARED), []
    distances = [
        _misfits(fit_contours(sample[row + 1 :], sample[row], rotate=True).overlaps) for row in range(len(sample))
    ]
    waiting = [(to_tree(linkage(np.concatenate(distances), "average")), 0.0, _unit_contours([template])[0][0])]
    while waiting:
        branch, apart, guide = waiting.pop()
        if branch.count < max(FEWEST_MEMBERS, SMALLEST_SHARE * len(sample)):
            continue
        if apart > SEPARATION * branch.dist + SETTLED:
            mean = _mean(sample[branch.pre_order()], rotate=True)[None]
            guide = fit_contours(mean, guide, rotate=True).apply(mean)[0] / np.linalg.norm(mean)
            guides.append(guide)
        waiting += [(twig, branch.dist, guide) for twig in (branch.left, branch.right)]
    return np.array(guides, complex).reshape(-1, sample.shape[1])


def pose_outlines(
    outlines: Sequence[Outline], template: Outline, guides: Complexes | None = None, *, scale: bool = True
) -> list[Posed]:
    """Centre each on the origin, give it size 1, and turn it onto the template, or a guide that it fits better.

    No outline affects another.
    """
    contours, centres, sizes = _unit_contours(outlines)
    targets = [*_unit_contours([template])[0], *(() if guides is None else guides)]
    fits = [fit_contours(contours, target, rotate=True) for target in targets]
    overlaps = np.array([fit.overlaps for fit in fits])
    turns = np.array([fit.turns for fit in fits])[overlaps.argmax(axis=0), np.arange(len(contours))]
    misfits = _misfits(overlaps.max(axis=0))
    posed = []
    for outline, centre, size, turn, misfit in zip(outlines, centres, sizes, turns, misfits, strict=True):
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
    """The tightest mean that a few first guesses lead to."""
    sample = _sample(contours, MOST_AVERAGED)
    means = [_settled(sample, guess, rotate) for guess in _sample(sample, FIRST_GUESSES)]
    return fit_contours(contours, max(means, key=np.linalg.norm), rotate).apply(contours).mean(axis=0)


def _sample(contours: Complexes, most: int) -> Complexes:
    """Evenly from the least round to the most, so that the order in which they came does not matter."""
    count, by_roundness = min(most, len(contours)), np.argsort(np.abs(contours[:, POSE_ORDER + 1]))
    return contours[by_roundness[((np.arange(count) + 0.5) * len(contours) / count).astype(int)]]


def _misfits(overlaps: Floats) -> Floats:
    return np.sqrt((2 - 2 * overlaps).clip(0))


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
