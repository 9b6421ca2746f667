import numpy as np
import pyefd
import pytest
from plane_shapes import bean, gap, lobed, outline_through, population, scrambled

from auricle.core import InputError, Outline
from auricle.descriptors.contours import contour_coefficients, contour_points, elliptic_coefficients, started_at
from auricle.descriptors.contours_faults import gap_share, tangled_share
from auricle.descriptors.contours_fit import fit_contours
from auricle.descriptors.contours_pose import family_guides, pose_outlines, procrustes_outline
from auricle.model.contour_space import ContourSpace


def test_a_regular_polygon_has_its_closed_form():
    m = np.arange(-12, 13)
    expected = np.where(m % 5 == 1, np.sinc(m / 5) ** 2, 0) + (m == 0) * (2 + 3j)
    pentagon = outline_through(np.exp(2j * np.pi * np.arange(5) / 5) + 2 + 3j)
    assert contour_coefficients(pentagon, 12) == pytest.approx(expected, abs=1e-13)


def test_coefficients_match_pyefd_on_uneven_points():
    points = bean().points[np.random.default_rng(0).random(200) < 0.4] + np.array([40, -7])
    closed, ours = np.vstack([points, points[:1]]), contour_coefficients(Outline(points), 40)
    assert elliptic_coefficients(ours) == pytest.approx(pyefd.elliptic_fourier_descriptors(closed, 40), abs=1e-12)
    assert (ours[40].real, ours[40].imag) == pytest.approx(pyefd.calculate_dc_coefficients(closed))


def test_a_square_is_rebuilt_with_an_error_that_falls_as_one_over_the_order():
    square = Outline(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]))
    errors = [gap(square, Outline(contour_points(contour_coefficients(square, n), 1024))) for n in (4, 8, 16)]
    assert np.divide(errors[:-1], errors[1:]) == pytest.approx([2, 2], rel=0.1)


def test_few_points_of_a_high_order_lie_on_the_curve():
    contour = contour_coefficients(bean(), 100)
    assert contour_points(contour, 16) == pytest.approx(contour_points(contour, 512)[::32])


@pytest.mark.parametrize("order", [0, 201, 2.5])
def test_an_order_out_of_range_is_refused(order):
    with pytest.raises(InputError, match="from 1 to 200"):
        contour_coefficients(bean(), order)


@pytest.mark.parametrize("waves", [{2: 0.4, 3: 1e-3}, {5: 0.2, 2: 1e-3}, {2: 1e-3, 3: 1e-3j}])
def test_the_start_and_turn_of_a_nearly_symmetric_contour_are_found(waves):
    target, random = contour_coefficients(lobed(waves), 20), np.random.default_rng(0)
    moved = started_at(target, random.uniform(0, 7, 30)) * np.exp(1j * random.uniform(0, 7, (30, 1)))
    assert np.abs(fit_contours(moved, target, rotate=True).apply(moved) - target).max() < 1e-8


def test_rolling_reversing_and_doubled_or_added_points_leave_the_vector_alone():
    space, points = ContourSpace.around([lobed({2: 0.2}), lobed({3: 0.1})]), bean().points
    halved = np.insert(points, 1, points[:2].mean(axis=0), axis=0)
    for same in (np.roll(points, 37, axis=0), points[::-1], points.repeat(2, axis=0), halved):
        assert space.encode(Outline(same)) == pytest.approx(space.encode(bean()), abs=1e-10)


def test_circles_average_to_the_circle_of_mean_radius_and_lie_their_radii_apart():
    circles = [Outline(np.roll(lobed({}, radius, 2000).points, 301 * radius, axis=0)) for radius in (1, 2, 6)]
    space = ContourSpace.around(circles)
    vectors = np.array([space.encode(circle) for circle in circles])
    for points in (space.decode(vectors.mean(axis=0)).points, space.template.points):
        assert np.linalg.norm(points, axis=1) == pytest.approx(3, rel=1e-5)
    assert np.linalg.norm(vectors[2] - vectors[0]) == pytest.approx(5, rel=1e-5)


@pytest.mark.parametrize(
    ("families", "spread"),
    [
        ([{2: 0.4, 3: 0.015}], 0.003),  # ellipses, a little blunter at one end
        ([{2: 0.004, 3: 0.01}], 0.002),  # so round that their long axes point anywhere
        ([{2: 0.3, 3: 0.1}, {2: 0.05j, 3: 0.2}, {4: 0.15, 5: 0.05}], 0.005),
    ],
)
def test_no_member_of_a_family_is_flipped(families, spread):
    random = np.random.default_rng(1)
    turns = np.exp(2j * np.pi * random.random(15 * len(families)))
    shapes = population(families, 15, spread)
    shapes = [outline_through(each.points @ [1, 1j] * turn) for each, turn in zip(shapes, turns, strict=True)]
    template = procrustes_outline(shapes)
    posed = pose_outlines(shapes, template, family_guides(shapes, template))
    firsts = np.array([each.outline.points[0] @ [1, 1j] for each in posed]).reshape(len(families), -1)
    assert np.abs(np.angle(firsts / firsts.mean(axis=1, keepdims=True))).max() < np.radians(20)


def test_one_cloud_has_no_families_and_two_have_their_own_means():
    cloud, two = population([{}], 30, 0.01), population([{2: 0.3}, {3: 0.2}], 10, 0.01)
    assert len(family_guides(cloud, procrustes_outline(cloud))) == 0
    assert len(family_guides(two, procrustes_outline(two))) == 2


def test_a_pose_does_not_depend_on_the_one_given():
    template, random = procrustes_outline(population([{2: 0.3, 3: 0.1}], 5, 0.03)), np.random.default_rng(0)
    first, second = pose_outlines([bean(), scrambled(bean(), random, 7)], template)
    assert gap(first.outline, second.outline) < 1e-8
    assert second.size == pytest.approx(7 * first.size)
    assert pose_outlines([lobed({}, 3, 2000)], template)[0].size == pytest.approx(3, rel=1e-5)


def test_tangles_and_gaps_are_measured():
    assert tangled_share(lobed({7: 0.6})) == 0
    assert tangled_share(Outline(np.tile(bean().points, (2, 1)))) == pytest.approx(1)
    bow = Outline(np.array([[-2, -2], [1, 1], [1, -1], [-2, 2]]))  # of areas 4 and 1
    assert tangled_share(bow) == pytest.approx(0.2, abs=0.01)
    assert gap_share(bow) == 0
    assert gap_share(Outline(lobed({}).points[:101])) == pytest.approx(2 / (2 + np.pi), rel=1e-3)
