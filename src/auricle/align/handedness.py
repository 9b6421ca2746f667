"""Which specimens are mirror images of a shape."""

import numpy as np

from auricle.align.generalised import mirrored
from auricle.align.missing import laid_on
from auricle.core import Floats, Ints

CLEAR = 1.5  # how many times better one hand must fit


def hands(points: Floats, mean: Floats) -> Ints:
    """For (n, k, d) points, which may have gaps: 1 for the hand of `mean`, −1 for the other, and 0 if unclear."""
    own, other = (np.sqrt(np.nansum((laid_on(x, mean) - mean) ** 2, axis=(1, 2))) for x in (points, mirrored(points)))
    # A nearly flat specimen can fit one hand far better by chance, so the worse fit must also be bad for this sample.
    usual = max(float(np.median(np.minimum(own, other))), 1e-9 * float(np.ptp(mean, axis=0).max()))
    return (other > CLEAR * np.maximum(own, usual)).astype(int) - (own > CLEAR * np.maximum(other, usual))
