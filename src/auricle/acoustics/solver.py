"""One ear's HRTF at one frequency. By reciprocity the microphone is the source, so one solve gives all directions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.sparse.linalg import LinearOperator, gmres

from auricle.acoustics.boundary import Boundary
from auricle.acoustics.equation import BurtonMiller, coupling_at
from auricle.acoustics.incident import incident_load
from auricle.acoustics.preconditioner import Preconditioner
from auricle.acoustics.radiation import radiated
from auricle.core import AuricleError, Complexes, Floats, InputError, Ints, Surface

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
    body = Scatterer(surface, frequency)
    found = body.pressure(body.patch_load(patch), TOLERANCE, thorough)
    return replace(found, values=body.transfer(found.values, patch, points))


class Scatterer:
    """A closed surface in mm at one frequency, ready for any number of right-hand sides."""

    def __init__(self, surface: Surface, frequency: float) -> None:
        if not 0 < frequency < np.inf:
            raise InputError(f"a frequency must be positive, not {frequency}")
        self._equation, preconditioner = _prepared(surface.vertices.tobytes(), surface.faces.tobytes())
        self.boundary, self.k = self._equation.boundary, wavenumber(frequency)
        self._operator, self._inverse = self._equation.operator(self.k), preconditioner.at(self.k, coupling_at(self.k))
        # Scaled so that the residual's norm does not depend on how the mesh is graded.
        self._scales = np.sqrt(preconditioner.lumped)

    def patch_load(self, patch: Ints) -> Complexes:
        return self._equation.load(np.asarray(patch, np.int64), self.k)

    def source_load(self, points: Floats, strengths: Complexes) -> Complexes:
        """For point sources, at `points` in metres."""
        faces = np.arange(len(self.boundary.faces))
        return incident_load(self.boundary, faces, 1000 * points, strengths, self.k, coupling_at(self.k))

    def pressure(self, load: Complexes, tolerance: float, thorough: bool) -> Solution:
        """Its `values` are at the vertices, with time as exp(−iωt)."""
        scales, size, residuals = self._scales, self.boundary.count, [1.0]
        found, _ = gmres(
            LinearOperator((size, size), lambda x: self._operator(self._inverse(x * scales)) / scales, dtype=complex),
            load / scales,
            rtol=tolerance,
            restart=THOROUGH_ITERATIONS if thorough else MOST_ITERATIONS,
            maxiter=1,
            callback=residuals.append,
            callback_type="pr_norm",
        )
        converged = bool(residuals[-1] <= tolerance and np.isfinite(found).all())
        return Solution(self._inverse(found * scales), len(residuals) - 1, float(residuals[-1]), converged)

    def transfer(self, pressure: Complexes, patch: Ints, points: Floats) -> Complexes:
        """The HRTF for sources at `points` in metres, from the pressure that the vibrating patch makes."""
        distances = 1000 * np.linalg.norm(points, axis=1)
        free_field = -self.boundary.areas[patch].sum() * np.exp(1j * self.k * distances) / (4 * np.pi * distances)
        return (radiated(self.boundary, pressure, patch, self.k, 1000 * points) / free_field).conj()


def converged(attempt: Callable[[bool], Solution]) -> Solution:
    """Try, and then try thoroughly. Raises rather than return a solution that did not converge."""
    for thorough in (False, True):
        solution = attempt(thorough)
        if solution.converged and np.isfinite(solution.values).all():
            return solution
    raise AuricleError(
        f"it did not converge, even when retried (residual {solution.residual:.1e} after {solution.iterations} "
        "iterations); look for a narrow gap or a nearly closed cavity in the mesh"
    )


def converged_solution(surface: Surface, patch: Ints, frequency: float, points: Floats) -> Solution:
    """`solve`, as a task. It is in this module so that a worker need load nothing but the solver."""
    return converged(lambda thorough: solve(surface, patch, frequency, points, thorough=thorough))


def wavenumber(frequency: float) -> float:
    """In radians per mm."""
    return 2 * np.pi * frequency / SPEED_OF_SOUND / 1000


def forecast(surface: Surface, frequency: float) -> Forecast:
    """Roughly what one solve takes on one core, from fits to heads of 14k to 230k faces."""
    faces, waves = len(surface.faces), surface.area * (wavenumber(frequency) / (2 * np.pi)) ** 2
    return Forecast(0.7e-4 * faces * (1 + waves / 380), 3.5e8 + faces * (8e3 + 2 * waves))


@lru_cache(maxsize=2)
def _prepared(vertices: bytes, faces: bytes) -> tuple[BurtonMiller, Preconditioner]:
    """By content, since a worker gets a new copy of the mesh with every frequency."""
    boundary = Boundary(Surface(np.frombuffer(vertices).reshape(-1, 3), np.frombuffer(faces, np.int64).reshape(-1, 3)))
    return BurtonMiller(boundary), Preconditioner(boundary)
