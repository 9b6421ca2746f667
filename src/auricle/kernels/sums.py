"""Sums of a radial kernel over pairs of points, and their hand-written derivatives.

Arrays are laid out by `columns`, and lengths are in kernel widths. Every sum runs in a fixed order, so the
result does not depend on the number of threads.
"""

import numpy as np
from numba import prange

from auricle.core import Floats
from auricle.kernels.compiled import LANES, serial, threaded
from auricle.kernels.formulas import adjoint_terms, field_terms, hamilton_terms, profile, velocity_terms


@serial
def gram(x: Floats, y: Floats, gaussian: bool) -> Floats:
    """The matrix k(xᵢ, yⱼ)."""
    one = x.dtype.type(1)
    out = np.empty((x.shape[1], y.shape[1]), x.dtype)
    for i in range(x.shape[1]):
        x0, x1, x2 = x[0, i], x[1, i], x[2, i]
        for j in range(y.shape[1]):
            d0, d1, d2 = x0 - y[0, j], x1 - y[1, j], x2 - y[2, j]
            out[i, j] = profile(d0 * d0 + d1 * d1 + d2 * d2, gaussian, one)[0]
    return out


@serial
def times(matrix: Floats, x: Floats) -> Floats:
    """Σⱼ matrixᵢⱼ xⱼ. For only three columns, BLAS takes three times as long."""
    out = np.zeros((3, -(-len(matrix) // LANES) * LANES), x.dtype)
    for i in range(len(matrix)):
        v0 = v1 = v2 = x.dtype.type(0)
        for j in range(matrix.shape[1]):
            v0 += matrix[i, j] * x[0, j]
            v1 += matrix[i, j] * x[1, j]
            v2 += matrix[i, j] * x[2, j]
        out[0, i], out[1, i], out[2, i] = v0, v1, v2
    return out


@threaded(lambda x, q, *_: x.shape[1] * q.shape[1])
def velocity(x: Floats, q: Floats, p: Floats, gaussian: bool) -> Floats:
    """Σⱼ k(xᵢ, qⱼ) pⱼ."""
    out = np.empty(x.shape, x.dtype)
    for i in prange(x.shape[1]):
        v0 = v1 = v2 = x.dtype.type(0)
        for j in range(q.shape[1]):
            t = velocity_terms((x, q, p, gaussian, x.dtype.type(1)), i, j)
            v0, v1, v2 = v0 + t[0], v1 + t[1], v2 + t[2]
        out[0, i], out[1, i], out[2, i] = v0, v1, v2
    return out


@threaded(lambda state, *_: state.shape[2] ** 2)
def hamilton(state: Floats, gaussian: bool) -> Floats:
    """Hamilton's equations for H = ½ Σ k(qᵢ, qⱼ) pᵢ·pⱼ, where the state stacks q and p."""
    q, p = state[0], state[1]
    out = np.empty(state.shape, state.dtype)
    for i in prange(q.shape[1]):
        v0 = v1 = v2 = f0 = f1 = f2 = q.dtype.type(0)
        for j in range(q.shape[1]):
            t = hamilton_terms((q, p, gaussian, q.dtype.type(1)), i, j)
            v0, v1, v2, f0, f1, f2 = v0 + t[0], v1 + t[1], v2 + t[2], f0 + t[3], f1 + t[4], f2 + t[5]
        out[0, 0, i], out[0, 1, i], out[0, 2, i] = v0, v1, v2
        out[1, 0, i], out[1, 1, i], out[1, 2, i] = f0, f1, f2
    return out


@threaded(lambda state, *_: state.shape[2] ** 2)
def hamilton_adjoint(state: Floats, cotangent: Floats, gaussian: bool) -> Floats:
    """The gradient of cotangent·hamilton(state) in the state."""
    q, p, a, b = state[0], state[1], cotangent[0], cotangent[1]
    out = np.empty(state.shape, state.dtype)
    for i in prange(q.shape[1]):
        q0 = q1 = q2 = p0 = p1 = p2 = q.dtype.type(0)
        for j in range(q.shape[1]):
            t = adjoint_terms((q, p, a, b, gaussian, q.dtype.type(1)), i, j)
            q0, q1, q2, p0, p1, p2 = q0 + t[0], q1 + t[1], q2 + t[2], p0 + t[3], p1 + t[4], p2 + t[5]
        out[0, 0, i], out[0, 1, i], out[0, 2, i] = q0, q1, q2
        out[1, 0, i], out[1, 1, i], out[1, 2, i] = p0, p1, p2
    return out


@threaded(lambda x, u, y, *_: x.shape[1] * y.shape[1])
def field(x: Floats, u: Floats, y: Floats, w: Floats, gaussian: bool) -> Floats:
    """For four channels of weights: Σⱼ k(xᵢ, yⱼ) wⱼ, and below it the gradient of uᵢ·that in xᵢ."""
    out = np.empty((7, x.shape[1]), x.dtype)
    for i in prange(x.shape[1]):
        f0 = f1 = f2 = f3 = g0 = g1 = g2 = x.dtype.type(0)
        for j in range(y.shape[1]):
            t = field_terms((x, u, y, w, gaussian, x.dtype.type(1)), i, j)
            f0, f1, f2, f3, g0, g1, g2 = f0 + t[0], f1 + t[1], f2 + t[2], f3 + t[3], g0 + t[4], g1 + t[5], g2 + t[6]
        out[0, i], out[1, i], out[2, i], out[3, i] = f0, f1, f2, f3
        out[4, i], out[5, i], out[6, i] = g0, g1, g2
    return out
