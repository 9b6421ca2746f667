import numpy as np
from scipy.spatial import KDTree

from auricle.stats.neighbours import nearest


def test_many_rows_and_queries_agree_with_a_tree():
    random = np.random.default_rng(0)
    rows, queries = (1e3 + random.normal(size=(40_000, 4))).astype(np.float32), 1e3 + random.normal(size=(35, 4))
    indices, distances = nearest(rows, queries, 6)
    true_distances, true_indices = KDTree(rows).query(queries, 6)
    np.testing.assert_array_equal(indices, true_indices)
    np.testing.assert_allclose(distances, true_distances)


def test_few_rows_are_all_listed_and_equals_in_their_order():
    indices, distances = nearest(np.array([[3.0], [-1], [1], [0]]), np.zeros((1, 1)), 10**12)
    assert (indices.tolist(), distances.tolist()) == ([[3, 1, 2, 0]], [[0, 1, 1, 3]])
