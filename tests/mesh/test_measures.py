import numpy as np
import pytest
from references import plate, sphere
from scan_shapes import crown, cube
from scipy.spatial import KDTree

from auricle.core import Surface, Transform
from auricle.mesh.measures import fold_count, sample_faces, sample_rims, vertex_normals


def hinge(degrees):
    """Two triangles, the second turned this far out of the plane of the first."""
    angle = np.radians(degrees)
    return Surface([[0, 0, 0], [0, 1, 0], [-1, 0, 0], [np.cos(angle), 0, np.sin(angle)]], [[0, 1, 2], [1, 0, 3]])


def test_vertex_normals_of_a_sphere_are_radial():
    ball = sphere(20.0)
    np.testing.assert_allclose(vertex_normals(ball), ball.vertices / 20, atol=0.02)


def test_vertex_normals_weigh_faces_by_area_and_are_zero_where_there_are_none():
    corner = Surface([[0, 0, 0], [0, 1, 0], [-4, 0, 0], [0, 0, 3], [9, 9, 9]], hinge(0).faces)
    np.testing.assert_allclose(vertex_normals(corner)[[0, 2, 4]], [[-0.6, 0, 0.8], [0, 0, 1], [0, 0, 0]])


@pytest.mark.parametrize("longest", [100.0, 3.0, 0.9])
def test_pieces_keep_each_faces_area_and_centre(longest):
    surface = crown(8)
    centres, areas, face = sample_faces(surface, longest)
    np.testing.assert_allclose(np.bincount(face, areas), surface.face_areas)
    moments = np.column_stack([np.bincount(face, areas * axis) for axis in centres.T])
    np.testing.assert_allclose(moments / surface.face_areas[:, None], surface.face_centres, atol=1e-9)
    assert areas.max() <= np.sqrt(3) / 4 * longest**2


def test_pieces_cover_a_sliver_and_skip_a_face_with_no_area():
    surface = Surface([[0, 0, 0], [100, 0, 0], [100, 0.01, 0], [50, 0, 0]], [[0, 3, 1], [0, 1, 2]])
    centres, _, face = sample_faces(surface, 2.0)
    assert (face == 1).all()
    assert KDTree(centres).query(np.outer(np.arange(101), [1, 0, 0]))[0].max() < 2


def test_rim_points_are_evenly_spaced_along_the_rim():
    points, normals = sample_rims(plate(count=3), longest=2.0, pinhole=0)
    along = np.arange(-19, 20, 2)
    expected = {(*pair, 0) for end in (-20, 20) for step in along for pair in [(end, step), (step, end)]}
    assert len(points) == 80 and set(map(tuple, points.round(9))) == expected
    np.testing.assert_allclose(normals, [[0, 0, 1]] * 80)


@pytest.mark.parametrize(("pinhole", "on_hole"), [(15.9, 16), (16.1, 0)])
def test_a_hole_is_a_rim_only_if_it_is_long_enough(pinhole, on_hole):
    holed = plate().subset(np.abs(plate().face_centres).max(axis=1) > 2)
    points, _ = sample_rims(holed, longest=1.0, pinhole=pinhole)
    assert len(points) == 160 + on_hole
    assert (np.abs(points).max(axis=1) == 2).sum() == on_hole


def test_a_closed_surface_has_no_rim():
    assert [part.shape for part in sample_rims(cube(), 1.0, 0)] == [(0, 3), (0, 3)]


@pytest.mark.parametrize(("before", "after", "folds"), [(0, 100, 0), (0, 170, 1), (60, -130, 1), (170, 175, 0)])
def test_only_a_new_and_sharp_turn_is_a_fold(before, after, folds):
    assert fold_count(hinge(before), hinge(after)) == folds


def test_folds_are_counted_by_edge():
    flat = plate(count=5)
    x, y, z = flat.vertices.T
    assert fold_count(flat, flat.with_vertices(np.column_stack([np.abs(x), y, z]))) == 4
    assert fold_count(flat, Transform.of(np.diag([-1, 1, -1])).apply(flat)) == 0
