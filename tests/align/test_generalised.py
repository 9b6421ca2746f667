import morphops
import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from specimens import posed, shapes

from auricle.align.generalised import centroid_size, mirrored, procrustes
from auricle.align.handedness import hands
from auricle.align.missing import estimate_missing, placed_mean
from auricle.align.procrustes import fit_points
from auricle.core import InputError

BOTH = pytest.mark.parametrize("dimension", [2, 3])


@pytest.mark.parametrize(("name", "count", "dimension"), [("apes", 8, 2), ("brains", 24, 3)])
def test_real_coordinates_agree_with_morphops(data, name, count, dimension):
    table = np.loadtxt(data / "landmarks" / f"{name}.csv", delimiter=",", skiprows=1, usecols=range(2, 2 + dimension))
    points = table.reshape(-1, count, dimension)
    theirs = morphops.gpa(points, tol=1e-14, max_iters=50, no_reflect=True)["aligned"]
    # morphops ends on the mean of all but the last specimen, some 1e-5 from the optimum. Its own rotation finishes.
    theirs = morphops.rotate(theirs, theirs.mean(axis=0), no_reflect=True)["aligned"]
    ours = procrustes(points)
    turn = orthogonal_procrustes(theirs.mean(axis=0), ours.mean)[0]
    assert ours.converged and np.linalg.det(turn) > 0
    np.testing.assert_allclose(theirs @ turn, ours.aligned, rtol=0, atol=1e-6)


def test_a_plane_fit_is_the_regression_of_complex_numbers():
    source, target = posed(shapes(2, dimension=2, noise=3))
    z, w = (points @ [1, 1j] for points in (source, target))
    factor = np.vdot(z - z.mean(), w - w.mean()) / np.vdot(z - z.mean(), z - z.mean())
    for scale, slope in ((True, factor), (False, factor / abs(factor))):
        found = fit_points(source, target, scale=scale).apply(source) @ [1, 1j]
        np.testing.assert_allclose(found, w.mean() + slope * (z - z.mean()))


def test_plane_distances_and_tangents_follow_their_complex_formulas():
    points = posed(shapes(dimension=2, noise=2))
    fit = procrustes(points)
    z, mean = points @ [1, 1j], fit.mean @ [1, 1j]
    z -= z.mean(axis=1, keepdims=True)
    np.testing.assert_allclose(fit.sizes, np.linalg.norm(z, axis=1))
    np.testing.assert_allclose(fit.sizes, centroid_size(points))
    np.testing.assert_allclose(fit.distances, np.arccos(abs(z @ mean.conj()) / fit.sizes))
    np.testing.assert_allclose(np.linalg.norm(fit.tangent, axis=1), np.sin(fit.distances))
    np.testing.assert_allclose(fit.tangent.reshape(20, -1, 2) @ [1, 1j] @ mean.conj(), 0, atol=1e-12)


@BOTH
@pytest.mark.parametrize("scale", [True, False])
def test_pose_changes_no_shape_and_order_changes_nothing(dimension, scale):
    points = shapes(dimension=dimension)
    plain, moved = procrustes(points, scale=scale), procrustes(posed(points, resize=scale), scale=scale)
    np.testing.assert_allclose(moved.tangent @ moved.tangent.T, plain.tangent @ plain.tangent.T, atol=1e-8)
    np.testing.assert_allclose(centroid_size(moved.aligned), 1 if scale else centroid_size(points))
    backwards = procrustes(posed(points, resize=scale)[::-1], scale=scale)
    np.testing.assert_allclose(backwards.aligned[::-1], moved.aligned, atol=1e-8)
    assert np.abs(fit_points(plain.mean, points.mean(axis=0), scale=False).linear - np.eye(dimension)).max() < 1e-3


@BOTH
def test_mirrors_only_when_asked_and_then_keeps_the_hand_of_most(dimension):
    points = shapes(dimension=dimension)
    mixed = posed(np.concatenate([mirrored(points[:3]), points[3:]]))
    assert not procrustes(mixed).reflected.any() and procrustes(mixed).distances[:3].min() > 0.3
    fit = procrustes(mixed, reflect=True)
    assert np.flatnonzero(fit.reflected).tolist() == [0, 1, 2]
    np.testing.assert_allclose(fit.distances, procrustes(points).distances)
    assert hands(mixed, fit.mean).tolist() == [-1] * 3 + [1] * 17


def test_flat_specimens_have_no_clear_hand():
    flat = shapes(200, landmarks=5, noise=0) * [1, 1, 0] + np.random.default_rng(0).normal(0, 0.4, (200, 5, 3))
    assert (hands(flat, placed_mean(flat, reflect=True)) != 0).mean() < 0.05


def test_a_reference_is_fixed_and_distances_are_still_from_the_mean():
    points = posed(shapes())
    fit = procrustes(points, scale=False, reference=points[4])
    centred = points - points.mean(axis=1, keepdims=True)
    for own, found in zip(centred, fit.aligned, strict=True):
        np.testing.assert_allclose(found, own @ orthogonal_procrustes(own, centred[4])[0], atol=1e-9)
    distances = procrustes(points, reference=points[4]).distances
    np.testing.assert_allclose(distances, procrustes(points).distances, rtol=1e-2)


def test_a_weight_counts_as_repeating_the_point():
    points, repeats = posed(shapes(noise=2)), np.array([0, 1, 2, 3, 1, 1, 4, 1, 2])
    weighted, repeated = procrustes(points, weights=repeats), procrustes(points.repeat(repeats, axis=1))
    np.testing.assert_allclose(weighted.distances, repeated.distances)
    np.testing.assert_allclose(weighted.aligned.repeat(repeats, axis=1) * np.sqrt(9 / 15), repeated.aligned, atol=1e-9)


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "missing"), (0.1, "one place")])
def test_a_shape_that_is_none_is_named(value, cause):
    points = shapes()
    points[5] = value
    with pytest.raises(InputError, match=f"index 5 .*{cause}"):
        procrustes(points)


@BOTH
def test_estimates_are_those_of_the_spline_in_morphops(dimension):
    points, mean = posed(shapes(3, 12, dimension, noise=1)), shapes(1, 12, dimension, noise=0)[0]
    gapped = points.copy()
    gapped[1:, :2] = np.nan
    filled = estimate_missing(gapped, mean)
    for row in (1, 2):
        np.testing.assert_allclose(filled[row, :2], morphops.tps_warp(mean[2:], points[row, 2:], mean[:2]))
    np.testing.assert_array_equal(filled[~np.isnan(gapped)], points[~np.isnan(gapped)])


@BOTH
def test_one_shape_is_recovered_though_no_specimen_is_complete(dimension):
    points = posed(shapes(9, dimension=dimension, noise=0))
    gapped = points.copy()
    gapped[range(9), range(9)] = np.nan
    np.testing.assert_allclose(estimate_missing(gapped), points, atol=1e-8)


@pytest.mark.parametrize("height", [0, 1e-3])
def test_flat_or_coincident_landmarks_do_not_throw_an_estimate_far(height):
    mean = np.array([[0, 0, 0], [0, 0, 0], [9, 0, 0], [0, 9, 0], [9, 9, height], [4, 4, 6.0]])
    points = mean + np.random.default_rng(0).normal(0, 0.1, (5, 6, 3))
    points[:, 5] = np.nan
    assert np.abs(estimate_missing(points, mean)[:, 5] - mean[5]).max() < 0.4
