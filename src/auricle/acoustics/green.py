"""The Green's function G = exp(ikr)/4πr in single precision, written so that loops over it vectorise.

Time goes as exp(−iωt) inside the solver. Lengths are in mm, and k is in radians per mm.
"""

import numpy as np

from auricle.kernels.compiled import Real, inlined

F = np.float32

# cos(2πt) and sin(2πt)/t as polynomials in t², fitted for |t| ≤ ½ to 1e-6. The system's functions are ten times slower.
_COS = 0.999999211, -19.7389804, 64.9286574, -85.2716215, 58.7904921, -21.0711056
_SIN = 6.28318279, -41.3414194, 81.5961388, -76.5796879, 41.2037436, -12.2688599
_REAL, _IMAGINARY = (tuple(F(factor / (4 * np.pi)) for factor in factors) for factors in (_COS, _SIN))


@inlined
def _polynomial(c: tuple[Real, ...], x: Real) -> Real:
    return c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * (c[4] + x * c[5]))))


@inlined
def green(d0: Real, d1: Real, d2: Real, k: Real) -> tuple[Real, Real, Real, Real]:
    """At the offset d: the real and imaginary parts of G, and of G′/r, which times d is its gradient."""
    squared = d0 * d0 + d1 * d1 + d2 * d2 + F(1e-14)
    inverse = F(1) / np.sqrt(squared)
    turns = k * F(1 / (2 * np.pi)) * squared * inverse
    t = turns - np.rint(turns)
    real, imaginary = inverse * _polynomial(_REAL, t * t), inverse * t * _polynomial(_IMAGINARY, t * t)
    phase, steep = turns * F(2 * np.pi), inverse * inverse
    return real, imaginary, -(real + phase * imaginary) * steep, (phase * real - imaginary) * steep


@inlined
def layers(g: tuple[Real, Real, Real, Real], along: Real, factor: Real) -> tuple[Real, Real]:
    """The real and imaginary parts of along·G′/r + i·factor·G, from `green`. `along` is d's part along a normal."""
    return along * g[2] - factor * g[1], along * g[3] + factor * g[0]
