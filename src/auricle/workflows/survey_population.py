"""The model, scores and clusters of a survey, from rows that are read a block at a time."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from auricle.align.placement import Placement
from auricle.core import Floats, InputError, Ints
from auricle.impressions.canal_view import canal_axes
from auricle.impressions.census import Census
from auricle.impressions.reference import Reference
from auricle.impressions.summary import MOST_SAMPLED, CanalScores, Sample
from auricle.model.shape_model import Representation, ShapeModel
from auricle.model.statistics import Cluster, Clustering
from auricle.stats.assignment import assigned
from auricle.stats.kmeans import centres
from auricle.stats.outliers import outlier_limit
from auricle.stats.pca import Pca
from auricle.workflows.clusters import cluster_scores, describe_clusters
from auricle.workflows.survey_stages import rows_of

MOST_MODES = 30
FORETOLD = 0.8  # of the canals' clusters, if those of whole shapes are to stand for them too
BY_CANAL = "Whole shapes show no clear clusters, so these go by the canal alone. "
OTHER_CANALS = " The canals alone fall into other clusters: for those, use --descriptor tube."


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
    census: Census, space: Representation[Any], count: int | None, seed: int, reference: Reference | None = None
) -> tuple[Population, Sample, tuple[Cluster, ...]]:
    """Only the modelled scans shape the modes and the clusters. The others are then placed among them.

    With the `reference`, clusters are sought among the canals alone as well.
    """
    rows = census.modelled
    if len(rows) < 2:
        cause = next(f"{each.file.id}: {each.reasons[0]}" for each in census.standings() if each.reasons)
        raise InputError(f"a survey needs at least two different, usable scans; {cause}")
    pca = Pca.streamed(lambda: census.ledger.blocks(rows_of(space), census.numbers[rows]), space.metric, MOST_MODES)
    if not len(pca.variances):
        raise InputError("the shapes are all the same, so there is no variation to model")
    scores, distances = _scored(census, space, pca)
    model = ShapeModel(space, pca, Placement("rigid", mirror=True), outlier_limit(distances[rows]))

    drawn = census.drawn(rows, MOST_SAMPLED)
    among = np.searchsorted(rows, drawn)
    clustering, canals = cluster_scores(scores[rows], census.people.among(rows), count, seed), None
    if clustering and reference:
        clustering, canals = _with_canals(clustering, census, among, reference, count, seed)
    clusters = describe_clusters(clustering, scores[rows], pca, [census.ids[row] for row in rows]) if clustering else ()
    sample = Sample(
        tuple(census.ids[row] for row in drawn),
        tuple(census.sides[drawn].tolist()),
        tuple("ok" if sound else "doubtful" for sound in census.sound[drawn]),
        scores[drawn],
        np.flatnonzero(distances[drawn] > model.outlier_distance),
        clustering and replace(clustering, labels=clustering.labels[among], distances=clustering.distances[among]),
        canals,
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


def _with_canals(
    whole: Clustering, census: Census, sampled: Ints, reference: Reference, count: int | None, seed: int
) -> tuple[Clustering, CanalScores | None]:
    """The canals' clusters take the place of those of whole shapes, if only they lie apart."""
    rows = census.modelled
    if (axes := canal_axes(reference, census.offsets(rows[sampled]), MOST_MODES)) is None:
        return whole, None
    scores = _canal_scores(census, rows, axes)
    found = cluster_scores(scores, census.people.among(rows), count, seed)
    if not (found and found.distinct):
        return whole, None
    if whole.distinct:
        remark = OTHER_CANALS if _cuts_across(found.labels, whole.labels) else ""
        return replace(whole, statement=whole.statement + remark), None
    kept = CanalScores(axes, scores[sampled], centres(scores, found.labels - 1))
    return replace(found, statement=BY_CANAL + found.statement), kept


def _canal_scores(census: Census, rows: Ints, axes: Floats) -> Floats:
    blocks = census.ledger.blocks("offsets", census.numbers[rows])
    return np.concatenate([block @ axes.astype(np.float32) for block in blocks])


def _cuts_across(labels: Ints, others: Ints) -> bool:
    """Whether many rows have another label than most of those that share theirs among the `others`."""
    usual = sum(np.bincount(labels[others == other]).max() for other in np.unique(others))
    return bool(usual < FORETOLD * len(labels))


def _labels(
    census: Census, scores: Floats, model: ShapeModel[Any], sample: Sample, clusters: tuple[Cluster, ...]
) -> Ints:
    labels, rows = np.zeros(len(scores), int), np.flatnonzero(census.described)
    if not sample.clustering or not len(rows):
        return labels
    if canals := sample.canals:
        own, middles, known = _canal_scores(census, rows, canals.axes), canals.centres, canals.scores
    else:
        middles = model.pca.scores(np.array([each.pca.mean for each in clusters]), model.representation.metric)
        own, known = scores[rows], sample.scores
    labels[rows] = 1 + assigned(own, middles, known, sample.clustering.labels - 1)
    return labels
