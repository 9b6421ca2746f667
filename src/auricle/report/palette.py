"""The colour scales of the reports, for pictures, plots and colour bars alike."""

import numpy as np

from auricle.core import Floats

# Evenly spaced, from no difference to the most.
STOPS = ("#b4d6e8", "#f5ecb0", "#f7ab5c", "#ec6552", "#b9529f")
# From the most negative, over zero, to the most positive.
SIGNED_STOPS = ("#2166ac", "#7db8d9", "#f3f1ee", "#f09a78", "#b2182b")
NO_VALUE = "#d2cfca"
ACCENT, MICROPHONE, INK = "#1f6f9f", "#0a9b3c", "#1e2933"
WITHIN_LIMIT = 0.98  # the share of the values that a signed scale spans


def colours_of(shares: Floats, stops: tuple[str, ...] = STOPS) -> Floats:
    """(n, 3) red, green and blue from 0 to 255, for values that are clipped to 0 to 1. NaN has no value."""
    channels = np.array([_channels(stop) for stop in stops]).T
    colours = np.column_stack([np.interp(shares, np.linspace(0, 1, len(stops)), channel) for channel in channels])
    colours[np.isnan(shares)] = _channels(NO_VALUE)
    return colours


def signed_limit(values: Floats) -> float:
    """Where a signed scale ends, to two digits. A few extreme values do not wash out the rest."""
    sizes = np.abs(values)
    return float(f"{np.quantile(sizes, WITHIN_LIMIT) or sizes.max() or 1:.2g}")


def _channels(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))
