"""How far two ways of sorting the same rows agree."""

import numpy as np
from numpy.typing import ArrayLike

from auricle.core import Floats, InputError, Ints


def adjusted_rand(first: ArrayLike, second: ArrayLike) -> float:
    """Hubert and Arabie's index: 1 for the same groups under any names, and about 0 for unrelated ones."""
    table = _contingency(first, second)
    both, by_first, by_second, every = (
        float((counts * (counts - 1.0)).sum()) for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    by_chance, most = by_first * by_second / (every or 1), (by_first + by_second) / 2
    return 1.0 if both == most else (both - by_chance) / (most - by_chance)


def best_overlaps(first: ArrayLike, second: ArrayLike) -> Floats:
    """For each group of `first`, in sorted order, its Jaccard index with the group of `second` that is most like it."""
    table = _contingency(first, second)
    return (table / (table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table)).max(axis=1)


def _contingency(first: ArrayLike, second: ArrayLike) -> Ints:
    rows, columns = (np.unique(np.asarray(labels), return_inverse=True)[1] for labels in (first, second))
    if rows.ndim != 1 or rows.shape != columns.shape or not len(rows):
        raise InputError("the two lists must each have a label for every row")
    height, width = rows.max() + 1, columns.max() + 1
    return np.bincount(rows * width + columns, minlength=height * width).reshape(height, width)
