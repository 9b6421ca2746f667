"""The pressure away from the surface, from the pressure on it."""

import numpy as np

from auricle.acoustics.boundary import Boundary
from auricle.acoustics.green import F, green
from auricle.acoustics.quadrature import SIX_POINTS, THREE_POINTS
from auricle.core import Complexes, Floats, Ints
from auricle.kernels.compiled import Real, columns, serial

FEW_POINTS_PHASE = 0.4  # k times a face's radius, up to which three points will do
CHUNK = 1024  # sources that stay in the cache while all points pass


def radiated(boundary: Boundary, pressure: Complexes, patch: Ints, k: float, points: Floats) -> Complexes:
    """K u − V q at (n, 3) points, each a few faces' widths or more from the surface."""
    small, flux, parts = k * boundary.radii < FEW_POINTS_PHASE, np.zeros(len(boundary.faces)), []
    flux[patch] = 1
    for faces, (places, weights) in ((small, THREE_POINTS), (~small, SIX_POINTS)):
        areas = boundary.areas[faces, None] * weights
        strengths = areas * (pressure[boundary.faces[faces]] @ places.T)
        normals = np.repeat(boundary.normals[faces], len(places), axis=0)
        rest = (strengths.real.ravel(), strengths.imag.ravel(), (areas * flux[faces, None]).ravel())
        parts.append(np.column_stack([(places @ boundary.corners[faces]).reshape(-1, 3), normals, *rest]))
    sources, targets = np.vstack(parts), points.astype(F)
    chunks = (columns(sources[start : start + CHUNK]) for start in range(0, len(sources), CHUNK))
    return np.sum([_sum(targets, chunk, F(k)) for chunk in chunks], axis=0)


@serial
def _sum(targets: Floats, sources: Floats, k: Real) -> Complexes:
    out = np.empty(len(targets), np.complex128)
    for i in range(len(targets)):
        x0, x1, x2 = targets[i, 0], targets[i, 1], targets[i, 2]
        real = imaginary = F(0)
        for j in range(sources.shape[1]):
            d0, d1, d2 = sources[0, j] - x0, sources[1, j] - x1, sources[2, j] - x2
            g_re, g_im, slope_re, slope_im = green(d0, d1, d2, k)
            along = d0 * sources[3, j] + d1 * sources[4, j] + d2 * sources[5, j]
            real += along * (slope_re * sources[6, j] - slope_im * sources[7, j]) - g_re * sources[8, j]
            imaginary += along * (slope_re * sources[7, j] + slope_im * sources[6, j]) - g_im * sources[8, j]
        out[i] = complex(real, imaginary)
    return out
