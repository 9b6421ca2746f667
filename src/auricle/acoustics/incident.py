"""The right-hand side of Burton and Miller's equation for sources away from the surface."""

import numpy as np

from auricle.acoustics.boundary import Boundary
from auricle.acoustics.green import F, green
from auricle.acoustics.quadrature import THREE_POINTS
from auricle.core import Complexes, Floats, Ints
from auricle.kernels.compiled import Real, columns, serial


def incident_load(
    boundary: Boundary, faces: Ints, sources: Floats, strengths: Complexes, k: float, coupling: float
) -> Complexes:
    """p + β·∂p/∂n, integrated with each hat function over `faces`. p is the free field of (n, 3) sources in mm."""
    places, weights = THREE_POINTS
    points = np.concatenate(
        np.broadcast_arrays(places @ boundary.corners[faces], boundary.normals[faces, None]), axis=2
    )
    packed = columns(np.column_stack([sources, strengths.real, strengths.imag]))
    values = _sum(points.reshape(-1, 6).astype(F), packed, F(k), F(coupling)).reshape(-1, len(places))
    out = np.zeros(boundary.count, complex)
    np.add.at(out, boundary.faces[faces], (values * weights * boundary.areas[faces, None]) @ places)
    return out


@serial
def _sum(points: Floats, sources: Floats, k: Real, coupling: Real) -> Complexes:
    """Each row of `points` is a place and its normal."""
    out = np.empty(len(points), np.complex128)
    for i in range(len(points)):
        x0, x1, x2, n0, n1, n2 = points[i]
        real = imaginary = F(0)
        for j in range(sources.shape[1]):
            d0, d1, d2 = x0 - sources[0, j], x1 - sources[1, j], x2 - sources[2, j]
            g_re, g_im, slope_re, slope_im = green(d0, d1, d2, k)
            along = coupling * (d0 * n0 + d1 * n1 + d2 * n2)
            a, b = g_re - along * slope_im, g_im + along * slope_re
            real += a * sources[3, j] - b * sources[4, j]
            imaginary += a * sources[4, j] + b * sources[3, j]
        out[i] = complex(real, imaginary)
    return out
