import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist
from scipy.spatial.transform import Rotation

from auricle.kernels.spread import nearest, spread


def cloud(count, dimensions=3, seed=0):
    return np.random.default_rng(seed).uniform(-10, 10, (count, dimensions))


@pytest.mark.parametrize(("dimensions", "radius"), [(3, 3.0), (6, 11.0)])
def test_chosen_points_are_apart_and_every_point_is_near_its_owner(dimensions, radius):
    points = cloud(1003, dimensions)
    chosen, owner = spread(points, radius)
    distances = cdist(points, points[chosen])
    assert pdist(points[chosen]).min() > radius
    assert distances.min(axis=1).max() <= radius
    np.testing.assert_array_equal(owner, distances.argmin(axis=1))


def test_each_chosen_point_is_the_farthest_from_those_before_it():
    points = cloud(500)
    chosen, _ = spread(points, 4.0)
    gaps = np.minimum.accumulate(cdist(points[chosen], points))
    np.testing.assert_array_equal(chosen[1:], gaps.argmax(axis=1)[:-1])


def test_the_choice_depends_on_neither_pose_nor_numbering():
    points, order = cloud(500), np.random.default_rng(1).permutation(500)
    moved = Rotation.from_rotvec([1, 2, -0.5]).apply(points[order]) + 1e7
    np.testing.assert_array_equal(order[spread(moved, 4.0)[0]], spread(points, 4.0)[0])


def test_a_radius_of_zero_takes_each_place_once_and_a_huge_one_takes_one():
    points = np.repeat(cloud(20), 3, axis=0)
    assert sorted(spread(points, 0)[0] // 3) == list(range(20))
    chosen, owner = spread(points, 1e3)
    assert len(chosen) == 1 and not owner.any()


@pytest.mark.parametrize("dimensions", [3, 6])
@pytest.mark.parametrize("count", [1, 64, 1003])
@pytest.mark.parametrize("offset", [0, 1e7])
def test_nearest_agrees_with_a_tree(dimensions, count, offset):
    queries, points = cloud(301, dimensions, seed=1) + offset, cloud(count, dimensions) + offset
    np.testing.assert_array_equal(nearest(queries, points), KDTree(points).query(queries)[1])
