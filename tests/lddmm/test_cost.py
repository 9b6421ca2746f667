import numpy as np
import pytest
from references import KERNELS, assert_gradient, kernel_matrix
from scan_shapes import crown

from auricle.align.cells import Cells
from auricle.align.distance import KernelDistance, Measure, currents, varifolds
from auricle.align.pairs import PairedGap
from auricle.align.stretch import Stretch
from auricle.core import Transform
from auricle.lddmm.cost import WhitenedMomenta
from auricle.lddmm.deformation import Deformation, Kernel
from auricle.lddmm.mismatch import anchor_mismatch, crush_mismatches, kernel_mismatch, summed

WIDTH = 12.0
GAMMA = 0.01  # large, so that an error in the energy's gradient is not hidden by the mismatch's
TERMS = ["currents", "varifolds", "gap", "anchored gap"]


@pytest.fixture(scope="module")
def source():
    return Cells.of(crown(), 4.0)


@pytest.fixture(scope="module")
def target():
    return Cells.of(crown(pit=4.0), 4.0).moved(Transform.of(np.diag([1.05, 0.95, 1.1]), [1, -1, 0.5]))


def mismatch_of(term, source, target, dtype=np.float64, unit=1.0):
    if term == "anchored gap":
        return summed(mismatch_of("gap", source, target, unit=unit), anchor_mismatch(source, source.normals * unit))
    if term == "gap":
        return PairedGap(source, target, 1.0 * unit).after_moving(source.centres)
    kind = {"currents": currents, "varifolds": varifolds}[term]
    goal = Measure(target.centres, kind(target.area_vectors)[0], 6.0 * unit, dtype=dtype)
    return kernel_mismatch(source, Stretch(source), KernelDistance(kind, goal, np.linspace(0.5, 1, len(source))))


def coordinates_on(source, name="cauchy", width=WIDTH, dtype=np.float64):
    """The coordinates, and a place in them that deforms the source by millimetres."""
    controls = source.centres[::3]
    z = np.random.default_rng(0).normal(0, 0.15, controls.shape)
    return WhitenedMomenta(controls, Kernel(width, name), dtype), z


def displacements(source, coordinates, z, steps=2):
    deformation = Deformation(coordinates.controls, coordinates.momenta(z), coordinates.kernel, steps)
    return deformation.apply(source.centres) - source.centres


def cost_near(start, source, coordinates, mismatch, gamma=GAMMA, steps=2):
    displaced = displacements(source, coordinates, start, steps)
    return coordinates.cost_near(start, source.centres, displaced, mismatch, gamma, steps)


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("term", TERMS)
@pytest.mark.parametrize("steps", [1, 2, 4])
def test_the_gradient_agrees_with_finite_differences(source, target, name, term, steps):
    coordinates, z = coordinates_on(source, name)
    cost = cost_near(z / 2, source, coordinates, mismatch_of(term, source, target), steps=steps)
    assert_gradient(lambda z: cost(z)[0], z, cost(z)[1], tolerance=2e-5 if name == "gaussian" else 1e-6)


@pytest.mark.parametrize("name", KERNELS)
def test_the_cost_is_the_energy_and_the_mismatch_of_the_deformation_in_kernel_widths(source, target, name):
    coordinates, z = coordinates_on(source, name)
    mismatch, momenta = mismatch_of("currents", source, target), coordinates.momenta(z)
    controls = source.centres[::3]
    energy = np.vdot(momenta, kernel_matrix(controls, controls, name, WIDTH) @ momenta)
    free, charged = (cost_near(z, source, coordinates, mismatch, gamma)(z)[0] for gamma in (0, 3))
    assert free == pytest.approx(mismatch(displacements(source, coordinates, z))[0] / WIDTH**4, rel=1e-4)
    assert charged - free == pytest.approx(3 * energy / WIDTH**2, rel=1e-5)


@pytest.mark.parametrize("name", KERNELS)
def test_descent_on_the_interpolated_cost_lowers_the_true_one_as_promised(source, target, name):
    coordinates, z = coordinates_on(source, name)
    mismatch = mismatch_of("currents", source, target)
    near = cost_near(z, source, coordinates, mismatch)
    before, gradient = near(z)
    moved = z - 0.05 * gradient / np.linalg.norm(gradient)
    gain = before - cost_near(moved, source, coordinates, mismatch)(moved)[0]
    assert gain > 0
    assert gain == pytest.approx(before - near(moved)[0], rel=0.15)


@pytest.mark.parametrize("term", TERMS)
def test_single_precision_is_close_to_double(source, target, term):
    def evaluated(dtype):
        coordinates, z = coordinates_on(source, dtype=dtype)
        return cost_near(z / 2, source, coordinates, mismatch_of(term, source, target, dtype))(z)

    (single, single_gradient), (double, double_gradient) = evaluated(np.float32), evaluated(np.float64)
    assert single == pytest.approx(double, rel=1e-4)
    assert np.linalg.norm(single_gradient - double_gradient) < 1e-3 * np.linalg.norm(double_gradient)


@pytest.mark.parametrize("term", TERMS)
def test_the_cost_does_not_depend_on_the_unit(source, target, term):
    def evaluated(unit):
        moving, goal = (cells.moved(Transform.of(unit)) for cells in (source, target))
        coordinates, z = coordinates_on(moving, width=WIDTH * unit)
        mismatch = mismatch_of(term, moving, goal, unit=unit)
        return cost_near(z / 2, moving, coordinates, mismatch)(z)

    # A power of two breaks the ties between neighbours on this symmetric shape in the same way.
    for small, large in zip(evaluated(2.0**-10), evaluated(1.0), strict=True):
        np.testing.assert_allclose(small, large, rtol=1e-6, atol=1e-9)


def test_only_crushed_skin_pushes_back(source):
    neighbours, flattening = Stretch(source).neighbours, source.centres * [-0.9, 0, 0]
    assert crush_mismatches(source, neighbours, -0.3 * source.centres) == []
    (crush,) = crush_mismatches(source, neighbours, flattening)
    assert crush(flattening)[0] > 0 == crush(flattening / 3)[0]
    assert_gradient(lambda displacements: crush(displacements)[0], flattening, crush(flattening)[1], tolerance=1e-5)


def test_a_small_smooth_displacement_is_met_without_a_search(source):
    coordinates, _ = coordinates_on(source)
    wanted = 0.5 * np.sin(source.centres[:, [1, 0, 0]] / 20 + [0, 1, 2])
    found = displacements(source, coordinates, coordinates.small_deformations(source.centres)(wanted))
    assert np.linalg.norm(found - wanted) < 0.1 * np.linalg.norm(wanted)
