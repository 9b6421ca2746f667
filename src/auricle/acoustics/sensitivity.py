"""How an HRTF changes when the surface moves a little, with no solve for each motion.

With u the field of the microphone's patch P and v that of a source, both on the unchanged surface, a motion V
changes the integral of v over P by

    −∫ (∇ₛu·∇ₛv − k²uv)·V·n  +  ∫_P V·∇ₛv.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from auricle.acoustics.boundary import Boundary
from auricle.acoustics.quadrature import THREE_POINTS
from auricle.acoustics.solver import Scatterer, converged
from auricle.acoustics.sweep import probe_points
from auricle.core import Complexes, Floats, Ints, Surface

TOLERANCE = 5e-4  # the integral itself is good to a few per cent


@dataclass(frozen=True, eq=False)
class Gradients:
    """Relative changes for each mm that a vertex moves along each axis, with time as exp(+iωt).

    `of_hrtf` is (points, vertices, 3). `of_level` is (vertices, 3), for the root mean square over all directions.
    """

    of_hrtf: Complexes
    of_level: Floats

    @property
    def of_dtf(self) -> Complexes:
        return self.of_hrtf - self.of_level


def gradients(surface: Surface, patch: Ints, frequency: float, points: Floats) -> Gradients:
    """The arguments are those of `solve`."""
    body = Scatterer(surface, frequency)
    own = converged(partial(body.pressure, body.patch_load(patch), TOLERANCE)).values

    def gradient(sources: Floats, strengths: Complexes) -> Complexes:
        load = body.source_load(sources, strengths)
        field = converged(partial(body.pressure, load, TOLERANCE)).values
        return _relative_gradient(body.boundary, patch, body.k, own, field).conj().astype(np.complex64)

    # Sources all round, each as strong as the conjugate of what it gives, add up to the mean square in one solve.
    around = probe_points(surface)
    of_level = gradient(around, body.transfer(own, patch, around)).real
    return Gradients(np.array([gradient(point[None], np.ones(1, complex)) for point in points]), of_level)


def _relative_gradient(mesh: Boundary, patch: Ints, k: float, own: Complexes, field: Complexes) -> Complexes:
    u, v, places = own[mesh.faces], field[mesh.faces], THREE_POINTS.points
    curl_u, curl_v = (np.einsum("fc,fcd->fd", each, mesh.curls) for each in (u, v))
    density = k**2 * ((u @ places) * (v @ places)) @ places - (curl_u * curl_v).sum(axis=1, keepdims=True)
    at_corners = density[..., None] * mesh.normals[:, None]
    at_corners[patch] += np.cross(curl_v[patch], mesh.normals[patch])[:, None]
    to_vertices = csr_array((np.repeat(mesh.areas, 3) / 3, (mesh.faces.ravel(), np.arange(mesh.faces.size))))
    return to_vertices @ at_corners.reshape(-1, 3) / (mesh.areas[patch] @ v[patch].mean(axis=1))
