from math import factorial

import numpy as np
import pytest

from auricle.acoustics import quadrature


def mean_of_power(*powers):
    """Of a product of powers of the barycentric coordinates."""
    return 2 * np.prod([factorial(power) for power in powers]) / factorial(sum(powers) + 2)


@pytest.mark.parametrize(
    ("rule", "degree"), [(quadrature.THREE_POINTS, 2), (quadrature.SIX_POINTS, 4), (quadrature.conical(4), 7)]
)
def test_a_triangles_rule_is_exact_to_its_degree(rule, degree):
    for first in range(degree + 1):
        for second in range(degree + 1 - first):
            found = rule.weights @ (rule.points[:, 0] ** first * rule.points[:, 2] ** second)
            assert found == pytest.approx(mean_of_power(first, second), rel=1e-12)


@pytest.mark.parametrize("shared", [1, 2, 3])
def test_the_parts_of_a_touching_rule_cover_the_pair_once(shared):
    test, trial, weights = quadrature.touching(shared, 4)
    np.testing.assert_allclose(np.einsum("qm,qma,qmb->ab", weights, test, trial), 1 / 9)


@pytest.mark.parametrize("shared", [1, 2, 3])
def test_the_points_in_a_row_of_a_touching_rule_have_one_offset(shared):
    test, trial, _ = quadrature.touching(shared, 3)
    first, second = np.random.default_rng(0).normal(size=(2, 3, 3))
    second[:shared] = first[:shared]
    assert np.ptp(test @ first - trial @ second, axis=1).max() < 1e-14


def test_touching_rules_converge_to_the_potential_of_a_square_on_itself():
    """Four triangles about the centre, so that each meets itself, two along an edge and one at a corner."""
    centre, corners = np.zeros(2), np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) / 2

    def integral(shared, first, second, order):
        test, trial, weights = quadrature.touching(shared, order)
        offsets = test @ [centre, *corners[first]] - trial @ [centre, *corners[second]]
        return np.sum(weights / np.linalg.norm(offsets, axis=-1)) / 16

    exact = 4 * np.log(1 + np.sqrt(2)) - 4 * (np.sqrt(2) - 1) / 3
    pairs = [(3, [0, 1], [0, 1]), (2, [0, 1], [0, 3]), (2, [0, 1], [0, 3]), (1, [0, 1], [2, 3])]
    errors = [abs(4 * sum(integral(*pair, order) for pair in pairs) / exact - 1) for order in (4, 10)]
    assert errors[0] < 2e-3 and errors[1] < 1e-6
