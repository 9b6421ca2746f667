"""Clusters and permutation tests for any kind of model, and their files."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import astuple, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from auricle.core import Floats, InputError, Ints, Landmarks, Outline
from auricle.io.landmarks import write_landmark_table
from auricle.io.meshes import write_surface
from auricle.io.outlines_writing import write_outline_table
from auricle.io.tables import write_table
from auricle.kernels.spread import spread
from auricle.model.results import readable
from auricle.model.shape_model import ShapeModel
from auricle.model.statistics import STATISTICS_FILE, Cluster, Finding, Statistics
from auricle.stats.pca import Pca
from auricle.stats.relabelling import People
from auricle.stats.structure import LEAST_PEOPLE
from auricle.workflows.clusters import cluster_scores, describe_clusters
from auricle.workflows.comparisons import Comparisons

STATISTICS_OUTPUTS = (
    *(STATISTICS_FILE, "tests.csv", "differences.csv", "clusters.csv", "clusters/summary.csv", "clusters/modes.csv"),
    *("clusters/mean_[0-9]*.ply", "clusters/mean_[0-9]*.csv", "clusters/model_[0-9]*.npz"),
)
SOLIDS, MOST_MAPPED = ("solid", "ball"), 1000
MODES_WRITTEN = 2  # of each cluster, as shapes; its model gives any other

log = logging.getLogger(__name__)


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
    """Cluster (n, size) vectors of the model's representation, and test them against size and each column.

    `ids`, `people`, `sizes` and each column have an entry for each vector; a shape with no person is its own.
    What cannot be tested is left out, with a note.
    """
    if any(
        len(entries) != len(vectors) for entries in (ids, people, *columns.values(), ids if sizes is None else sizes)
    ):
        raise InputError(f"the ids, people, sizes and columns must each have {len(vectors)} entries, as the vectors do")
    if seed < 0:
        raise InputError("the seed cannot be negative")
    space = model.representation
    order = np.argsort(ids, kind="stable")  # so that the same relabellings are drawn however the shapes came
    vectors, names = vectors[order], [ids[row] for row in order]
    owners = People.named([f"person {people[row]}" if people[row] else f"shape {ids[row]}" for row in order])
    # Scores on all modes keep the inner product, in at most n numbers. The model's own modes may have been cut.
    pca = Pca.of(vectors, space.metric)
    scores = pca.scores(vectors, space.metric)
    mean_points = space.points(pca.mean)
    mapped = _mapped_points(model, mean_points)
    if not scores.size:
        return Statistics(tuple(ids), mean_points[mapped], None, (), (), (), ("The shapes are all the same.",))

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


def write_statistics(folder: str | Path, model: ShapeModel[Any], statistics: Statistics) -> None:
    folder = Path(folder)
    statistics.save(folder / STATISTICS_FILE)
    write_table(folder / "tests.csv", [entry.name for entry in fields(Finding)], map(astuple, statistics.tests))
    if statistics.maps:
        _write_maps(folder / "differences.csv", model, statistics)
    if clustering := statistics.clustering:
        rows = zip(statistics.ids, clustering.labels.tolist(), clustering.distances.tolist(), strict=True)
        write_table(folder / "clusters.csv", ("id", "cluster", "distance"), rows)
        write_clusters(folder / "clusters", model, statistics.clusters)


def write_clusters(folder: str | Path, model: ShapeModel[Any], clusters: Sequence[Cluster]) -> None:
    """Each cluster's mean, shapes at ±1 standard deviation and model, and two tables."""
    folder = Path(folder)
    summary, modes = [], []
    for cluster in clusters:
        number, pca = cluster.number, cluster.pca
        _write_shape(folder / f"mean_{number}", f"cluster {number}", model, pca.mean)
        for mode, step in enumerate((np.sqrt(pca.variances)[:, None] * pca.modes)[:MODES_WRITTEN], 1):
            for side, vector in (("minus", pca.mean - step), ("plus", pca.mean + step)):
                name = f"cluster {number} {side} mode {mode}"
                _write_shape(folder / f"mean_{number}_{side}_mode{mode}", name, model, vector)
        if len(pca.variances):
            replace(model, pca=pca).save(folder / f"model_{number}.npz")
        summary.append((number, cluster.members, cluster.nearest, pca.total_variance, *readable([cluster.stability])))
        shares = zip(pca.variances.tolist(), pca.shares.tolist(), strict=True)
        modes += [(number, mode, *values) for mode, values in enumerate(shares, 1)]
    write_table(folder / "summary.csv", ("cluster", "members", "nearest", "variance", "stability"), summary)
    write_table(folder / "modes.csv", ("cluster", "mode", "variance", "share"), modes)


def _mapped_points(model: ShapeModel[Any], points: Floats) -> Ints:
    """Which of them have a row in a map. A solid's template has far more vertices than its descriptor has detail."""
    if model.method not in SOLIDS or len(points) <= MOST_MAPPED:
        return np.arange(len(points))
    return np.sort(spread(points, np.sqrt(model.template.area / MOST_MAPPED))[0])


def _write_maps(path: Path, model: ShapeModel[Any], statistics: Statistics) -> None:
    count, dimension = statistics.points.shape
    names = model.template.names if isinstance(model.template, Landmarks) else range(1, count + 1)
    axes = "xyz"[:dimension]
    rows = (
        [each.column, each.first, each.second, name, *numbers]
        for each in statistics.maps
        for name, numbers in zip(
            names, np.column_stack([statistics.points, each.offsets, each.f, each.p]).tolist(), strict=True
        )
    )
    columns = ["column", "first", "second", "point", *axes, *(f"d{axis}" for axis in axes), "f", "corrected_p"]
    write_table(path, columns, rows)


def _write_shape(stem: Path, name: str, model: ShapeModel[Any], vector: Floats) -> None:
    try:
        shape = model.representation.decode(vector)
    except InputError as error:  # nothing may be left of thin solids that hardly overlap
        log.warning("%s has no shape to write: %s", name, error)
        return
    if isinstance(shape, Landmarks):
        write_landmark_table(stem.with_suffix(".csv"), {name: shape})
    elif isinstance(shape, Outline):
        write_outline_table(stem.with_suffix(".csv"), {name: shape})
    else:
        write_surface(stem.with_suffix(".ply"), shape.surface)
