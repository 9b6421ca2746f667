import numpy as np
import pytest
import trimesh

from auricle.anatomy.extremes import curvature_extremes, height_extremes
from auricle.anatomy.semilandmarks import points_along, points_over
from auricle.core import InputError, Landmarks, Surface

BALL = trimesh.creation.icosphere(4)
SPHERE = Surface(BALL.vertices, BALL.faces)
ANGLES = 2 * np.pi * np.linspace(0, 1, 2000, endpoint=False) ** 1.5  # uneven, so that counting points will not do
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
VARIANTS = pytest.mark.parametrize(
    "variant",
    [lambda x: x, lambda x: x[::-1], lambda x: np.roll(x, 700, axis=0), lambda x: np.vstack([x[:9], x[8:], x[:1]])],
    ids=["plain", "reversed", "rolled", "doubled"],
)


def on_circle(degrees):
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def test_highest_and_lowest_points():
    found = height_extremes(CIRCLE * [3, 1], [1, 1])
    np.testing.assert_allclose(found.points, np.outer([1, -1], [9, 1]) / np.sqrt(10), atol=0.01)
    np.testing.assert_allclose(height_extremes(SPHERE, [0, 0, -2]).points[:, 2], [-1, 1])


@VARIANTS
def test_tips_and_pits_of_a_flower(variant):
    flower = variant(CIRCLE * (1 + 0.3 * np.cos(3 * ANGLES))[:, None])
    for concave, expected in ((False, 1.3 * on_circle([0, 120, 240])), (True, 0.7 * on_circle([60, 180, 300]))):
        found = curvature_extremes(flower, 3, concave=concave).points
        assert np.linalg.norm(found[:, None] - expected, axis=2).min(axis=0).max() < 0.01
    with pytest.raises(InputError, match="only 3 pits"):
        curvature_extremes(flower, 4, concave=True)


def test_the_sharpest_bend_of_an_open_curve_in_space():
    x = np.linspace(-1, 2, 500)
    found = curvature_extremes(np.column_stack([x, 0.6 * x**2, 0.8 * x**2]), 1, closed=False)
    np.testing.assert_allclose(found.points, 0, atol=0.01)


def test_bumps_and_dents_of_an_open_surface_come_sharpest_first():
    places, heights = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]]), [0.2, 0.1, -0.2]
    lift = np.exp(-((SPHERE.vertices[:, None] - places) ** 2).sum(axis=2) / 0.06) @ heights
    bumpy = SPHERE.with_vertices(SPHERE.vertices * (1 + lift[:, None])).subset(SPHERE.face_centres[:, 2] > -0.6)
    np.testing.assert_allclose(curvature_extremes(bumpy, 2).points, [[0, 0, 1.2], [1.1, 0, 0]], atol=1e-6)
    np.testing.assert_allclose(curvature_extremes(bumpy, 1, concave=True).points, [[0, 0.8, 0]], atol=1e-6)


@VARIANTS
@pytest.mark.parametrize(
    ("anchors", "expected"),
    [([30], [30, 210]), ([30, 120], [30, 75, 120, 255]), ([30, -60, 120], [30, -15, -60, 210, 120, 75])],
)
def test_points_around_an_outline(variant, anchors, expected):
    found = points_along(variant(CIRCLE), Landmarks(on_circle(anchors)), 1, closed=True)
    np.testing.assert_allclose(found.points, on_circle(expected), atol=1e-4)


def test_points_along_an_open_outline_are_named_after_their_anchors():
    found = points_along([[0, 0], [4, 0], [4, 4]], Landmarks([[4, 3], [1, 0]], ("a", "b")), 2)
    np.testing.assert_allclose(found.points, [[4, 3], [4, 1], [3, 0], [1, 0]])
    assert found.names == ("a", "a-b 1", "a-b 2", "b")
    with pytest.raises(InputError, match="one after another"):
        points_along(CIRCLE, Landmarks(on_circle([0, 180, 90, 270])), 1, closed=True)


def test_points_on_a_sphere_follow_the_great_circle():
    axes = np.array([[1, 2, 2], [2, 1, -2]]) / 3
    expected = on_circle(np.linspace(10, 130, 7)) @ axes
    np.testing.assert_allclose(points_along(SPHERE, Landmarks(expected[[0, -1]]), 5).points, expected, atol=0.005)


def test_a_path_goes_round_a_thin_wall():
    plate = trimesh.creation.box([20, 40, 1]).subdivide().subdivide().subdivide()
    found = points_along(Surface(plate.vertices, plate.faces), Landmarks([[6, 1, 0.5], [6, 4, -0.5]]), 2).points
    np.testing.assert_allclose(found[1:3], [[9, 2, 0.5], [9, 3, -0.5]], atol=0.1)


def test_a_grid_over_an_octant():
    found = points_over(SPHERE, Landmarks(np.eye(3)[[2, 0, 1]], ("top", "x", "y")), 1)
    assert found.names == ("top", "1.0", "1.1", "x", "2.1", "y")
    expected = np.array([[0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    np.testing.assert_allclose(found.points, expected / np.linalg.norm(expected, axis=1)[:, None], atol=0.01)


def test_anchors_on_separate_parts_are_named():
    caps = SPHERE.subset(abs(SPHERE.face_centres[:, 2]) > 0.5)
    with pytest.raises(InputError, match=r"landmarks n and s: .* not joined"):
        points_along(caps, Landmarks([[0, 0, 1], [0, 0, -1]], ("n", "s")), 1)
