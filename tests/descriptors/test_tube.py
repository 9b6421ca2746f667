import numpy as np
import pytest
from tubes import ball, cloud_of, swept

from auricle.core import InputError
from auricle.descriptors.tube import FourierSurface, fourier_surface
from auricle.mesh.places import nearest


def gaps(points, surface):
    return nearest(points, surface)[0]


def test_a_cylinder_has_four_coefficients():
    angle, z = np.random.default_rng(0).uniform([0, 0], [2 * np.pi, 20], (6000, 2)).T
    fit = fourier_surface(np.column_stack([7 + 3 * np.cos(angle), 3 * np.sin(angle), z]), order=3)
    sizes = np.linalg.norm(fit.coefficients, axis=2)
    length = np.sqrt(12) * sizes[0, 1]
    assert length == pytest.approx(20, abs=0.6)
    assert fit.coefficients[0, 0, :2] == pytest.approx([7, 0], abs=1e-3)
    assert sizes[1:3, 0] == pytest.approx(3 / np.sqrt(2), abs=1e-3)
    sizes[0, :2] = sizes[1:3, 0] = 0
    assert sizes.max() < 2e-3
    outward = (fit.surface.face_centres - [7, 0, 0]) * [1, 1, 0] / 3
    assert (fit.surface.face_normals * outward).sum(axis=1).min() > 0.99


def test_the_coefficients_length_is_a_root_mean_square():
    fit = FourierSurface(np.random.default_rng(0).normal(size=(5, 5, 3)))
    nodes, weights = np.polynomial.legendre.leggauss(6)
    u, v = np.meshgrid(np.arange(8) * np.pi / 4, (nodes + 1) / 2)
    squares = (fit.at(u.ravel(), v.ravel()) ** 2).sum(axis=1).reshape(6, 8)
    assert weights @ squares.mean(axis=1) / 2 == pytest.approx((fit.coefficients**2).sum())


def test_the_fit_improves_with_order():
    surface = swept(around=120, step=0.25).surface
    errors = [gaps(fourier_surface(surface, order).surface.vertices, surface).mean() for order in (1, 3, 5, 7)]
    assert (np.divide(errors[1:], errors[:-1]) < 0.7).all()
    assert errors[2] < 0.02


def test_a_cloud_with_a_hole_and_dust_gives_the_true_wall():
    surface = swept(tip=0.2).surface
    points = cloud_of(surface, 12_000, noise=0.03)
    points = points[np.linalg.norm(points - surface.vertices[56 * 58], axis=1) > 2.5]
    points[::60] += np.random.default_rng(1).normal(size=points[::60].shape)
    errors = gaps(fourier_surface(points).surface.vertices, surface)
    assert errors.mean() < 0.025
    assert errors.max() < 0.2


def test_refusals():
    with pytest.raises(InputError, match="no tube"):
        fourier_surface(ball(10, upto=1))
    with pytest.raises(InputError, match="from 1 to 16, not 17"):
        fourier_surface(swept().surface, 17)
