"""The model, scores and clusters of a survey, from rows that are read a block at a time."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from auricle.align.placement import Placement
from auricle.core import Floats, InputError, Ints
from auricle.impressions.census import Census
from auricle.impressions.summary import MOST_SAMPLED, Sample
from auricle.model.shape_model import Representation, ShapeModel
from auricle.model.statistics import Cluster
from auricle.stats.assignment import assigned
from auricle.stats.outliers import outlier_limit
from auricle.stats.pca import Pca
from auricle.workflows.clusters import cluster_scores, describe_clusters
from auricle.workflows.survey_stages import rows_of

MOST_MODES = 30


@dataclass(frozen=True, eq=False)
class Population:
    """`scores`, `distances` from the mean and cluster `labels` have an entry for each row of the census.

    A scan that was not described has NaN, and the label 0, which all have if there are no clusters.
    """

    model: ShapeModel[Any]
    scores: Floats
    distances: Floats
    labels: Ints

    @property
    def outliers(self) -> Ints:
        """The farthest first."""
        rows = np.flatnonzero(self.distances > self.model.outlier_distance)
        return rows[np.argsort(-self.distances[rows], kind="stable")]

    def place_of(self, row: int) -> dict[str, Any]:
        """A described scan's `distance`, `outlier` and `cluster`, as its table and its result both give them."""
        distance, cluster = float(self.distances[row]), int(self.labels[row]) or None
        return {"distance": distance, "outlier": distance > self.model.outlier_distance, "cluster": cluster}


def model_population(
    census: Census, space: Representation[Any], count: int | None, seed: int
) -> tuple[Population, Sample, tuple[Cluster, ...]]:
    """Only the modelled scans shape the modes and the clusters. The others are then placed among them."""
    rows = census.modelled
    if len(rows) < 2:
        cause = next(f"{each.file.id}: {each.reasons[0]}" for each in census.standings() if each.reasons)
        raise InputError(f"a survey needs at least two different, usable scans; {cause}")
    pca = Pca.streamed(lambda: census.ledger.blocks(rows_of(space), census.numbers[rows]), space.metric, MOST_MODES)
    if not len(pca.variances):
        raise InputError("the shapes are all the same, so there is no variation to model")
    scores, distances = _scored(census, space, pca)
    model = ShapeModel(space, pca, Placement("rigid", mirror=True), outlier_limit(distances[rows]))

    clustering = cluster_scores(scores[rows], census.people.among(rows), count, seed)
    clusters = describe_clusters(clustering, scores[rows], pca, [census.ids[row] for row in rows]) if clustering else ()
    drawn = census.drawn(rows, MOST_SAMPLED)
    among, standings = np.searchsorted(rows, drawn), [census.standing(row) for row in drawn]
    sample = Sample(
        tuple(each.file.id for each in standings),
        tuple(each.found.side for each in standings if each.found),
        tuple(each.status for each in standings),
        scores[drawn],
        np.flatnonzero(distances[drawn] > model.outlier_distance),
        clustering and replace(clustering, labels=clustering.labels[among], distances=clustering.distances[among]),
    )
    labels = _labels(census, scores, model, sample, clusters)
    if clustering:
        labels[rows] = clustering.labels
    return Population(model, scores, distances, labels), sample, clusters


def place_population(
    census: Census, model: ShapeModel[Any], sample: Sample, clusters: tuple[Cluster, ...]
) -> Population:
    """New scans, in the model and the clusters of an earlier survey."""
    scores, distances = _scored(census, model.representation, model.pca)
    return Population(model, scores, distances, _labels(census, scores, model, sample, clusters))


def _scored(census: Census, space: Representation[Any], pca: Pca) -> tuple[Floats, Floats]:
    scores = np.full((len(census.ids), len(pca.variances)), np.nan, np.float32)
    distances, rows = np.full(len(scores), np.nan), np.flatnonzero(census.described)
    for block in census.ledger.blocks(rows_of(space), census.numbers[rows]):
        these, rows = rows[: len(block)], rows[len(block) :]
        scores[these], distances[these] = pca.scores(block, space.metric), pca.distances(block, space.metric)
    return scores, distances


def _labels(
    census: Census, scores: Floats, model: ShapeModel[Any], sample: Sample, clusters: tuple[Cluster, ...]
) -> Ints:
    labels = np.zeros(len(scores), int)
    if sample.clustering:
        centres = model.pca.scores(np.array([each.pca.mean for each in clusters]), model.representation.metric)
        labels[census.described] = 1 + assigned(
            scores[census.described], centres, sample.scores, sample.clustering.labels - 1
        )
    return labels
