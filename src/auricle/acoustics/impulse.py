"""From transfer functions to causal impulse responses, at any sampling rate."""

import logging
import math
from dataclasses import dataclass

import numpy as np

from auricle.acoustics.spectra import SAME, mean_delay
from auricle.core import Complexes, Floats, InputError, read_only

SLOWEST_SOUND = 330.0  # m/s, in freezing air
NARROWEST_FADE, WIDEST_FADE = 2000.0, 4000.0  # Hz; a narrower fade rings for longer
SLOPE_REACH = 2000.0  # Hz, the most over which the last slope dies away
SHORTEST_RESPONSE = 1.5e-3  # seconds, for sound to round the head and leave the pinna
TAIL_ENERGY = 1e-3  # the share in the last tenth of the taps, above which responses have not died away

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Hrirs:
    """`samples` is (ears, directions, taps). All are late by `delay`, a whole number of samples.

    Their spectrum is the transfer function's up to the first frequency of `fade`, and zero from the second.
    """

    samples: Floats
    sampling_rate: float
    delay: int
    fade: tuple[float, float]


def impulse_responses(values: Complexes, frequencies: Floats, top: float, rate: float, reach: float) -> Hrirs:
    """`values` count up to `top` Hz. An ear `reach` metres from the centre hears a sound before the centre would."""
    require_sampling_rate(rate)
    solved = frequencies <= top * (1 + SAME)
    values, spacing = _from_zero(values[..., solved], frequencies[solved])
    start, end = _fade(top, rate / 2)
    # The fade rings on both sides of an arrival, for about two periods of its width; ripples at its start do too.
    delay = math.ceil(rate * (reach / SLOWEST_SOUND + 2 / min(end - start, NARROWEST_FADE)))
    if (needed := delay / rate + SHORTEST_RESPONSE) > 1 / spacing:
        raise InputError(
            f"frequencies {spacing:g} Hz apart give impulse responses of {1e3 / spacing:.2g} ms, which would wrap "
            f"around; at {rate:g} Hz they may be at most {math.floor(1 / needed)} Hz apart"
        )
    bins = spacing * np.arange(math.ceil(end / spacing))
    gain = np.cos(np.pi / 2 * np.clip((bins - start) / (end - start), 0, 1)) ** 2
    gain[1:] *= 2  # for the negative frequencies
    # The Fourier series is summed at the samples' times, so the rate need not be a multiple of the spacing.
    times = (np.arange(round(rate / spacing)) - delay) / rate
    waves = (gain * spacing / rate)[:, None] * np.exp(2j * np.pi * np.outer(bins, times))
    samples = (_continued(values, spacing, len(bins)) @ waves).real
    if np.sum(samples[..., -max(1, len(times) // 10) :] ** 2) > TAIL_ENERGY * np.sum(samples**2):
        log.warning("the impulse responses have not died away after %.2g ms; use closer frequencies", 1e3 / spacing)
    return Hrirs(read_only(samples), float(rate), delay, (start, end))


def require_sampling_rate(rate: float) -> None:
    if not 1e3 <= rate <= 1e6:
        raise InputError(f"the sampling rate must be from 1,000 to 1,000,000 Hz, not {rate:g}")


def _from_zero(values: Complexes, frequencies: Floats) -> tuple[Complexes, float]:
    """The values at 0, 1, 2, ... times the spacing, and the spacing."""
    multiples = np.arange(len(frequencies)) + (frequencies[0] > 0)
    if len(frequencies) < 2 or not np.allclose(frequencies * multiples[-1], multiples * frequencies[-1], rtol=SAME):
        raise InputError("impulse responses need evenly spaced frequencies that start at 0 or at their spacing")
    if frequencies[0] > 0:
        # At 0 Hz the phase is zero, and the magnitude, being even in frequency, is a parabola's vertex.
        level = (4 * np.abs(values[..., :1]) - np.abs(values[..., 1:2])) / 3
        values = np.concatenate([level, values], axis=-1)
    return values, float(frequencies[-1] / multiples[-1])


def _fade(top: float, nyquist: float) -> tuple[float, float]:
    """It starts at `top`, unless that leaves it too little room."""
    start = min(top, nyquist - min(NARROWEST_FADE, nyquist / 4))
    return start, min(start + WIDEST_FADE, nyquist)


def _continued(values: Complexes, spacing: float, count: int) -> Complexes:
    """Cut to `count` frequencies, or carried on at the last delay and, at first, slope: a step or kink would ring."""
    last = values[..., -3:]
    below = spacing * np.arange(1 - last.shape[-1], 1)
    # Over the top octave, since the phase's slope in a notch is no time of arrival.
    octave = values[..., (values.shape[-1] - 1) // 2 :]
    delay = mean_delay(octave, spacing * np.arange(octave.shape[-1]))
    slow = last * np.exp(2j * np.pi * below * delay)
    slope = np.gradient(slow, spacing, axis=-1, edge_order=2 if len(below) > 2 else 1)[..., -1:]
    # An echo from the torso makes slopes steep; followed for long, they would build a peak that the head has not.
    typical = np.abs(octave).mean(axis=-1, keepdims=True) + np.finfo(float).tiny
    decay = np.maximum(1 / SLOPE_REACH, np.abs(slope) / (2 * typical))
    beyond = spacing * np.arange(1, count - values.shape[-1] + 1)
    level = last[..., -1:] + slope * beyond * np.exp(-((beyond * decay) ** 2))
    return np.concatenate([values[..., :count], level * np.exp(-2j * np.pi * beyond * delay)], axis=-1)
