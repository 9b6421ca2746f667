"""A population's clusters, with a plain word on whether they are real."""

from collections.abc import Sequence

import numpy as np

from auricle.core import Floats, Ints
from auricle.model.statistics import LEVEL, Cluster, Clustering
from auricle.stats.kmeans import centres, kmeans, silhouette
from auricle.stats.pca import Pca
from auricle.stats.relabelling import People
from auricle.stats.structure import LEAST_MEMBERS, LEAST_PEOPLE, MOST_CLUSTERS, Structure, find_structure

MOST_MODES = 10  # kept for each cluster


def cluster_scores(scores: Floats, people: People, count: int | None, seed: int) -> Clustering | None:
    """Into `count` clusters, or as many as the scores suggest; None if they are too few to suggest any."""
    labels = None if count is None else kmeans(scores, count, seed)
    structure = find_structure(scores, people, max(MOST_CLUSTERS, count or 0), seed, LEVEL)
    real = structure.clusters if structure else 1
    if labels is None:
        if structure is None:
            return None
        labels = kmeans(scores, max(real, 2), seed)
        if real > 1 and (strays := _stray_count(labels)):  # they must not cost a real cluster its centre
            labels = kmeans(scores, min(real + strays, len(np.unique(scores.round(9), axis=0))), seed)
    strays = _stray_count(labels)
    made = int(labels.max()) + 1
    statement = _statement(structure, made - strays)
    if structure and strays:
        statement += f" Clusters of under {LEAST_MEMBERS} shapes, which may be outliers: {strays} of the {made}."
    return Clustering(
        labels + 1,
        np.linalg.norm(scores - centres(scores, labels)[labels], axis=1),
        count is not None,
        silhouette(scores, labels, seed),
        structure.p if structure else 1.0,
        bool(structure and structure.apart) and 2 <= made - strays <= real,
        statement,
    )


def describe_clusters(clustering: Clustering, scores: Floats, pca: Pca, ids: Sequence[str]) -> tuple[Cluster, ...]:
    """Each cluster's own PCA is taken among the `scores` on all the modes of `pca`, which is the same and quicker."""
    clusters = []
    for number in range(1, clustering.labels.max() + 1):
        rows = np.flatnonzero(clustering.labels == number)
        own = Pca.of(scores[rows], lambda rows: rows).truncated(MOST_MODES)
        distances = clustering.distances[rows]
        nearest = min(ids[row] for row in rows[np.isclose(distances, distances.min(), atol=0)])
        in_vectors = Pca(pca.rebuild(own.mean), own.modes @ pca.modes, own.variances, own.total_variance)
        clusters.append(Cluster(number, len(rows), nearest, in_vectors))
    return tuple(clusters)


def _stray_count(labels: Ints) -> int:
    return int((np.bincount(labels) < LEAST_MEMBERS).sum())


def _statement(structure: Structure | None, made: int) -> str:
    if structure is None:
        return f"With fewer than {LEAST_PEOPLE} people, there is no telling whether these clusters are real."
    if structure.clusters == 1:
        return "There is no sign of real clusters: the shapes vary as one cloud, and these are only slices of it."
    if not structure.apart:
        return (
            f"The shapes are not one even cloud (p = {structure.p:.2f}), but there are no clear gaps between these "
            "clusters: they may be groups that overlap, or slices of a cloud with a long tail."
        )
    found = f"The shapes fall into about {structure.clusters} separate clusters (p = {structure.p:.2f})."
    if made == structure.clusters:
        return found
    return found + (" Some here are only slices of one." if made > structure.clusters else " Some are joined here.")
