import numpy as np
import pytest
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from auricle.align.procrustes import best_transform
from auricle.core import Transform

TURN = Rotation.from_rotvec([1, -2, 0.5]).as_matrix()
LINEAR = {"rigid": TURN, "similarity": 1.7 * TURN, "affine": TURN @ [[1.3, 0.4, 0], [0, -0.8, 0.3], [0.5, 0, 1.1]]}
SOURCE, NOISE = np.random.default_rng(0).normal([5, -20, 0], [10, 6, 3], (2, 40, 3))
WEIGHTS = np.linspace(0, 2, 40)


@pytest.mark.parametrize("group", LINEAR)
def test_recovers_a_map_of_its_group_and_ignores_points_of_no_weight(group):
    truth = Transform.of(LINEAR[group], [30, -7, 100])
    target = truth.apply(SOURCE)
    target[0] += 1000
    np.testing.assert_allclose(best_transform(SOURCE, target, WEIGHTS, group).matrix, truth.matrix, atol=1e-9)


@pytest.mark.parametrize("group", LINEAR)
@pytest.mark.parametrize("hand", [1, -1], ids=["same hand", "mirrored"])
def test_agrees_with_a_general_solver_so_only_an_affine_map_mirrors(group, hand):
    target = 1.4 * (SOURCE * [1, 1, hand]) @ TURN.T + NOISE / 3

    def transform(x):
        turn = Rotation.from_rotvec(x[3:6]).as_matrix() @ TURN
        return Transform.of(
            {"rigid": turn, "similarity": np.exp(x[6]) * turn, "affine": x[3:].reshape(3, 3)}[group], x[:3]
        )

    def residuals(x):
        return (np.sqrt(WEIGHTS)[:, None] * (transform(x).apply(SOURCE) - target)).ravel()

    expected = transform(least_squares(residuals, np.zeros(12), ftol=1e-14, xtol=1e-14).x)
    found = best_transform(SOURCE, target, WEIGHTS, group)
    np.testing.assert_allclose(found.matrix, expected.matrix, atol=1e-4)
    assert found.mirrors == (group == "affine" and hand < 0)


def test_a_flat_set_of_points_is_turned_and_not_mirrored():
    flat = SOURCE * [1, 1, 0]
    for turn in Rotation.from_quat(np.random.default_rng(1).normal(size=(8, 4))).as_matrix():
        np.testing.assert_allclose(best_transform(flat, flat @ turn.T, WEIGHTS, "rigid").linear, turn, atol=1e-9)
