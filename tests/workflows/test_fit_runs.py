"""A fit gives one result, however the scans are stored and however it is run."""

import logging
import shutil

import numpy as np
import pytest
from references import sphere
from scan_shapes import joined
from surface_checks import random_pose

import auricle
from auricle import Surface, Transform
from auricle.io.scans import Scan
from auricle.io.tables import read_table


def assert_same_model(found, expected, tolerance):
    """The distances between the ears are what all scores follow from; `tolerance` is a share of their mean."""
    scores = [np.array([scan.scores for scan in fit.scans if scan.status != "failed"]) for fit in (found, expected)]
    first, second = (np.linalg.norm(rows[:, None] - rows, axis=2) for rows in scores)
    np.testing.assert_allclose(first, second, atol=tolerance * second.mean())
    variances = expected.model.variances
    np.testing.assert_allclose(found.model.variances, variances, atol=tolerance * variances[0])


def test_units_winding_debris_poses_and_mirror_images_change_nothing(made_up, clean_fit, save_all):
    ears = [ear.surface for ear in made_up]
    mixed = np.where(np.arange(len(ears[3].faces))[:, None] % 3, ears[3].faces, ears[3].faces[:, ::-1])
    untidy = [
        Transform.of(1e-3).apply(ears[0]),
        (Transform.of(0.1) @ Transform.mirror()).apply(ears[1]),
        ears[2].flipped(),
        Surface(ears[3].vertices, mixed),
        joined(ears[4], Transform.of(shift=ears[4].centroid + 60).apply(sphere(3, 50))),
        (random_pose(0) @ Transform.mirror()).apply(ears[5]),
    ]
    found = auricle.fit(save_all({f"ear{number}": surface for number, surface in enumerate(untidy)}))
    assert [scan.side for scan in found.scans] == ["L", "L", "L", "R", "L", "L"]
    assert_same_model(found, clean_fit, 0.03)
    np.testing.assert_allclose(found.scans[0].fitted.centroid * 1000, clean_fit.scans[0].fitted.centroid, atol=0.3)


def test_one_worker_and_another_order_change_nothing(made_up, clean_fit, save_all):
    found = auricle.fit(save_all({f"ear{9 - number}": ear.surface for number, ear in enumerate(made_up)}), workers=1)
    found.scans.reverse()
    assert_same_model(found, clean_fit, 0.03)


def test_a_faulty_file_is_named_first_and_a_table_gives_sides_people_and_groups(clean_scans, tmp_path, caplog):
    scans = shutil.copytree(clean_scans, tmp_path / "scans", ignore=shutil.ignore_patterns("ear[45].ply"))
    (scans / "cut.ply").write_bytes((scans / "ear0.ply").read_bytes()[:5000])
    (scans / "ear3.ply").rename(scans / "=1+1 <script>é.ply")
    (scans / "._ear0.ply").write_bytes(b"\0\5")
    rows = ["id,person,side,age", "ear0,a,L,30", "ear1,a,left,30", "ear2,b,,41", "=1+1 <script>é,b,R,41", "cut,c,,"]
    (tmp_path / "table.csv").write_text("\n".join(rows), encoding="utf-8")
    warned_by = {}
    with caplog.at_level(logging.WARNING, "auricle"):
        found = auricle.fit(
            scans,
            tmp_path / "model",
            table=tmp_path / "table.csv",
            progress=lambda stage, *_: warned_by.setdefault(stage, caplog.text),
        )
    assert "cut.ply" in warned_by["Posing"]
    saved = read_table(tmp_path / "model" / "scans.csv")
    assert [row["status"] for row in saved.values()] == ["ok", "failed", "ok", "doubtful", "ok"]
    assert "labelled left" in saved["ear1"]["reason"] and saved["ear2"]["age"] == "41"
    assert "\n'=1+1" in (tmp_path / "model" / "scores.csv").read_text(encoding="utf-8-sig")
    assert "<script>é" not in (tmp_path / "model" / "report.html").read_text(encoding="utf-8")
    # With a person held out, two ears are left, and they span one mode.
    assert [row.generalisation is None for row in found.validation] == [False, True, True]


def test_a_run_that_was_cut_short_resumes_but_never_serves_a_changed_file(made_up, clean_fit, clean_scans, tmp_path):
    scans = shutil.copytree(clean_scans, tmp_path / "scans")

    def project(stop_at=None):
        counts = []

        def progress(stage, done, total):
            if stage == "Matching":
                counts.append(done)
                if done == stop_at:
                    raise KeyboardInterrupt

        return auricle.project(clean_fit.model, scans, tmp_path / "out", workers=1, progress=progress), counts

    with pytest.raises(KeyboardInterrupt):
        project(stop_at=4)
    assert not (tmp_path / "out" / "scores.csv").exists()
    auricle.write_surface(scans / "ear0.ply", made_up[5].surface)
    results, counts = project()
    assert counts == [0, 1, 2, 3]
    np.testing.assert_allclose(results[0].scores, results[5].scores, atol=1e-6)


def test_a_finished_fit_is_not_worked_again(clean_fit, clean_scans, clean_folder, tmp_path):
    steps = []
    folder = shutil.copytree(clean_folder, tmp_path / "model")
    again = auricle.fit(clean_scans, folder, progress=lambda stage, done, total: steps.append(done))
    assert set(steps) == {0}
    assert np.array_equal(again.model.variances, clean_fit.model.variances)
    assert not (folder / ".auricle" / "replaced").exists()


def test_too_few_scans_and_foreign_folders_are_refused(clean_scans, clean_fit, clean_folder, tmp_path):
    with pytest.raises(auricle.InputError, match="at least two"):
        auricle.fit(clean_scans / "ear0.ply")
    with pytest.raises(auricle.InputError, match="lies where the results would go"):
        auricle.fit(clean_scans, clean_scans)
    with pytest.raises(auricle.InputError, match="was not written by `auricle project`"):
        auricle.project(clean_folder, clean_scans, clean_folder)


def test_an_input_among_the_results_is_not_replaced(clean_scans, clean_fit, clean_folder, tmp_path):
    folder = shutil.copytree(clean_folder, tmp_path / "model")
    for inputs in ({"table": folder / "scans.csv"}, {"template": str(folder / "aligned" / "ear0.ply")}):
        with pytest.raises(auricle.InputError, match="the results would replace it"):
            auricle.fit(clean_scans, folder, **inputs)


def test_results_may_not_hide_scans_from_the_next_search(clean_scans, tmp_path):
    shutil.copytree(clean_scans, tmp_path / "site" / "monday")
    with pytest.raises(auricle.InputError, match="lies where the results would go"):
        auricle.fit(tmp_path, tmp_path / "site")


def test_a_head_fails_alone_and_copies_are_named_before_the_long_work(made_up, caplog):
    ears = [ear.surface for ear in made_up]
    copy = (random_pose(0) @ Transform.mirror()).apply(ears[0])
    head = joined(ears[1], Transform.of(shift=ears[1].centroid + 60).apply(sphere(90)))
    scans = [Scan("a", ears[0]), Scan("b", ears[2]), Scan("c", copy), Scan("head", head)]
    warned_by = {}
    with caplog.at_level(logging.WARNING, "auricle"):
        found = auricle.fit(scans, workers=1, progress=lambda stage, *_: warned_by.setdefault(stage, caplog.text))
    assert [scan.status for scan in found.scans] == ["ok", "ok", "ok", "failed"]
    assert "crop it to one ear" in found.scans[3].reason and "crop it to one ear" in warned_by["Posing"]
    assert warned_by["Posing"].rstrip().endswith((": a and c", ": c and a"))
