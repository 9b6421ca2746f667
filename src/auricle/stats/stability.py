"""Whether other people from the same population would give the same clusters, by the bootstrap (Hennig, 2007)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.core import Floats, Ints
from auricle.stats.agreement import adjusted_rand, best_overlaps
from auricle.stats.kmeans import STEPS, assigned, centres, refined, sum_of_squares, ward_centres
from auricle.stats.relabelling import People

RESAMPLES = 20
SAMPLE = 1000
LEAST_SEEN = 10  # members of each cluster, where it has as many
WARD_ROWS = 200


class Stability(NamedTuple):
    """Means over the resamples: the adjusted Rand index, and each cluster's Jaccard index with its likeliest match."""

    overall: float
    of_clusters: Floats


def sampled_rows(labels: Ints) -> Ints:
    """The rows on which stability is judged: the first ones, and some of each cluster that is rare among those."""
    firsts = [np.flatnonzero(labels == label)[:LEAST_SEEN] for label in range(labels.max() + 1)]
    return np.union1d(np.arange(min(SAMPLE, len(labels))), np.concatenate(firsts))


def stability(rows: Floats, labels: Ints, people: People, remote: NDArray[np.bool_], seed: int) -> Stability:
    """Draw people with replacement, cluster their rows anew, and sort all the rows by the new centres.

    `remote` marks the rows of small far groups, which k-means did not find: they keep a centre if any is drawn.
    """
    random = np.random.default_rng(seed)
    rows = rows - rows.mean(axis=0, dtype=float)
    own = centres(rows, labels)[np.unique(labels[~remote])]
    indices, overlaps = [], []
    for _ in range(RESAMPLES):
        times = np.bincount(random.integers(people.count, size=people.count), minlength=people.count)[people.of_row]
        far = remote & (times > 0)
        middles = [centres(rows[far], np.unique(labels[far], return_inverse=True)[1])] if far.any() else []
        if len(bulk := np.flatnonzero(~remote & (times > 0))):
            middles.append(_centres_anew(rows[bulk], times[bulk], own))
        again = assigned(rows, np.concatenate(middles))[0]
        indices.append(adjusted_rand(labels, again))
        overlaps.append(best_overlaps(labels, again))
    return Stability(float(np.mean(indices)), np.mean(overlaps, axis=0))


def _centres_anew(rows: Floats, times: Ints, own: Floats) -> Floats:
    """The better of a fresh start and the population's own centres, which stands in for many restarts."""
    if len(rows) <= len(own):
        return rows
    drawn, starts = rows.repeat(times, axis=0), (own, ward_centres(rows[: max(WARD_ROWS, 2 * len(own))], len(own)))
    ends = (centres(drawn, refined(drawn, start, 2 * STEPS)) for start in starts)
    return min(ends, key=lambda middles: sum_of_squares(drawn, middles))
