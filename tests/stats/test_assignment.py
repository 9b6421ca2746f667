import numpy as np

from auricle.stats.assignment import assigned
from auricle.stats.kmeans import centres, kmeans


def test_slices_of_one_cloud_keep_their_borders():
    rows = np.random.default_rng(0).normal(size=(600, 3)) * (3, 2, 1)
    labels = kmeans(rows, 4)
    assert (assigned(rows, centres(rows, labels), rows[:300], labels[:300]) == labels).all()


def test_long_clusters_side_by_side_are_told_apart():
    labels = np.arange(600) % 2
    rows = np.random.default_rng(0).normal(size=(600, 2)) * (10, 0.1) + labels[:, None] * (3, 1)
    assert (assigned(rows, centres(rows, labels), rows[:100], labels[:100]) == labels).all()
