import numpy as np
import pytest
from netCDF4 import Dataset
from references import sphere

import auricle
from auricle.io.sofa import read_sofa
from auricle.synth.heads import draw_head


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    auricle.write_surface("ball.ply", sphere(0.0875, 300))
    (tmp_path / "two.csv").write_text("azimuth,elevation,distance\n90,0,1.2\n-90,0,1.2\n")
    return tmp_path


def test_named_frequencies_of_one_ear_in_metres(run, folder):
    options = "--right -0.001,-0.0875,0 --frequencies 1000,250 --directions two.csv --no-remesh --workers 1"
    ran = run("hrtf", "ball.ply", "-o", "new/a.sofa", *options.split())
    assert ran.code == 0, ran.err
    assert "Warning: taken to be in m" in ran.err
    assert ran.err.index("Forecast: about 2 solves on 596 triangles") < ran.err.index("Solving")
    with Dataset("new/a.sofa") as file:
        assert file["N"][:].tolist() == [250, 1000]
        far, near = np.hypot(file["Data.Real"][:], file["Data.Imag"][:])[:, 0, 1]
    assert near > 1.4 * far


def test_a_made_up_head_with_nothing_named(run, folder):
    auricle.write_surface("head.ply", draw_head(torso=False).surface)
    ran = run("hrtf", "head.ply", "-o", "a.sofa", "--frequencies", 1000, "--directions", "two.csv", "--workers", 1)
    assert ran.code == 0, ran.err
    hrtf = read_sofa("a.sofa")
    assert hrtf.receivers[0, 1] > 0.05 > -0.05 > hrtf.receivers[1, 1]
    for side in (0, 1):
        near, far = hrtf.values[[side, 1 - side], side, 0]
        assert abs(near) > 1.3 * abs(far)
        assert np.angle(near) > 1  # ahead of the head's centre


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--left 1,2", "--left takes 3 numbers"),
        ("--right 1,2,nan", "--right takes 3 numbers"),
        ("--frequencies 1k", "--frequencies takes numbers"),
        ("--frequencies 0,100", "from 20 to 24000 Hz, not 0"),
        ("--frequencies 9000 --max-frequency 8000", "--max-frequency must be from 9000"),
        ("--frequencies 100 --sampling-rate 44100", "no --sampling-rate"),
        ("--max-frequency 30000", "not 30000"),
        ("--sampling-rate 48", "not 48"),
        ("--remesh uniform --no-remesh", "contradict"),
        ("-o ball.ply", "must end in .sofa"),
    ],
)
def test_wrong_calls(run, folder, options, message):
    ran = run("hrtf", "ball.ply", "-o", "a.sofa", *options.split())
    assert ran.code == 2
    assert message in ran.err
    assert len(list(folder.iterdir())) == 2


def test_the_file_of_directions_is_not_overwritten(run, folder):
    (folder / "a.sofa").write_text("measured")
    ran = run("hrtf", "ball.ply", "-o", folder / "a.sofa", "--directions", "a.sofa")
    assert ran.code == 1
    assert "is an input" in ran.err
