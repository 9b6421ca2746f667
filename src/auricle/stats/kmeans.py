"""k-means, in Euclidean coordinates such as the scores on all modes."""

from contextlib import suppress

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.cluster.vq import ClusterError, kmeans2, vq
from scipy.spatial.distance import cdist

from auricle.core import Floats, InputError, Ints, summed_by

SAMPLE = 1000  # rows on which the starts compete, and the silhouette is taken
RESTARTS = 20
MOST_RESTARTED = 30  # with more clusters, random starts are slow and lose to Ward's
STEPS = 10
MOST_ROUNDS = 30
SAME = 1e-9  # of the largest coordinate: rows nearer than this are copies


def kmeans(rows: Floats, count: int, seed: int = 0) -> Ints:
    """Each row's cluster, from 0, the largest first. No cluster is empty, and the order of the rows does not matter."""
    order = fixed_order(rows)
    rows, random = rows[order], np.random.default_rng(seed)
    different = np.sort(np.unique(np.round(rows / (SAME * np.abs(rows).max() or 1)), axis=0, return_index=True)[1])
    if not 1 <= count <= len(different):
        raise InputError(f"{len(different)} different shapes make 1 to {len(different)} clusters, not {count}")
    if count == 1:
        return np.zeros(len(rows), int)

    sample = rows[random.permutation(different)[: max(SAMPLE, count)]]
    tree = ward(sample)
    tree[:, 2] = np.arange(len(tree))  # equal heights would leave fewer clusters than asked for
    starts = [centres(sample, fcluster(tree, count, "maxclust") - 1)]
    for restart in range(RESTARTS if count <= MOST_RESTARTED else 0):
        with suppress(ClusterError):
            # The sample may have missed a small, far cluster, so two starts see all the rows.
            seen = rows if restart < 2 else sample
            starts.append(kmeans2(seen, count, STEPS, minit="++", missing="raise", rng=random)[0])
    best = min(starts, key=lambda start: (vq(rows, start)[1] ** 2).sum())
    labels = _assigned(rows, best)
    with suppress(ClusterError):
        for _ in range(MOST_ROUNDS):
            before, labels = labels, kmeans2(rows, centres(rows, labels), STEPS, minit="matrix", missing="raise")[1]
            if (labels == before).all():
                break
    by_size = np.lexsort((np.unique(labels, return_index=True)[1], -np.bincount(labels)))
    return np.argsort(by_size)[labels][np.argsort(order)]


def centres(rows: Floats, labels: Ints) -> Floats:
    return summed_by(labels, rows) / np.bincount(labels)[:, None]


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
    distances = np.linalg.norm(rows - rows.mean(axis=0), axis=1)
    return np.lexsort((*rows.T, np.round(distances / (SAME * distances.max() or 1))))


def _assigned(rows: Floats, middles: Floats) -> Ints:
    """Each row's nearest centre. One that is nearest to no row takes the farthest row that another can spare."""
    labels, distances = vq(rows, middles)
    for empty in np.setdiff1d(np.arange(len(middles)), labels):
        labels[np.argmax(np.where(np.bincount(labels)[labels] > 1, distances, -1))] = empty
    return labels
