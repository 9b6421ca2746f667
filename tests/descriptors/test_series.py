import numpy as np
import pytest
from plain_shapes import banana, box, circle, ellipsoid
from scipy.special import j1, spherical_jn

from auricle.core import InputError, Outline
from auricle.descriptors.series import Series


def numbers(order, dimension):
    return np.moveaxis(np.indices((2 * order + 1,) * dimension) - order, 0, -1)


def box_coefficients(series, half_sides, centre):
    k, shares = numbers(series.order, series.dimension), half_sides / series.half_sides
    phases = np.exp(1j * np.pi * k * (centre - series.centre) / series.half_sides)
    return (shares * np.sinc(k * shares) * phases).prod(axis=-1)


def test_a_disc_matches_its_formula():
    radius, half_side = 1.3, 2.0
    alpha = np.linalg.norm(numbers(20, 2), axis=-1).clip(1e-9)
    exact = radius * j1(np.pi * radius * alpha / half_side) / (2 * half_side * alpha)
    found = Series((5, 6), (half_side, half_side), 20).coefficients(circle(radius, (5, 6), 4000))
    assert found[20, 20] == pytest.approx(np.pi * radius**2 / 4 / half_side**2)
    assert np.abs(found - exact).max() < 1e-6


@pytest.mark.parametrize("order", [1, 20, 100])
def test_a_rectangle_matches_its_formula(order):
    series, half_sides, centre = Series((1, 2), (3, 2), order), np.array([2.5, 0.7]), np.array([1.3, 1.1])
    rectangle = Outline(centre + half_sides * [[-1, -1], [1, -1], [1, 1], [-1, 1]])
    assert np.abs(series.coefficients(rectangle) - box_coefficients(series, half_sides, centre)).max() < 1e-7


@pytest.mark.parametrize(("order", "subdivisions"), [(1, 0), (7, 0), (7, 2), (7, 4), (7, 6), (20, 0)])
def test_a_box_matches_its_formula_however_it_is_meshed(order, subdivisions):
    series, half_sides, centre = Series((1, 2, 3), (3, 2, 4), order), np.array([2, 0.7, 1.9]), np.array([1.3, 1.1, 4])
    found, exact = (
        series.coefficients(box(half_sides, centre, subdivisions)),
        box_coefficients(series, half_sides, centre),
    )
    assert found[order, order, order] == pytest.approx(exact[order, order, order], rel=1e-10)
    assert np.linalg.norm(found - exact) < 0.005 * np.linalg.norm(exact)


def test_a_shape_may_fill_the_box():
    found = Series((0, 0, 0), (1, 2, 3), 20).coefficients(box((1, 2, 3)))
    assert np.abs(found - (numbers(20, 3) == 0).all(axis=-1)).max() < 1e-3


def test_a_ball_converges_to_its_formula():
    series, radius, centre = Series((0, 0, 0), (2, 2, 2), 7), 1.2, np.array([0.3, -0.5, 0.1])
    k = np.pi * numbers(7, 3) / 2
    turns = radius * np.linalg.norm(k, axis=-1).clip(1e-9)
    exact = 4 * np.pi * radius**3 * spherical_jn(1, turns) / turns * np.exp(1j * k @ centre) / 4**3
    errors = [np.linalg.norm(series.coefficients(ellipsoid(radius, centre, level)) - exact) for level in (2, 3, 5)]
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.1)
    assert errors[2] < 0.002 * np.linalg.norm(exact)


def test_squared_distances_rise_to_the_volume_that_only_one_shape_fills():
    first, second = box((3, 2, 1.5)), box((3, 2, 1.5), (2, 0, 0))
    expansions = [Series.around([first, second], order) for order in (3, 7, 20)]
    shares = [np.square(series.encode(first) - series.encode(second)).sum() / 48 for series in expansions]
    assert shares[0] < shares[1] < shares[2] < 1
    assert shares[2] > 0.92


def test_the_field_is_the_sum_of_the_complex_series():
    series, shape = Series.around([banana()], 3), banana()
    corner, spacing, _ = series.grid
    k, node = numbers(3, 3), (11, 17, 20)
    terms = series.coefficients(shape) * np.exp(
        -1j * np.pi * k @ ((corner + spacing * node - series.centre) / series.half_sides)
    )
    assert series.field(series.encode(shape))[node] == pytest.approx(terms[np.linalg.norm(k, axis=-1) <= 3.5].sum())


@pytest.mark.parametrize("half_sides", [(1, 1), (1, 0, 1), (1, np.nan, 1)])
def test_a_bad_box_is_refused(half_sides):
    with pytest.raises(InputError, match="box"):
        Series((0, 0, 0), half_sides, 3)
