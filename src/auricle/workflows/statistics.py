"""Clusters and permutation tests for any kind of model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from auricle.core import Floats, InputError, Ints
from auricle.model.shape_model import ShapeModel
from auricle.model.statistics import Cluster, Statistics
from auricle.stats.relabelling import People
from auricle.stats.structure import LEAST_PEOPLE
from auricle.workflows.clusters import cluster_scores, describe_clusters
from auricle.workflows.comparisons import Comparisons

SOLIDS, MOST_MAPPED = ("solid", "ball"), 1000


def analyse(
    model: ShapeModel[Any],
    vectors: Floats,
    ids: Sequence[str],
    people: Sequence[str],
    columns: Mapping[str, Sequence[str]],
    sizes: Floats | None,
    *,
    clusters: int | None = None,
    seed: int = 0,
) -> Statistics:
    """Cluster the (n, size) vectors that made the model, and test them against size and each column.

    `ids`, `people`, `sizes` and each column have an entry for each vector; a shape with no person is its own.
    What cannot be tested is left out, with a note.
    """
    if any(
        len(entries) != len(vectors) for entries in (ids, people, *columns.values(), ids if sizes is None else sizes)
    ):
        raise InputError(f"the ids, people, sizes and columns must each have {len(vectors)} entries, as the vectors do")
    space = model.representation
    order = np.argsort(ids, kind="stable")  # so that the same relabellings are drawn however the shapes came
    vectors, names = vectors[order], [ids[row] for row in order]
    owners = People.named([f"person {people[row]}" if people[row] else f"shape {ids[row]}" for row in order])
    pca = model.pca
    scores = pca.scores(vectors, space.metric)  # on all modes, they keep the inner product in at most n numbers
    mean_points = space.points(pca.mean)
    mapped = _mapped_points(model, mean_points)

    clustering = cluster_scores(scores, owners, clusters, seed)
    found = Comparisons(
        scores,
        lambda row: space.points(vectors[row])[mapped],
        owners,
        None if sizes is None else np.asarray(sizes)[order],
        seed,
    )
    found.add_allometry()
    for column, cells in columns.items():
        found.add_column(column, [cells[row] for row in order])
    described: tuple[Cluster, ...] = ()
    if clustering is None:
        found.notes.append(f"No clusters were sought among fewer than {LEAST_PEOPLE} people.")
    else:
        described, back = describe_clusters(clustering, scores, pca, names), np.argsort(order)
        clustering = replace(clustering, labels=clustering.labels[back], distances=clustering.distances[back])
    results = tuple(found.tests), tuple(found.maps), tuple(found.notes)
    return Statistics(tuple(ids), mean_points[mapped], clustering, described, *results)


def _mapped_points(model: ShapeModel[Any], points: Floats) -> Ints:
    """Which of them have a row in a map. A solid's template has far more vertices than its descriptor has detail."""
    if model.method not in SOLIDS or len(points) <= MOST_MAPPED:
        return np.arange(len(points))
    from auricle.kernels.spread import spread  # landmarks do without Numba

    return np.sort(spread(points, np.sqrt(model.template.area / MOST_MAPPED))[0])
