from dataclasses import replace

import numpy as np
import pytest
from references import sphere
from scan_shapes import crown, molar
from surface_checks import closest, gaps_both_ways, random_pose, sharpest_turn

import auricle
from auricle import Landmarks, MatchOptions, Surface, Transform
from auricle.synth.ears import TRAITS, ear_with, typical_ear


@pytest.fixture(scope="module")
def pair():
    """Two made-up ears with one numbering, so that each vertex's true place is known."""
    return typical_ear(2.0), ear_with(dict.fromkeys(TRAITS, 1.2), 2.0)


@pytest.fixture(scope="module")
def plain(pair):
    return auricle.match(*pair, align=False)


@pytest.fixture(scope="module")
def real(data):
    def matched(size):
        source, target = (data / "pair" / f"{name}_{size}.ply" for name in ("source", "target"))
        return auricle.read_surface(source), auricle.read_surface(target), auricle.match(source, target, align=False)

    return {size: matched(size) for size in ("small", "large")}


def test_the_real_pairs_match_closely(real):
    small, large = (gaps_both_ways(found.surface, target) for _, target, found in real.values())
    assert small.mean() <= 0.22 and np.percentile(small, 95) <= 0.70
    assert large.mean() <= 0.17
    assert all(found.quality.converged and found.quality.folds == 0 for _, _, found in real.values())


@pytest.mark.parametrize("size", ["small", "large"])
def test_a_real_match_is_a_well_resolved_diffeomorphism(real, size):
    source, _, found = real[size]
    flow, points = found.deformation, source.vertices
    doubled = replace(flow, steps=2 * flow.geodesic.steps)
    assert np.linalg.norm(doubled.apply(points) - found.surface.vertices, axis=1).max() <= 0.05
    assert np.linalg.norm(flow.inverse().apply(found.surface.vertices) - points, axis=1).max() <= 0.05
    jacobians = np.stack([flow.apply(points + step) - flow.apply(points - step) for step in 0.05 * np.eye(3)], 1) / 0.1
    assert np.linalg.det(jacobians).min() > 0


def test_two_very_different_real_ears_converge(data):
    quality = auricle.match(data / "ears" / "P067_L.ply", data / "ears" / "tub_R.ply").quality
    assert quality.converged and quality.error_mean < 0.1


def test_a_crease_that_the_target_lacks_is_not_crushed(data):
    quality = auricle.match(data / "ears" / "P067_L.ply", data / "ears" / "P143_L.ply").quality
    assert quality.folds < 20 and quality.error_mean < 0.1


@pytest.mark.parametrize("options", [{}, {"kernel": "gaussian"}, {"data_term": "varifolds"}])
def test_vertices_land_on_the_target_near_their_true_places(pair, options):
    source, target = pair
    laid = auricle.match(source, target, align=False, options=MatchOptions(**options)).surface
    assert gaps_both_ways(laid, target).mean() < gaps_both_ways(source, target).mean() / 8
    before, after = (np.linalg.norm(shape.vertices - target.vertices, axis=1).mean() for shape in (source, laid))
    assert after < 0.6 * before


def test_a_momentum_on_every_vertex_gives_the_same_match(pair, plain):
    dense = auricle.match(*pair, align=False, options=MatchOptions(control_spacing=0))
    assert len(dense.deformation.controls) == len(pair[0].vertices) > 5 * len(plain.deformation.controls)
    assert gaps_both_ways(dense.surface, plain.surface).mean() < 0.05
    assert np.linalg.norm(dense.surface.vertices - plain.surface.vertices, axis=1).mean() < 0.4


@pytest.mark.parametrize("mirror", [False, True])
def test_the_result_lies_in_the_targets_frame_and_unit(pair, tmp_path, mirror):
    source, target = pair
    frame = Transform.of(1e-3) @ random_pose(1) @ (Transform.mirror() if mirror else Transform())
    auricle.write_surface(tmp_path / "source.ply", (Transform.of(0.1) @ random_pose(2)).apply(source))
    auricle.write_surface(tmp_path / "target.ply", frame.apply(target))
    found = auricle.match(tmp_path / "source.ply", tmp_path / "target.ply", tmp_path / "out.ply")
    laid = frame.inverse().apply(auricle.read_surface(tmp_path / "out.ply"))
    assert found.mirrors == mirror
    assert np.array_equal(laid.faces, source.faces)
    assert np.median(gaps_both_ways(laid, target)) < 0.1
    assert np.linalg.norm(laid.vertices - target.vertices, axis=1).mean() < 1.5
    stored = auricle.read_surface(tmp_path / "source.ply")
    np.testing.assert_allclose(found.apply(stored.vertices), found.surface.vertices, atol=1e-8)


def test_unused_and_coincident_vertices_keep_their_numbers(pair, plain, tmp_path):
    source, target = pair
    faces = source.faces + 2
    faces.flat[np.flatnonzero(faces == 12)[0]] = 1
    untidy = Surface(np.vstack([[0, 30, 0], source.vertices[10], source.vertices]), faces)
    auricle.write_surface(tmp_path / "source.ply", untidy)
    laid = auricle.match(tmp_path / "source.ply", target, align=False).surface
    assert np.array_equal(laid.faces, faces) and len(laid.vertices) == len(untidy.vertices)
    assert np.array_equal(laid.vertices[1], laid.vertices[12])
    assert np.linalg.norm(laid.vertices[2:] - plain.surface.vertices, axis=1).mean() < 0.1


@pytest.mark.parametrize("offset", [2.0, -2.0])
@pytest.mark.parametrize("data_term", ["currents", "varifolds"])
def test_no_point_of_a_thin_plate_lands_on_its_back(offset, data_term):
    ball = sphere(1.0, 4000)
    plate = ball.with_vertices(np.column_stack([20 * ball.vertices[:, :2], 0.75 * np.tanh(6 * ball.vertices[:, 2])]))
    target = Transform.of(shift=[0, 0, offset]).apply(plate)
    options = MatchOptions(kernel_width=10, data_term=data_term)
    laid = auricle.match(plate, target, align=False, options=options).surface
    distances, _, feet = closest(laid.vertices, target)
    on_a_face = np.abs(plate.vertices[:, 2]) > 0.5
    assert np.array_equal(np.sign(feet[on_a_face, 2] - offset), np.sign(plate.vertices[on_a_face, 2]))
    assert distances.mean() < 0.1


def test_a_tighter_crop_does_not_drag_the_match(pair):
    source = pair[0]
    target = source.subset(np.linalg.norm((source.face_centres - [-8, 0, 3])[:, ::2], axis=1) < 36)
    assert target.area < 0.8 * source.area
    moves = np.linalg.norm(auricle.match(source, target).surface.vertices - source.vertices, axis=1)
    assert moves.mean() < 0.3 and moves.max() < 1


def test_a_small_shape_gets_a_kernel_of_its_size():
    source, target = (Transform.of(0.15).apply(crown(41, pit)) for pit in (4, 12))
    found = auricle.match(source, target, align=False)
    assert found.deformation.kernel.width < 2
    inner = np.abs(source.vertices[:, :2] / [4.5, 3]).max(axis=1) < 0.9  # a rim is free to slide
    assert closest(found.surface.vertices[inner], target)[0].max() < 0.05
    assert sharpest_turn(found.surface) < 45


@pytest.mark.parametrize("scale", [0.1, 10])
def test_a_source_of_quite_another_size_matches_as_closely(scale):
    source, target = molar(0), molar(3)
    found = auricle.match(Transform.of(scale).apply(source), target)
    assert closest(target.vertices, found.surface)[0].mean() < 0.03
    assert np.linalg.norm(found.surface.vertices - target.vertices, axis=1).mean() < 0.5


def test_landmarks_settle_the_pose_of_a_symmetrical_shape():
    shape, half_turn = crown(), Transform.of(np.diag([-1.0, -1.0, 1.0]))
    own = Landmarks(shape.vertices[[20, 57, 112, 140, 190]])
    found = auricle.match(shape, shape, landmarks=(own, half_turn.apply(own)))
    assert np.linalg.norm(found.surface.vertices - half_turn.apply(shape.vertices), axis=1).max() < 0.5


def test_an_input_is_never_overwritten(pair, tmp_path):
    auricle.write_surface(tmp_path / "ear.ply", pair[0])
    with pytest.raises(auricle.InputError, match="is an input"):
        auricle.match(tmp_path / "ear.ply", pair[1], tmp_path / "ear.ply")
