"""Spectra along their last axis: values between frequencies, and minimum phase."""

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import make_interp_spline

from auricle.core import Complexes, Floats, InputError, Ints

SAME = 1e-6  # the ratio within which two frequencies are one: files may store single precision
WIDEST_STEP = 500.0  # Hz; a pinna's notch fits into a wider one
CEPSTRUM_POINTS = 4096


def find(frequencies: Floats, wanted: Floats) -> tuple[Ints, NDArray[np.bool_]]:
    """For each wanted frequency the nearest of `frequencies`, and whether it is the same."""
    nearest = np.searchsorted((frequencies[1:] + frequencies[:-1]) / 2, wanted)
    return nearest, np.isclose(frequencies[nearest], wanted, rtol=SAME, atol=0)


def available(frequencies: Floats, top: float, wanted: Floats) -> NDArray[np.bool_]:
    """Which wanted frequencies are held, or lie in a narrow step, and are no higher than `top`."""
    steps = np.diff(frequencies, prepend=-np.inf, append=np.inf)[np.searchsorted(frequencies, wanted)]
    return (find(frequencies, wanted)[1] | (steps <= WIDEST_STEP * (1 + SAME))) & (wanted <= top * (1 + SAME))


def resampled(values: Complexes, frequencies: Floats, top: float, wanted: Floats) -> Complexes:
    if not (known := available(frequencies, top, wanted)).all():
        raise InputError(
            f"it has no value at {wanted[~known][0]:g} Hz: it holds {frequencies[0]:g} to {top:g} Hz, "
            f"and is interpolated across steps of at most {WIDEST_STEP:g} Hz"
        )
    nearest, held = find(frequencies, wanted)
    result = values[..., nearest]
    if not held.all():
        # Without its delay a spectrum turns slowly, which is what a spline can follow.
        delay = mean_delay(values, frequencies)
        slow = values * np.exp(2j * np.pi * frequencies * delay)
        spline = make_interp_spline(frequencies, slow, k=min(5, len(frequencies) - 1), axis=-1)
        result[..., ~held] = spline(wanted[~held]) * np.exp(-2j * np.pi * wanted[~held] * delay)
    return result


def mean_delay(values: Complexes, frequencies: Floats) -> Floats:
    """(..., 1) seconds: the phase's slope over the narrower steps, weighted by energy."""
    steps = np.diff(frequencies)
    narrow = steps <= max(WIDEST_STEP, steps.min()) * (1 + SAME)
    turns = (values[..., 1:] * values[..., :-1].conj())[..., narrow]
    energy = np.abs(turns) + np.finfo(float).tiny
    return np.average(-np.angle(turns) / (2 * np.pi * steps[narrow]), axis=-1, weights=energy, keepdims=True)


def minimum_phase(magnitudes: Floats, frequencies: Floats) -> Complexes:
    """The minimum-phase spectra at `frequencies`, for (n, m) magnitudes at the first m, held level beyond them."""
    floor = 1e-8 * magnitudes.max(axis=1, keepdims=True)  # a measured set may be exactly 0 at 0 Hz
    grid = np.linspace(0, frequencies[-1], CEPSTRUM_POINTS + 1)
    spectra = []
    for logs in np.log(np.maximum(magnitudes, floor)):
        logs = np.pad(logs, (0, len(frequencies) - len(logs)), mode="edge")
        cepstrum = np.fft.irfft(np.interp(grid, frequencies, logs))
        phase = 2 * np.fft.rfft(cepstrum[:CEPSTRUM_POINTS], len(cepstrum)).imag
        spectra.append(np.exp(logs + 1j * np.interp(frequencies, grid, phase)))
    return np.array(spectra)
