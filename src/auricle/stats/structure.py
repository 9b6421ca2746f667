"""Whether a population has clusters at all, and how many: k-means would cut up any cloud.

This is the gap statistic (Tibshirani, Walther and Hastie, 2001). The reference clouds are uniform, since a flat cloud
splits more cleanly than a bell-shaped one without having any gap, and have just the population's variances.
One of Ward's trees gives the spread within any number of clusters, where k-means would need a run for each.
"""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import ward
from scipy.spatial.distance import cdist

from auricle.core import Floats
from auricle.stats.kmeans import fixed_order
from auricle.stats.outliers import outlier_limit
from auricle.stats.relabelling import People

LEAST_PEOPLE = 8
LEAST_MEMBERS = 3  # fewer are outliers, not a cluster
MOST_CLUSTERS = 10
SAMPLE = 300
REFERENCES = 99
NOTHING_LEFT = 1e-12  # of the sum of squares


class Structure(NamedTuple):
    """The best number of clusters, and the p-value of there being more than one."""

    count: int
    p: float


def find_structure(rows: Floats, people: People, most: int = MOST_CLUSTERS, seed: int = 0) -> Structure | None:
    """None if there are too few people to tell."""
    random = np.random.default_rng(seed)
    shuffled = random.permutation(fixed_order(rows))
    # A person's two ears would be a cluster of their own, so each person gives one.
    sample = rows[shuffled[np.sort(np.unique(people.of_row[shuffled], return_index=True)[1])[:SAMPLE]]]
    if len(sample) < LEAST_PEOPLE:
        return None
    sample = _without_strays(sample)
    most = max(2, min(most, len(sample) // LEAST_MEMBERS))
    axes, lengths, _ = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)
    axes, lengths = axes[:, :most], lengths[:most]
    if lengths[0] <= NOTHING_LEFT * np.abs(rows).max():
        return Structure(2, 1.0)

    clouds = [axes, *(_uniform_axes(axes.shape, random) for _ in range(REFERENCES))]
    spreads = np.array([_log_spreads(cloud * lengths, most) for cloud in clouds])
    # All clouds are scored alike, the real one among them, which keeps the p-value true for the best of the counts.
    scores = ((spreads.mean(axis=0) - spreads) / (spreads.std(axis=0) + NOTHING_LEFT)).max(axis=1)
    gaps, errors = spreads[1:].mean(axis=0) - spreads[0], spreads[1:].std(axis=0)
    enough = gaps >= gaps.max() - errors[gaps.argmax()]
    return Structure(2 + int(enough.argmax()), float(np.mean(scores >= scores[0])))


def _without_strays(rows: Floats) -> Floats:
    """A lone shape far from the rest leaves a gap too, but is no cluster."""
    to_company = np.sort(cdist(rows, rows), axis=1)[:, LEAST_MEMBERS - 1]
    return rows[to_company <= outlier_limit(to_company)]


def _uniform_axes(shape: tuple[int, ...], random: np.random.Generator) -> Floats:
    draws = random.random(shape)
    return np.linalg.qr(draws - draws.mean(axis=0))[0]


def _log_spreads(rows: Floats, most: int) -> Floats:
    """The logarithm of the sum of squares within 2 to `most` clusters."""
    within = np.cumsum(ward(rows)[:, 2] ** 2)[::-1] / 2
    return np.log(within[1:most] + NOTHING_LEFT * within[0])
