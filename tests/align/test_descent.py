import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der

from auricle.align.descent import Descent

CURVATURES = np.geomspace(1, 1000, 24).reshape(8, 3)


def rosenbrock(x):
    return rosen(x), rosen_der(x)


def bowl(x, bottom=1.0):
    return np.vdot(CURVATURES, (x - bottom) ** 2), 2 * CURVATURES * (x - bottom)


@pytest.mark.parametrize(("start", "iterations"), [([-1.2, 1.0], 60), ([0.0] * 10, 100)])
def test_finds_the_bottom_of_rosenbrocks_valley(start, iterations):
    descent = Descent(np.array(start), first_step=0.1)
    before, after = descent.run(rosenbrock, iterations)
    np.testing.assert_allclose(descent.position, 1, atol=1e-5)
    assert (before, after) == (rosen(start), rosen(descent.position))


def test_every_step_goes_down_and_none_is_too_long():
    descent = Descent(np.array([-1.2, 1.0]), first_step=0.05, longest_step=0.05)
    for _ in range(40):
        start = descent.position.copy()
        before, after = descent.run(rosenbrock, 1)
        assert after < before
        assert np.linalg.norm(descent.position - start) < 0.05 + 1e-12


def test_what_was_learnt_speeds_up_a_cost_that_has_moved():
    taught = Descent(np.zeros((8, 3)), first_step=0.1)
    taught.run(bowl, 40)
    fresh = Descent(taught.position, first_step=0.1)
    quick, slow = (descent.run(lambda x: bowl(x, 1.5), 5)[1] for descent in (taught, fresh))
    assert quick < slow / 10


def test_the_true_curvature_as_preconditioner_leaves_two_steps():
    descent = Descent(np.zeros((8, 3)), first_step=0.1, precondition=lambda gradient: 7 * gradient / CURVATURES)
    descent.run(bowl, 2)
    np.testing.assert_allclose(descent.position, 1, atol=1e-9)


@pytest.mark.parametrize("beyond", [np.nan, np.inf])
def test_backs_away_from_where_the_cost_is_not_finite(beyond):
    descent = Descent(np.zeros((8, 3)), first_step=1e3)
    descent.run(lambda x: bowl(x) if np.abs(x).max() < 3 else (beyond, np.full_like(x, beyond)), 150)
    np.testing.assert_allclose(descent.position, 1, atol=1e-5)


@pytest.mark.filterwarnings("error")
def test_stays_at_the_bottom():
    descent = Descent(np.ones((8, 3)), first_step=0.1)
    assert descent.run(bowl, 10) == (0, 0)
    assert (descent.position == 1).all()


def test_a_tolerance_stops_it_early():
    def reached(tolerance):
        return Descent(np.zeros((8, 3)), 1.0).run(lambda x: (bowl(x)[0] + 1, bowl(x)[1]), 150, tolerance)[1] - 1

    assert reached(0) < 1e-10 < 1e-5 < reached(1e-2) < 1
