"""The tables and shapes that show a population's clusters and tests."""

import logging
from collections.abc import Sequence
from dataclasses import astuple, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from auricle.core import Floats, InputError, Landmarks, Outline
from auricle.io.landmarks import write_landmark_table
from auricle.io.meshes import write_surface
from auricle.io.outlines_writing import write_outline_table
from auricle.io.tables import write_table
from auricle.model.results import readable
from auricle.model.shape_model import ShapeModel
from auricle.model.statistics import STATISTICS_FILE, Cluster, Finding, Statistics

STATISTICS_OUTPUTS = (
    *(STATISTICS_FILE, "tests.csv", "differences.csv", "clusters.csv", "clusters/summary.csv", "clusters/modes.csv"),
    *("clusters/mean_[0-9]*.ply", "clusters/mean_[0-9]*.csv", "clusters/model_[0-9]*.npz"),
)
MODES_WRITTEN = 2  # of each cluster, as shapes; its model gives any other

log = logging.getLogger(__name__)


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
        for mode in range(1, min(MODES_WRITTEN, len(pca.variances)) + 1):
            for side, sd in (("minus", -1), ("plus", 1)):
                name = f"cluster {number} {side} mode {mode}"
                _write_shape(folder / f"mean_{number}_{side}_mode{mode}", name, model, pca.along(mode, sd))
        if len(pca.variances):
            replace(model, pca=pca).save(folder / f"model_{number}.npz")
        summary.append((number, cluster.members, cluster.nearest, pca.total_variance, *readable([cluster.stability])))
        shares = zip(pca.variances.tolist(), pca.shares.tolist(), strict=True)
        modes += [(number, mode, *values) for mode, values in enumerate(shares, 1)]
    write_table(folder / "summary.csv", ("cluster", "members", "nearest", "variance", "stability"), summary)
    write_table(folder / "modes.csv", ("cluster", "mode", "variance", "share"), modes)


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
