import numpy as np
import pytest
import trimesh
from scipy.special import eval_legendre, spherical_jn, spherical_yn

import auricle
from auricle.acoustics import solver
from auricle.acoustics.boundary import Boundary
from auricle.acoustics.equation import BurtonMiller
from auricle.acoustics.products import Dense
from auricle.acoustics.quadrature import conical
from auricle.acoustics.solver import solve, wavenumber
from auricle.acoustics.tree import Tree

RADIUS, DISTANCE = 87.5, 1.5
POINTS = DISTANCE * trimesh.creation.icosphere(3).vertices.view(np.ndarray)


def ball(subdivisions):
    mesh = trimesh.creation.icosphere(subdivisions, RADIUS)
    return auricle.Surface(mesh.vertices, mesh.faces)


def graded_ball():
    """Its vertices crowd towards one pole, where edges are 25 times shorter than at the other."""
    even = ball(4)
    x, y, z = even.vertices.T / RADIUS
    return even.with_vertices(RADIUS * np.column_stack([10 * x, 10 * y, 26 * z + 24]) / (26 + 24 * z)[:, None])


def series(surface, patch, frequency):
    """The rigid sphere's HRTF (Duda and Martens, 1998), averaged over the patch, with time as exp(+iωt)."""
    inner, outer = 2 * np.pi * frequency / 343 * np.array([RADIUS / 1000, DISTANCE])
    n = np.arange(int(inner) + 25)
    ratios = (spherical_jn(n, outer) - 1j * spherical_yn(n, outer)) / (
        spherical_jn(n, inner, True) - 1j * spherical_yn(n, inner, True)
    )
    places, weights = conical(4)
    sources = (places @ surface.vertices[surface.faces[patch]]).reshape(-1, 3)
    cosines = POINTS @ (sources / np.linalg.norm(sources, axis=1)[:, None]).T / DISTANCE
    terms = eval_legendre(n, cosines[..., None]) @ ((2 * n + 1) * ratios)
    shares = np.outer(surface.face_areas[patch], weights).ravel()
    return -outer / inner**2 * np.exp(1j * outer) * np.average(terms, axis=1, weights=shares)


def relative(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("frequency", "decibels"), [(f, 0.01) for f in (20, 100, 1000, 1960, 2803, 4000)] + [(8000, 0.025)]
)
def test_the_rigid_sphere_follows_its_series(frequency, decibels):
    """1,960 and 2,803 Hz are resonances of the inside, where the plain equation fails."""
    sphere = ball(4)
    found, exact = solve(sphere, [7], frequency, POINTS), series(sphere, [7], frequency)
    assert len(sphere.faces) == 5120 and found.converged and found.iterations < 20
    assert np.abs(20 * np.log10(np.abs(found.values / exact))).mean() <= decibels
    assert relative(found.values, exact) < 0.01


def test_the_error_falls_with_the_square_of_the_edge():
    spheres = [ball(subdivisions) for subdivisions in (2, 3, 4)]
    errors = [relative(solve(each, [7], 2000, POINTS).values, series(each, [7], 2000)) for each in spheres]
    np.testing.assert_allclose(np.log2(errors[:-1]) - np.log2(errors[1:]), 2, atol=0.25)


def test_a_graded_mesh_with_a_patch_of_several_faces_follows_the_series():
    sphere = graded_ball()
    patch = np.argsort(-sphere.face_centres[:, 2])[:5]
    for frequency in (20, 1000):
        assert relative(solve(sphere, patch, frequency, POINTS).values, series(sphere, patch, frequency)) < 0.01


@pytest.mark.parametrize(
    ("surface", "frequencies"),
    [(ball(4), (20, 2000, 9000)), (graded_ball(), (20, 2000)), (auricle.Transform.of(1 / 3).apply(ball(4)), (24_000,))],
    ids=["even", "graded", "small"],
)
def test_the_multipole_product_is_the_dense_one(surface, frequencies):
    boundary = Boundary(surface)
    assert sum(len(leaf.vertices) * len(leaf.near) for leaf in Tree(boundary).leaves) < boundary.count**2 / 2
    equations, noise = (BurtonMiller(boundary), BurtonMiller(boundary, Dense)), np.random.default_rng(0).normal
    for k in map(wavenumber, frequencies):
        fast, dense = (equation.operator(k) for equation in equations)
        for values in (noise(size=(boundary.count, 2)) @ [1, 1j], np.exp(1j * k * surface.vertices[:, 0])):
            assert relative(fast(values), dense(values)) < 1e-3


def test_the_double_layer_of_a_constant_is_a_half_even_on_sharp_corners():
    """Gauss's law, on a solid so coarse that most of the integral is between faces that touch."""
    boundary = Boundary(ball(0))
    found = BurtonMiller(boundary, Dense).operator(1e-7)(np.ones(boundary.count))
    np.testing.assert_allclose(found.real, boundary.mass.sum(axis=1), rtol=2e-4)


def test_a_solve_that_stops_early_says_so(monkeypatch):
    monkeypatch.setattr(solver, "MOST_ITERATIONS", 3)
    assert not solve(ball(2), [7], 2000, POINTS).converged
    assert solve(ball(2), [7], 2000, POINTS, thorough=True).converged


@pytest.mark.parametrize("frequency", [100, 500, 2000, 4000, 8000, 12_000])
def test_a_real_head_agrees_with_independent_solvers(data, frequency):
    head, reference = (
        auricle.read_surface(data / "heads/tub_gradedL.ply"),
        np.load(data / "heads/tub_gradedL_reference.npz"),
    )
    found = solve(head, [5488], frequency, reference["points_m"]).values.conj()
    assert relative(found, reference["galerkin"][reference["frequencies_hz"] == frequency][0]) < 0.003
    assert frequency != 8000 or relative(found, reference["galerkin_refined_8khz"]) < 0.003
