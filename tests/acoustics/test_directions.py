import numpy as np
import pytest
from echoes import grid, vectors
from scipy.spatial import SphericalVoronoi

from auricle.acoustics.directions import (
    default_directions,
    in_plane,
    interpolation,
    plane_angles,
    solid_angle_weights,
    to_cartesian,
    to_spherical,
)


def ring(azimuths, elevation=0):
    return np.array([(azimuth, elevation, 1) for azimuth in azimuths], dtype=float)


def scattered(count):
    return to_spherical(np.random.default_rng(0).normal(size=(count, 3)))


def test_axes_are_sofas():
    directions, points = [[0, 0, 2], [90, 0, 1], [270, 0, 1], [0, 90, 3]], [[2, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 3]]
    np.testing.assert_allclose(to_cartesian(directions), points, atol=1e-12)
    np.testing.assert_allclose(to_spherical(points), directions, atol=1e-12)


def test_the_median_angle_is_0_up_and_positive_in_front():
    directions = np.array([[0, 90, 1], [0, 0, 1], [180, 0, 1], [0, -90, 1], [180, -90, 1], [180, -30, 1]])
    np.testing.assert_allclose(plane_angles(directions, "median"), [0, 90, -90, 180, 180, -120])


@pytest.mark.parametrize("plane", ["median", "horizontal"])
def test_the_default_grid_holds_each_plane_every_5_degrees(plane):
    directions = default_directions()
    angles = plane_angles(directions[in_plane(directions, plane)], plane)
    np.testing.assert_allclose(np.sort(angles), np.arange(-175, 181, 5), atol=1e-9)


def test_the_default_grid_is_even():
    directions = default_directions()
    shares = len(directions) * solid_angle_weights(directions)
    assert len(directions) < 2000
    assert set(directions[:, 2]) == {1.5}
    assert 0.7 < shares.min() < shares.max() < 1.3


def test_weights_on_a_whole_sphere_are_voronoi_areas():
    directions = scattered(300)
    areas = SphericalVoronoi(vectors(directions)).calculate_areas()
    np.testing.assert_allclose(solid_angle_weights(directions), areas / (4 * np.pi), rtol=1e-8)


@pytest.mark.parametrize("lowest", [-90, -60, -40, 0, 30])
def test_the_rim_of_a_partial_grid_gets_none_of_the_hole(lowest):
    directions = grid(10, lowest)
    # Over a zone of a sphere, height is uniform.
    expected = (1 + np.sin(np.radians(lowest))) / 2
    assert solid_angle_weights(directions) @ vectors(directions)[:, 2] == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize(
    ("directions", "parts"),
    [
        (ring([0, 10, 20, 40]), [5, 10, 15, 10]),
        (ring([0, 10, 20, 40], elevation=30), [5, 10, 15, 10]),
        (ring([0, 90, 180, 240, 300]), [75, 90, 75, 60, 60]),
        (np.array([[0, 70, 1], [0, 90, 1], [180, 90, 1], [180, 80, 1]]), [10, 7.5, 7.5, 5]),
        (ring([0, 180]), [1, 1]),
        (ring([30]), [1]),
        (to_spherical(np.vstack([np.eye(3), -np.eye(3)])), [1] * 6),
    ],
)
def test_weights_on_rings_and_tiny_grids(directions, parts):
    np.testing.assert_allclose(solid_angle_weights(directions), np.divide(parts, sum(parts)))


def test_interpolation_converges_at_second_order():
    targets, errors = scattered(200), []
    for step in (20, 10):
        mixing, covered = interpolation(grid(step), targets)
        assert covered.all()
        errors.append(np.abs(mixing @ vectors(grid(step)) - vectors(targets)).mean())
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.15)


def test_holes_and_the_space_beside_a_ring_are_not_covered():
    targets = np.array([[2, 0, 1], [5, 3, 1], [0, -40, 1], [0, -41, 1], [0, -90, 1], [200, 0, 1]])
    assert interpolation(grid(10, -40), targets)[1].tolist() == [True, True, True, False, False, True]
    assert interpolation(ring(range(0, 181, 10)), targets)[1].tolist() == [True, False, False, False, False, False]


def test_a_grid_of_two_planes_covers_those_and_nothing_between():
    directions = grid(10)[in_plane(grid(10), "median") | in_plane(grid(10), "horizontal")]
    covered = interpolation(directions, np.array([[0, 45, 1], [95, 0, 1], [90, 45, 1], [45, 45, 1]]))[1]
    assert covered.tolist() == [True, True, False, False]


def test_the_farthest_of_several_distances_is_taken():
    directions = np.vstack([grid(30, distance=0.3), grid(30, distance=2), grid(30, distance=1)])
    np.testing.assert_allclose(interpolation(directions, scattered(20))[0] @ directions[:, 2], 2)
