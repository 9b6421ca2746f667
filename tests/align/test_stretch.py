import numpy as np
import pytest
from references import assert_gradient, plate, sphere
from scan_shapes import crown
from scipy.spatial.transform import Rotation

from auricle.align.cells import Cells
from auricle.align.stretch import Stretch
from auricle.core import Transform

SHEAR = np.array([[1.3, 0.4, 0], [-0.2, 0.8, 0.3], [0.5, 0, 1.1]])
TURN = Rotation.from_rotvec([1, -2, 0.5]).as_matrix()


def errors(cells, displacements, expected):
    return np.linalg.norm(Stretch(cells)(displacements)[0] - expected, axis=1) / cells.areas


def test_a_shift_changes_nothing():
    cells = Cells.of(crown(), 2.0)
    assert errors(cells, np.tile([50.0, -3, 7], (len(cells), 1)), cells.area_vectors).max() < 1e-9


@pytest.mark.parametrize("linear", [SHEAR, TURN, 2 * np.eye(3)], ids=["shear", "turn", "growth"])
@pytest.mark.parametrize("surface", [plate(), crown(), sphere()], ids=["plate", "crown", "sphere"])
def test_is_exact_for_a_linear_map_but_for_its_ridge(surface, linear):
    cells = Cells.of(surface, 2.0)
    expected = cells.area_vectors @ np.linalg.inv(linear) * np.linalg.det(linear)
    found = errors(cells, cells.centres @ linear.T - cells.centres, expected)
    assert np.median(found) < 0.005 and found.max() < 0.05


def test_follows_a_smooth_bend_better_as_the_cells_shrink():
    def error(spacing):
        cells = Cells.of(plate(), spacing)
        x, y, _ = cells.centres.T
        lift = 4 * np.sin(x / 8) * np.cos(y / 10)
        normals = np.column_stack(
            [-np.cos(x / 8) * np.cos(y / 10) / 2, 0.4 * np.sin(x / 8) * np.sin(y / 10), 1 + 0 * x]
        )
        return errors(cells, np.outer(lift, [0, 0, 1]), normals * cells.areas[:, None]).mean()

    assert error(1.0) < min(error(2.0) / 2.5, 0.02)


def test_the_adjoint_agrees_with_finite_differences():
    cells = Cells.of(Transform.of(TURN).apply(crown()), 4.0)
    stretch = Stretch(cells)
    displacements, weights = np.random.default_rng(0).normal(size=(2, len(cells), 3))
    assert_gradient(lambda x: np.vdot(weights, stretch(x)[0]), displacements, stretch(displacements)[1](weights))


def test_fewer_cells_than_neighbours():
    cells = Cells.of(plate(), 25.0)
    assert 3 <= len(cells) < 10
    assert errors(cells, cells.centres / 2, 1.5**2 * cells.area_vectors).max() < 0.02
