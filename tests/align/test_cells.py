import numpy as np
import pytest
from references import plate, sphere
from scan_shapes import crown, cube, joined
from scipy.spatial.transform import Rotation

from auricle.align.cells import Cells
from auricle.align.distance import Measure
from auricle.core import Transform

SHEAR = np.array([[1.2, 0.3, 0], [-0.1, 0.9, 0.2], [0.1, 0, 1.1]])


def shifted(surface, shift):
    return Transform.of(shift=shift).apply(surface)


def relative_distance(first, second, width):
    a, b = (Measure(cells.centres, cells.area_vectors, width, dtype=np.float64) for cells in (first, second))
    return np.sqrt(1 + (b.squared_norm - 2 * a.dot(b)) / a.squared_norm)


@pytest.mark.parametrize("spacing", [1.5, 4.0])
def test_the_total_area_vector_is_kept(spacing):
    cells = Cells.of(crown(), spacing)
    coarse = cells.coarsened(3 * spacing)
    assert len(coarse) < len(cells) / 4
    for level in (cells, coarse):
        np.testing.assert_allclose(level.area_vectors.sum(axis=0), [0, 0, 60 * 40], atol=1e-8)
    assert cells.areas.sum() == pytest.approx(crown().area, rel=0.03)


def test_the_meshing_matters_less_than_a_tenth_of_a_millimetre():
    two_triangles, many = (Cells.of(plate(count=count), 1.5) for count in (2, 90))
    nudged = many.moved(Transform.of(shift=[0, 0, 0.1]))
    assert 1 / 2 < len(two_triangles) / len(many) < 2
    assert relative_distance(many, two_triangles, 5.0) < relative_distance(many, nudged, 5.0)


def test_cells_lie_on_a_curved_surface_and_not_under_it():
    cells = Cells.of(sphere(10.0, 8000), 3.0)
    radii = np.linalg.norm(cells.centres, axis=1)
    np.testing.assert_allclose(radii, 10, atol=0.02)  # the centres of area are 0.1 mm lower
    np.testing.assert_allclose(cells.normals, cells.centres / radii[:, None], atol=0.01)


def test_the_two_faces_of_a_thin_plate_stay_apart():
    cells = Cells.of(joined(shifted(plate(), [0, 0, 0.2]), plate().flipped()), 4.0)
    assert cells.areas.sum() == pytest.approx(2 * 40**2)
    above = Cells.of(shifted(plate(), [0, 0, 1]).flipped(), 4.0)
    np.testing.assert_allclose(cells.centres[above.nearest_in(cells), 2], 0, atol=1e-12)


def test_depth_is_the_distance_from_the_rim_and_pinholes_are_no_rim():
    whole = plate(count=41)
    pricked = whole.subset(np.abs(whole.face_centres).max(axis=1) > 1)
    cells = Cells.of(pricked, 2.0)
    np.testing.assert_allclose(cells.depths, 20 - np.abs(cells.centres).max(axis=1), atol=0.3)
    holed = Cells.of(whole.subset(np.abs(whole.face_centres).max(axis=1) > 4), 2.0)
    assert holed.depths.max() < 10


def test_a_closed_surface_is_infinitely_deep():
    cells = Cells.of(cube(), 4.0)
    assert np.isinf(cells.coarsened(8.0).depths).all()
    assert (cells.shared_with(cells, fade=5.0) == 1).all()


@pytest.mark.parametrize("linear", [SHEAR, -SHEAR], ids=["sheared", "mirrored"])
def test_cells_move_as_triangles_do(linear):
    surface, transform = crown(), Transform.of(linear, [1, 2, 3])
    cells = Cells(1.0, surface.face_centres, surface.area_vectors, np.ones(len(surface.faces)))
    moved, expected = cells.moved(transform), transform.apply(surface)
    np.testing.assert_allclose(moved.centres, expected.face_centres, atol=1e-12)
    np.testing.assert_allclose(moved.area_vectors, expected.area_vectors, atol=1e-12)


def test_pose_and_unit_do_not_change_the_cells():
    surface = crown(30)
    surface = surface.with_vertices(surface.vertices + np.random.default_rng(0).normal(0, 0.1, (900, 3)))  # no ties
    transform = Transform.of(Rotation.from_rotvec([1, 2, 3]).as_matrix() / 1000, 5.0)
    cells, back = Cells.of(surface, 3.0), Cells.of(transform.apply(surface), 0.003).moved(transform.inverse())
    assert back.spacing == pytest.approx(3)
    for name in ("centres", "area_vectors", "depths"):
        np.testing.assert_allclose(getattr(back, name), getattr(cells, name), atol=1e-6)


def test_only_skin_that_both_have_is_shared():
    cells, other = Cells.of(plate(), 1.0), Cells.of(shifted(plate(), [20, 0, 0.5]), 1.0)
    x, y, _ = cells.centres.T
    shared, covered = cells.shared_with(other, fade=4.0), cells.covered_by(other)
    inside = (np.abs(x - 10) < 4) & (np.abs(y) < 14)
    assert (shared[inside] == 1).all() and covered[inside].all()
    assert shared[x < 0].max() < 0.25 and not covered[x < -1].any()


def test_each_vertex_is_owned_by_a_cell_beside_it():
    surface = crown(30)
    cells = Cells.of(surface, 3.0)
    assert np.linalg.norm(surface.vertices - cells.centres[cells.owners_of(surface)], axis=1).max() < 1.5 * 3
