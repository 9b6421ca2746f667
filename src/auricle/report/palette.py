"""The one colour scale of the report, for pictures, plots and colour bars alike."""

import numpy as np

from auricle.core import Floats

# Evenly spaced, from no difference to the most.
STOPS = ("#b4d6e8", "#f5ecb0", "#f7ab5c", "#ec6552", "#b9529f")
NO_VALUE = "#d2cfca"


def colours_of(shares: Floats) -> Floats:
    """(n, 3) red, green and blue from 0 to 255, for values that are clipped to 0 to 1. NaN has no value."""
    stops = np.array([_channels(stop) for stop in STOPS])
    colours = np.column_stack([np.interp(shares, np.linspace(0, 1, len(STOPS)), channel) for channel in stops.T])
    colours[np.isnan(shares)] = _channels(NO_VALUE)
    return colours


def _channels(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))
