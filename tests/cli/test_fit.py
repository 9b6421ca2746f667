"""The commands that match surfaces: fit, project, match and demo."""

import shutil
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

from auricle import read_surface
from auricle.cli.summaries import of_scans
from auricle.io.tables import read_table
from auricle.mesh.distances import distances_within_rim
from auricle.model.results import ScanResult
from auricle.workflows import demo, loudness


def test_fit_succeeds_with_a_failed_scan_and_says_what_happened(fitted):
    folder, ran = fitted
    assert ran.code == 0
    assert "4 scans: 2 ok, 1 doubtful, 1 failed." in ran.out
    assert "[bold]empty: failed: the file is empty" in ran.out
    assert "[red]é_R: doubtful: it is labelled right" in ran.out
    assert "1 scan taken to be in m," in ran.out
    assert ran.out.endswith(f"Model of 2 modes: {folder}\nReport: {folder / 'report.html'}\n")
    assert (folder / "report.html").is_file()


def test_a_log_gets_plain_stages_and_an_early_warning(fitted):
    err = fitted[1].err
    assert err.count("Matching") == err.count("empty.stl") == 1
    assert err.index("Reading") < err.index("[bold]empty.stl: the file is empty") < err.index("Matching")
    assert not {"\x1b", "\r"} & set(err)


def test_a_long_list_of_troubles_is_cut_with_the_failures_first():
    scans = [ScanResult(f"d{number}", "doubtful", unit="cm") for number in range(30)] + [
        ScanResult("z", "failed", "why")
    ]
    lines = of_scans(scans, stated_unit="cm")
    assert (len(lines), lines[1], lines[-1]) == (12, "  z: failed: why", "  and 21 more, in scans.csv")


def test_project_gives_a_scan_its_scores_and_leaves_the_model(run, model, scans, contents, tmp_path):
    before = contents(model)
    ran = run("project", model, scans / "a_L.ply", scans / "[bold]empty.stl", "-o", tmp_path, "--workers", 1)
    assert ran.code == 0
    assert "2 scans: 1 ok, 0 doubtful, 1 failed." in ran.out
    new, old = (list(map(float, read_table(folder / "scores.csv")["a_L"].values())) for folder in (tmp_path, model))
    assert new == pytest.approx(old, abs=0.05 * np.linalg.norm(old))
    assert contents(model) == before


def test_project_exits_1_when_no_scan_is_fitted(run, model, scans, tmp_path):
    ran = run("project", model, scans / "[bold]empty.stl", "-o", tmp_path)
    assert (ran.code, ran.out) == (1, "")


def test_match_lays_the_source_on_the_target_in_its_unit(run, scans, tmp_path):
    ran = run("match", scans / "a_L.ply", scans / "metres_R.ply", "-o", tmp_path / "out.obj", "--iterations", 20)
    assert ran.code == 0
    assert "mirrored" in ran.out
    assert "1000 mm" in ran.out
    result = read_surface(tmp_path / "out.obj")
    assert len(result.vertices) == len(read_surface(scans / "a_L.ply").vertices)
    assert distances_within_rim(read_surface(scans / "metres_R.ply").vertices, result).mean() < 0.3e-3


@pytest.mark.parametrize("out", ["a_L.ply", "sub/../metres_R.ply"])
def test_match_does_not_overwrite_an_input(run, scans, contents, tmp_path, out):
    shutil.copytree(scans, tmp_path, dirs_exist_ok=True)
    assert run("match", tmp_path / "a_L.ply", tmp_path / "metres_R.ply", "-o", tmp_path / out).code == 1
    assert contents(tmp_path) == contents(scans)


def test_demo_runs_the_whole_paper_and_states_its_size(run, tmp_path, monkeypatch, solved):
    """Smaller still, and with a stand-in for most solves, to be quick."""
    monkeypatch.setattr(loudness, "FREQUENCIES", 2)
    monkeypatch.setattr(loudness, "ANGLES", loudness.ANGLES[2::6])
    monkeypatch.setattr(demo, "draw_head", cache(demo.draw_head))
    monkeypatch.setattr(demo, "MAX_FREQUENCY", 1000)
    monkeypatch.setattr(demo, "REFINEMENT", 0.3)
    monkeypatch.setattr(demo, "study", partial(demo.study, sd=[-1]))
    ran = run("demo", tmp_path, "--people", 1, "--workers", 1)
    assert ran.code == 0, ran.err
    assert "2 made-up ears" in ran.err and "1,000 Hz" in ran.err
    for words in ("made up", "2 scans: 2 ok", "200 to 1000 Hz", "-1 sd\n  Mode 1", "Noise floor"):
        assert words in ran.out
    reports = [Path(line.removeprefix("Report: ")) for line in ran.out.splitlines() if line.startswith("Report: ")]
    assert [report.parent.name for report in reports if report.is_file()] == ["model", "study"]

    def kept_work():
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/.auricle/*/*.npz")}

    before = kept_work()
    again = run("demo", tmp_path, "--people", 1, "--workers", 1)
    assert (again.code, again.out) == (ran.code, ran.out)
    assert set(again.err.splitlines()) < set(ran.err.splitlines())  # stages that were stored are not listed
    assert kept_work() == before != {}
