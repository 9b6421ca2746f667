import numpy as np
import pytest
from typer.testing import CliRunner

from auricle.cli.commands import app
from auricle.core import InputError, Transform
from auricle.io.meshes import read_surface
from auricle.io.tables import read_rows, read_table
from auricle.synth.impressions import draw_impression
from auricle.workflows.synth_impressions import synth_impressions


def test_the_files_and_tables_tell_one_story_and_a_rerun_replaces_them(tmp_path):
    bad = synth_impressions(tmp_path, count=70, faces=1000, workers=1)
    truth = read_table(tmp_path / "truth.csv")
    paths = {path.stem: path for path in (tmp_path / "scans").iterdir()}
    assert list(truth) == sorted(paths) and len(paths) == 70
    assert bad == sum(row["bad"] == "yes" for row in truth.values()) > 0

    sections = [row for _, row in read_rows(tmp_path / "canals.csv", ["id"])]
    for name, row in truth.items():
        if row["fault"] not in ("", "cm", "m"):
            continue
        top = np.array([[float(row[f"m{line}{column}"]) for column in "1234"] for line in "123"])
        to_file = Transform.of(top[:, :3], top[:, 3])
        assert to_file.mirrors == (row["side"] == "R")
        own = [each for each in sections if each["id"] == name]
        assert [float(each["position"]) for each in own] == list(range(int(float(row["depth"])) + 1))
        vertices = to_file.inverse().apply(read_surface(paths[name]).vertices)
        nearest_wall = np.linalg.norm(vertices - [float(own[9][axis]) for axis in "xyz"], axis=1).min()
        assert nearest_wall == pytest.approx(float(own[9]["minor"]) / 2, abs=0.5)
        made = draw_impression(int(name.removeprefix("scan")), faces=500)
        assert float(row["second_bend_y"]) == pytest.approx(made.canal.bend_points[1, 1], abs=0.01)

    before = {name: path.read_bytes() for name, path in sorted(paths.items())[:3]}
    result = run("-o", tmp_path, "--count", 3, "--faces", 1000, "--workers", 1)
    assert result.exit_code == 0 and "3 made-up impressions" in result.output
    assert {path.stem: path.read_bytes() for path in (tmp_path / "scans").iterdir()} == before


def run(*arguments):
    return CliRunner().invoke(app, ["synth", "impressions", *map(str, arguments)])


def test_a_folder_of_real_scans_is_left_alone(tmp_path):
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans" / "patient.stl").write_text("mine")
    with pytest.raises(InputError, match=r"patient\.stl was not written by"):
        synth_impressions(tmp_path, count=1)
    assert [path.read_text() for path in (tmp_path / "scans").iterdir()] == ["mine"]


def test_an_archive_too_large_for_the_disk_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match=r"about 500,000\.0 GB"):
        synth_impressions(tmp_path, count=10_000_000, faces=1_000_000)


@pytest.mark.parametrize("option", ["--families=0", "--faces=3", "--count=0"])
def test_an_impossible_option_is_a_wrong_call(tmp_path, option):
    assert run("-o", tmp_path / "out", option).exit_code == 2
    assert not (tmp_path / "out").exists()
