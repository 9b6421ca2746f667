from itertools import product

import numpy as np
import pytest

from auricle.core import InputError
from auricle.stats.kmeans import centres, kmeans, silhouette
from auricle.stats.relabelling import People
from auricle.stats.structure import find_structure


def planted(sizes, seed=0):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(seed).normal(size=(len(labels), 12)) + 9 * np.eye(12)[labels], labels


def structure(rows):
    return find_structure(rows, People(np.arange(len(rows))))


def spread(rows, labels):
    return sum(rows[labels == label].var(axis=0).sum() * (labels == label).sum() for label in set(labels))


@pytest.mark.parametrize("sizes", [(9, 6), (30, 20, 10), (40, 30, 25, 20, 15, 12, 10), (2000, 700, 300)])
def test_planted_clusters_are_counted_and_found_largest_first(sizes):
    rows, labels = planted(sizes)
    assert structure(rows) == (len(sizes), 0.01, True)
    np.testing.assert_array_equal(kmeans(rows, len(sizes)), labels)


def test_no_other_split_of_a_few_rows_is_tighter():
    rows = np.random.default_rng(1).normal(size=(9, 3))
    least = min(spread(rows, np.array([0, *labels])) for labels in product([0, 1], repeat=8))
    assert spread(rows, kmeans(rows, 2)) == pytest.approx(least)


@pytest.mark.parametrize("count", [60, 1200])
def test_slices_of_one_cloud_do_not_depend_on_the_order(count):
    random = np.random.default_rng(2)
    rows, order = random.normal(size=(count, 4)), random.permutation(count)
    labels = kmeans(rows, 5)
    np.testing.assert_array_equal(kmeans(rows[order], 5), labels[order])
    nearest = np.linalg.norm(rows[:, None] - centres(rows, labels), axis=2).argmin(axis=1)
    np.testing.assert_array_equal(nearest, labels)


def test_there_can_be_as_many_clusters_as_different_rows():
    rows = np.tile(np.eye(4), (3, 1))
    assert np.bincount(kmeans(rows, 4)).tolist() == [3] * 4
    assert set(kmeans(rows, 3)) == {0, 1, 2}
    for count in (0, 5):
        with pytest.raises(InputError, match="4 different shapes make 1 to 4 clusters"):
            kmeans(rows, count)


def test_silhouette_by_hand():
    rows, labels = np.array([[0.0], [2], [10]]), np.array([0, 0, 1])
    assert silhouette(rows, labels) == pytest.approx((8 / 10 + 6 / 8 + 0) / 3)


@pytest.mark.parametrize("kind", ["normal", "uniform", "exponential"])
def test_one_cloud_has_no_separate_clusters(kind):
    draw = getattr(np.random.default_rng(3), kind)
    assert sum(structure(draw(size=(50, 8)) * 0.5 ** np.arange(8)).apart for _ in range(10)) <= 1


def test_neither_an_outlier_nor_pairs_of_ears_are_structure():
    random = np.random.default_rng(4)
    rows = random.normal(size=(12, 3)).repeat(4, axis=0) + random.normal(0, 0.01, (48, 3))
    assert structure(rows).apart
    assert find_structure(rows, People(np.arange(48) // 4)).p > 0.05
    assert structure(np.vstack([random.normal(size=(40, 3)), [[50, 0, 0]]])).p > 0.05
    assert structure(rows[:7]) is None
