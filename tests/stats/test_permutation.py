from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

from auricle.stats.permutation import compare_groups, holm, map_difference, regress
from auricle.stats.relabelling import People

TRIALS = 200


def strangers(count):
    return People(np.arange(count))


def twins(random, counts, *shape):
    """Nearly identical rows, `counts` of them for each person."""
    owners = np.repeat(np.arange(len(counts)), counts)
    rows = random.normal(size=(len(counts), *shape))[owners] + random.normal(0, 0.05, (len(owners), *shape))
    return rows, People(owners)


def assert_uniform(p):
    assert stats.kstest(p, "uniform").pvalue > 0.005
    assert stats.binomtest(int((np.array(p) <= 0.05).sum()), len(p), 0.05).pvalue > 0.005


@pytest.mark.parametrize("sizes", [(7, 12), (5, 9, 1, 6)])
def test_sums_of_squares_are_those_of_the_distances(sizes):
    """Anderson's formula, which never takes a mean."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    rows = np.random.default_rng(0).normal(5, 1, (len(labels), 4)) + labels[:, None] / 2
    total = pdist(rows, "sqeuclidean").sum() / len(rows)
    left = sum(pdist(rows[labels == group], "sqeuclidean").sum() / size for group, size in enumerate(sizes))
    df, residual_df = len(sizes) - 1, len(rows) - len(sizes)
    expected = (df, residual_df, total - left, left, 1 - left / total, (total - left) / df / (left / residual_df))
    assert compare_groups(rows, labels, strangers(len(rows)))[:6] == pytest.approx(expected)


def test_one_response_gives_the_classical_tests():
    random = np.random.default_rng(1)
    values, labels = random.normal(9, 2, 60), np.arange(60) % 3
    response = random.normal(size=60) + 0.1 * values + 0.2 * labels
    line, classical = regress(response[:, None], values, strangers(60), 9999), stats.linregress(values, response)
    assert (line.r2, line.f) == pytest.approx((classical.rvalue**2, (classical.slope / classical.stderr) ** 2))
    assert line.p == pytest.approx(classical.pvalue, abs=0.015)
    groups = compare_groups(response[:, None], labels, strangers(60), 9999)
    f, p = stats.f_oneway(*(response[labels == group] for group in range(3)))
    assert groups.f == pytest.approx(f)
    assert groups.p == pytest.approx(p, abs=0.015)


def test_p_is_the_share_of_all_ways_to_deal_out_people():
    rows, people = twins(np.random.default_rng(2), [2] * 8, 3)
    gaps = []
    for chosen in combinations(range(8), 4):
        inside = np.isin(people.of_row, chosen)
        gaps.append(np.linalg.norm(rows[inside].mean(axis=0) - rows[~inside].mean(axis=0)))
    found = compare_groups(rows, people.of_row // 4, people, 19_999)
    assert found.p == pytest.approx(np.mean(gaps >= gaps[0] - 1e-12), abs=0.01)
    assert found.least_p == pytest.approx(2 / 70, abs=0.005)


def test_a_side_gives_the_exact_paired_test():
    rows, people = twins(np.random.default_rng(3), [2] * 7, 3)
    gaps = np.linalg.norm(np.array(list(product([1, -1], repeat=7))) @ (rows[1::2] - rows[::2]), axis=1)
    sides = np.arange(14) % 2
    assert people.scheme(sides) == "within people"
    assert compare_groups(rows, sides, people, 19_999).p == pytest.approx(np.mean(gaps >= gaps[0] - 1e-12), abs=0.01)


@pytest.mark.parametrize("groups", [2, 3])
@pytest.mark.parametrize("counts", [[1] * 24, [2] * 24, [1, 2, 2, 5] * 6], ids=["one", "two", "mixed"])
def test_p_is_uniform_when_groups_of_people_mean_nothing(counts, groups):
    random, p = np.random.default_rng(4), []
    for seed in range(TRIALS):
        rows, people = twins(random, counts, 10)
        p.append(compare_groups(rows, random.permutation(np.arange(24) % groups)[people.of_row], people, 99, seed).p)
    assert_uniform(p)


def test_taking_two_ears_as_strangers_would_find_what_is_not_there():
    rows, people = twins(np.random.default_rng(5), [2] * 24, 200)
    assert compare_groups(rows, people.of_row % 2, strangers(48)).p == 0.001
    assert compare_groups(rows, people.of_row % 2, people).p > 0.05


@pytest.mark.parametrize("groups", [2, 3])
def test_a_group_is_not_different_for_having_more_scans_of_each_person(groups):
    random, p = np.random.default_rng(6), []
    labels = np.array([0] * 6 + [1, groups - 1] * 15)
    for seed in range(TRIALS):
        rows, people = twins(random, [3] * 6 + [1] * 30, 100)
        p.append(compare_groups(rows, labels[people.of_row], people, 99, seed).p)
    assert_uniform(p)


def test_a_covariate_that_is_nearly_the_same_in_both_ears_is_tested_between_people():
    random, p = np.random.default_rng(7), []
    for seed in range(TRIALS):
        rows, people = twins(random, [2] * 20 + [1] * 5, 11)
        p.append(regress(rows[:, 1:], rows[:, 0], people, 99, seed).p)
    assert_uniform(p)
    assert people.scheme(rows[:, 0]) == "people and within them"
    assert regress(rows[:, 1:] + rows[:, :1], rows[:, 0], people).p == 0.001


def test_identical_ears_do_not_differ_by_side():
    rows = np.random.default_rng(8).normal(size=(12, 5, 3)).repeat(2, axis=0)
    people, sides = People(np.arange(24) // 2), np.arange(24) % 2
    assert compare_groups(rows.reshape(24, -1), sides, people).p == 1
    assert (map_difference(rows, sides == 1, people)[1] == 1).all()


@pytest.mark.parametrize("column", ["of people", "side"])
def test_a_map_of_no_difference_marks_a_point_one_time_in_twenty(column):
    random, least = np.random.default_rng(9), []
    for seed in range(TRIALS):
        points, people = twins(random, [2] * 16, 40, 3)
        second = people.of_row % 2 if column == "of people" else np.arange(32) % 2
        least.append(map_difference(points * np.geomspace(1, 50, 40)[:, None], second == 1, people, 99, seed)[1].min())
    assert_uniform(least)


def test_a_map_finds_a_small_difference_among_points_that_vary_more():
    points, second = np.random.default_rng(10).normal(size=(40, 200, 2)), np.arange(40) < 15
    points[second, :5, 1] += 3
    points[:, 100:] *= 30
    points[:, 50] = 0.1
    f, p = map_difference(points, second, strangers(40))
    assert np.flatnonzero(p <= 0.05).tolist() == [0, 1, 2, 3, 4]
    assert (f[50], p[50]) == (0, 1)
    assert f[7] == pytest.approx(compare_groups(points[:, 7], second.astype(int), strangers(40)).f)


def test_a_map_of_sides_finds_a_difference_that_is_small_beside_that_between_people():
    points, people = twins(np.random.default_rng(11), [2] * 20, 50, 3)
    points[:, 25:] += np.random.default_rng(12).normal(size=(40, 25, 3))
    points[1::2, 3] += 0.1
    f, p = map_difference(points, np.arange(40) % 2 == 1, people)
    assert np.flatnonzero(p == 0.001).tolist() == [3]
    assert f[3] < np.median(f[25:])  # so the largest F would not have found it


def test_holms_correction():
    np.testing.assert_allclose(holm(np.array([0.01, 0.04, 0.03, 0.005, 0.6, 0.7])), [0.05, 0.12, 0.12, 0.03, 1, 1])
