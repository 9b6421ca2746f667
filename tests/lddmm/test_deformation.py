from dataclasses import replace

import numpy as np
import pytest
from references import KERNELS, kernel_matrix, kernel_pull, sphere
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from auricle.core import AuricleError, InputError, Transform
from auricle.lddmm.deformation import CHUNK, STEP_TOLERANCE, Deformation, Kernel

WIDTH = 8.0
CONTROLS, MOMENTA, POINTS = np.random.default_rng(0).normal(0, 8, (3, 30, 3))


@pytest.fixture(params=KERNELS)
def strong(request):
    """Moves points by more than the kernel's width."""
    return Deformation(CONTROLS, MOMENTA, Kernel(WIDTH, request.param))


def solved(name):
    """Where the controls, their momenta and `POINTS` end."""

    def slopes(_, state):
        q, p, x = state.reshape(3, -1, 3)
        moving, carried = (kernel_matrix(points, q, name, WIDTH) @ p for points in (q, x))
        return np.ravel([moving, -kernel_pull(q, q, p @ p.T, name, WIDTH), carried])

    start = np.ravel([CONTROLS, MOMENTA, POINTS])
    return solve_ivp(slopes, (0, 1), start, method="DOP853", rtol=1e-9, atol=1e-9).y[:, -1].reshape(3, -1, 3)


def determinants(move, points, step=0.02):
    return np.linalg.det(move(points[:, None] + step * np.eye(3)) - move(points[:, None] - step * np.eye(3))) / (
        (2 * step) ** 3
    )


def test_the_kernel_matrix_and_the_energy_follow_their_formulas(strong):
    kernel = strong.kernel
    expected = kernel_matrix(CONTROLS, CONTROLS, kernel.name, WIDTH)
    np.testing.assert_allclose(kernel.matrix(CONTROLS), expected, atol=1e-6)
    np.testing.assert_allclose(kernel.matrix(CONTROLS, CONTROLS[:7]), expected[:, :7], atol=1e-6)
    assert strong.energy == pytest.approx(np.trace(MOMENTA.T @ expected @ MOMENTA))


@pytest.mark.parametrize("name", KERNELS)
def test_one_particle_moves_in_a_straight_line(name):
    start, momentum = np.array([[3.0, -4, 50]]), np.array([[12.0, 5, -20]])
    controls, momenta = Deformation(start, momentum, Kernel(WIDTH, name), steps=4).shoot()
    np.testing.assert_allclose(controls, start + np.linspace(0, 1, 5)[:, None, None] * momentum, atol=1e-4)
    np.testing.assert_allclose(momenta, [momentum] * 5, atol=1e-4)


def test_agrees_with_a_general_solver(strong):
    controls, momenta, points = solved(strong.kernel.name)
    assert np.linalg.norm(points - POINTS, axis=1).max() > WIDTH
    fine = replace(strong, steps=48)
    np.testing.assert_allclose(np.array(fine.shoot())[:, -1], [controls, momenta], atol=1e-3)
    np.testing.assert_allclose(fine.apply(POINTS), points, atol=1e-3)
    np.testing.assert_allclose(strong.apply(POINTS), points, atol=0.05)


def test_takes_more_steps_only_when_they_are_needed(strong):
    steps = strong.geodesic.steps
    change = replace(strong, steps=2 * steps).apply(CONTROLS) - strong.apply(CONTROLS)
    assert np.linalg.norm(change, axis=1).max() <= STEP_TOLERANCE * WIDTH
    change = replace(strong, steps=steps // 2).apply(CONTROLS) - strong.apply(CONTROLS)
    assert np.linalg.norm(change, axis=1).max() > STEP_TOLERANCE * WIDTH
    assert replace(strong, momenta=MOMENTA / 100).geodesic.steps == 1


def test_flowing_back_returns_the_source(strong):
    source = sphere(12.0, 300)
    moved = strong.apply(source)
    assert np.linalg.norm(moved.vertices - source.vertices, axis=1).mean() > WIDTH / 2
    back = strong.inverse().apply(moved)
    np.testing.assert_array_equal(back.faces, source.faces)
    np.testing.assert_allclose(back.vertices, source.vertices, atol=0.05)
    assert strong.inverse().energy == pytest.approx(strong.energy, rel=2e-3)


def test_the_jacobian_stays_positive_where_one_straight_step_would_fold(strong):
    points = np.random.default_rng(1).normal(0, 8, (2000, 3))

    def straight(x):
        velocities = kernel_matrix(x.reshape(-1, 3), CONTROLS, strong.kernel.name, WIDTH) @ MOMENTA
        return x + velocities.reshape(x.shape)

    assert determinants(straight, points).min() < -0.5
    assert determinants(strong.apply, points).min() > 0


@pytest.mark.parametrize("scale", [1e-3, 25.4])
def test_other_units_give_the_same_flow(strong, scale):
    scaled = Deformation(CONTROLS * scale, MOMENTA * scale, Kernel(WIDTH * scale, strong.kernel.name))
    assert scaled.geodesic.steps == strong.geodesic.steps
    np.testing.assert_allclose(scaled.apply(POINTS * scale) / scale, strong.apply(POINTS), atol=1e-4)


def test_another_pose_gives_the_same_flow_even_far_from_the_origin(strong):
    pose = Transform.of(Rotation.from_rotvec([1, -2, 0.5]).as_matrix(), 1e6)
    posed = replace(strong, controls=pose.apply(CONTROLS), momenta=MOMENTA @ pose.linear.T)
    np.testing.assert_allclose(pose.inverse().apply(posed.apply(pose.apply(POINTS))), strong.apply(POINTS), atol=1e-3)


def test_no_momentum_leaves_every_bit_in_place():
    np.testing.assert_array_equal(Deformation(CONTROLS, 0 * MOMENTA).apply(POINTS), POINTS)


def test_more_points_than_flow_at_once():
    deformation = Deformation(CONTROLS, MOMENTA, steps=1)
    many = np.tile(POINTS, (CHUNK // len(POINTS) + 2, 1, 1))
    np.testing.assert_allclose(deformation.apply(many) - deformation.apply(POINTS), 0, atol=1e-4)
    np.testing.assert_array_equal(many[0], POINTS)


@pytest.mark.filterwarnings("error")
def test_a_violent_deformation_is_refused():
    with pytest.raises(AuricleError, match="too violent"):
        Deformation(CONTROLS, MOMENTA * 1e4).apply(POINTS)


@pytest.mark.parametrize("width", [0, -1, np.inf, np.nan])
def test_a_kernel_needs_a_positive_width(width):
    with pytest.raises(InputError, match="positive length"):
        Kernel(width)


def test_unknown_kernels_and_mismatched_arrays_are_refused():
    with pytest.raises(InputError, match="cauchy or gaussian"):
        Kernel(name="laplace")
    for controls, momenta in [(CONTROLS, MOMENTA[1:]), (CONTROLS[:, :2], MOMENTA[:, :2])]:
        with pytest.raises(InputError, match="must both be"):
            Deformation(controls, momenta)
