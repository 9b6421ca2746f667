"""These need an NVIDIA card."""

import pickle
from importlib import import_module

import numpy as np
import pytest
from scipy.spatial import ConvexHull

import auricle
from auricle.acoustics import solver
from auricle.acoustics.boundary import Boundary
from auricle.acoustics.equation import coupling_at
from auricle.acoustics.products import Dense
from auricle.kernels import device, sums
from auricle.kernels.compiled import columns
from auricle.lddmm.matching import Matcher
from auricle.lddmm.shooting import CLASSICAL, MIDPOINT, Geodesic
from auricle.mesh.orientation import even_directions

pytest.importorskip("numba_cuda")
pytestmark = pytest.mark.skipif(not import_module("numba.cuda").is_available(), reason="there is no GPU")
each_kernel = pytest.mark.parametrize("gaussian", [False, True])


@pytest.fixture
def both_ways(monkeypatch):
    """A job's results on the CPU and on the GPU, however small it is."""
    monkeypatch.setattr(device, "FEWEST_PAIRS", 0)

    def run(job):
        for setting in "01":
            monkeypatch.setenv(device.VARIABLE, setting)
            yield job()

    return run


def relative(found, expected):
    return np.linalg.norm(np.asarray(found) - expected) / np.linalg.norm(expected)


def drawn(seed, *shapes):
    random = np.random.default_rng(seed)
    return [columns(random.normal(size=shape)) for shape in shapes]


def ball(count, crowding=0.0):
    """With `crowding`, it is graded towards one pole."""
    even = even_directions(count)
    faces = ConvexHull(even).simplices
    faces = np.where(np.linalg.det(even[faces])[:, None] > 0, faces, faces[:, ::-1])
    moved = even + np.array([0, 0, crowding])
    return auricle.Surface(87.5 * moved / np.linalg.norm(moved, axis=1)[:, None], faces)


@each_kernel
@pytest.mark.parametrize(("count", "others"), [(1, 1), (5, 33), (549, 150), (5001, 4100)])
def test_each_sum_is_the_cpus_and_always_the_same(gaussian, count, others):
    from auricle.kernels import gpu_sums

    x, a, b, c, u, q, p, w = drawn(count, *[(count, 3)] * 4, (count, 4), (others, 3), (others, 3), (others, 4))
    state, cotangent = np.array([x, a]), np.array([b, c])
    cases = {"velocity": (x, q, p), "hamilton": (state,), "hamilton_adjoint": (state, cotangent), "field": (x, u, q, w)}
    for name, given in cases.items():
        found, again = (np.asarray(getattr(gpu_sums, name)(*given, gaussian)) for _ in range(2))
        assert relative(found, getattr(sums, name)(*(each.astype(float) for each in given), gaussian)) < 5e-6
        np.testing.assert_array_equal(found, again)


@each_kernel
@pytest.mark.parametrize("scheme", [CLASSICAL, MIDPOINT])
def test_shooting_its_flow_and_its_adjoint(both_ways, gaussian, scheme):
    controls, momenta, gradient, points = drawn(0, *[(700, 3)] * 3, (2000, 3))

    def job():
        geodesic = Geodesic.shoot(controls, momenta / 40, 3, gaussian, scheme)
        moved = geodesic.end - controls, geodesic.flow(points) - points
        return geodesic, *moved, geodesic.momentum_gradient(gradient), np.array(geodesic.after_each_step())

    (_, *on_cpu), (geodesic, *on_gpu) = both_ways(job)
    assert not isinstance(geodesic.states[0], np.ndarray)
    assert max(map(relative, on_gpu, on_cpu, strict=True)) < 2e-5
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(geodesic)).flow(points) - points, on_gpu[1])


def test_a_match_ends_as_close(both_ways):
    source = auricle.Transform.of(0.3).apply(ball(1500))
    target = source.with_vertices(source.vertices * [1.15, 1, 0.9])

    def job():

        options = auricle.MatchOptions()
        matcher = Matcher(options.cells_of(source), options.controls_on(source), options)
        moved = matcher.match(options.cells_of(target))[0].apply(source.vertices)
        return np.abs(np.linalg.norm(moved / [1.15, 1, 0.9], axis=1) - 0.3 * 87.5).mean()

    on_cpu, on_gpu = both_ways(job)
    assert on_gpu < 0.1 and on_gpu == pytest.approx(on_cpu, abs=0.01)


@pytest.mark.parametrize("surface", [ball(12), ball(1300), ball(2100, 0.85)], ids=["tiny", "even", "graded"])
@pytest.mark.parametrize("frequency", [20, 2000, 16_000])
def test_both_products_are_the_dense_one(surface, frequency):
    from auricle.acoustics.gpu_product import Gpu

    boundary, k = Boundary(auricle.Transform.of(shift=[0, 300, -900]).apply(surface)), solver.wavenumber(frequency)
    values = np.random.default_rng(0).normal(size=2 * boundary.count).astype(np.float32).view(np.complex64)
    expected, gpu = Dense(boundary).at(k, coupling_at(k))(values), Gpu(boundary)
    for way in (gpu.kept, gpu.anew):
        found, again = (way(k, coupling_at(k))(values) for _ in range(2))
        assert np.linalg.norm(found - expected) <= 5e-5 * np.linalg.norm(expected)
        np.testing.assert_array_equal(found, again)


@pytest.mark.parametrize("spared", [0.25, 1, -1e6], ids=["with room", "with none", "with none after all"])
def test_a_solve_is_the_cpus(both_ways, monkeypatch, spared):
    from auricle.acoustics import gpu_product

    monkeypatch.setattr(gpu_product, "SPARED", spared)
    if spared < 0:
        monkeypatch.setattr(gpu_product.Gpu, "kept", lambda *_: gpu_product.cuda.device_array(2**40))
    on_cpu, on_gpu = both_ways(lambda: solver.solve(ball(2500), [7], 4000, 1.5 * even_directions(200)))
    assert on_gpu.converged and 0 < relative(on_gpu.values, on_cpu.values) < 1e-3
