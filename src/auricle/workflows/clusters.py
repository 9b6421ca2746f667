"""A population's clusters, with a plain word on whether they are real."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from auricle.core import Floats, InputError, Ints
from auricle.model.statistics import LEVEL, Cluster, Clustering
from auricle.stats import mixture
from auricle.stats.agreement import adjusted_rand
from auricle.stats.blocks import spans
from auricle.stats.kmeans import centres, distances_from, fixed_order, kmeans, largest_first, silhouette
from auricle.stats.pca import Pca
from auricle.stats.relabelling import People
from auricle.stats.remote import remote_groups
from auricle.stats.stability import sampled_rows, stability
from auricle.stats.structure import LEAST_MEMBERS, LEAST_PEOPLE, MOST_CLUSTERS, Structure, find_structure

MOST_MODES = 10  # kept for each cluster
SAME_CLUSTERS = 0.98  # an adjusted Rand index
FEW_PEOPLE = 100  # among fewer, a mixture has few modes to go by, and k-means sorts better if it sees the gaps too


class _Partition(NamedTuple):
    """`mixed` is the mixture that gave the labels, if k-means did not. `other` is the count of an unused one."""

    labels: Ints
    structure: Structure | None
    mixed: mixture.Mixture | None = None
    other: int = 0


def cluster_scores(scores: Floats, people: People, count: int | None, seed: int) -> Clustering | None:
    """Into `count` clusters, or as many as the scores suggest; None if they are too few to suggest any."""
    if count is None and people.count < LEAST_PEOPLE:
        return None
    if count is not None and not 1 <= count <= len(scores):
        raise InputError(f"{len(scores)} shapes make 1 to {len(scores)} clusters, not {count}")
    # From here on, the first rows are a sample, and the same one in whatever order the shapes came.
    order = np.random.default_rng(seed).permutation(fixed_order(scores))
    rows, people = scores[order], People(people.of_row[order])
    rows -= rows.mean(axis=0, dtype=float)

    groups, found = _groups_and_bulk(rows, people, count, seed)
    bulk, remote = groups == 0, int(groups.max())
    labels = groups + found.labels.max()
    labels[bulk] = found.labels
    labels = largest_first(labels)

    judged = sampled_rows(labels)
    coordinates = found.mixed.whitened(rows[judged]) if found.mixed else rows[judged]
    if found.mixed and remote:  # the mixture's few modes may not be those in which a remote group stands out
        coordinates = np.column_stack([coordinates, np.eye(remote + 1)[groups[judged], 1:] * np.ptp(coordinates)])
    steady = stability(coordinates, labels[judged], people.among(judged), ~bulk[judged], seed)

    structure, strays, made = found.structure, _stray_count(labels), int(labels.max()) + 1
    large = made - strays - remote
    statement = _statement(found, large, remote)
    if structure and strays:
        statement += f" Clusters of under {LEAST_MEMBERS} shapes, which may be outliers: {strays} of the {made}."
    labels = labels[np.argsort(order)]
    return Clustering(
        labels + 1,
        distances_from(scores, centres(scores, labels), labels),
        count is not None,
        silhouette(scores, labels, seed),
        structure.p if structure else 1.0,
        bool(structure and large + remote >= 2 and (large == 1 or (structure.apart and large <= structure.clusters))),
        statement,
        steady.overall,
        steady.of_clusters,
    )


def describe_clusters(clustering: Clustering, scores: Floats, pca: Pca, ids: Sequence[str]) -> tuple[Cluster, ...]:
    """Each cluster's own PCA is taken among the `scores` on all the modes of `pca`, which is the same and quicker."""
    clusters = []
    for number in range(1, clustering.labels.max() + 1):
        rows = np.flatnonzero(clustering.labels == number)
        own, distances = _pca_among(scores, rows), clustering.distances[rows]
        nearest = min(ids[row] for row in rows[np.isclose(distances, distances.min(), atol=0)])
        in_vectors = Pca(
            pca.rebuild(own.mean), own.modes @ pca.modes[: len(own.mean)], own.variances, own.total_variance
        )
        steady = None if clustering.stabilities is None else float(clustering.stabilities[number - 1])
        clusters.append(Cluster(number, len(rows), nearest, in_vectors, steady))
    return tuple(clusters)


def _pca_among(scores: Floats, rows: Ints) -> Pca:
    pieces = spans(len(rows), scores.shape[1])
    return Pca.streamed(lambda: (scores[rows[span]] for span in pieces), lambda vectors: vectors, MOST_MODES)


def _groups_and_bulk(rows: Floats, people: People, count: int | None, seed: int) -> tuple[Ints, _Partition]:
    """Each row's remote group or 0, and the clusters of the rest."""
    groups = remote_groups(rows, people)
    bulk, remote = groups == 0, int(groups.max())
    if remote and (count is None or count > remote):
        found = _partition(rows[bulk], people.among(bulk), count and count - remote, remote, seed)
        # Of a given number of clusters, small groups get only those that the large ones can spare.
        if count is None or count - remote >= max(found.other, found.structure.clusters if found.structure else 1):
            return groups, found
    return np.zeros_like(groups), _partition(rows, people, count, 0, seed)


def _partition(rows: Floats, people: People, count: int | None, remote: int, seed: int) -> _Partition:
    """Of the bulk, beside so many remote groups. A mixture is taken only if it shows gaps that k-means misses."""
    most = max(MOST_CLUSTERS - remote, count or 0)
    structure = find_structure(rows, people, most, seed, LEVEL)
    real = structure.clusters if structure else 1
    labels = kmeans(rows, count or max(real, 1 if remote else 2), seed)
    if count is None and real > 1 and (strays := _stray_count(labels)):  # they must not cost a real cluster its centre
        labels = kmeans(rows, min(real + strays, len(np.unique(rows.round(9), axis=0))), seed)
    if structure is None:
        return _Partition(labels, None)

    sample = people.one_row_each(mixture.SAMPLE)
    mixtures = mixture.find_mixtures(rows[sample].astype(float), min(most, MOST_CLUSTERS))
    best = max(mixtures, default=0)
    if not best or (structure.apart and best < real):
        return _Partition(labels, structure)
    if (mixed := mixtures.get(count or best)) is None:
        return _Partition(labels, structure, other=0 if structure.apart and best == real else best)
    same = adjusted_rand(mixed.labels(rows[sample]), labels[sample]) >= SAME_CLUSTERS
    if structure.apart and best == real and (same or len(sample) < FEW_PEOPLE):
        return _Partition(labels, structure)
    return _Partition(mixed.labels(rows), Structure(best, structure.p, mixed.apart), mixed)


def _stray_count(labels: Ints) -> int:
    return int((np.bincount(labels) < LEAST_MEMBERS).sum())


def _statement(found: _Partition, made: int, remote: int) -> str:
    """`made` counts the clusters of the bulk."""
    if not remote:
        return _bulk_statement(found, made)
    groups = "One small group lies" if remote == 1 else f"{remote} small groups lie"
    rest = "Those vary as one cloud." if made == 1 else f"Leaving {'it' if remote == 1 else 'them'} aside:"
    return f"{groups} far from all the other shapes. {rest}" + ("" if made == 1 else f" {_bulk_statement(found, made)}")


def _bulk_statement(found: _Partition, made: int) -> str:
    structure = found.structure
    if structure is None:
        return f"With fewer than {LEAST_PEOPLE} people, there is no telling whether these clusters are real."
    if found.other:
        return f"These clusters are only slices. Left to choose their number, the search finds {found.other} groups."
    if structure.clusters == 1:
        return "There is no sign of real clusters: the shapes vary as one cloud, and these are only slices of it."
    if not structure.apart and not found.mixed:
        return (
            f"The shapes are not one even cloud (p = {structure.p:.2f}), but there are no clear gaps between these "
            "clusters: they may be groups that overlap, or slices of a cloud with a long tail."
        )
    words = f"The shapes fall into about {structure.clusters} "
    words += "separate clusters" if structure.apart else "groups that overlap"
    words += ", once the variation that they share is allowed for." if found.mixed else f" (p = {structure.p:.2f})."
    if made == structure.clusters:
        return words
    return words + (" Some here are only slices of one." if made > structure.clusters else " Some are joined here.")
