import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation
from solids import joined
from tubes import BENDS, ball, cloud_of, swept

from auricle.anatomy.canal import Canal, measure_canal
from auricle.core import InputError, Transform
from auricle.io.archives import from_arrays, to_arrays
from auricle.io.meshes import read_surface
from auricle.synth.impressions import draw_impression, typical_impression

PLACES, ANGLES = np.abs(BENDS).T


@pytest.fixture(scope="module")
def whole():
    return measure_canal(swept().surface)


def assert_true_to(tube, canal, area=0.03, bend=1.0):
    places = tube.places_of(canal.centreline)
    assert 0 < places[0] < 2.5
    assert np.diff(places) == pytest.approx(1, abs=0.1)
    assert canal.areas == pytest.approx(np.interp(places, tube.places, tube.areas), rel=area)
    assert np.linalg.norm(canal.bend_points - tube.centre_at(PLACES), axis=1).max() < bend


def test_a_clean_canal_has_its_true_sections_and_bends(whole):
    tube = swept()
    assert_true_to(tube, whole, area=0.005, bend=0.15)
    assert whole.positions.tolist() == list(range(int(whole.length) + 1))
    assert whole.major / whole.minor == pytest.approx(1.4, rel=0.01)
    assert whole.bend_angles == pytest.approx(ANGLES, abs=1.5)
    entrance = tube.places_of(whole.centreline[:1])[0]
    assert whole.bend_positions + entrance == pytest.approx(PLACES, abs=0.15)
    assert whole.length + entrance == pytest.approx(24, abs=0.3)


def test_pose_hand_and_numbering_do_not_matter(whole):
    pose = Transform.of(Rotation.from_rotvec([1, -2, 0.5]).as_matrix(), [300, -80, 1000]) @ Transform.mirror()
    canal = measure_canal(pose.apply(swept().surface.shuffled(np.random.default_rng(0)).flipped()))
    assert canal.centreline[:20] == pytest.approx(pose.apply(whole.centreline[:20]), abs=0.4)
    assert canal.bend_points == pytest.approx(pose.apply(whole.bend_points), abs=0.1)
    assert canal.bend_angles == pytest.approx(whole.bend_angles, abs=1)


@pytest.mark.parametrize(("length", "bends"), [(7, 0), (11, 1), (14.4, 1), (19.2, 2)])
def test_the_cut_moves_neither_the_entrance_nor_the_bends_before_it(whole, length, bends):
    canal = measure_canal(swept(length, tip=0.3).surface)
    assert canal.centreline[0] == pytest.approx(whole.centreline[0], abs=0.4)
    assert canal.bend_points[:bends] == pytest.approx(whole.bend_points[:bends], abs=0.2)
    for values in (canal.bend_points, canal.bend_positions, canal.bend_angles):
        assert np.isnan(values[bends:]).all()


@pytest.mark.parametrize("tip", [0, 0.3, 1])
def test_a_cap_is_left_out(tip):
    tube = swept(tip=tip)
    canal = measure_canal(tube.surface)
    assert_true_to(tube, canal, area=0.015)
    assert 22 < canal.length < 24


@pytest.mark.parametrize(("count", "noise"), [(2000, 0.05), (20_000, 0.2)])
def test_noisy_clouds(count, noise):
    tube = swept(tip=0.2)
    assert_true_to(tube, measure_canal(cloud_of(tube.surface, count, noise)))


def test_a_hole_spikes_and_a_loose_hair():
    tube, random = swept(tip=0.2), np.random.default_rng(0)
    vertices = np.array(tube.surface.vertices)
    vertices[random.choice(len(vertices), 25)] += random.normal(scale=2, size=(25, 3))
    wall = tube.surface.with_vertices(vertices)
    wall = wall.subset(np.linalg.norm(wall.face_centres - tube.surface.vertices[56 * 58], axis=1) > 3)
    hair = Transform.of(0.2, [18, 0, 0]).apply(swept(60, bends=(), bowl=False, around=16, step=2).surface)
    assert_true_to(tube, measure_canal(joined(wall, hair)))


def test_a_mesh_of_a_few_long_faces_has_its_polygon_s_area():
    prism = swept(area=lambda places: 40 + 0 * places, bends=(), ratio=1, bowl=False, around=12, step=24).surface
    untwisted = prism.with_vertices(np.vstack([prism.vertices[:12], prism.vertices[:12] + np.array([0, 0, 24])]))
    canal = measure_canal(untwisted)
    assert canal.areas == pytest.approx(40 * 3 / np.pi, rel=0.02)  # its circle has 4.7 % more
    assert np.isnan(canal.bend_angles).all()


def test_a_lone_bend_is_named_by_the_guide_or_else_by_its_depth(whole):
    assert np.isnan(measure_canal(swept(bends=BENDS[1:]).surface).bend_angles).tolist() == [True, False]
    early = swept(bends=BENDS[:1]).surface
    assert np.isnan(measure_canal(early).bend_angles).tolist() == [False, True]
    guide = replace(whole, bend_points=whole.bend_points[::-1])
    assert np.isnan(measure_canal(early, guide).bend_angles).tolist() == [True, False]


@pytest.mark.parametrize("guided", [True, False])
@pytest.mark.parametrize("length", [24, 14])
def test_a_sharper_curve_at_the_entrance_is_not_taken_for_a_bend(whole, guided, length):
    tube = swept(length, bends=((-3, 35), (2.4, -55), (7.5, 40), (16, -30)), area=lambda places: 24 + 0 * places)
    canal = measure_canal(tube.surface, whole if guided else None)
    places = canal.bend_positions + tube.places_of(canal.centreline[:1])[0]
    assert places == pytest.approx([7.5, 16 if length > 20 else np.nan], abs=1, nan_ok=True)


def test_a_bend_that_turns_against_the_guide_s_is_not_reported(whole):
    canal = measure_canal(swept(bends=((6, -25),)).surface, whole)
    assert np.isnan(canal.bend_angles).all()


def test_a_guide_keeps_the_entrance_out_of_a_canal_that_flares_at_its_first_bend(whole):
    tube = swept(area=lambda places: np.pi * np.interp(places, [0, 4.5, 7.2, 24], [4.4, 4.3, 3, 2.8]) ** 2, bowl=False)
    assert tube.places_of(measure_canal(tube.surface).centreline[:1])[0] > 6
    canal = measure_canal(tube.surface, whole)
    assert tube.places_of(canal.centreline[:1])[0] < 3.5
    assert canal.bend_points == pytest.approx(tube.centre_at(PLACES), abs=1)


def test_a_guide_that_is_misplaced_along_the_canal_does_not_move_the_entrance(whole):
    moved = replace(
        whole, centreline=whole.centreline + np.array([0, 0, 3]), bend_points=whole.bend_points + np.array([0, 0, 3])
    )
    assert measure_canal(swept().surface, moved).centreline[0] == pytest.approx(whole.centreline[0], abs=0.4)


def test_a_guide_that_is_off_gives_the_same_canal_and_one_far_away_gives_none(whole):
    surface = swept().surface
    canal = measure_canal(surface, replace(whole, centreline=whole.centreline + np.array([2.5, -2, 1])))
    assert canal.centreline[:20] == pytest.approx(whole.centreline[:20], abs=0.4)
    with pytest.raises(InputError, match="no tube where the others have one"):
        measure_canal(surface, replace(whole, centreline=whole.centreline + 60))


def test_made_up_impressions_match_their_truth():
    guide = measure_canal(typical_impression())
    for number, fault in enumerate([False, "holes", "spikes", "debris"] * 2):
        made_up = draw_impression(number, faults=fault)
        truth = made_up.canal
        canal = measure_canal(made_up.transform.inverse().apply(made_up.surface), guide if number % 3 else None)
        assert np.linalg.norm(canal.centreline[0] - truth.centreline[0]) < 2.5
        distances = np.linalg.norm(canal.centreline[:, None] - truth.centreline, axis=2)
        within = distances.min(axis=1) < 0.2
        assert within.sum() > made_up.depth - 4
        assert canal.areas[within] == pytest.approx(truth.areas[distances.argmin(axis=1)[within]], rel=0.03)
        seen = truth.bend_positions < made_up.depth - 4
        assert np.linalg.norm(canal.bend_points - truth.bend_points, axis=1)[seen].max() < 1


def test_a_pointed_corner_of_a_closed_concha_is_not_taken_for_the_canal():
    made_up = draw_impression(87, seed=1, faults=False)
    assert made_up.closed
    entrance = made_up.transform.apply(made_up.canal.centreline[0])
    assert np.linalg.norm(measure_canal(made_up.surface).centreline[0] - entrance) < 2.5


def test_tubes_with_the_areas_of_real_canals(data, whole):
    table = np.loadtxt(data / "canal_area_functions.csv", delimiter=",", skiprows=1)
    for subject in (1, 2, 4, 5, 6, 7, 8, 9, 10):  # the third has a ledge at 3 mm, which is taken for its entrance
        _, positions, areas = table[table[:, 0] == subject].T
        tube = swept(20, PchipInterpolator(positions, areas))
        assert_true_to(tube, measure_canal(tube.surface, whole))


def test_a_canal_is_stored_with_its_missing_bend():
    canal = measure_canal(swept(11).surface)
    np.testing.assert_equal(vars(from_arrays(Canal, to_arrays(canal))), vars(canal))
    with pytest.raises(InputError, match="areas must have shape"):
        replace(canal, areas=canal.areas[1:])


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: ball(5), "nowhere does its wall close"),
        (lambda: ball(8, upto=1.9), "no tube"),
        (lambda: ball(5).with_vertices(ball(5).vertices * [1, 1, 2]), "runs along a line for only"),
        (lambda: swept(4.4).surface, "no tube"),
        (lambda: Transform.of(4.0).apply(swept().surface), "and an ear canal is 2 to 14 mm"),
        (lambda: Transform.of(0.001).apply(swept().surface), "and an ear canal is 2 to 14 mm"),
        (lambda: np.ones((300, 3)), "no tube"),
        (lambda: np.ones((30, 3)), "has 30 points"),
        (lambda: np.full((300, 3), np.nan), "finite numbers"),
    ],
)
def test_what_is_no_canal_is_refused_with_the_reason(make, reason):
    with pytest.raises(InputError, match=reason):
        measure_canal(make())


def test_real_pinnae_are_refused_though_their_rims_are_rolled(data):
    paths = sorted((data / "ears").glob("*.ply"))
    assert len(paths) == 9
    for path in paths:
        with pytest.raises(InputError, match="no tube"):
            measure_canal(read_surface(path))


def test_real_conchae_are_refused(data):
    for head, microphone in json.loads((data / "heads" / "microphones.json").read_text()).items():
        ear = read_surface(data / "ears" / f"{head.split('_')[0]}_{microphone['ear'][0].upper()}.ply")
        with pytest.raises(InputError, match="no tube"):
            measure_canal(ear.subset(np.linalg.norm(ear.face_centres - microphone["point_mm"], axis=1) < 16))
