# ruff: noqa: E741  l is a degree

from fractions import Fraction
from math import comb, prod

import numpy as np
import pytest
from plain_shapes import banana, box, ellipsoid
from scipy.spatial.transform import Rotation
from scipy.special import roots_sh_legendre, sph_harm_y_all

from auricle.descriptors.ball import MOST_ORDER, Ball, radial_functions


def basis(points, ball):
    """From SciPy's harmonics."""
    n, l, m = ball.indices
    radii = np.linalg.norm(points, axis=1)
    angles = np.arccos(points[:, 2] / radii), np.arctan2(points[:, 1], points[:, 0])
    return radial_functions(radii, ball.order)[:, l, n] * sph_harm_y_all(ball.order, ball.order, *angles)[l, m].T


@pytest.mark.parametrize(("n", "l"), [(0, 0), (5, 1), (20, 0), (20, 8), (32, 2)])
def test_radial_functions_match_their_series_in_exact_arithmetic(n, l):
    k, radius = (n - l) // 2, Fraction(9, 10)
    series = sum(
        (-1) ** (k - j)
        * comb(k, j)
        * radius ** (2 * j + l)
        * prod(Fraction(2 * (l + j + i) + 1, 2 * i) for i in range(1, k + 1))
        for j in range(k + 1)
    )
    assert radial_functions(np.array(0.9), 32)[l, n] == pytest.approx(np.sqrt(2 * n + 3) * float(series), rel=1e-11)


def test_radial_functions_are_orthonormal():
    radii, weights = roots_sh_legendre(MOST_ORDER + 2)
    values = radial_functions(radii, MOST_ORDER)
    for l in range(MOST_ORDER + 1):
        own = values[:, l, l::2]
        assert (own.T * weights * radii**2) @ own == pytest.approx(np.eye(own.shape[1]), abs=1e-11)


def test_the_field_is_the_sum_of_the_complex_series():
    ball = Ball.around([banana()], 20)
    vector, nodes = ball.encode(banana()), np.random.default_rng(0).integers(16, 44, size=(200, 3))
    corner, spacing, _ = ball.grid
    exact = basis((corner + spacing * nodes - ball.centre) / ball.radius, ball) @ ball.moments(vector)
    assert np.ptp(exact.real) > 1
    assert np.abs(ball.field(vector)[*nodes.T] - exact).max() < 0.01


@pytest.mark.parametrize(("order", "subdivisions"), [(2, 0), (20, 0), (20, 4), (20, 6), (24, 0)])
def test_a_box_matches_exact_cubature(order, subdivisions):
    ball, half_sides, centre = Ball((1, 2, 3), 12.0, order), np.array([5, 4, 6]), np.array([2, 0, 4.5])
    places, weights = np.polynomial.legendre.leggauss(order // 2 + 1)
    cube = np.indices((len(places),) * 3).reshape(3, -1).T
    points = (centre + half_sides * places[cube] - ball.centre) / 12
    exact = (weights[cube] * half_sides / 12).prod(axis=1) @ basis(points, ball).conj()
    found = ball.moments(ball.encode(box(half_sides, centre, subdivisions)))
    assert np.linalg.norm(found - exact) < 0.002 * np.linalg.norm(exact)


def test_a_ball_matches_its_formula():
    ball, a = Ball((0, 0, 0), 1.0, 20), 0.6
    moments = ball.moments(ball.encode(ellipsoid(a, subdivisions=5)))
    n, l, _ = ball.indices
    assert moments[0] == pytest.approx(np.sqrt(4 * np.pi / 3) * a**3, rel=1e-3)
    assert moments[(n == 2) & (l == 0)] == pytest.approx(np.sqrt(7 * np.pi) * (a**5 - a**3), rel=1e-3)
    assert np.abs(moments[l > 0]).max() < 1e-4


@pytest.mark.parametrize("subdivisions", [2, 3, 5])
def test_no_magnitude_changes_by_a_hundredth_under_rotation(subdivisions):
    shape = banana(subdivisions=subdivisions)
    ball = Ball.around([shape], 20)
    turns = [np.eye(3), np.diag([1, -1, 1]), *Rotation.random(3, rng=0).as_matrix()]
    turned = [shape.with_vertices(ball.centre + (shape.vertices - ball.centre) @ turn) for turn in turns]
    vectors = np.array([ball.encode(each) for each in turned])
    magnitudes = np.delete(ball.magnitudes(vectors), 1, axis=1)  # that of n = 1 is zero about the centre of mass
    assert magnitudes.shape == (5, 120)
    assert np.abs(magnitudes / magnitudes[0] - 1).max() < 0.01
    assert np.linalg.norm(vectors[2] - vectors[0]) > 0.3 * np.linalg.norm(vectors[0])
    assert np.linalg.norm(ball.magnitudes(vectors[0])) == pytest.approx(np.linalg.norm(vectors[0]))
