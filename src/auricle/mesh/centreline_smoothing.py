"""Values along a line, smoothed and differentiated without flattening their bends."""

import numpy as np

from auricle.core import Floats


def smoothed(places: Floats, values: Floats, wanted: Floats, width: float | Floats, degree: int = 2) -> Floats:
    """(degree + 1, wanted, d) Taylor coefficients of (n, d) values, by local polynomials under a Gaussian window."""
    widths = np.broadcast_to(width, wanted.shape)[:, None]
    offsets = (places - wanted[:, None]) / widths
    # The long tail reaches across gaps.
    squares = offsets**2
    weights = np.exp(-squares / 2) + 1e-4 / np.square(np.square(1 + squares))
    powers = np.ones((len(wanted), degree + 1, len(places)))
    for power in range(degree):
        powers[:, power + 1] = powers[:, power] * offsets
    weighted = powers * weights[:, None]
    systems = weighted @ powers.transpose(0, 2, 1) + np.diag([0.0] + [1e-10] * degree)
    coefficients = np.linalg.solve(systems, weighted @ values).transpose(1, 0, 2)
    return coefficients / widths ** np.arange(degree + 1)[:, None, None]


def places_along(points: Floats) -> Floats:
    """The length of a line of (n, d) points up to each."""
    return np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
