from dataclasses import replace

import numpy as np
import pytest
from echoes import FREQUENCIES, echoes, grid

import auricle


def with_gain(hrtf, db):
    return replace(hrtf, values=hrtf.values * 10 ** (db / 20))


def test_a_tilt_counts_by_its_standard_deviation_and_a_gain_not_at_all():
    hrtf = echoes()
    slopes = np.array([1e-3, 0])[:, None, None]  # dB a hertz
    difference = auricle.spectral_difference(hrtf, with_gain(hrtf, 7 + slopes * FREQUENCIES))
    expected = 0.1 * np.sqrt((159**2 - 1) / 12)
    assert difference.by_ear == pytest.approx({"left": expected, "right": 0}, abs=1e-9)
    assert float(difference) == pytest.approx(expected / 2)
    assert str(difference) == "2.29 dB over 200 to 16000 Hz (159 frequencies), 72 directions in the median plane"


def test_directions_are_averaged_in_db_and_only_in_the_median_plane():
    hrtf = echoes(grid(5), [1000, 2000])
    azimuth, elevation, _ = hrtf.directions.T
    ripple = 7.2 * ((azimuth == 0) & (elevation == 30)) + 20 * ((azimuth == 5) & (elevation == 0))
    assert auricle.spectral_difference(hrtf, with_gain(hrtf, np.outer(ripple, [1, -1]))).db == pytest.approx(0.1)


def test_the_band_and_the_angles_are_those_that_both_hold():
    first, second = echoes(grid(10, -40), 75.0 * np.arange(200)), replace(echoes(grid(15)), max_frequency=9000)
    difference = auricle.spectral_difference(first.median_plane(), second.median_plane())
    assert difference.band == (200, 9000)
    np.testing.assert_allclose(difference.angles, np.arange(-130, 131, 5))
    assert difference.db < 0.05


def test_a_sparse_set_is_compared_at_its_own_frequencies():
    sparse = echoes(frequencies=[150, 3000, 7550, 12000, 18000])
    difference = auricle.spectral_difference(echoes(), sparse)
    assert difference.frequencies.tolist() == [3000, 7550, 12000]
    assert difference.db < 1e-6


def test_ears_are_paired_by_name():
    hrtf = with_gain(echoes(), np.array([1e-3, 0])[:, None, None] * FREQUENCIES)
    assert auricle.spectral_difference(hrtf, echoes().of_ears(["right"])).by_ear == {"right": 0}


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (echoes().of_ears(["right"]), "no ear in common"),
        (echoes(frequencies=[1000]), "fewer than two frequencies"),
        (echoes(frequencies=[17000, 17100]), "fewer than two frequencies"),
        (echoes(np.array([[90, 0, 1.0]])), "no part of the median plane"),
    ],
)
def test_sets_with_nothing_in_common_are_refused(other, cause):
    with pytest.raises(auricle.InputError, match=cause):
        auricle.spectral_difference(echoes().of_ears(["left"]), other)
