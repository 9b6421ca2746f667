"""Whether other people from the same population would give the same clusters, by the bootstrap (Hennig, 2007)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.core import Floats, Ints
from auricle.stats.agreement import adjusted_rand, best_overlaps
from auricle.stats.kmeans import (
    MOST_RESTARTED,
    STEPS,
    assigned,
    centres,
    refined,
    spread_rows,
    sum_of_squares,
    ward_centres,
)
from auricle.stats.relabelling import People

RESAMPLES = 20
SAMPLE = 1000
LEAST_SEEN = 10  # members of each cluster, where it has as many
WARD_ROWS, RESTARTS = 200, 3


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
    count = len(np.unique(labels[~remote]))
    indices, overlaps = [], []
    for _ in range(RESAMPLES):
        times = np.bincount(random.integers(people.count, size=people.count), minlength=people.count)[people.of_row]
        far = remote & (times > 0)
        middles = [centres(rows[far], np.unique(labels[far], return_inverse=True)[1])] if far.any() else []
        if len(bulk := np.flatnonzero(~remote & (times > 0))):
            middles.append(_centres_anew(rows[bulk], times[bulk], count, random))
        again = assigned(rows, np.concatenate(middles))[0]
        indices.append(adjusted_rand(labels, again))
        overlaps.append(best_overlaps(labels, again))
    return Stability(float(np.mean(indices)), np.mean(overlaps, axis=0))


def _centres_anew(rows: Floats, times: Ints, count: int, random: np.random.Generator) -> Floats:
    """k-means with few starts. None is at the population's own centres, which would make any cut seem stable."""
    if len(rows) <= count:
        return rows
    drawn = rows.repeat(times, axis=0)
    starts = [spread_rows(drawn, count, random) for _ in range(RESTARTS if count <= MOST_RESTARTED else 0)]
    starts.append(ward_centres(rows[: max(WARD_ROWS, 2 * count)], count))
    ends = (centres(drawn, refined(drawn, start, STEPS)) for start in starts)
    return min(ends, key=lambda middles: sum_of_squares(drawn, middles))
