import numpy as np
import pytest
from references import plate, sphere
from scipy.optimize import linprog
from surface_checks import random_pose

from auricle.core import Surface
from auricle.mesh.crossings import crossing_faces


def share_a_point(first, second):
    """By linear programming: whether some weighted mean of one's corners is one of the other's."""
    equations = np.vstack([np.hstack([first.T, -second.T]), [1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]])
    return linprog(np.zeros(6), A_eq=equations, b_eq=[0, 0, 0, 1, 1]).success


def test_the_pairs_are_those_that_share_a_point():
    random = np.random.default_rng(0)
    corners = random.normal(size=(27, 3, 3)) + random.normal(size=(27, 1, 3)) / 2
    expected = [(i, j) for i in range(27) for j in range(i + 1, 27) if share_a_point(corners[i], corners[j])]
    found = crossing_faces(Surface(corners.reshape(-1, 3), np.arange(81).reshape(-1, 3)))
    assert len(expected) > 20
    assert sorted(map(tuple, np.sort(found).tolist())) == expected


@pytest.mark.parametrize("surface", [sphere(), plate(), random_pose(0).apply(plate())])
def test_neighbours_do_not_cross(surface):
    assert len(crossing_faces(surface)) == 0


@pytest.mark.parametrize(
    ("more", "face"),
    [([(1, 1, -1), (1, 1, 1)], (0, 3, 4)), ([(1, 1, 0), (9, 9, 9)], (1, 0, 3))],
    ids=["through a face from a shared corner", "folded flat over a shared edge"],
)
def test_neighbours_that_do_cross_are_found(more, face):
    surface = Surface([(0, 0, 0), (4, 0, 0), (0, 4, 0), *more], [(0, 1, 2), face])
    assert len(crossing_faces(random_pose(1).apply(surface))) == 1
