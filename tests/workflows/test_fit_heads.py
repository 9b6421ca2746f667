"""`fit` and `project` on whole heads."""

import logging
from unittest.mock import Mock

import numpy as np
import pytest
from references import sphere
from surface_checks import random_pose

import auricle
from auricle import Surface, Transform
from auricle.anatomy.crops import CENTRE, RADIUS, find_crops
from auricle.batch.runner import Batch
from auricle.io.scans import Scan
from auricle.mesh.clean import clean
from auricle.mesh.parts import diagonal
from auricle.mesh.places import nearest
from auricle.workflows.fit import _for_the_modes
from auricle.workflows.inputs import list_entries
from auricle.workflows.scan_fit import Fitted, Outcome
from auricle.workflows.screening import screen


@pytest.fixture(scope="module")
def head(made_up_head):
    return made_up_head


def without_right_pinna(head):
    """Pressed flat, with the mesh as fine as it was."""
    vertices = np.array(head.surface.vertices)
    near = np.linalg.norm(vertices - head.right, axis=1) < 48
    vertices[near, 1] = np.maximum(vertices[near, 1], head.right[1] - 2)
    return head.surface.with_vertices(vertices)


@pytest.fixture(scope="module")
def graded(head):
    """The vertices of the right side are merged in boxes of 9 mm."""
    vertices = without_right_pinna(head).vertices
    boxes = np.where(vertices[:, 1:2] < -20, np.floor(vertices / 9), vertices + 1e3)
    _, first, owner = np.unique(boxes, axis=0, return_index=True, return_inverse=True)
    return clean(Surface(vertices[first], owner.ravel()[head.surface.faces])).surface


def screened(scans, table=None, ears=True):
    with Batch(1) as batch:
        return screen(list_entries(scans, table, None), batch, ears)


def test_a_head_gives_two_ears_and_only_they_are_written(head, clean_fit, save_all, tmp_path):
    to_file = Transform.of(0.1) @ random_pose(0)
    open_at_the_neck = head.surface.subset(head.surface.face_centres[:, 2] > -90)
    folder = save_all({"anna_left": to_file.apply(open_at_the_neck)})
    found = auricle.project(clean_fit.model, folder, tmp_path, workers=1)
    rows = [(scan.id, scan.side, scan.person, scan.status, scan.unit) for scan in found]
    assert rows == [("anna_left_L", "L", "anna", "ok", "cm"), ("anna_left_R", "R", "anna", "ok", "cm")]
    for scan, canal in zip(found, (head.left, head.right), strict=True):
        fitted = to_file.inverse().apply(auricle.read_surface(tmp_path / "fitted" / f"{scan.id}.ply"))
        assert nearest(canal[None], fitted)[0] < 1
        aligned = auricle.read_surface(tmp_path / "aligned" / f"{scan.id}.ply")
        assert diagonal(aligned) < 150
        assert nearest((scan.transform @ to_file).inverse().apply(aligned.vertices), head.surface)[0].max() < 1e-6


def test_a_coarse_side_is_doubtful_and_shapes_nothing(graded, made_up):
    found = auricle.fit([Scan("ear", made_up[0].surface), Scan("graded", graded)], workers=1)
    assert {scan.id: scan.status for scan in found.scans} == {"ear": "ok", "graded_L": "ok", "graded_R": "doubtful"}
    assert "too coarse" in found.scans[2].reason and found.scans[2].side == "R"
    assert found.model.mode_count == 1
    np.testing.assert_allclose(found.scans[0].scores, -found.scans[1].scores, atol=1e-6)


def test_a_coarse_ear_counts_only_if_there_would_be_no_model(graded, caplog):
    entries = screened([Scan("graded", graded)]).entries
    outcomes = [Outcome(entry, Mock(Fitted)) for entry in entries]
    assert [entry.id for entry, _ in _for_the_modes(outcomes)] == ["graded_L", "graded_R"]
    assert "coarse meshing" in caplog.text


def test_the_crop_follows_the_ear_through_a_pose_and_a_mirror(head):
    pose = random_pose(1) @ Transform.mirror()
    crops, moved = find_crops(head.surface), find_crops(pose.apply(head.surface))
    for side, other in ("LR", "RL"):
        assert np.linalg.norm((pose @ crops[side].pose).apply(CENTRE) - moved[other].pose.apply(CENTRE)) < RADIUS / 30
        assert crops[side].seen and not crops[side].coarse


def test_half_heads_hidden_pinnae_and_balls(head):
    half = head.surface.subset(head.surface.face_centres[:, 1] < 0)
    found = screened([Scan("ball_L", sphere(90)), Scan("half", half), Scan("hidden", without_right_pinna(head))])
    assert list(found.sizes) == ["half_R", "hidden_L"]
    assert list(found.faults) == ["ball_L", "hidden_R"]
    assert all("no pinna" in fault for fault in found.faults.values())
    assert found.entries[0].side is None


def test_table_rows_reach_the_ears_and_a_taken_id_loses_nothing(head, made_up, tmp_path, caplog):
    table = tmp_path / "table.csv"
    table.write_text("id,person,side,age,aid\na,Ann,L,30,\na_R,,,,yes\nb,Bo,,41,\nb_L,Cy,,52,\n")
    with caplog.at_level(logging.WARNING, "auricle"):
        found = screened([Scan("a", head.surface), Scan("b", head.surface), Scan("b_L", made_up[0].surface)], table)
    assert [(entry.id, entry.side, entry.person, *entry.groups.values()) for entry in found.entries] == [
        ("a_L", "L", "Ann", "30", ""),
        ("a_R", "R", "Ann", "30", "yes"),
        ("b_L", "L", "Cy", "52", ""),
        ("b_head_L", "L", "Bo", "41", ""),
        ("b_head_R", "R", "Bo", "41", ""),
    ]
    (warning,) = caplog.messages
    assert "b_head_L" in warning


def test_nothing_is_split_without_mirroring(head):
    assert list(screened([Scan("head", head.surface)], ears=False).sizes) == ["head"]


def test_the_shape_settles_the_unit(head, made_up, save_all):
    ear, skin = made_up[0].surface, head.surface
    surfaces = {unit: Transform.of(scale).apply(skin) for unit, scale in (("cm", 0.1), ("m", 1e-3), ("mm", 1))}
    folder = save_all(surfaces | {"tight": ear.subset(np.linalg.norm(ear.face_centres - ear.centroid, axis=1) < 35)})
    assert [scan.unit for scan in auricle.read_scans(folder)] == ["cm", "m", "mm", "mm"]
    assert not any("odd" in remark for check in auricle.check(folder) for remark in check.remarks)
    wide = skin.subset(np.linalg.norm(skin.face_centres - head.left, axis=1) < 72)
    with pytest.raises(auricle.InputError, match=r"an ear in mm and a head in cm.*--unit"):
        auricle.read_scans(save_all({"wide": Transform.of(0.1).apply(wide)}))


@pytest.mark.parametrize("name", ["P039_gradedR", "P067_torso_gradedL"])
def test_real_graded_heads(data, name):
    crops = find_crops(random_pose(2).apply(auricle.read_scan(data / "heads" / f"{name}.ply").surface))
    assert {side: crop.coarse for side, crop in crops.items()} == {side: side != name[-1] for side in "LR"}
