"""What one pair of points i and j adds to each sum of a radial kernel.

Arrays are laid out by `columns`, and lengths are in kernel widths. Constants take the arrays' type, as `one` does: a
float64 one would halve the speed of float32. What depends on i alone is lifted out of a loop over j, so factors of
two go there.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from auricle.kernels.compiled import Real, inlined

Terms = tuple[Real, ...]
Given = tuple[Any, ...]  # a sum's arrays, and then whether the kernel is Gaussian, and one


@inlined
def profile(r2: Real, gaussian: bool, one: Real) -> tuple[Real, Real, Real]:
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


@inlined
def velocity_terms(given: Given, i: int, j: int) -> Terms:
    x, q, p, gaussian, one = given
    d0, d1, d2 = x[0, i] - q[0, j], x[1, i] - q[1, j], x[2, i] - q[2, j]
    k = profile(d0 * d0 + d1 * d1 + d2 * d2, gaussian, one)[0]
    return k * p[0, j], k * p[1, j], k * p[2, j]


@inlined
def hamilton_terms(given: Given, i: int, j: int) -> Terms:
    q, p, gaussian, one = given
    two = one + one
    d0, d1, d2 = q[0, i] - q[0, j], q[1, i] - q[1, j], q[2, i] - q[2, j]
    k, slope, _ = profile(d0 * d0 + d1 * d1 + d2 * d2, gaussian, one)
    push = slope * (two * p[0, i] * p[0, j] + two * p[1, i] * p[1, j] + two * p[2, i] * p[2, j])
    return k * p[0, j], k * p[1, j], k * p[2, j], push * d0, push * d1, push * d2


@intrinsic
def _fused(_: Any, kind: Any, b: Any, c: Any) -> Any:
    """a·b + c, grouped as written.

    Numba optimises a parallel loop once more when it is cached, and then groups a formula as long as the adjoint's in
    another way. A first run would round differently from later ones, which a fit magnifies.
    """

    def build(context: Any, builder: Any, signature: Any, abc: Any) -> Any:
        kinds = [each.type for each in abc]
        function = builder.module.declare_intrinsic("llvm.fmuladd", kinds[:1], ir.FunctionType(kinds[0], kinds))
        return builder.call(function, abc)

    return kind(kind, kind, kind), build


@inlined
def _dot(a0: Real, a1: Real, a2: Real, b0: Real, b1: Real, b2: Real) -> Real:
    return _fused(a0, b0, _fused(a1, b1, a2 * b2))


@inlined
def adjoint_terms(given: Given, i: int, j: int) -> Terms:
    q, p, a, b, gaussian, one = given
    two = one + one
    p0, p1, p2, a0, a1, a2 = two * p[0, i], two * p[1, i], two * p[2, i], two * a[0, i], two * a[1, i], two * a[2, i]
    d0, d1, d2 = q[0, i] - q[0, j], q[1, i] - q[1, j], q[2, i] - q[2, j]
    e0, e1, e2 = b[0, i] - b[0, j], b[1, i] - b[1, j], b[2, i] - b[2, j]
    k, slope, bend = profile(_dot(d0, d1, d2, d0, d1, d2), gaussian, one)
    pp = _dot(p0, p1, p2, p[0, j], p[1, j], p[2, j])
    ap = _dot(a0, a1, a2, p[0, j], p[1, j], p[2, j]) + _dot(p0, p1, p2, a[0, j], a[1, j], a[2, j])
    stretch = _dot(e0, e1, e2, d0, d1, d2)
    stretch += stretch
    along_d, along_e, along_p = _fused(slope, ap, bend * pp * stretch), slope * pp, slope * stretch
    return (
        _fused(along_e, e0, -along_d * d0),
        _fused(along_e, e1, -along_d * d1),
        _fused(along_e, e2, -along_d * d2),
        _fused(k, a[0, j], along_p * p[0, j]),
        _fused(k, a[1, j], along_p * p[1, j]),
        _fused(k, a[2, j], along_p * p[2, j]),
    )


@inlined
def field_terms(given: Given, i: int, j: int) -> Terms:
    x, u, y, w, gaussian, one = given
    two = one + one
    u0, u1, u2, u3 = two * u[0, i], two * u[1, i], two * u[2, i], two * u[3, i]
    d0, d1, d2 = y[0, j] - x[0, i], y[1, j] - x[1, i], y[2, j] - x[2, i]
    k, slope, _ = profile(d0 * d0 + d1 * d1 + d2 * d2, gaussian, one)
    pull = slope * (u0 * w[0, j] + u1 * w[1, j] + u2 * w[2, j] + u3 * w[3, j])
    return k * w[0, j], k * w[1, j], k * w[2, j], k * w[3, j], pull * d0, pull * d1, pull * d2
