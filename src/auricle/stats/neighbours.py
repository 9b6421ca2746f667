"""The rows nearest to given ones. In tens of dimensions a tree would be no quicker than looking at them all."""

import numpy as np
from scipy.spatial.distance import cdist

from auricle.core import Floats, InputError, Ints
from auricle.stats.blocks import spans

QUERIES_AT_ONCE = 32


def nearest(rows: Floats, queries: Floats, count: int) -> tuple[Ints, Floats]:
    """For each of (q, d) queries, the indices of the `count` nearest of (n, d) rows, and their distances.

    The nearest comes first, and of equals the earlier. With fewer rows than `count`, all are listed.
    """
    if count < 1:
        raise InputError("the count must be at least 1")
    shape = len(queries), min(count, len(rows))
    indices, distances = np.zeros(shape, int), np.full(shape, np.inf)
    for span in spans(len(rows), max(rows.shape[1], QUERIES_AT_ONCE)):
        block = np.asarray(rows[span], float)
        for first in range(0, len(queries), QUERIES_AT_ONCE):
            for query, lengths in enumerate(cdist(queries[first : first + QUERIES_AT_ONCE], block), first):
                nearer = np.flatnonzero(lengths < distances[query, -1])
                merged = np.concatenate([distances[query], lengths[nearer]])
                best = np.argsort(merged, kind="stable")[: shape[1]]
                indices[query] = np.concatenate([indices[query], span.start + nearer])[best]
                distances[query] = merged[best]
    return indices, distances
