"""One ear's HRTF at one frequency. By reciprocity the microphone is the source, so one solve gives all directions."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse.linalg import LinearOperator, gmres

from auricle.acoustics.boundary import Boundary
from auricle.acoustics.equation import BurtonMiller, coupling_at
from auricle.acoustics.preconditioner import Preconditioner
from auricle.acoustics.radiation import radiated
from auricle.core import Complexes, Floats, InputError, Ints, Surface

SPEED_OF_SOUND = 343.0  # m/s
TOLERANCE = 1e-4
MOST_ITERATIONS = 300
THOROUGH_ITERATIONS = 900


@dataclass(frozen=True)
class Solution:
    """`values` are pressures over the free field's at the origin, with time as exp(+iωt)."""

    values: Complexes
    iterations: int
    residual: float
    converged: bool


@dataclass(frozen=True)
class Forecast:
    seconds: float
    bytes: float


def solve(surface: Surface, patch: Ints, frequency: float, points: Floats, thorough: bool = False) -> Solution:
    """The HRTF at the faces `patch` of a closed `surface` in mm, for sources at `points` in metres.

    `thorough` allows three times the iterations.
    """
    if not 0 < frequency < np.inf:
        raise InputError(f"a frequency must be positive, not {frequency}")
    equation, preconditioner = _prepared(surface.vertices.tobytes(), surface.faces.tobytes())
    k, patch = wavenumber(frequency), np.asarray(patch, np.int64)
    operator, inverse = equation.operator(k), preconditioner.at(k, coupling_at(k))
    # Scaled so that the residual's norm does not depend on how the mesh is graded.
    scales, size, residuals = np.sqrt(preconditioner.lumped), equation.boundary.count, [1.0]
    found, _ = gmres(
        LinearOperator((size, size), lambda values: operator(inverse(values * scales)) / scales, dtype=complex),
        equation.load(patch, k) / scales,
        rtol=TOLERANCE,
        restart=THOROUGH_ITERATIONS if thorough else MOST_ITERATIONS,
        maxiter=1,
        callback=residuals.append,
        callback_type="pr_norm",
    )
    pressure = radiated(equation.boundary, inverse(found * scales), patch, k, 1000 * points)
    distances = 1000 * np.linalg.norm(points, axis=1)
    free_field = -surface.face_areas[patch].sum() * np.exp(1j * k * distances) / (4 * np.pi * distances)
    converged = bool(residuals[-1] <= TOLERANCE and np.isfinite(pressure).all())
    return Solution((pressure / free_field).conj(), len(residuals) - 1, float(residuals[-1]), converged)


def wavenumber(frequency: float) -> float:
    """In radians per mm."""
    return 2 * np.pi * frequency / SPEED_OF_SOUND / 1000


def forecast(surface: Surface, frequency: float) -> Forecast:
    """Roughly what one solve takes on one core, from fits to heads of 14k to 230k faces."""
    faces, waves = len(surface.faces), surface.area * (wavenumber(frequency) / (2 * np.pi)) ** 2
    return Forecast(1.1e-4 * faces * (1 + waves / 550), 3.5e8 + faces * (8e3 + 2 * waves))


@lru_cache(maxsize=2)
def _prepared(vertices: bytes, faces: bytes) -> tuple[BurtonMiller, Preconditioner]:
    """By content, since a worker gets a new copy of the mesh with every frequency."""
    boundary = Boundary(Surface(np.frombuffer(vertices).reshape(-1, 3), np.frombuffer(faces, np.int64).reshape(-1, 3)))
    return BurtonMiller(boundary), Preconditioner(boundary)
