import numpy as np
import pytest
from references import sphere
from scipy.special import eval_legendre, spherical_jn, spherical_yn

from auricle.acoustics.directions import median_directions, to_cartesian
from auricle.acoustics.sensitivity import gradients
from auricle.acoustics.solver import solve
from auricle.acoustics.sweep import probe_points
from auricle.workflows.loudness import painting

POINTS = to_cartesian(median_directions(np.array([-120.0, 0, 45, 90])))


def relative(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def series(radius, towards, frequency):
    """The rigid sphere's HRTF, up to a factor that does not depend on the radius."""

    def hankel(x, derivative=False):
        return spherical_jn(n, x, derivative) - 1j * spherical_yn(n, x, derivative)

    n, k = np.arange(25), 2 * np.pi * frequency / 343_000
    terms = (2 * n + 1) * hankel(k * 1500) / hankel(k * radius, derivative=True)
    return eval_legendre(n, (POINTS @ towards / 1.5)[:, None]) @ terms / radius**2


@pytest.mark.parametrize("frequency", [700, 3000])
def test_a_growing_sphere_follows_the_slope_of_its_series(frequency):
    ball, patch = sphere(60, 1200), np.array([500])
    towards = ball.face_centres[patch[0]] / np.linalg.norm(ball.face_centres[patch[0]])
    exact = np.log(series(60.01, towards, frequency) / series(59.99, towards, frequency)) / 0.02
    found = np.tensordot(gradients(ball, patch, frequency, POINTS).of_hrtf, ball.vertices / 60)
    assert relative(found, exact) < 0.05


def test_the_painting_is_the_change_in_db_for_a_square_centimetre_that_rises():
    ball = sphere(40, 1500)
    patch = np.flatnonzero((ball.faces == 500).any(axis=1))
    weights = np.exp(-(np.linalg.norm(ball.vertices - ball.vertices[560], axis=1) ** 2) / 100)
    after, before = (
        solve(ball.with_vertices(ball.vertices * (1 + step * weights[:, None] / 40)), patch, 4000, POINTS).values
        for step in (0.5, -0.5)
    )
    painted = painting(gradients(ball, patch, 4000, POINTS).of_hrtf, ball, ball)
    square_centimetres = weights * ball.area / 1500 / 100
    assert relative(painted @ square_centimetres, 20 * np.log10(np.abs(after / before))) < 0.15


def test_a_shift_only_changes_the_time_of_arrival():
    """Along the skin, this is all the patch's own term."""
    ball, k = sphere(60, 1200), 2 * np.pi * 2000 / 343_000
    disc = np.flatnonzero((ball.faces == 500).any(axis=1))
    found = gradients(ball, disc, 2000, 100 * POINTS).of_hrtf.sum(axis=1)
    assert relative(found, 1j * k * POINTS / 1.5) < 0.05


def test_a_bump_changes_the_hrtf_and_its_mean_level_as_two_more_solves_say():
    ball = sphere(40, 1500)
    body, patch = ball.with_vertices(ball.vertices * (1.3, 0.8, 1)), np.flatnonzero((ball.faces == 500).any(axis=1))
    beside = body.face_centres[patch[0]] + (5, 5, 5)
    motion = np.exp(-(np.linalg.norm(body.vertices - beside, axis=1, keepdims=True) ** 2) / 400) * (0.5, 1, -0.7)
    everywhere = np.vstack([POINTS, probe_points(body)])
    after, before = (
        solve(body.with_vertices(body.vertices + step * motion), patch, 4000, everywhere).values for step in (0.5, -0.5)
    )
    found = gradients(body, patch, 4000, POINTS)
    assert relative(np.tensordot(found.of_hrtf, motion), np.log(after / before)[:4]) < 0.05
    level = np.log(np.linalg.norm(after[4:]) / np.linalg.norm(before[4:]))
    assert np.vdot(found.of_level, motion) == pytest.approx(level, rel=0.05)
