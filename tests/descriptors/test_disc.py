import numpy as np
import pytest
from mahotas.features import zernike_moments
from matplotlib.path import Path
from plane_shapes import bean, gap, lobed, outline_through
from scipy.special import eval_jacobi, eval_legendre, roots_sh_jacobi

from auricle.core import InputError, Outline
from auricle.descriptors.disc import Disc
from auricle.descriptors.disc_moments import disc_basis, disc_indices, outline_moments, pixel_moments
from auricle.model.disc_space import DiscSpace


def test_the_basis_is_orthonormal_to_order_40():
    radii, weights = roots_sh_jacobi(42, 2, 2)
    places = np.outer(radii, np.exp(2j * np.pi * np.arange(82) / 82)).ravel()
    values = disc_basis(np.column_stack([places.real, places.imag]), 40)
    products = (values * weights.repeat(82) * 2 * np.pi / 82) @ values.conj().T
    assert np.abs(products - np.eye(len(values))).max() < 1e-11


def test_the_basis_matches_jacobi_polynomials_to_order_60():
    radii, angles = np.linspace(0, 1, 40), np.linspace(0, 17, 40)
    n, m = (index[:, None] for index in disc_indices(60))
    expected = np.sqrt((n + 1) / np.pi) * radii**m * eval_jacobi((n - m) // 2, 0, m, 2 * radii**2 - 1)
    found = disc_basis(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]), 60)
    assert np.abs(found - expected * np.exp(1j * m * angles)).max() < 1e-11


def test_a_disc_has_its_closed_form():
    (n, m), edge = disc_indices(40), 2 * 0.7**2 - 1
    below = np.where(n, eval_legendre(n // 2 - 1, edge), -1)
    expected = np.where(m, 0, np.sqrt(np.pi / (n + 1)) * (eval_legendre(n // 2 + 1, edge) - below) / 2)
    assert outline_moments(lobed({}, 1.4, 5000), 40, radius=2) == pytest.approx(expected, abs=1e-6)


def test_a_rectangle_matches_quadrature_over_its_area():
    nodes, weights = np.polynomial.legendre.leggauss(21)
    points = np.stack(np.meshgrid(0.2 + 0.5 * nodes, -0.1 + 0.3 * nodes), axis=-1).reshape(-1, 2)
    expected = disc_basis(points, 40).conj() @ np.outer(weights, weights).ravel() * 0.15
    rectangle = Outline(np.array([[-0.3, -0.4], [0.7, -0.4], [0.7, 0.2], [-0.3, 0.2]]))
    assert outline_moments(rectangle, 40) == pytest.approx(expected, abs=1e-7)


def test_pixels_match_mahotas_and_come_near_the_polygon():
    outline = Outline(bean().points * 30 + [55, 48])
    image = Path(outline.points).contains_points(np.indices((100, 110))[::-1].reshape(2, -1).T).reshape(100, 110)
    ours = pixel_moments(image, 12, (53.5, 50.5), 50)
    converted = np.abs(ours) * np.sqrt((disc_indices(12)[0] + 1) / np.pi) * 50**2 / image.sum()
    assert converted == pytest.approx(zernike_moments(image, 50, 12, cm=(50.5, 53.5)), abs=1e-9)
    assert ours == pytest.approx(outline_moments(outline, 12, (53.5, 50.5), 50), abs=0.01)


def test_magnitudes_ignore_turns_and_mirrors_and_keep_the_length():
    space, places = DiscSpace(bean(), Disc(np.zeros(2), 2, 20)), bean().points @ [1, 1j]
    vectors = np.array([space.encode(outline_through(each)) for each in (places, places * np.exp(1j), places.conj())])
    magnitudes = space.invariants(vectors)
    assert np.linalg.norm(vectors[1] - vectors[0]) > 0.5
    assert np.abs(magnitudes - magnitudes[0]).max() < 1e-9
    assert np.linalg.norm(magnitudes[0]) == pytest.approx(np.linalg.norm(vectors[0]))


def test_reconstruction_improves_with_order():
    shape = Outline(lobed({2: 0.3, 3: 0.1j, 7: 0.1}).points * 5 + [30, -4])
    spaces = [DiscSpace.around([shape], order) for order in (5, 10, 20, 40)]
    errors = [gap(shape, space.decode(space.encode(shape))) for space in spaces]
    missed = [1 - np.square(space.encode(shape)).sum() / shape.area for space in spaces]
    assert (np.diff(errors) < 0).all() and errors[-1] < 0.15
    assert (np.diff(missed) < 0).all() and 0 < missed[-1] < 0.04


def test_an_outline_that_leaves_the_disc_is_refused():
    space = DiscSpace.around([bean()], 8)
    space.encode(Outline(bean().points * 1.2))
    with pytest.raises(InputError, match="times as far as the disc"):
        space.encode(Outline(bean().points * 1.4))
    with pytest.raises(InputError, match="from 2 to 60"):
        DiscSpace.around([bean()], 61)
