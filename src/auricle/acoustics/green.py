"""The Green's function G = exp(ikr)/4πr in single precision, written so that loops over it vectorise.

Time goes as exp(−iωt) inside the solver. Lengths are in mm, and k is in radians per mm.
"""

import numpy as np

from auricle.kernels.compiled import Real, inlined

F = np.float32


@inlined
def _cos_sin(turns: Real) -> tuple[Real, Real]:
    """Of 2π·turns, to 2e-6, from the series of half the angle. The system's functions are ten times slower."""
    x = F(np.pi) * (turns - np.floor(turns + F(0.5)))
    s = x * x
    sin = x + x * s * (F(-1 / 6) + s * (F(1 / 120) + s * (F(-1 / 5040) + s * (F(1 / 362880) + s * F(-1 / 40500000)))))
    cos = F(1) + s * (F(-1 / 2) + s * (F(1 / 24) + s * (F(-1 / 720) + s * (F(1 / 40320) + s * F(-1 / 3697000)))))
    return F(1) - F(2) * sin * sin, F(2) * sin * cos


@inlined
def green(d0: Real, d1: Real, d2: Real, k: Real) -> tuple[Real, Real, Real, Real]:
    """At the offset d: the real and imaginary parts of G, and of G′/r, which times d is its gradient."""
    squared = d0 * d0 + d1 * d1 + d2 * d2 + F(1e-14)
    inverse = F(1) / np.sqrt(squared)
    phase = k * squared * inverse
    cos, sin = _cos_sin(phase * F(1 / (2 * np.pi)))
    size = inverse * F(1 / (4 * np.pi))
    real, imaginary, steep = size * cos, size * sin, inverse * inverse
    return real, imaginary, -(real + phase * imaginary) * steep, (phase * real - imaginary) * steep
