"""Whether a population has clusters at all, and how many: k-means would cut up any cloud.

This is the gap statistic (Tibshirani, Walther and Hastie, 2001). The reference clouds are uniform, since a flat cloud
splits more cleanly than a bell-shaped one without having any gap, and have just the population's variances.
One of Ward's trees gives the spread within any number of clusters, where k-means would need a run for each.
A skewed cloud can beat the references too, by its dense core, so the clusters must also lie apart.
"""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.cluster.vq import vq

from auricle.core import Floats, Ints
from auricle.stats.kmeans import centres, fixed_order
from auricle.stats.outliers import outlier_limit, to_company
from auricle.stats.relabelling import People
from auricle.stats.separation import any_joined, lie_apart

LEAST_PEOPLE = 8
LEAST_MEMBERS = 3  # fewer are outliers, not a cluster
MOST_CLUSTERS = 10
SAMPLE = 300
REFERENCES = 99
NOTHING_LEFT = 1e-12  # of the sum of squares


class Structure(NamedTuple):
    """The best number of clusters (1 if `p` is above the level), and whether they lie apart or overlap."""

    clusters: int
    p: float
    apart: bool


def find_structure(
    rows: Floats, people: People, most: int = MOST_CLUSTERS, seed: int = 0, level: float = 0.05
) -> Structure | None:
    """None if there are too few people to tell."""
    random = np.random.default_rng(seed)
    shuffled = random.permutation(fixed_order(rows))
    # A person's two ears would be a cluster of their own, so each person gives one.
    sample = rows[shuffled[People(people.of_row[shuffled]).one_row_each(SAMPLE)]].astype(float)
    if len(sample) < LEAST_PEOPLE:
        return None
    sample = _without_strays(sample)
    most = max(2, min(most, len(sample) // LEAST_MEMBERS))
    axes, lengths, _ = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)
    axes, lengths = axes[:, :most], lengths[:most]
    if lengths[0] <= NOTHING_LEFT * np.abs(sample).max():
        return Structure(1, 1.0, False)

    cloud = axes * lengths
    tree = ward(cloud)
    counts = np.array([_count_if_apart(cloud, fcluster(tree, count, "maxclust") - 1) for count in range(2, most + 1)])
    trees = [tree, *(ward(_uniform_axes(axes.shape, random) * lengths) for _ in range(REFERENCES))]
    spreads = np.array([_log_spreads(each, most) for each in trees])
    # All clouds are scored alike, the real one among them, which keeps the p-values true for the best of the counts.
    scores = (spreads.mean(axis=0) - spreads) / (spreads.std(axis=0) + NOTHING_LEFT)
    p = (1 + (scores[1:].max(axis=1)[:, None] >= scores[0]).sum(axis=0)) / len(trees)
    gaps, errors = spreads[1:].mean(axis=0) - spreads[0], spreads[1:].std(axis=0)
    if (apart := np.flatnonzero((counts > 1) & (p <= level))).size:
        best = apart[gaps[apart].argmax()]
        fewest = apart[gaps[apart] >= gaps[best] - errors[best]][0]
        return Structure(int(counts[fewest]), float(p[fewest]), True)
    if p.min() > level:
        return Structure(1, float(p.min()), False)
    # Overlapping clusters go on gaining from more cuts, so take the first that the next hardly betters.
    settled = np.append(gaps[:-1] >= gaps[1:] - errors[1:], True) & (np.arange(len(p)) >= np.argmax(p <= level))
    return Structure(2 + int(settled.argmax()), float(p.min()), False)


def _count_if_apart(rows: Floats, labels: Ints) -> int:
    """The number of clusters, or 1 if any two touch, along the line through their centres or round a bend."""
    labels = vq(rows, centres(rows, labels))[0]  # Ward's tree cannot take back an early mistake
    clusters = [rows[labels == label] for label in np.flatnonzero(np.bincount(labels) >= LEAST_MEMBERS)]
    return len(clusters) if lie_apart(clusters) and not any_joined(clusters) else 1


def _without_strays(rows: Floats) -> Floats:
    """A lone shape far from the rest leaves a gap too, but is no cluster."""
    reaches = to_company(rows, LEAST_MEMBERS)
    return rows[reaches <= outlier_limit(reaches)]


def _uniform_axes(shape: tuple[int, ...], random: np.random.Generator) -> Floats:
    draws = random.random(shape)
    return np.linalg.qr(draws - draws.mean(axis=0))[0]


def _log_spreads(tree: Floats, most: int) -> Floats:
    """The logarithm of the sum of squares within 2 to `most` clusters."""
    within = np.cumsum(tree[:, 2] ** 2)[::-1] / 2
    return np.log(within[1:most] + NOTHING_LEFT * within[0])
