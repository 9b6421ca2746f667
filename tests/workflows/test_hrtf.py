"""The whole workflow on a coarse rigid sphere, whose HRTF is known."""

from dataclasses import replace

import numpy as np
import pytest
from references import sphere
from scipy.special import eval_legendre, spherical_jn, spherical_yn

import auricle
from auricle.acoustics import solver
from auricle.acoustics.directions import default_directions, to_cartesian
from auricle.acoustics.interpolation import decibels_apart
from auricle.batch import memory
from auricle.io.sofa import read_sofa
from auricle.workflows import head as heads
from auricle.workflows.microphones import Microphones

RADIUS = 87.5
BALL = sphere(RADIUS, 400)
LEFT, RIGHT = (0, RADIUS, 0), (0, -RADIUS, 0)
DIRECTIONS = np.vstack([[(90, 0, 1.5), (270, 0, 1.5)], default_directions()[::20]])


def simulate(out=None, head=BALL, **options):
    defaults = {"left": LEFT, "directions": DIRECTIONS, "remesh": None, "unit": "mm", "workers": 1}
    return auricle.simulate_hrtf(head, out, **defaults | options)


def series(microphone, frequency):
    def hankel(x, derivative=False):
        return spherical_jn(orders, x, derivative) - 1j * spherical_yn(orders, x, derivative)

    orders, k, a = np.arange(20), 2 * np.pi * frequency / 343, RADIUS / 1000
    cosines = to_cartesian(DIRECTIONS) @ microphone / (1.5 * np.linalg.norm(microphone))
    terms = (2 * orders + 1) * hankel(k * 1.5) / hankel(k * a, derivative=True)
    return -1.5 / (k * a**2) * np.exp(1.5j * k) * eval_legendre(orders, cosines[:, None]) @ terms


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    out = tmp_path_factory.mktemp("hrtf") / "ball.sofa"
    return simulate(out, right=RIGHT, max_frequency=3000), out


@pytest.fixture
def solves(monkeypatch):
    """Stands in for the solver. `log` lists its calls, and `fault(frequency, thorough)` says which do not converge."""

    class Solves:
        def __init__(self):
            self.log, self.fault = [], lambda frequency, thorough: False

        def __call__(self, surface, patch, frequency, points, thorough=False):
            failed = self.fault(frequency, thorough)
            self.log.append((frequency, thorough))
            late = points @ surface.face_centres[patch[0]] / 1500 / 343
            values = (2 + np.exp(-2j * np.pi * frequency * np.abs(late))) * (100 if failed else 1)
            return solver.Solution(values, 7, 0.5 if failed else 1e-5, not failed)

    monkeypatch.setattr(solver, "solve", fake := Solves())
    return fake


def test_the_sweep_is_the_series(swept):
    hrtf, _ = swept
    np.testing.assert_allclose(hrtf.frequencies, np.arange(31) * 100)
    for values, microphone in zip(hrtf.values, hrtf.receivers, strict=True):
        exact = np.array([series(microphone, frequency) for frequency in [1, *hrtf.frequencies[1:]]])
        assert decibels_apart(values.T, exact).max() < 0.2  # the error of edges of 17 mm at 3 kHz
        assert np.abs(values.T / exact - 1).mean() < 0.03
        np.testing.assert_allclose(values[:, 0], exact[0].real, atol=0.01)


def test_the_file_has_a_near_ear_that_is_louder_and_earlier(swept):
    hrtf = read_sofa(swept[1])
    assert hrtf.ears == ("left", "right")
    assert hrtf.receivers[0, 1] > 0.08 > -0.08 > hrtf.receivers[1, 1]
    responses = hrtf.at(np.arange(31) * 100).hrirs(48000).samples
    for side in (0, 1):
        near, far = responses[side, side], responses[1 - side, side]
        assert np.sum(near**2) > 1.5 * np.sum(far**2)
        assert 28 < far.argmax() - near.argmax() < 40
    assert abs(20 * np.log10(np.abs(hrtf.at(100).values)).mean()) < 0.1


def test_interpolation_agrees_with_direct_solves(swept):
    hrtf, out = swept
    solved = next(line for line in read_sofa(out).record if line.startswith("Solved for the left ear"))
    unsolved = np.setdiff1d(hrtf.frequencies[1:], np.array(solved.split(":")[1].split(), dtype=float))[::4]
    assert len(unsolved) >= 3
    np.testing.assert_allclose(hrtf.at(unsolved).values[:1], simulate(frequencies=unsolved).values, rtol=2e-3)
    assert sorted(path.name for path in out.parent.iterdir()) == ["ball.sofa", "ball_microphones.png"]


def test_one_direction_is_interpolated_as_well_as_many(solves):
    many, one = simulate(), simulate(directions=DIRECTIONS[5:6])
    assert len(solves.log) < 100
    np.testing.assert_allclose(one.values[:, 0], many.values[:, 5], rtol=2e-3)


def test_two_workers_give_what_one_does():
    one, two = (simulate(frequencies=[900, 300, 2000], workers=workers) for workers in (1, 2))
    np.testing.assert_allclose(one.values, two.values, rtol=1e-4)


def test_a_mesh_that_is_too_coarse_is_said_to_be(tmp_path, solves, caplog):
    simulate(tmp_path / "a.sofa", frequencies=[16000])
    assert "too coarse for 16000 Hz" in caplog.text
    assert "too coarse for 16000 Hz" in " ".join(read_sofa(tmp_path / "a.sofa").record)


@pytest.mark.parametrize("ear", ["left", "right"])
def test_an_ear_with_no_pinna_is_the_mirror_image_of_the_other(monkeypatch, solved, ear):
    found = Microphones(BALL, auricle.Transform(), {ear: np.array(LEFT if ear == "left" else RIGHT)}, ())
    monkeypatch.setattr(heads, "found_microphones", lambda head: found)
    directions = [(-70, 10, 1.5), (30, 40, 1.2)]
    hrtf, points = simulate(left=None, frequencies=[500], directions=directions), to_cartesian(directions)
    np.testing.assert_array_equal(hrtf.directions, directions)
    assert hrtf.ears == ("left", "right") and hrtf.receivers[0, 1] == -hrtf.receivers[1, 1] > 0
    nearer = np.linalg.norm(points, axis=1) - np.linalg.norm(points - hrtf.receivers[:, None], axis=2)
    np.testing.assert_allclose(np.abs(hrtf.values[..., 0]), np.exp(5 * nearer))
    assert hrtf.record[0].endswith(f"mirror image of the {ear}.")


def cut_short(out, solves, after, **options):
    def interrupt(frequency, thorough):
        if len(solves.log) == after:
            raise KeyboardInterrupt

    solves.log, solves.fault = [], interrupt
    with pytest.raises(KeyboardInterrupt):
        simulate(out, **options)
    assert not out.exists()
    solves.log, solves.fault = [], lambda frequency, thorough: False


@pytest.mark.parametrize("remesh", [None, "graded"])
def test_a_run_cut_short_in_its_second_round_resumes(tmp_path, solves, remesh):
    options = {"max_frequency": 4000, "remesh": remesh}
    whole, asked = simulate(**options), solves.log
    cut_short(tmp_path / "a.sofa", solves, 11, **options)
    np.testing.assert_array_equal(simulate(tmp_path / "a.sofa", **options).values, whole.values)
    assert solves.log == asked[11:]


@pytest.mark.parametrize(
    "change",
    [{"head": BALL.with_vertices(BALL.vertices * 1.001)}, {"left": (20, 85, 0)}, {"directions": DIRECTIONS[::-1]}],
)
def test_work_for_other_inputs_is_not_used(tmp_path, solves, change):
    cut_short(tmp_path / "a.sofa", solves, 2, frequencies=[100, 200, 300])
    simulate(tmp_path / "a.sofa", frequencies=[100, 200, 300], **change)
    assert solves.log == [(300, False), (200, False), (100, False)]


def test_a_retry_that_converges_is_used(solves):
    expected = simulate(frequencies=[500, 700])
    solves.fault = lambda frequency, thorough: frequency == 700 and not thorough
    np.testing.assert_array_equal(simulate(frequencies=[500, 700]).values, expected.values)


def test_a_frequency_that_never_converges_is_named_and_never_written(tmp_path, solves):
    solves.fault = lambda frequency, thorough: frequency == 700
    for expected in ([(700, False), (700, True), (500, False)], [(700, False), (700, True)]):
        solves.log = []
        with pytest.raises(auricle.AuricleError, match="700 Hz, left ear: it did not converge"):
            simulate(tmp_path / "a.sofa", frequencies=[500, 700])
        assert solves.log == expected
    assert not (tmp_path / "a.sofa").exists()
    assert (tmp_path / "a_microphones.png").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"directions": [(0, 0, 1), (10, 20, 0.01)]}, r"direction 2 \(azimuth 10, elevation 20, at 0.01 m\) is inside"),
        ({"directions": [(0, 0, 0.088)]}, "direction 1 .* of its skin"),
        ({"directions": [(0, 0, 150)]}, "must be in metres"),
        ({"frequencies": []}, "empty"),
        ({"frequencies": [500, np.nan]}, "not nan"),
        ({"workers": 0}, "at least 1"),
    ],
)
def test_bad_options_are_refused_before_any_solve(solves, options, message):
    with pytest.raises(auricle.InputError, match=message):
        simulate(**options)
    assert not solves.log


def test_memory_limits_the_workers_or_stops_the_run(solves, monkeypatch):
    real, plans = solver.forecast, []
    monkeypatch.setattr(solver, "forecast", lambda surface, hz: replace(real(surface, hz), bytes=hz * 1e6))
    monkeypatch.setattr(memory, "available_bytes", lambda: 3e9)
    with pytest.raises(auricle.AuricleError, match=r"needs about 4\.0 GB"):
        simulate(frequencies=[100, 4000])
    assert not solves.log
    simulate(frequencies=[100, 2000], workers=2, announce=plans.append)
    assert (plans[0].workers, plans[0].solves, plans[0].bytes) == (1, 2, 2e9)


def test_a_sweep_ends_at_half_the_sampling_rate(solves):
    assert simulate(sampling_rate=22050).max_frequency == max(solves.log)[0] == 11025
