import numpy as np
from references import plate
from scan_shapes import cube

from auricle.mesh.distances import distances_over, distances_within_rim


def test_distances_to_the_faces_edges_and_corners_of_a_cube():
    points = np.random.default_rng(0).uniform(-15, 45, (500, 3))
    beyond = np.abs(points - 15) - 15
    expected = np.linalg.norm(beyond.clip(0), axis=1) - beyond.max(axis=1).clip(None, 0)
    np.testing.assert_allclose(distances_within_rim(points, cube(30.0)), expected)


def test_points_beyond_the_rim_or_over_a_hole_are_left_out():
    holed = plate().subset(np.abs(plate().face_centres).max(axis=1) > 4)
    points = np.array([[10.3, 0.5, 1], [25, 0, 2], [-12, 9.1, -3], [0, 0, 4], [30, 30, 0]])
    np.testing.assert_allclose(distances_within_rim(points, holed), [1, 3])
    shared = distances_over(np.vstack([points, points[0] + 0.1]), holed, voxel=1)
    np.testing.assert_allclose(shared, [1, np.nan, 3, np.nan, np.nan, 1])


def test_if_all_are_beyond_the_rim_all_count():
    np.testing.assert_allclose(distances_within_rim(np.array([[23.0, 0, 4], [0, -30, 0]]), plate()), [5, 10])
