from itertools import combinations

import numpy as np
import pytest

from auricle.align.generalised import procrustes
from auricle.io.landmarks import read_landmarks
from auricle.stats.swaps import likely_swaps


def real(data, name):
    return np.array([each.points for each in read_landmarks(data / "landmarks" / f"{name}.csv").values()])


def made_up(count, dimension=3):
    random = np.random.default_rng(0)
    return random.uniform(0, 100, (10, dimension)) + random.normal(size=(count, 10, dimension))


def found(points, planted=None):
    points = points.copy()
    for row, pairs in (planted or {}).items():
        for first, second in pairs:
            points[row, [first, second]] = points[row, [second, first]]
    return {row: pairs for row, pairs in enumerate(likely_swaps(procrustes(points).aligned)) if pairs}


@pytest.mark.parametrize("name", ["apes", "gorilla_female", "brains"])
def test_clean_sets_have_no_swaps(data, name):
    assert found(real(data, name)) == {}


def test_every_swap_in_an_ape_skull_is_found(data):
    planted = {5 * number: [pair] for number, pair in enumerate(combinations(range(8), 2))}
    assert found(real(data, "apes"), planted) == planted


def test_a_swap_is_found_though_one_of_the_two_has_a_close_neighbour(data):
    planted = {row: [(8, 16)] for row in range(0, 58, 6)}  # 8 and 20 often pass each other
    swaps = found(real(data, "brains"), planted)
    assert swaps.keys() == planted.keys()


@pytest.mark.parametrize("dimension", [2, 3])
def test_two_swaps_in_one_specimen_and_one_swap_in_many(dimension):
    planted = {0: [(0, 4), (2, 9)]} | {row: [(1, 7)] for row in range(3, 9)}
    assert found(made_up(20, dimension), planted) == planted


def test_a_swap_among_four_specimens():
    assert found(made_up(4), {2: [(3, 5)]}) == {2: [(3, 5)]}


def test_neighbours_that_often_pass_each_other_are_no_swap():
    points = made_up(500)
    points[:, 1] = points[:, 0] + np.random.default_rng(1).normal(1, 2, (500, 3))
    assert found(points) == {}


def test_a_landmark_put_beyond_another_is_no_swap():
    points = made_up(20)
    points[4, 0] = 1.4 * points[4, 1] - 0.4 * points[4, 0]
    assert found(points) == {}


def test_a_mirror_image_is_no_swap():
    half = made_up(20)[:, :5]
    points = np.concatenate([half, half[::-1] * [1, -1, 1]], axis=1)
    points[3, :, 1] *= -1
    assert found(points) == {}
