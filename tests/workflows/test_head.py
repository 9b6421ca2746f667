import json
import sys

import numpy as np
import pytest
from open_canals import with_open_canal
from PIL import Image
from references import sphere
from solids import assert_solid, named_place
from surface_checks import closest, random_pose

from auricle import read_surface, synth_head, write_surface
from auricle.cli.main import main
from auricle.core import AuricleError, InputError, Transform
from auricle.mesh.mending import Mended, mended
from auricle.mesh.splitting import edge_lengths
from auricle.report.microphones import MARK, write_microphone_picture
from auricle.workflows.head import PINNA_EDGE, prepare_head
from auricle.workflows.microphones import given_microphones

BALL = sphere(87.5, 2562)
POLE = (0, 87.5, 0)


@pytest.fixture(scope="module")
def head():
    return synth_head(seed=1, torso=False)


def degrees_turned(transform):
    return np.degrees(np.arccos(min((np.trace(transform.linear) / transform.scale - 1) / 2, 1)))


def mean_edge(surface, chosen):
    return np.average(edge_lengths(surface).mean(axis=1), weights=surface.face_areas * chosen)


def test_as_given_the_patch_is_the_nearest_face(tmp_path):
    write_surface(tmp_path / "ball.ply", Transform.of(1e-3).apply(BALL))
    face = BALL.face_centres[:, 1].argmin()
    prepared = prepare_head(tmp_path / "ball.ply", right=BALL.face_centres[face] / 1e3, remesh=None, max_frequency=4000)
    (ear,) = prepared.ears
    assert (ear.ear, ear.patch.tolist()) == ("right", [face])
    np.testing.assert_allclose(ear.surface.vertices, BALL.vertices, atol=1e-9)
    np.testing.assert_allclose(prepared.transform.linear, 1e3 * np.eye(3))
    assert prepared.remarks == ("taken to be in m, from its size",)


@pytest.mark.parametrize(("frequency", "places"), [(7000, []), (11_000, ["near"]), (20_000, ["near", "away"])])
def test_a_coarse_mesh_is_remarked_on(frequency, places):
    remarks = prepare_head(BALL, left=POLE, remesh=None, max_frequency=frequency).remarks
    assert len(remarks) == len(places)
    for remark, where in zip(remarks, places, strict=True):
        assert where in remark
        assert (np.linalg.norm(named_place(remark) - POLE) < 40) == (where == "near")


def test_an_odd_frame_is_remarked_on():
    shifted = Transform.of(shift=(0, -200, 0))
    remarks = prepare_head(shifted.apply(BALL), left=(0, -108, 0), remesh=None, max_frequency=100).remarks
    for remark, words in zip(remarks, ("from the surface", "other side", "outside the head"), strict=True):
        assert words in remark


@pytest.mark.parametrize(
    ("surface", "options", "words"),
    [
        (BALL, {"left": None}, "no ears.*--left"),
        (BALL, {"left": (0, 0.0875, 0)}, r"8\d\.\d mm from the surface"),
        (BALL, {"left": (0, np.nan, 0)}, "three finite numbers"),
        (BALL, {"unit": "m"}, "check --unit"),
        (Transform.of(0.5).apply(BALL), {}, "state the unit"),
        (BALL, {"max_frequency": 0}, "positive"),
        (BALL, {"max_frequency": 1e6}, "3,000,000 faces"),
        (BALL, {"remesh": "fine"}, "graded or uniform"),
        (BALL.subset(BALL.face_centres[:, 1] < 83), {}, "too near the left ear"),
    ],
)
def test_refusals(surface, options, words):
    with pytest.raises(InputError, match=words):
        prepare_head(surface, **{"left": POLE, "max_frequency": 1000, **options})


def test_refinement_halves_the_edges_and_keeps_the_patch():
    ears = [prepare_head(BALL, left=POLE, max_frequency=8000, refinement=r).ears[0] for r in (1, 2)]
    for refinement, ear in enumerate(ears, 1):
        far = ear.surface.face_centres[:, 1] < 50
        assert mean_edge(ear.surface, far) == pytest.approx(343 / 8 / 4 / refinement, rel=0.15)
        assert ear.surface.face_areas[ear.patch].sum() == pytest.approx(np.pi, rel=0.1)


def test_no_refinement_makes_edges_too_long_for_the_frequency():
    (ear,) = prepare_head(BALL, left=POLE, max_frequency=8000, refinement=0.3).ears
    assert mean_edge(ear.surface, True) < 1.15 * 343 / 8 / 4


@pytest.fixture(scope="module")
def bored(head):
    return mended(with_open_canal(head.surface, head.left)).surface


def test_an_open_canal_is_blocked_at_its_entrance(head, bored):
    pose = random_pose(2)
    prepared = prepare_head(pose.apply(bored), remesh=None, max_frequency=1000)
    back, (left, _), (remark,) = prepared.transform @ pose, prepared.ears, prepared.remarks
    assert "blocked the open left canal" in remark
    assert np.linalg.norm(back.apply(head.left) - left.microphone) < 2
    assert_solid(left.surface)
    near = left.surface.vertices[np.linalg.norm(left.surface.vertices - left.microphone, axis=1) < 30]
    assert closest(back.inverse().apply(near), head.surface)[0].max() < 2


@pytest.mark.parametrize(("depth", "words"), [(0, "blocked the open left canal"), (21, "left open, since --left")])
def test_a_given_point_says_whether_the_canal_is_wanted(head, bored, depth, words):
    point = head.left + depth * np.array([-0.1, -1, 0.17])
    placed = given_microphones(Mended(bored, (), ()), {"left": point}, as_it_is=False)
    assert words in placed.remarks[-1]
    assert (placed.surface is bored) == bool(depth)
    assert np.linalg.norm(placed.points["left"] - point) < 2


@pytest.mark.parametrize(
    ("turn", "ear", "words"),
    [
        (np.eye(3)[[1, 2, 0]], "left", "this head is 1[12]\\d° and \\d mm from"),
        (np.eye(3), "right", "at the other ear"),
    ],
)
def test_given_points_are_refused_where_they_would_misname_every_direction(head, turn, ear, words):
    pose = Transform.of(turn)
    with pytest.raises(InputError, match=words):
        given_microphones(Mended(pose.apply(head.surface), (), ()), {ear: pose.apply(head.left)}, as_it_is=True)


def test_uniform_remeshing(head):
    pytest.importorskip("pyacvd")
    prepared = prepare_head(head.surface, left=head.left, remesh="uniform", max_frequency=12_000)
    (ear,), (remark,) = prepared.ears, prepared.remarks
    assert "moved the left pinna" in remark
    assert assert_solid(ear.surface) == pytest.approx(assert_solid(head.surface), rel=0.005)
    assert 0.5 < mean_edge(ear.surface, True) / (343 / 12 / 6) < 1.1
    assert edge_lengths(ear.surface).std() < 0.2 * mean_edge(ear.surface, True)


def test_uniform_remeshing_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyacvd", None)
    with pytest.raises(AuricleError, match=r"auricle\[acvd\]"):
        prepare_head(BALL, left=POLE, remesh="uniform", max_frequency=4000)


def test_a_head_cut_at_the_neck_in_any_pose_and_unit(head, tmp_path):
    pose = Transform.of(0.1) @ random_pose(3)
    scan = head.surface.subset(head.surface.face_centres[:, 2] > -105)
    prepared = prepare_head(pose.apply(scan), max_frequency=10_000)
    back = prepared.transform @ pose
    assert back.scale == pytest.approx(1)
    assert degrees_turned(back) < 2
    assert [ear.ear for ear in prepared.ears] == ["left", "right"]
    for ear, truth in zip(prepared.ears, (head.left, head.right), strict=True):
        assert_solid(ear.surface)
        np.testing.assert_allclose(ear.microphone[::2], 0, atol=0.2)
        assert np.linalg.norm(back.apply(truth) - ear.microphone) < 1.5
        assert np.linalg.norm(ear.surface.subset(ear.patch).centroid - ear.microphone) < 0.2
        away = np.linalg.norm(ear.surface.face_centres - ear.microphone, axis=1)
        assert 0.7 < mean_edge(ear.surface, away < 15) / PINNA_EDGE < 1.3
        assert mean_edge(ear.surface, away > 80) == pytest.approx(343 / 10 / 5, rel=0.2)
        pinna = back.apply(scan.vertices[np.linalg.norm(scan.vertices - truth, axis=1) < 35])
        assert np.quantile(closest(pinna, ear.surface)[0], 0.95) < 0.15

    write_microphone_picture(tmp_path / "ears.png", prepared.ears)
    picture = Image.open(tmp_path / "ears.png")
    assert picture.getpixel((200, 200)) == picture.getpixel((200, 600)) == MARK


def test_the_microphone_goes_under_a_large_tragus(head):
    vertices = head.surface.vertices - head.left
    # The tragus alone is drawn back over the canal, whose floor stays.
    share = (
        np.clip((vertices[:, 1:2] - 3) / 6, 0, 1) * np.exp(-((vertices - (2, 11, -2)) ** 2).sum(axis=1) / 90)[:, None]
    )
    covered = head.surface.with_vertices(head.surface.vertices - share * (4, 0, 0))
    assert closest([head.left + np.array([0, y, 0]) for y in range(7, 16)], covered)[0].min() < 0.6
    prepared = prepare_head(covered, remesh=None, max_frequency=1000)
    assert np.linalg.norm(prepared.transform.apply(head.left) - prepared.ears[0].microphone) < 2


def test_the_synth_command_writes_a_solid_with_a_torso(tmp_path, capsys):
    assert main(["synth", "head", "-o", str(tmp_path / "head.ply"), "--seed", "2"]) == 0
    surface = read_surface(tmp_path / "head.ply")
    assert 10e6 < assert_solid(surface) < 20e6
    left = np.array(capsys.readouterr().out.split("--left ")[1].split()[0].split(","), dtype=float)
    prepared = prepare_head(surface, remesh=None, max_frequency=1000)
    assert degrees_turned(prepared.transform) < 2
    assert np.linalg.norm(prepared.transform.apply(left) - prepared.ears[0].microphone) < 1.5


def test_real_heads_are_solved_as_given(data):
    for name, source in json.loads((data / "heads/microphones.json").read_text()).items():
        point = {source["ear"]: source["point_mm"]}
        prepared = prepare_head(data / "heads" / name, **point, remesh=None, max_frequency=3000)
        (ear,) = prepared.ears
        assert not any("canal" in remark for remark in prepared.remarks)
        assert ear.patch.tolist() == [source["face"]]
        np.testing.assert_array_equal(ear.surface.faces, read_surface(data / "heads" / name).faces)


@pytest.mark.parametrize(("name", "pinnae"), [("tub.ply", 2), ("tub_gradedL.ply", 1)])
def test_a_real_canal_is_found_in_any_pose(data, name, pinnae):
    truth = json.loads((data / "heads/microphones.json").read_text())["tub_gradedL.ply"]["point_mm"]
    pose = random_pose(5)
    prepared = prepare_head(pose.apply(read_surface(data / "heads" / name)), remesh=None, max_frequency=1000)
    back = prepared.transform @ pose
    assert np.linalg.norm(back.apply(truth) - prepared.ears[0].microphone) < 2
    assert degrees_turned(back) < 5
    assert any("no right pinna" in remark for remark in prepared.remarks) == (pinnae == 1)
    assert len(prepared.ears) == pinnae and not any("canal" in remark for remark in prepared.remarks)
