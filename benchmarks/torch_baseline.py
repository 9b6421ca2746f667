"""The kernel sums, shooting and Burton-Miller product in `torch.compile`, as a peer on the GPU.

Each coordinate has its own array, so that the compiler fuses a whole sum into one kernel and stores no pair. The
adjoint is written by hand. The kernel is Cauchy's, and arrays are laid out by `columns`.
"""

import numpy as np
import torch

from auricle.acoustics.boundary import Boundary
from auricle.acoustics.quadrature import THREE_POINTS

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
MODES = ("default", "max-autotune-no-cudagraphs")


def sent(array: np.ndarray) -> torch.Tensor:
    return torch.as_tensor(np.ascontiguousarray(array, np.float32), device=DEVICE)


def offsets(x, y):
    return [a[:, None] - b[None] for a, b in zip(x, y, strict=True)]


def dot(first, second):
    return sum(a * b for a, b in zip(first, second, strict=True))


def outer_dot(x, y):
    return dot([a[:, None] for a in x], y)


def carried(x, state):
    d = offsets(x, state[0])
    k = 1 / (1 + dot(d, d))
    return torch.stack([(k * p).sum(1) for p in state[1]])


def hamilton(state):
    q, p = state
    d = offsets(q, q)
    k = 1 / (1 + dot(d, d))
    push = k * k * outer_dot(2 * p, p)
    return torch.stack([*((k * each).sum(1) for each in p), *((push * each).sum(1) for each in d)]).view(state.shape)


def hamilton_adjoint(state, cotangent):
    (q, p), (a, b) = state, cotangent
    d, e = offsets(q, q), offsets(b, b)
    k = 1 / (1 + dot(d, d))
    slope, pp, stretch = k * k, outer_dot(2 * p, p), 2 * dot(e, d)
    along_d = slope * (outer_dot(2 * a, p) + outer_dot(2 * p, a) + 2 * k * pp * stretch)
    in_q = [(slope * pp * e[c] - along_d * d[c]).sum(1) for c in range(3)]
    return torch.stack([*in_q, *((k * a[c] + slope * stretch * p[c]).sum(1) for c in range(3))]).view(state.shape)


def field(x, u, y, w):
    d = offsets(x, y)
    k = 1 / (1 + dot(d, d))
    pull = k * k * outer_dot(-2 * u, w)
    return torch.stack([*((k * each).sum(1) for each in w), *((pull * each).sum(1) for each in d)])


def shot(slope_of, state, steps):
    """Classical Runge-Kutta. `slope_of` is compiled, and the few sums of arrays between its calls are not."""
    for _ in range(steps):
        first = slope_of(state)
        second = slope_of(torch.add(state, first, alpha=0.5 / steps))
        third = slope_of(torch.add(state, second, alpha=0.5 / steps))
        fourth = slope_of(torch.add(state, third, alpha=1 / steps))
        state = torch.add(state, torch.add(first + fourth, second + third, alpha=2), alpha=1 / (6 * steps))
    return state


def between_faces(points, normals, apart, acting, k, coupling):
    """`acting` is (6, 2, faces): the weighted pressure at three points and the weighted curl, real and imaginary."""
    factor, out, whole_re, whole_im = -coupling * k * k * outer_dot(normals, normals), [], 0, 0
    for x in points:
        height, real, imaginary = dot(offsets(x, points[0]), normals), 0, 0
        for y, (u_re, u_im) in zip(points, acting[:3], strict=True):
            d = offsets(x, y)
            squared = dot(d, d) + 1e-14
            inverse = torch.rsqrt(squared)
            phase, size = k * squared * inverse, inverse * apart / (4 * np.pi)
            g_re, g_im, steep = size * torch.cos(phase), size * torch.sin(phase), height * inverse * inverse
            a, b = -(g_re + phase * g_im) * steep - factor * g_im, (phase * g_re - g_im) * steep + factor * g_re
            real, imaginary = real + a * u_re - b * u_im, imaginary + a * u_im + b * u_re
            whole_re, whole_im = whole_re + g_re, whole_im + g_im
        out += [real.sum(1), imaginary.sum(1)]
    for c_re, c_im in coupling * acting[3:]:
        out += [(-whole_im * c_re - whole_re * c_im).sum(1), (whole_re * c_re - whole_im * c_im).sum(1)]
    return torch.stack(out).view(acting.shape)


def product(compiled, boundary: Boundary, k: float, coupling: float):
    """From values at the vertices to the product, both on the CPU."""
    places, faces = THREE_POINTS.points, torch.as_tensor(boundary.faces, device=DEVICE)
    points = sent((places @ (boundary.corners - boundary.centres.mean(axis=0))).transpose(1, 2, 0))
    hats = np.concatenate([np.broadcast_to(places.T, boundary.curls.shape), boundary.curls], axis=2)
    hats, normals = sent(hats * boundary.areas[:, None, None] / 3), sent(boundary.normals.T)
    apart = torch.as_tensor(~boundary.close.toarray(), device=DEVICE)

    def multiply(values: np.ndarray) -> np.ndarray:
        given = sent(values.view(np.float32).reshape(-1, 2))
        acting = torch.einsum("fcn,fcp->npf", hats, given[faces]).contiguous()
        at_corners = torch.einsum("fcn,npf->fcp", hats, compiled(points, normals, apart, acting, k, coupling))
        out = torch.zeros_like(given).index_add_(0, faces.ravel(), at_corners.reshape(-1, 2))
        return out.cpu().numpy().view(np.complex64).ravel()

    return multiply
