from dataclasses import replace

import numpy as np
import pyfar
import pytest
from echoes import FREQUENCIES, arrivals, echoes, grid, vectors

from auricle.acoustics.directions import plane_angles
from auricle.core import InputError


def spectrum(hrirs, frequencies):
    times = (np.arange(hrirs.samples.shape[-1]) - hrirs.delay) / hrirs.sampling_rate
    return hrirs.samples @ np.exp(-2j * np.pi * np.outer(times, frequencies))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"ears": ("left", "left")}, "ears must be"),
        ({"frequencies": FREQUENCIES[::-1]}, "must rise"),
        ({"frequencies": FREQUENCIES[1:]}, r"\(ears, directions, frequencies\)"),
        ({"values": echoes().values * np.nan}, "not finite"),
        ({"directions": grid(45) * [1, 2, 1]}, "direction 1: the elevation"),
        ({"receivers": np.zeros((1, 3))}, "position"),
    ],
)
def test_inconsistent_parts_are_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        replace(echoes(), **change)


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000, 96000])
@pytest.mark.parametrize("frequencies", [FREQUENCIES, 75.0 * np.arange(81)], ids=["from 100", "from 0"])
def test_hrirs_have_the_hrtfs_spectrum_between_its_frequencies_too(rate, frequencies):
    hrirs = echoes(frequencies=frequencies).hrirs(rate)
    between = np.linspace(0, hrirs.fade[0], 173)
    assert hrirs.fade[0] >= min(frequencies[-1], 0.37 * rate)
    np.testing.assert_allclose(spectrum(hrirs, between), echoes(frequencies=between).values, atol=0.02)


@pytest.mark.parametrize("top", [4000, 16000, 20000])
def test_hrirs_are_causal_and_do_not_wrap_around(top):
    hrirs = echoes(frequencies=np.arange(100, top + 1, 100), echo=0).hrirs(48000)
    peaks = hrirs.samples.argmax(axis=-1)
    np.testing.assert_allclose(peaks - hrirs.delay, 48000 * arrivals(grid(45)), atol=0.5)
    assert np.sum(hrirs.samples[..., -100:] ** 2) < 1e-6 * np.sum(hrirs.samples**2)


def test_hrirs_fade_smoothly_above_the_highest_solved_frequency():
    hrtf = echoes(echo=0)
    hrirs = replace(hrtf, max_frequency=10000).hrirs(48000)
    gain = pyfar.Signal(hrirs.samples[0, 0], 48000).freq_raw[0]
    gain = np.abs(gain) / np.abs(hrtf.values[0, 0, 0])
    np.testing.assert_allclose(gain[[0, 100, 120, 140, 240]], [1, 1, 0.5, 0, 0], atol=1e-9)
    assert np.abs(np.diff(gain)).max() < 0.04


def test_the_fade_builds_no_peak_from_the_ripple_of_a_late_echo():
    hrtf = echoes(frequencies=FREQUENCIES[:80], echo=0)
    hrtf = replace(hrtf, values=hrtf.values * (1 + 0.4 * np.exp(-2j * np.pi * hrtf.frequencies * 1.53e-3)))
    gains = np.abs(np.fft.rfft(hrtf.hrirs(48000).samples))
    assert (gains[..., 81:].max(axis=-1) < 1.4 * gains[..., :81].max(axis=-1)).all()


@pytest.mark.parametrize(
    ("frequencies", "rate", "cause"),
    [
        ([100, 200, 400], 48000, "evenly spaced"),
        ([200, 300, 400], 48000, "evenly spaced"),
        ([100], 48000, "evenly spaced"),
        ([1000, 2000, 3000], 48000, "wrap around"),
        (FREQUENCIES, 44.1, "sampling rate"),
    ],
)
def test_hrirs_that_would_be_wrong_are_refused(frequencies, rate, cause):
    with pytest.raises(InputError, match=cause):
        echoes(frequencies=frequencies).hrirs(rate)


def test_an_echo_at_the_end_of_the_taps_is_reported(caplog):
    hrtf = echoes()
    hrtf.hrirs(48000)
    assert not caplog.text
    replace(hrtf, values=hrtf.values * (1 + 0.2 * np.exp(-2j * np.pi * FREQUENCIES * 8.8e-3))).hrirs(48000)
    assert "not died away" in caplog.text


def test_values_between_frequencies_follow_a_long_delay():
    def late(hrtf):
        return replace(hrtf, values=hrtf.values * np.exp(-2j * np.pi * hrtf.frequencies * 4e-3))

    wanted = [100, 151, 3000, 7777.7, 19999]
    np.testing.assert_allclose(late(echoes()).at(wanted).values, late(echoes(frequencies=wanted)).values, atol=1e-6)


@pytest.mark.parametrize("frequency", [50, 5000, 12001, np.nan])
def test_values_are_not_made_up(frequency):
    hrtf = echoes(frequencies=[3000, 7500, 12000])
    np.testing.assert_array_equal(hrtf.at([7500, 12000]).values, hrtf.values[..., 1:])
    with pytest.raises(InputError, match="no value at"):
        hrtf.at(frequency)


def test_the_dtf_takes_out_a_minimum_phase_filter_and_the_mean_by_solid_angle():
    hrtf = echoes(grid(10), 100.0 * np.arange(241), echo=0)
    common = pyfar.dsp.filter.bell(pyfar.signals.impulse(480, sampling_rate=48000), 4000, 12, 2).freq_raw[0]
    dtf = replace(hrtf, values=hrtf.values * common * [[[3]], [[0.5]]]).dtf()
    # The gain is 1 ± 0.4 y, and y² has the mean 1/3.
    np.testing.assert_allclose(dtf.values, hrtf.values / np.sqrt(1 + 0.4**2 / 3), rtol=3e-3)


def test_the_dtf_over_other_directions():
    hrtf, left_side = echoes(grid(10), [1000], echo=0), grid(5)[vectors(grid(5))[:, 1] > -1e-9]
    # Over a hemisphere, y has the mean 1/2.
    expected = np.sqrt([1 + 0.4 + 0.4**2 / 3, 1 - 0.4 + 0.4**2 / 3])
    np.testing.assert_allclose(np.abs(hrtf.values / hrtf.dtf(left_side).values)[:, 0, 0], expected, rtol=3e-3)
    with pytest.raises(InputError, match="not covered"):
        echoes(grid(10, 0), [1000]).dtf(left_side)


def test_the_median_plane_runs_from_back_to_front():
    plane = echoes(grid(30, -30)[:-11]).median_plane()
    np.testing.assert_allclose(plane_angles(plane.directions, "median"), np.arange(-120, 121, 30))
    np.testing.assert_array_equal(plane.values, echoes(plane.directions).values)
    with pytest.raises(InputError, match="median plane"):
        echoes(np.array([[90, 0, 1.0]])).median_plane()
