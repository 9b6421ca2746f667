"""HRTFs with a closed form: ears in free field, each with a gain and an echo that depend on direction."""

import numpy as np

from auricle.acoustics.hrtf import Hrtf

RECEIVERS = np.array([[0, 0.08, 0], [0, -0.08, 0]])
FREQUENCIES = 100.0 * np.arange(1, 201)


def grid(step=15, lowest=-90, distance=1.5):
    """Every `step` degrees of azimuth and elevation, so that the poles are repeated."""
    return np.array([(az, el, distance) for el in range(lowest, 91, step) for az in range(0, 360, step)], dtype=float)


def vectors(directions):
    az, el = np.radians(directions[:, :2]).T
    return np.column_stack([np.cos(az) * np.cos(el), np.sin(az) * np.cos(el), np.sin(el)])


def arrivals(directions):
    """(ears, directions) seconds after a plane wave passes the centre."""
    return -RECEIVERS @ vectors(directions).T / 343


def echoes(directions=None, frequencies=FREQUENCIES, echo=0.5):
    directions = grid(45) if directions is None else directions
    turns = -2j * np.pi * np.asarray(frequencies, dtype=float)
    gains = 1 + 5 * RECEIVERS @ vectors(directions).T
    lags = 1e-4 * (1 - 0.3 * vectors(directions)[:, 2:])
    values = gains[..., None] * np.exp(turns * arrivals(directions)[..., None]) * (1 + echo * np.exp(turns * lags))
    return Hrtf(values, frequencies, directions, ("left", "right"), RECEIVERS)
