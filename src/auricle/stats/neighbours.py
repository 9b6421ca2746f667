"""The rows nearest to given ones. In tens of dimensions a tree would be no quicker than looking at them all."""

from collections.abc import Iterable

import numpy as np
from scipy.spatial.distance import cdist

from auricle.core import Floats, InputError, Ints
from auricle.stats.blocks import spans

QUERIES_AT_ONCE = 32


def nearest(rows: Floats, queries: Floats, count: int) -> tuple[Ints, Floats]:
    """For each of (q, d) queries, the indices of the `count` nearest of (n, d) rows, and their distances.

    The nearest comes first, and of equals the earlier. With fewer rows than `count`, all are listed.
    """
    return nearest_in_blocks(
        (rows[span] for span in spans(len(rows), max(rows.shape[1], QUERIES_AT_ONCE))), queries, count
    )


def nearest_in_blocks(blocks: Iterable[Floats], queries: Floats, count: int) -> tuple[Ints, Floats]:
    """The same, among rows that come a few at a time."""
    if count < 1:
        raise InputError("the count must be at least 1")
    indices, distances, seen = np.zeros((len(queries), 0), int), np.zeros((len(queries), 0)), 0
    for block in blocks:
        room = ((0, 0), (0, min(count, seen + len(block)) - indices.shape[1]))
        indices, distances = np.pad(indices, room), np.pad(distances, room, constant_values=np.inf)
        for first in range(0, len(queries) if len(block) else 0, QUERIES_AT_ONCE):
            for query, lengths in enumerate(cdist(queries[first : first + QUERIES_AT_ONCE], block), first):
                nearer = np.flatnonzero(lengths < distances[query, -1])
                merged = np.concatenate([distances[query], lengths[nearer]])
                best = np.argsort(merged, kind="stable")[: indices.shape[1]]
                indices[query], distances[query] = np.concatenate([indices[query], seen + nearer])[best], merged[best]
        seen += len(block)
    return indices, distances
