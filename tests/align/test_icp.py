import numpy as np
import pytest
import small_gicp
import trimesh
from scan_shapes import crown, cube
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from auricle.align.icp import icp
from auricle.core import InputError, Surface, Transform
from auricle.io.meshes import read_surface

CAP = crown(40)
POSE = Transform.of(Rotation.from_rotvec([0.1, -0.15, 0.12]).as_matrix(), [2, -1, 2])
methods = pytest.mark.parametrize("method", ["plane", "point"])


def sample(surface, count, seed=0):
    mesh = trimesh.Trimesh(surface.vertices, surface.faces, process=False)
    return np.array(trimesh.sample.sample_surface(mesh, count, seed=seed)[0])


def error(found, truth, pose=POSE):
    return np.linalg.norm(found.transform.apply(pose.apply(truth)) - truth, axis=1).max()


@methods
@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-3, 0), (1, 1e6)])
def test_a_moved_cloud_goes_back_in_any_unit_and_place(method, unit, origin):
    points, frame = sample(CAP, 4000), Transform.of(unit, origin)
    found = icp(frame.apply(POSE.apply(points))[::-1], frame.apply(points), method=method)
    assert found.converged
    assert error(found, frame.apply(points), frame @ POSE @ frame.inverse()) < 1e-4 * unit
    assert found.rms < 1e-4 * unit


@methods
def test_a_target_surface_counts_between_its_vertices(method):
    points = sample(cube(shift=-15), 500)
    found = icp(POSE.apply(points), cube(shift=-15), method=method)
    assert found.converged
    assert error(found, points) < 1e-4


def test_unused_vertices_of_a_source_play_no_part():
    source = Surface(np.vstack([CAP.vertices, [500, 0, 0]]), CAP.faces)
    assert error(icp(POSE.apply(source), CAP), CAP.vertices) < 1e-4


def test_planes_beat_points_on_different_samples_and_the_rms_is_that_of_the_pose():
    points, target = sample(CAP, 4000, 1), sample(CAP, 4000, 2)
    plane, point = (icp(POSE.apply(points), target, method=method) for method in ("plane", "point"))
    assert error(plane, points) < min(0.01, error(point, points))
    for found in (plane, point):
        distances = KDTree(target).query(found.transform.apply(POSE.apply(points)))[0]
        assert found.converged
        assert found.rms == pytest.approx(np.sqrt(np.mean(distances**2)), rel=1e-3)


def test_one_step_from_point_to_point_is_the_svd_fit_to_the_nearest_points():
    points, target = POSE.apply(sample(CAP, 200, 1)), sample(CAP, 300, 2)
    feet = target[KDTree(target).query(points)[1]]
    turn = Rotation.align_vectors(feet - feet.mean(axis=0), points - points.mean(axis=0))[0]
    found = icp(points, target, method="point", max_iterations=1)
    np.testing.assert_allclose(found.transform.apply(points), turn.apply(points - points.mean(0)) + feet.mean(0))
    assert (found.converged, found.iterations) == (False, 1)


def test_point_to_point_ends_where_small_gicp_does():
    points, target = POSE.apply(sample(CAP, 300, 1)), sample(CAP, 300, 2)
    found = icp(points, target, method="point")
    fixed = small_gicp.PointCloud(target)
    options = {"registration_type": "ICP", "max_correspondence_distance": 100}
    peer = small_gicp.align(
        fixed, small_gicp.PointCloud(points), small_gicp.KdTree(fixed), found.transform.matrix, **options
    )
    np.testing.assert_allclose(found.transform.matrix, peer.T_target_source, atol=1e-5)


@methods
@pytest.mark.parametrize("as_cloud", [False, True])
def test_trimming_ignores_the_part_that_the_target_lacks(method, as_cloud):
    points = sample(CAP, 1500)
    target = points[points[:, 0] < 15] if as_cloud else CAP.subset(CAP.face_centres[:, 0] < 15)
    assert error(icp(POSE.apply(points), target, method=method, max_iterations=30), points) > 1
    found = icp(POSE.apply(points), target, method=method, overlap=0.7)
    assert found.converged
    assert error(found, points) < 1e-3


@methods
def test_a_mirror_image_is_not_mirrored_back(method):
    points = np.random.default_rng(0).normal(size=(50, 3)) * [20, 0.5, 10]
    found = icp(Transform.mirror().apply(points), points, method=method)
    np.testing.assert_allclose(found.transform.linear.T @ found.transform.linear, np.eye(3), atol=1e-12)
    assert not found.transform.mirrors
    assert found.rms > 0.5


def test_a_flat_shape_is_also_aligned_within_its_plane():
    points = np.random.default_rng(0).uniform(-20, 20, (100, 3)) * [1, 0.5, 0]
    found = icp(POSE.apply(points), points)
    assert found.converged
    assert error(found, points) < 1e-3


@methods
def test_a_start_reaches_a_distant_pose_even_if_it_was_rounded(method):
    far = Transform.of(Rotation.from_rotvec([2, 1, 0]).as_matrix(), [100, 0, 50])
    points, start = sample(CAP, 500), Transform((POSE @ far.inverse()).matrix.round(4))
    assert error(icp(far.apply(points), points, method=method, start=start), points, far) < 1e-4


def test_different_real_ears_settle(data):
    source, target = (read_surface(data / "pair" / f"{name}_large.ply") for name in ("source", "target"))
    onto_surface, onto_cloud = icp(POSE.apply(source), target), icp(source, target.vertices)
    assert onto_surface.converged
    assert onto_cloud.converged
    assert error(onto_surface, onto_cloud.transform.apply(source.vertices), POSE @ onto_cloud.transform.inverse()) < 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": np.zeros((5, 2))}, r"the source must be .* not \(5, 2\)"),
        ({"target": np.zeros((0, 3))}, "the target must be"),
        ({"target": [[0, 0, 0], [1, np.nan, 0], [0, 1, 0]]}, "point 1 of the target is not finite"),
        ({"method": "planes"}, "'plane' or 'point'"),
        ({"overlap": 70}, "overlap"),
        ({"overlap": 0}, "overlap"),
        ({"max_iterations": 0}, "at least 1"),
        ({"start": Transform.mirror()}, "only turn and shift"),
        ({"start": Transform.of(2.0)}, "only turn and shift"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        icp(**{"source": CAP, "target": CAP, **arguments})
