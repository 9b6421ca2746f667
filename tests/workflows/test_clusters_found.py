"""The suggested clusters and their stability, on made-up scores."""

import numpy as np
import pytest

from auricle.stats.agreement import adjusted_rand
from auricle.stats.kmeans import kmeans
from auricle.stats.mixture import find_mixtures
from auricle.stats.pca import Pca
from auricle.stats.relabelling import People
from auricle.stats.remote import remote_groups
from auricle.workflows.clusters import cluster_scores

SPREADS = np.arange(1, 21) ** -0.8


def families(count, shares, gap, seed=0):
    """Their centres are `gap` standard deviations apart, on modes that vary far less than the first."""
    random = np.random.default_rng(seed)
    labels = random.choice(len(shares), count, p=shares)
    return (random.normal(size=(count, 20)) + gap / 2**0.5 * np.eye(20)[labels + 4]) * SPREADS, labels


def clustered(scores, count=None):
    return cluster_scores(scores, People(np.arange(len(scores))), count, 0)


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.8, 0.14, 0.06), (0.2,) * 5])
def test_families_that_kmeans_cuts_across_are_found(shares):
    scores, labels = families(600, shares, 6)
    assert adjusted_rand(kmeans(scores, len(shares)), labels) < 0.5
    found = clustered(scores)
    assert found.labels.max() == len(shares) and adjusted_rand(found.labels, labels) > 0.95
    assert found.distinct and found.stability > 0.9


def test_overlapping_families_are_counted_and_sorted_nearly_as_well_as_they_can_be():
    scores, labels = families(2000, (0.4, 0.3, 0.3), 3.7)
    found, ideal = clustered(scores), (scores / SPREADS)[:, 4:7].argmax(axis=1)
    assert not found.distinct and "3 groups that overlap" in found.statement
    assert adjusted_rand(found.labels, labels) > adjusted_rand(ideal, labels) - 0.03


def test_a_given_number_is_kept_and_told_from_the_real_one():
    scores, labels = families(300, (0.4, 0.3, 0.3), 7)
    assert adjusted_rand(clustered(scores, 3).labels, labels) > 0.95
    sliced = clustered(scores, 5)
    assert sliced.labels.max() == 5 and not sliced.distinct and "finds 3 groups" in sliced.statement


def test_a_small_far_cluster_among_ten_thousand_in_any_order():
    scores, labels = families(10_000, (0.4, 0.3, 0.3), 7)
    scores[:8, 15], labels[:8] = scores[:8, 15] + 7, 3
    scores[8:14, 10:16] -= 30 * np.eye(6)  # lone outliers are no cluster
    scores, order = scores.astype(np.float32), np.random.default_rng(1).permutation(10_000)
    found = clustered(scores)
    assert np.flatnonzero(found.labels == 4).tolist() == list(range(8)) and found.labels.max() == 4
    assert adjusted_rand(found.labels, labels) > 0.98 and found.stabilities.min() > 0.9
    assert found.statement.startswith("One small group")
    np.testing.assert_array_equal(clustered(scores[order]).labels, found.labels[order])
    assert adjusted_rand(clustered(scores, 3).labels, labels) > 0.98  # it takes no family's place


@pytest.mark.parametrize("draw", ["normal", "uniform", "exponential", "standard_cauchy"])
def test_one_cloud_has_no_families_or_remote_groups(draw):
    scores = getattr(np.random.default_rng(2), draw)(size=(1000, 20)) * SPREADS
    assert not find_mixtures(scores, 10)
    assert not remote_groups(scores - scores.mean(axis=0), People(np.arange(1000))).any()


@pytest.mark.parametrize("walls", [1, 4])
def test_a_solid_whose_walls_move_evenly_has_no_families(walls):
    places = np.random.default_rng(3).random((400, walls, 1))
    fields = (np.tanh(30 * (places - np.linspace(0, 1, 60))) / np.arange(1, walls + 1)[:, None] ** 0.5).reshape(400, -1)
    assert not find_mixtures(Pca.of(fields, lambda rows: rows).scores(fields, lambda rows: rows)[:, :30], 10)


@pytest.mark.parametrize("seed", range(3))
def test_a_solid_s_bent_curve_has_separate_clusters_only_where_it_has_gaps(seed):
    def found(places):
        fields = np.tanh(60 * (places[:, None] - np.linspace(0, 1, 120)))
        return clustered(Pca.of(fields, lambda rows: rows).scores(fields, lambda rows: rows))

    places = np.random.default_rng(seed).random(150)
    assert not found(places).distinct
    parted = found((places + np.floor(3 * places) / 5) / 1.4)
    assert parted.distinct
    assert (
        len(set(zip(parted.labels, (3 * places).astype(int), strict=True))) == parted.labels.max()
    )  # none spans a gap


def test_one_persons_scans_are_no_remote_group():
    scores = families(500, (1,), 0)[0]
    scores[:8, 15] += 9
    assert remote_groups(scores, People(np.arange(500))).sum() == 8
    assert not remote_groups(scores, People((np.arange(500) - 7).clip(0))).any()


def test_only_the_halves_of_a_round_cluster_are_unstable():
    scores = np.random.default_rng(4).normal(size=(120, 6)) + np.repeat([0, 9], [90, 30])[:, None] * np.eye(6)[0]
    assert clustered(scores, 2).stability == 1
    found = clustered(scores, 3)
    whole = found.labels[-1] - 1
    assert found.stabilities[whole] == 1 and np.delete(found.stabilities, whole).max() < 0.8
    assert found.stability < 0.8
