import numpy as np
import pytest

from auricle.acoustics.interpolation import decibels_apart, interpolate
from auricle.acoustics.sweep import Sweep, first_frequencies

GRID = np.arange(1, 201) * 100.0
DIRECTIONS = 150
DELAYS = np.linspace(-3e-4, 3e-4, DIRECTIONS)
GAINS = np.linspace(0.9, 1.1, DIRECTIONS)


def made_up(frequencies, latest_echo=5e-4, width=150.0):
    """Resonances that all directions share, narrower than the first solves are apart, and an echo for each."""
    random = np.random.default_rng(0)
    s = 1j * frequencies[:, None]
    centres = np.array([4100.0, 8350.0, 12600.0, 16250.0])
    resonances = (2 * width * s / (s**2 + 2 * width * s + centres**2)) @ random.uniform(0, 3, (4, DIRECTIONS))
    echo = 0.3 * (np.exp(-2 * np.pi * s * random.uniform(0, latest_echo, DIRECTIONS)) - 1)
    return (GAINS + resonances + echo) * np.exp(-2 * np.pi * s * DELAYS)


def swept(truth, grid=GRID, guide=None):
    sweep = Sweep(grid, DELAYS, guide=guide)
    while len(asked := sweep.next_frequencies()):
        assert not set(asked) & set(sweep.solved)
        sweep = sweep.with_solved(asked, truth[np.searchsorted(grid, asked)])
    return sweep


def test_shared_resonances_are_found_between_the_samples():
    known = first_frequencies(GRID)
    found = interpolate(known, made_up(known, latest_echo=0), GRID, DELAYS)
    np.testing.assert_allclose(found, made_up(GRID, latest_echo=0), atol=2e-3)


def test_known_values_are_kept_and_0_hz_is_their_real_limit():
    known = first_frequencies(GRID)
    np.testing.assert_allclose(interpolate(known, made_up(known), known, DELAYS), made_up(known), atol=1e-12)
    (limit,) = interpolate(known, made_up(known), np.zeros(1), DELAYS)
    assert not limit.imag.any()
    np.testing.assert_allclose(limit.real, GAINS, atol=1e-3)


def test_later_echoes_get_more_solves_and_the_check_bounds_the_error():
    counts = []
    for latest_echo in (5e-4, 1.5e-3):
        truth = made_up(GRID, latest_echo)
        sweep = swept(truth)
        assert decibels_apart(sweep.at(GRID), truth).mean() < min(sweep.error_db, 0.03)
        counts.append(len(sweep.solved))
    assert counts[0] <= 45 < counts[1] < 100


def test_a_guide_saves_solves_on_a_like_shape_and_costs_an_unlike_one_no_accuracy():
    guide = swept(made_up(GRID)).needed_frequencies()
    alike, unlike = made_up(GRID, 5.2e-4, width=130), made_up(GRID, 1.5e-3)
    assert len(swept(alike, guide=guide).solved) < 0.85 * len(swept(alike).solved)
    for truth in (alike, unlike):
        assert decibels_apart(swept(truth, guide=guide).at(GRID), truth).mean() < 0.03


def test_a_solvers_noise_is_not_amplified():
    noise = np.random.default_rng(1).normal(size=(len(GRID), DIRECTIONS, 2)) @ [1e-3, 1e-3j]
    sweep = swept(made_up(GRID) + noise)
    assert len(sweep.solved) <= 50
    assert decibels_apart(sweep.at(GRID), made_up(GRID)).max() < 0.05


@pytest.mark.parametrize("count", [1, 5, 9, 60])
def test_what_cannot_be_interpolated_is_all_solved(count):
    truth = np.random.default_rng(2).normal(size=(count, DIRECTIONS, 2)) @ [1, 1j]
    sweep = swept(truth, GRID[:count])
    np.testing.assert_allclose(sweep.at(GRID[:count]), truth)
    assert sweep.error_db == 0
