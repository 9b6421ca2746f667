import numpy as np
import pytest
from references import KERNELS, assert_gradient, kernel_matrix

from auricle.kernels.compiled import columns
from auricle.lddmm.shooting import CLASSICAL, MIDPOINT, Geodesic

pytestmark = pytest.mark.parametrize("name", KERNELS)

COUNT = 12
CONTROLS, MOMENTA, POINTS = np.random.default_rng(0).normal(size=(3, COUNT, 3)) * [[[0.7]], [[0.5]], [[0.7]]]


def shoot(name, steps, momenta=MOMENTA, scheme=CLASSICAL):
    start = columns(CONTROLS, np.float64), columns(momenta, np.float64)
    return Geodesic.shoot(*start, steps, name == "gaussian", scheme)


def states(geodesic):
    return np.array(geodesic.after_each_step()).mT[:, :, :COUNT]


def flow(geodesic, points=POINTS):
    return geodesic.flow(columns(points, np.float64)).T[:COUNT]


def orders(errors):
    """From the errors of step counts that double."""
    return -np.diff(np.log2(errors))


def test_the_hamiltonian_is_conserved_to_at_least_fourth_order(name):
    def drift(steps):
        geodesic = shoot(name, steps, 2 * MOMENTA)
        energies = np.array([np.vdot(p, kernel_matrix(q, q, name) @ p) for q, p in states(geodesic)])
        return np.abs(energies / energies[0] - 1).max()

    drifts = [drift(steps) for steps in (2, 4, 8, 16)]
    assert orders(drifts).min() > 3.8
    assert drifts[-1] < 2e-5


@pytest.mark.parametrize(("scheme", "order"), [(CLASSICAL, 4), (MIDPOINT, 2)])
def test_the_ends_converge_at_the_schemes_order(name, scheme, order):
    geodesics = [shoot(name, steps, scheme=scheme) for steps in (4, 8, 16, 32)]
    ends = np.array([[*states(geodesic)[-1], flow(geodesic)] for geodesic in geodesics])
    for errors in np.linalg.norm(np.diff(ends, axis=0), axis=(2, 3)).T:
        np.testing.assert_allclose(orders(errors), order, atol=0.4)


def test_linear_and_angular_momentum_are_conserved(name):
    q, p = states(shoot(name, 16))[-1]
    assert np.abs(p - MOMENTA).max() > 0.3
    np.testing.assert_allclose(p.sum(axis=0), MOMENTA.sum(axis=0), atol=1e-12)
    np.testing.assert_allclose(np.cross(q, p).sum(axis=0), np.cross(CONTROLS, MOMENTA).sum(axis=0), atol=1e-5)


def test_the_flow_carries_the_control_points_along_their_own_paths(name):
    geodesic = shoot(name, 3)
    np.testing.assert_allclose(flow(geodesic, CONTROLS), states(geodesic)[-1, 0], atol=1e-12)


@pytest.mark.parametrize("steps", [1, 2, 5])
@pytest.mark.parametrize("scheme", [CLASSICAL, MIDPOINT])
def test_the_adjoint_is_exact_for_any_number_of_steps(name, steps, scheme):
    weights = np.random.default_rng(1).normal(size=(COUNT, 3))
    gradient = shoot(name, steps, scheme=scheme).momentum_gradient(columns(weights, np.float64)).T[:COUNT]
    assert_gradient(
        lambda momenta: np.vdot(weights, states(shoot(name, steps, momenta, scheme))[-1, 0]),
        MOMENTA,
        gradient,
        tolerance=1e-5 if name == "gaussian" else 1e-7,
    )
