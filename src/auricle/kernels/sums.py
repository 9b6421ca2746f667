"""Sums of a radial kernel over pairs of points, and their hand-written derivatives.

Arrays are laid out by `columns`, and lengths are in kernel widths. Every sum runs in a fixed order, so the
result does not depend on the number of threads. Constants take the arrays' type: a float64 one would halve
the speed of float32.
"""

import numpy as np
from numba import prange

from auricle.core import Floats
from auricle.kernels.compiled import LANES, Real, serial, threaded


@serial
def _profile(r2: Real, gaussian: bool, one: Real) -> tuple[Real, Real, Real]:
    """The kernel at a squared distance, minus its derivative in that, and its second derivative."""
    if gaussian:
        # exp(-r²) as (1/exp(r²/8))⁸ by a Taylor series, to within 1e-6: the system's exp does not vectorise.
        t = min(r2, np.float32(32)) * np.float32(1 / 8)
        tail = np.float32(1 / 24) + t * (np.float32(1 / 120) + t * (np.float32(1 / 720) + t * np.float32(1 / 5040)))
        k = one / (one + t * (one + t * (np.float32(1 / 2) + t * (np.float32(1 / 6) + t * tail))))
        k *= k
        k *= k
        k *= k
        return k, k, k
    k = one / (one + r2)
    slope = k * k
    return k, slope, slope * (k + k)


@serial
def gram(x: Floats, y: Floats, gaussian: bool) -> Floats:
    """The matrix k(xᵢ, yⱼ)."""
    one = x.dtype.type(1)
    out = np.empty((x.shape[1], y.shape[1]), x.dtype)
    for i in range(x.shape[1]):
        x0, x1, x2 = x[0, i], x[1, i], x[2, i]
        for j in range(y.shape[1]):
            d0, d1, d2 = x0 - y[0, j], x1 - y[1, j], x2 - y[2, j]
            out[i, j] = _profile(d0 * d0 + d1 * d1 + d2 * d2, gaussian, one)[0]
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
        one = x.dtype.type(1)
        x0, x1, x2 = x[0, i], x[1, i], x[2, i]
        v0 = v1 = v2 = x.dtype.type(0)
        for j in range(q.shape[1]):
            d0, d1, d2 = x0 - q[0, j], x1 - q[1, j], x2 - q[2, j]
            k = _profile(d0 * d0 + d1 * d1 + d2 * d2, gaussian, one)[0]
            v0 += k * p[0, j]
            v1 += k * p[1, j]
            v2 += k * p[2, j]
        out[0, i], out[1, i], out[2, i] = v0, v1, v2
    return out


@threaded(lambda state, *_: state.shape[2] ** 2)
def hamilton(state: Floats, gaussian: bool) -> Floats:
    """Hamilton's equations for H = ½ Σ k(qᵢ, qⱼ) pᵢ·pⱼ, where the state stacks q and p."""
    q, p = state[0], state[1]
    out = np.empty(state.shape, state.dtype)
    for i in prange(q.shape[1]):
        one = q.dtype.type(1)
        q0, q1, q2, p0, p1, p2 = q[0, i], q[1, i], q[2, i], p[0, i], p[1, i], p[2, i]
        v0 = v1 = v2 = f0 = f1 = f2 = q.dtype.type(0)
        for j in range(q.shape[1]):
            d0, d1, d2 = q0 - q[0, j], q1 - q[1, j], q2 - q[2, j]
            k, slope, _ = _profile(d0 * d0 + d1 * d1 + d2 * d2, gaussian, one)
            push = slope * (p0 * p[0, j] + p1 * p[1, j] + p2 * p[2, j])
            v0 += k * p[0, j]
            v1 += k * p[1, j]
            v2 += k * p[2, j]
            f0 += push * d0
            f1 += push * d1
            f2 += push * d2
        out[0, 0, i], out[0, 1, i], out[0, 2, i] = v0, v1, v2
        out[1, 0, i], out[1, 1, i], out[1, 2, i] = f0 + f0, f1 + f1, f2 + f2
    return out


@threaded(lambda state, *_: state.shape[2] ** 2)
def hamilton_adjoint(state: Floats, cotangent: Floats, gaussian: bool) -> Floats:
    """The gradient of cotangent·hamilton(state) in the state."""
    q, p, a, b = state[0], state[1], cotangent[0], cotangent[1]
    out = np.empty(state.shape, state.dtype)
    for i in prange(q.shape[1]):
        one = q.dtype.type(1)
        q0, q1, q2, p0, p1, p2 = q[0, i], q[1, i], q[2, i], p[0, i], p[1, i], p[2, i]
        a0, a1, a2, b0, b1, b2 = a[0, i], a[1, i], a[2, i], b[0, i], b[1, i], b[2, i]
        gq0 = gq1 = gq2 = gp0 = gp1 = gp2 = q.dtype.type(0)
        for j in range(q.shape[1]):
            d0, d1, d2 = q0 - q[0, j], q1 - q[1, j], q2 - q[2, j]
            e0, e1, e2 = b0 - b[0, j], b1 - b[1, j], b2 - b[2, j]
            k, slope, bend = _profile(d0 * d0 + d1 * d1 + d2 * d2, gaussian, one)
            pp = p0 * p[0, j] + p1 * p[1, j] + p2 * p[2, j]
            ap = a0 * p[0, j] + a1 * p[1, j] + a2 * p[2, j] + p0 * a[0, j] + p1 * a[1, j] + p2 * a[2, j]
            stretch = e0 * d0 + e1 * d1 + e2 * d2
            stretch += stretch
            along_d, along_e, along_p = slope * ap + bend * pp * stretch, slope * pp, slope * stretch
            gq0 += along_e * e0 - along_d * d0
            gq1 += along_e * e1 - along_d * d1
            gq2 += along_e * e2 - along_d * d2
            gp0 += k * a[0, j] + along_p * p[0, j]
            gp1 += k * a[1, j] + along_p * p[1, j]
            gp2 += k * a[2, j] + along_p * p[2, j]
        out[0, 0, i], out[0, 1, i], out[0, 2, i] = gq0 + gq0, gq1 + gq1, gq2 + gq2
        out[1, 0, i], out[1, 1, i], out[1, 2, i] = gp0, gp1, gp2
    return out


@threaded(lambda x, u, y, *_: x.shape[1] * y.shape[1])
def field(x: Floats, u: Floats, y: Floats, w: Floats, gaussian: bool) -> Floats:
    """For four channels of weights: Σⱼ k(xᵢ, yⱼ) wⱼ, and below it the gradient of uᵢ·that in xᵢ."""
    out = np.empty((7, x.shape[1]), x.dtype)
    for i in prange(x.shape[1]):
        one = x.dtype.type(1)
        x0, x1, x2, u0, u1, u2, u3 = x[0, i], x[1, i], x[2, i], u[0, i], u[1, i], u[2, i], u[3, i]
        f0 = f1 = f2 = f3 = g0 = g1 = g2 = x.dtype.type(0)
        for j in range(y.shape[1]):
            d0, d1, d2 = y[0, j] - x0, y[1, j] - x1, y[2, j] - x2
            k, slope, _ = _profile(d0 * d0 + d1 * d1 + d2 * d2, gaussian, one)
            pull = slope * (u0 * w[0, j] + u1 * w[1, j] + u2 * w[2, j] + u3 * w[3, j])
            f0 += k * w[0, j]
            f1 += k * w[1, j]
            f2 += k * w[2, j]
            f3 += k * w[3, j]
            g0 += pull * d0
            g1 += pull * d1
            g2 += pull * d2
        out[0, i], out[1, i], out[2, i], out[3, i] = f0, f1, f2, f3
        out[4, i], out[5, i], out[6, i] = g0 + g0, g1 + g1, g2 + g2
    return out
