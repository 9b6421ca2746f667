import numpy as np
import pytest
import trimesh
from scan_shapes import crown, cube, joined

from auricle.core import Surface, Transform
from auricle.correspondence.projection import project_onto
from auricle.io.meshes import read_surface
from auricle.mesh.measures import fold_count
from auricle.mesh.places import nearest


def sheet(count=31, half=15.0):
    """A square in z = 0, facing +z."""
    grid = crown(count)
    return grid.with_vertices(grid.vertices * [half / 30, half / 20, 0])


def plate(edge):
    """Closed, 30 by 30 by 1.5 mm."""
    box = trimesh.creation.box([30, 30, 1.5])
    mesh = trimesh.Trimesh(*trimesh.remesh.subdivide_to_size(box.vertices, box.faces, edge))
    return Surface(mesh.vertices, mesh.faces)


def helix(count):
    """A sheet that is folded back on itself round a half circle, 1.5 mm thick."""
    flat = sheet(count)
    along, across, _ = flat.vertices.T
    angle = np.clip(along / 0.75, -np.pi / 2, np.pi / 2)
    x = 0.75 * np.cos(angle) - np.abs(along - 0.75 * angle)
    return flat.with_vertices(np.column_stack([x, across, -0.75 * np.sin(angle)]))


@pytest.mark.parametrize("offset", [2, -2])
@pytest.mark.parametrize(("shape", "fine", "coarse"), [(plate, 1.5, 50), (helix, 61, 75)])
def test_no_point_lands_on_the_back_of_a_thin_plate(shape, fine, coarse, offset):
    template, target = shape(fine), shape(coarse)
    warped, heights = Transform.of(shift=[0, 0, offset]).apply(template), template.vertices[:, 2]
    on_face = np.isclose(np.abs(heights), 0.75)
    assert (nearest(warped.vertices, target)[2][:, 2] * heights < 0)[on_face].mean() > 0.4
    laid = project_onto(warped, target)
    assert laid.covered.all()
    assert (laid.points[on_face, 2] * heights[on_face] > 0).all()
    assert np.median(np.linalg.norm(laid.points - template.vertices, axis=1)) < 0.01
    assert fold_count(warped, warped.with_vertices(laid.points)) == 0


def test_points_land_inside_triangles_and_not_on_their_corners():
    warped = Transform.of(shift=[0, 0, 3]).apply(sheet())
    laid = project_onto(warped, sheet(2, half=20))
    np.testing.assert_allclose(laid.points, sheet().vertices, atol=1e-9)
    np.testing.assert_allclose(laid.distances, 3)


@pytest.mark.parametrize("surface", [crown(), cube()])
def test_a_surface_stays_on_itself_to_its_very_rim(surface):
    laid = project_onto(surface, surface.shuffled(np.random.default_rng(0)))
    assert laid.covered.all()
    np.testing.assert_allclose(laid.points, surface.vertices, atol=1e-6)


def test_beyond_the_rim_and_over_a_hole_is_not_covered_and_does_not_collapse():
    front = sheet(41, half=10)
    back = Transform.of(shift=[0, 0, -1.5]).apply(front).flipped()
    target = joined(front.subset(np.abs(front.face_centres).max(axis=1) > 4), back)
    laid = project_onto(Transform.of(shift=[0, 0, 1]).apply(sheet()), target)
    from_centre = np.abs(sheet().vertices).max(axis=1).round()
    np.testing.assert_array_equal(laid.covered, (from_centre >= 4) & (from_centre <= 10))
    np.testing.assert_allclose(laid.points[:, :2], sheet().vertices[:, :2], atol=1e-4)
    np.testing.assert_allclose(laid.points[from_centre <= 12, 2], 0, atol=1e-4)


def test_an_unused_vertex_stays_where_it_is():
    warped = Surface(np.vstack([[0, 0, 9], sheet(5).vertices]), sheet(5).faces + 1)
    laid = project_onto(warped, Transform.of(shift=[0, 0, 1]).apply(sheet(7)))
    np.testing.assert_array_equal(laid.covered, np.arange(26) > 0)
    np.testing.assert_allclose(laid.points[:, 2], [9] + [1] * 25)


def test_a_target_that_faces_away_covers_nothing():
    laid = project_onto(sheet(5), Transform.of(shift=[0, 0, 1]).apply(sheet(5)).flipped())
    assert not laid.covered.any()
    np.testing.assert_array_equal(laid.points, sheet(5).vertices)


def test_one_real_ear_lands_on_another_with_few_folds(data):
    warped, target = (read_surface(data / "pair" / f"{name}_large.ply") for name in ("source", "target"))
    laid = project_onto(warped, target)
    assert laid.covered.mean() > 0.9
    assert nearest(laid.points[laid.covered], target)[0].max() < 1e-9
    kept = laid.covered[warped.faces].all(axis=1)
    ours, closest = (
        fold_count(warped.subset(kept), warped.with_vertices(points).subset(kept))
        for points in (laid.points, nearest(warped.vertices, target)[2])
    )
    assert ours < closest / 10
