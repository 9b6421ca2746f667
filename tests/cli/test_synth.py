import numpy as np
import pytest
from scipy.spatial import KDTree

import auricle
from auricle.io.tables import read_table
from auricle.synth.ears import TRAITS, ear_with


def test_the_truth_rebuilds_each_scan(run, tmp_path):
    ran = run("synth", "ears", "-o", tmp_path, "--people", 1, "--seed", 3)
    assert ran.code == 0
    assert "2 made-up ears" in ran.out
    table, truth = read_table(tmp_path / "truth.csv"), np.load(tmp_path / "truth.npz")
    assert list(table) == list(truth["ids"]) == ["person00_L", "person00_R"]
    assert [row["side"] for row in table.values()] == list(truth["sides"]) == ["L", "R"]
    for (name, row), points, pose in zip(table.items(), truth["points"], truth["poses"], strict=True):
        scan = auricle.read_surface(tmp_path / "scans" / f"{name}.ply")
        whole = ear_with({trait: float(row[trait]) for trait in TRAITS}).vertices * float(row["size"])
        assert KDTree(whole @ pose[:3, :3].T + pose[:3, 3]).query(scan.vertices)[0].max() < 1e-6
        assert KDTree(scan.vertices).query(points)[0].max() < 1e-6
    assert float(table["person00_L"]["size"]) == auricle.synth_ears(people=1, seed=3)[0].size


def test_a_second_run_replaces_the_first(run, contents, tmp_path):
    assert run("synth", "ears", tmp_path / "used", "--count", 2, "--seed", 1).code == 0
    for folder in ("used", "fresh"):
        assert run("synth", "ears", tmp_path / folder, "--count", 1).code == 0
    assert contents(tmp_path / "used") == contents(tmp_path / "fresh")


def test_made_up_ears_never_join_real_ones(run, contents, tmp_path):
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans" / "patient.stl").write_text("real")
    before = contents(tmp_path)
    ran = run("synth", "ears", tmp_path, "--count", 1)
    assert ran.code == 1
    assert "patient.stl" in ran.err
    assert contents(tmp_path) == before


def test_a_file_is_no_output_folder(run, tmp_path):
    (tmp_path / "file").touch()
    ran = run("synth", "ears", tmp_path / "file", "--count", 1)
    assert ran.code == 1
    assert "cannot be made into a folder" in ran.err


@pytest.mark.parametrize("wrong", [{"people": 0}, {"seed": -1}, {"edge_mm": 9}])
def test_python_refuses_odd_numbers_before_writing(tmp_path, wrong):
    with pytest.raises(auricle.InputError):
        auricle.synth_ears(tmp_path / "new", **wrong)
    assert not list(tmp_path.iterdir())
