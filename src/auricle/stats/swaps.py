"""Landmarks that were placed in each other's stead."""

from itertools import combinations

import numpy as np
from scipy.spatial import KDTree

from auricle.align.generalised import centroid_size
from auricle.align.procrustes import best_rotations
from auricle.core import Floats, Ints
from auricle.stats.outliers import SD_PER_MAD

LEAST_SPECIMENS = 3  # of two that disagree, either could be wrong
LEAST_LANDMARKS = 4  # a triangle with two corners swapped is just another triangle
SUSPECT = 3  # times a landmark's usual misfit
MOST_SUSPECTS = 16  # landmarks of one specimen, among which pairs are tried
ROBUST_SDS = 5
MENDED = 0.5  # a swap leaves at most this much of each landmark's misfit


def likely_swaps(aligned: Floats) -> list[list[tuple[int, int]]]:
    """For each of (n, k, d) Procrustes-aligned specimens, the pairs of landmarks that look swapped, counted from 0.

    Exchanging such a pair puts both near their places, and the population never varies enough to reverse them.
    """
    swaps: list[list[tuple[int, int]]] = [[] for _ in aligned]
    if len(aligned) < LEAST_SPECIMENS or aligned.shape[1] < LEAST_LANDMARKS:
        return swaps
    shapes = (aligned - aligned.mean(axis=1, keepdims=True)) / centroid_size(aligned)[:, None, None]
    # Swapped specimens pull on the mean that the shapes were turned onto, and hardly on the median.
    shapes = _turned(shapes, np.median(shapes, axis=0))
    typical = np.median(shapes, axis=0)
    misfits = np.linalg.norm(shapes - typical, axis=2)
    usual = np.median(misfits, axis=0)
    to_neighbour = KDTree(typical).query(typical, 2)[0][:, 1]
    for row in np.flatnonzero((misfits > np.maximum(SUSPECT * usual, to_neighbour / 2)).any(axis=1)):
        order = _best_order(shapes[row], typical)
        pairs = [(int(i), int(order[i])) for i in np.flatnonzero(order > np.arange(len(order)))]
        mended = _turned(shapes[row, order], typical)
        # The mirror image of a symmetric shape has every left and right exchanged, though none was misplaced.
        if pairs and _misfit(mended, typical) < _misfit(_turned(shapes[row], typical, reflect=True), typical):
            swaps[row] = [pair for pair in pairs if _is_clear(list(pair), mended, shapes, typical, usual)]
    return swaps


def _best_order(shape: Floats, typical: Floats) -> Ints:
    """Exchange the pair that helps most, while one does. Each trial is turned anew, as a swap throws the fit off."""
    order = np.arange(len(shape))
    for _ in range(min(MOST_SUSPECTS, len(shape) // 2)):
        now = _turned(shape[order], typical)
        unmoved = np.flatnonzero(order == np.arange(len(order)))
        worst = unmoved[np.argsort(np.linalg.norm(now - typical, axis=1)[unmoved])[-MOST_SUSPECTS:]]
        first, second = np.array(list(combinations(worst, 2))).T
        cross = typical.T @ now
        trials = cross - (typical[first] - typical[second])[:, :, None] * (now[first] - now[second])[:, None]
        overlaps = (best_rotations(trials) * trials).sum(axis=(1, 2))
        best = overlaps.argmax()
        if overlaps[best] <= np.trace(cross) + 1e-12:
            break
        order[[first[best], second[best]]] = order[[second[best], first[best]]]
    return order


def _is_clear(pair: list[int], mended: Floats, shapes: Floats, typical: Floats, usual: Floats) -> bool:
    after, before = (np.linalg.norm(mended[rows] - typical[pair], axis=1) for rows in (pair, pair[::-1]))
    if (after >= MENDED * before).any():
        return False
    axis = np.subtract(*typical[pair])
    axis /= np.linalg.norm(axis)
    spans = (shapes[:, pair[0]] - shapes[:, pair[1]]) @ axis
    middle = np.median(spans)
    # In a few specimens one pair's own spread can be small by chance, so the spread of all landmarks is its floor.
    spread = max(SD_PER_MAD * np.median(np.abs(spans - middle)), np.median(usual))
    return bool(middle + np.subtract(*mended[pair]) @ axis > ROBUST_SDS * spread)


def _turned(shapes: Floats, target: Floats, reflect: bool = False) -> Floats:
    return shapes @ best_rotations(target.T @ shapes, reflect).mT


def _misfit(shape: Floats, typical: Floats) -> float:
    return float(np.linalg.norm(shape - typical))
