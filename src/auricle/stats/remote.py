"""Small groups far from all the other rows.

A sample would miss one, and k-means gains more by cutting a large cluster in two than by giving it a centre.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from auricle.core import Floats, Ints
from auricle.stats.kmeans import assigned, ward_centres
from auricle.stats.outliers import SD_PER_MAD
from auricle.stats.relabelling import People

LEAST_PEOPLE = 5  # in a group: fewer can lie together by chance in a long tail
LARGEST_SHARE = 0.05  # a larger group shows in any sample
MOST_GROUPS = 5
SAMPLE, PIECES = 500, 10
CANDIDATES, TRIES, SHIFTS = 1000, 10, 3
CLEAR = 0.75  # of the way from the bulk to a group: it lies beyond, and the quarter before that is all but empty
MOST_BETWEEN = 0.1  # rows in that quarter, for each member
LEAST_SDS = 3  # of all the rows along that way
WIDEST = 0.7  # a group's median radius over its distance


def remote_groups(rows: Floats, people: People) -> Ints:
    """Each row's group from 1, or 0 for the bulk. The rows are centred and in random order."""
    groups = np.zeros(len(rows), int)
    if people.count * LARGEST_SHARE < LEAST_PEOPLE:
        return groups
    hosts = _bulk_centres(rows[:SAMPLE].astype(float))
    distances = assigned(rows, hosts)[1]
    for number in range(1, MOST_GROUPS + 1):
        found = (_group_at(middle, rows, people, hosts, distances) for middle in _candidates(rows, distances))
        members = next((each for each in found if len(each)), None)
        if members is None:
            break
        groups[members], distances[members] = number, 0
    return groups


def _bulk_centres(sample: Floats) -> Floats:
    middles = ward_centres(sample, PIECES)
    return middles[np.bincount(assigned(sample, middles)[0], minlength=len(middles)) > LARGEST_SHARE * len(sample)]


def _candidates(rows: Floats, distances: Floats) -> list[Floats]:
    """The places among the far rows where a new centre would gain most."""
    far = np.argsort(-distances, kind="stable")[: int(2 * LARGEST_SHARE * len(rows))]
    far = np.union1d(far[: CANDIDATES // 2], np.sort(far)[: CANDIDATES // 2])
    points, reaches = rows[far].astype(float), distances[far]
    gains = (reaches**2 - cdist(points, points, "sqeuclidean")).clip(0)
    np.fill_diagonal(gains, 0)  # or lone outliers would use up the tries
    worth = gains.sum(axis=1) * (np.count_nonzero(gains, axis=1) >= LEAST_PEOPLE - 1)
    middles: list[Floats] = []
    while len(middles) < TRIES and worth.max() > 0:
        seed = int(worth.argmax())
        middle = points[seed]
        for _ in range(SHIFTS):
            taken = np.linalg.norm(points - middle, axis=1) < reaches
            middle = np.median(points[taken], axis=0) if taken.any() else middle
        worth[taken], worth[seed] = 0, 0
        middles.append(middle)
    return middles


def _group_at(middle: Floats, rows: Floats, people: People, hosts: Floats, distances: Floats) -> Ints:
    """The rows nearer to this place than to the bulk, if they are a tight group beyond a gap; otherwise none."""
    line = middle - hosts[assigned(middle[None], hosts)[0][0]]
    length = float(np.linalg.norm(line))
    near = np.flatnonzero(distances > length / 2)
    radii = assigned(rows[near], middle[None])[1]
    nearer = radii < distances[near]
    near, radii = near[nearer], radii[nearer]
    beyond: NDArray[np.bool_] = (rows[near] - middle) @ line > (CLEAR - 1) * length**2
    is_group = (
        len(np.unique(people.of_row[near[beyond]])) >= LEAST_PEOPLE
        and len(near) <= LARGEST_SHARE * len(rows)
        and np.count_nonzero(~beyond) <= MOST_BETWEEN * np.count_nonzero(beyond)
        and np.median(radii) < WIDEST * length
        and length > LEAST_SDS * _spread_along(line / length, rows[:SAMPLE], distances[:SAMPLE])
    )
    return near if is_group else near[:0]


def _spread_along(direction: Floats, rows: Floats, distances: Floats) -> float:
    """A robust standard deviation. It is capped by the clusters' width, as the bulk may be several, far apart."""
    along = rows @ direction
    return min(SD_PER_MAD * float(np.median(np.abs(along - np.median(along)))), 2 * float(np.median(distances)))
