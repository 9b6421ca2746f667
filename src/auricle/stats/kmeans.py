"""k-means, in Euclidean coordinates such as the scores on all modes."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.cluster.vq import vq
from scipy.spatial.distance import cdist

from auricle.core import Floats, InputError, Ints
from auricle.stats.blocks import spans

SAMPLE = 1000  # rows on which the starts compete, and the silhouette is taken
RESTARTS = 20
MOST_RESTARTED = 30  # with more clusters, random starts are slow and lose to Ward's
STEPS = 10
MOST_STEPS = 300
SETTLED = 1e-4  # the share of rows that may still move: those on a border, among very many
SAME = 1e-9  # of the largest coordinate: rows nearer than this are copies


def kmeans(rows: Floats, count: int, seed: int = 0) -> Ints:
    """Each row's cluster, from 0, the largest first. No cluster is empty, and the order of the rows does not matter."""
    random = np.random.default_rng(seed)
    order = random.permutation(fixed_order(rows))
    rows = rows[order]
    sample = _first_different(rows, max(SAMPLE, count))
    if not 1 <= count <= len(sample):
        different = len(_first_different(rows, len(rows)))
        raise InputError(f"{different} different shapes make 1 to {different} clusters, not {count}")
    if count == 1:
        return np.zeros(len(rows), int)

    # Distances come from products of rows, which in single precision would drown far from the origin.
    origin = sample.mean(axis=0).astype(rows.dtype)
    rows, sample = rows - origin, sample - origin
    starts = [ward_centres(sample, count)]
    for restart in range(RESTARTS if count <= MOST_RESTARTED else 0):
        # The sample may have missed a small, far cluster, so two starts see all the rows.
        seen = rows if restart < 2 else sample
        starts.append(centres(seen, refined(seen, spread_rows(seen, count, random), STEPS)))
    labels = refined(rows, min(starts, key=lambda start: sum_of_squares(rows, start)), MOST_STEPS)
    return largest_first(labels)[np.argsort(order)]


def refined(rows: Floats, middles: Floats, steps: int) -> Ints:
    """Lloyd's steps from these centres. No cluster is empty."""
    labels = _filled(*assigned(rows, middles), len(middles))
    for _ in range(steps):
        before, labels = labels, _filled(*assigned(rows, centres(rows, labels)), len(middles))
        if np.count_nonzero(labels != before) <= SETTLED * len(rows):
            break
    return labels


def assigned(rows: Floats, middles: Floats) -> tuple[Ints, Floats]:
    """Each row's nearest centre, and its distance."""
    labels, distances = np.empty(len(rows), int), np.empty(len(rows))
    middles = middles.astype(np.result_type(rows, np.float32))
    for span in spans(len(rows), max(middles.shape)):
        labels[span], distances[span] = vq(rows[span], middles, check_finite=False)
    return labels, distances


def centres(rows: Floats, labels: Ints) -> Floats:
    counts = np.bincount(labels)
    sums = np.zeros((len(counts), rows.shape[1]))
    for span in spans(len(rows), max(sums.shape)):
        sums += (labels[span] == np.arange(len(counts))[:, None]).astype(float) @ rows[span]
    return sums / counts[:, None]


def distances_from(rows: Floats, middles: Floats, labels: Ints) -> Floats:
    """Of each row from the centre that its label names, to full precision."""
    return np.concatenate([np.linalg.norm(rows[span] - middles[labels[span]], axis=1) for span in spans(*rows.shape)])


def sum_of_squares(rows: Floats, middles: Floats) -> float:
    distances = assigned(rows, middles)[1]
    return float(distances @ distances)


def ward_centres(rows: Floats, count: int) -> Floats:
    tree = ward(rows)
    tree[:, 2] = np.arange(len(tree))  # equal heights would leave fewer clusters than asked for
    return centres(rows, fcluster(tree, count, "maxclust") - 1)


def largest_first(labels: Ints) -> Ints:
    """The same clusters, numbered from 0 by size; of equals, that of the earlier row comes first."""
    _, first, inverse, counts = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((first, -counts)))[inverse]


def silhouette(rows: Floats, labels: Ints, seed: int = 0) -> float:
    """The mean of Rousseeuw's silhouettes: near 1 for clusters far apart, near 0 for ones that touch."""
    chosen = np.random.default_rng(seed).permutation(fixed_order(rows))[:SAMPLE]
    own = np.unique(labels[chosen], return_inverse=True)[1]
    if own.max() == 0:
        return 0.0
    counts, each = np.bincount(own), np.arange(len(own))
    means = cdist(rows[chosen], rows[chosen]) @ (np.eye(len(counts))[own] / counts)
    inside = means[each, own] * counts[own] / np.maximum(counts[own] - 1, 1)
    means[each, own] = np.inf
    outside = means.min(axis=1)
    return float(np.mean((counts[own] > 1) * (outside - inside) / np.maximum(inside, outside)))


def fixed_order(rows: Floats) -> Ints:
    """An order that the rows themselves settle, so that random draws pick the same ones however they came."""
    distances = distances_from(rows, rows.mean(axis=0, dtype=float)[None], np.zeros(len(rows), int))
    keys = np.round(distances / (SAME * distances.max() or 1))
    order = np.argsort(keys)
    tied = np.flatnonzero(np.diff(keys[order]) == 0)
    places = np.union1d(tied, tied + 1)
    order[places] = order[places][np.lexsort((*rows[order[places]].T, keys[order[places]]))]
    return order


def _first_different(rows: Floats, count: int) -> Floats:
    """The first `count` rows that are no copies, or as many as there are."""
    step, seen = SAME * max(float(rows.max()), -float(rows.min())) or 1, count
    while True:
        first = np.unique(np.round(rows[:seen].astype(float) / step), axis=0, return_index=True)[1]
        if len(first) >= count or seen >= len(rows):
            return rows[np.sort(first)[:count]].astype(float)
        seen *= 4


def spread_rows(rows: Floats, count: int, random: np.random.Generator) -> Floats:
    """k-means++: each is drawn by its squared distance from those before."""
    chosen, squares = [int(random.integers(len(rows)))], np.full(len(rows), np.inf)
    while len(chosen) < count:
        squares = np.minimum(squares, assigned(rows, rows[chosen[-1:]])[1] ** 2)
        sums = np.cumsum(squares)
        chosen.append(int(np.searchsorted(sums, random.random() * sums[-1])))
    return rows[chosen]


def _filled(labels: Ints, distances: Floats, count: int) -> Ints:
    """A centre that is nearest to no row takes the farthest row that another can spare."""
    for empty in np.flatnonzero(np.bincount(labels, minlength=count) == 0):
        labels[np.argmax(np.where(np.bincount(labels)[labels] > 1, distances, -1))] = empty
    return labels
