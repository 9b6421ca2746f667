import numpy as np
import pytest
from references import KERNELS, assert_gradient, kernel_matrix

from auricle.align.distance import KernelDistance, Measure, currents, oriented_areas, varifolds

WIDTH = 2.5
AGREEMENTS = {currents: lambda cos: cos, oriented_areas: lambda cos: 1 + cos, varifolds: lambda cos: cos**2}
MOVING, TARGET = (np.random.default_rng(count).normal(0, 2, (2, count, 3)) for count in (70, 45))
WEIGHTS = np.linspace(0, 1, 70)

each_kind = pytest.mark.parametrize("kind", AGREEMENTS)
each_kernel = pytest.mark.parametrize("name", KERNELS)


def distance_to(target, kind, name="cauchy", weights=WEIGHTS, dtype=np.float64):
    centres, area_vectors = target
    return KernelDistance(kind, Measure(centres, kind(area_vectors)[0], WIDTH, name == "gaussian", dtype), weights)


@each_kind
@each_kernel
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_agrees_with_the_double_sum(kind, name, dtype):
    centres, area_vectors = np.concatenate([MOVING, TARGET], axis=1)
    areas = np.linalg.norm(area_vectors, axis=1)
    masses = areas * np.concatenate([WEIGHTS, -np.ones(45)])
    cosines = area_vectors @ area_vectors.T / np.outer(areas, areas)
    expected = masses @ (kernel_matrix(centres, centres, name, WIDTH) * AGREEMENTS[kind](cosines)) @ masses
    assert distance_to(TARGET, kind, name, dtype=dtype)(*MOVING)[0] == pytest.approx(expected, rel=1e-5)


@each_kind
@each_kernel
def test_the_gradient_agrees_with_finite_differences(kind, name):
    distance = distance_to(TARGET, kind, name)
    assert_gradient(lambda cells: distance(*cells)[0], MOVING, np.array(distance(*MOVING)[1:]), tolerance=1e-5)


@each_kind
def test_a_surface_rests_on_itself(kind):
    for part in distance_to(MOVING, kind, weights=np.ones(70))(*MOVING):
        np.testing.assert_allclose(part, 0, atol=1e-9)


def test_winding_matters_to_currents_and_not_to_varifolds():
    centres, area_vectors = MOVING
    for kind, share in [(currents, 4), (varifolds, 0)]:
        distance = distance_to(MOVING, kind, weights=np.ones(70))
        assert distance(centres, -area_vectors)[0] / distance.target.squared_norm == pytest.approx(share, abs=1e-12)
