"""Whether clusters have gaps between them. Each is an array of rows."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from auricle.core import Floats

REACH = 1.9  # standard deviations from a centre: the two halves of a uniform cloud meet at 1.73
DOUBT = 6  # over a cluster's size, is added: a few members can lie close together by chance
WINDOW = 1 / 6  # of the line, to each side of a place where rows are counted
DEEPEST, SURE = 0.75, 3  # a valley's count over a peak's, and their difference in standard errors
DENSE = 0.5  # the step to a nearest neighbour, over a cluster's radius: it is more in a cloud of many dimensions
JOINED = 0.45  # of the neighbourships that a cut through an even curve would part


def lie_apart(clusters: Sequence[Floats], reach: float = REACH, doubt: float = 0) -> bool:
    """Whether no two touch along the line through their centres. `doubt` adds to DOUBT."""
    return all(
        sum(along.std() * (reach + (DOUBT + doubt) / len(along)) for along in pair) < 1 for pair in _pairs(clusters)
    )


def any_joined(clusters: Sequence[Floats]) -> bool:
    """Whether two are pieces of one bent curve or sheet, whose ends curl away from the line through their centres.

    The descriptors of solids bend any change of shape so. Who neighbours whom does not depend on the bend.
    """
    return any(_joined(first, second) for first, second in combinations(clusters, 2))


def have_valleys(clusters: Sequence[Floats], doubt: float = 0) -> bool:
    """Whether, between any two, rows are surely fewer halfway along that line than at either centre."""
    for pair in _pairs(clusters):
        valley, peak = _count_at(0.5, pair), min(_count_at(0, pair), _count_at(1, pair))
        if valley > DEEPEST * peak or peak - valley <= np.sqrt((SURE**2 + doubt) * (peak + valley)):
            return False
    return True


def fullest_valley(clusters: Sequence[Floats]) -> float:
    """The most rows halfway between any two, over twice the members of the smaller."""
    return max(_count_at(0.5, pair) / (2 * min(map(len, pair))) for pair in _pairs(clusters))


def _pairs(clusters: Sequence[Floats]) -> Iterator[tuple[Floats, Floats]]:
    """The places of two clusters' rows along the line from one centre, at 0, to the other, at 1."""
    for first, second in combinations(clusters, 2):
        start = first.mean(axis=0)
        line = second.mean(axis=0) - start
        line /= line @ line
        yield (first - start) @ line, (second - start) @ line


def _joined(first: Floats, second: Floats) -> bool:
    rows, count = np.concatenate([first, second]), min(len(first), len(second)) // 2
    distances = cdist(rows, rows)
    ordered = np.sort(distances, axis=1)
    radius = np.sqrt(sum(len(each) * each.var(axis=0).sum() for each in (first, second)) / len(rows))
    reaches = ordered[:, count]
    mutual = distances[: len(first), len(first) :] <= np.minimum.outer(reaches[: len(first)], reaches[len(first) :])
    return bool(np.median(ordered[:, 1]) < DENSE * radius and mutual.sum() > JOINED * count**2 / 8)


def _count_at(place: float, pair: tuple[Floats, Floats]) -> int:
    return sum(int(np.count_nonzero(np.abs(along - place) < WINDOW)) for along in pair)
