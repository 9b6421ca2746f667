import numpy as np
import pytest
from scipy.special import sph_harm_y, spherical_jn, spherical_yn

from auricle.acoustics import harmonics
from auricle.acoustics.green import green
from auricle.acoustics.translation import families, translate


def waves(point, order, outgoing=False):
    """By SciPy, whose harmonics are complex and carry the sign (−1)ᵐ."""
    r, terms = np.linalg.norm(point), []
    for n in range(order):
        m = np.arange(n + 1)
        angular = (-1.0) ** m * sph_harm_y(n, m, np.arccos(point[2] / r), np.arctan2(point[1], point[0]))
        angular[1:] *= np.sqrt(2)
        terms += [np.r_[angular.real, angular.imag[1:]] * (spherical_jn(n, r) + 1j * outgoing * spherical_yn(n, r))]
    return np.concatenate(terms)


@pytest.mark.parametrize("size", [1e-3, 1.0, np.pi, 25.0])
def test_regular_waves_are_scipys(size):
    points, order, found = size * np.array([[2, -3, 6], [-6, 2, -3]]) / 7, 12, np.empty((144, 2))
    harmonics.regular_waves(points.T.copy(), np.ones(order), harmonics.legendre_steps(order), found)
    expected = [waves(point, order).real for point in points]
    np.testing.assert_allclose(found.T, expected, rtol=1e-8, atol=1e-14 * min(size, 1) ** order)


@pytest.mark.parametrize("distance", [1e-2, 0.5, 30.0, 2000.0])
def test_the_greens_function_and_its_slope(distance):
    k = 0.3
    found = green(*np.float32(distance * np.array([2, -3, 6]) / 7), np.float32(k))
    exact = np.exp(1j * k * distance) / (4 * np.pi * distance) * np.array([1, (1j * k * distance - 1) / distance**2])
    np.testing.assert_allclose(np.array(found, float).view(complex), exact, rtol=1e-5 + 3e-7 * k * distance)


@pytest.mark.parametrize("side", [1e-3, 1.0, 12.0], ids=["static", "a radian", "two wavelengths"])
@pytest.mark.parametrize("offset", [(0, 0, 3), (0, 0, -2), (2, -1, 0), (-3, 1, 2)])
def test_a_source_goes_up_across_and_down_to_its_exact_field(side, offset):
    """In units of 1/k. The source lies in a child of one box, and the field is read in a child of the other."""
    orders, angles = (18, 24), {}
    child, parent = (np.abs(harmonics.hankel(p, s)) * s for p, s in zip(orders, (side / 2, side), strict=True))
    up, down = np.array([1, -1, 1]), np.array([-1, -1, 1])
    source, target = np.array([[0.1, 0.2, -0.15], [-0.2, 0.1, 0.05]]) * side
    terms = (waves(source, orders[0]) * np.repeat(child, 2 * np.arange(orders[0]) + 1))[None].astype(np.complex64)
    for step, unit, outgoing, to, since in (
        (-up, side / 4, False, parent, 1 / child),
        (np.array(offset), side, True, 1 / parent, 1 / parent),
        (down, side / 4, False, 1 / child, parent),
    ):
        (family,) = families(np.array([0]), np.array([0]), step[None], unit, angles)
        tilt = harmonics.tilts(np.array(list(angles)), max(orders))[family.tilt]
        given, terms = terms, np.zeros((1, len(to) ** 2), np.complex64)
        shift = harmonics.shifts(family.distance, outgoing, to, since)
        translate(given, terms, *family[:3], tilt, shift, len(since), len(to))
    found = 1j * terms[0] @ (waves(target, orders[0]) * np.repeat(child, 2 * np.arange(orders[0]) + 1))
    distance = np.linalg.norm(side * (np.array(offset) + (down - up) / 4) + target - source)
    assert found == pytest.approx(np.exp(1j * distance) / (4 * np.pi * distance), rel=1e-4)
