"""Solving each ear at many frequencies, through `batch`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from auricle.acoustics import solver
from auricle.acoustics.directions import DISTANCE
from auricle.acoustics.sweep import Sweep, first_frequencies, likely_solves, probe_directions
from auricle.batch.memory import workers_that_fit
from auricle.batch.runner import Batch, Failure
from auricle.core import AuricleError, Complexes, Floats, Ints, Surface
from auricle.mesh.parts import diagonal
from auricle.workflows.band import Band
from auricle.workflows.head import EarMesh


@dataclass(frozen=True)
class Plan:
    """A forecast, made before the first solve. `triangles` has a count for each ear; `bytes` is for all workers."""

    triangles: tuple[int, ...]
    solves: int
    workers: int
    seconds: float
    bytes: float


def plan(ears: Sequence[EarMesh], band: Band, workers: int | None) -> Plan:
    """Refuses a job of which not even one solve fits in memory."""
    samples = first_frequencies(band.frequencies) if band.swept else band.frequencies
    solves, seconds, most = 0, 0.0, 0.0
    for ear in ears:
        forecasts = [solver.forecast(ear.surface, frequency) for frequency in samples.tolist()]
        number = likely_solves(band.frequencies, diagonal(ear.surface) / 1000) if band.swept else len(samples)
        solves += number
        seconds += number * float(np.mean([each.seconds for each in forecasts]))
        most = max(most, *(each.bytes for each in forecasts))
    triangles = tuple(len(ear.surface.faces) for ear in ears)
    workers = workers_that_fit(workers, most, f"a solve on {max(triangles):,} triangles")
    busy = min(workers, len(ears) * len(samples))
    return Plan(triangles, solves, workers, seconds / busy, most * busy)


def solve_ears(
    ears: Sequence[EarMesh], frequencies: Sequence[Floats], points: Floats, batch: Batch, stage: str = "Solving"
) -> list[Complexes]:
    """For each ear, (frequencies, points) values at its own list of frequencies."""
    jobs = [(ear, frequency) for ear, listed in zip(ears, frequencies, strict=True) for frequency in listed.tolist()]
    # The dearest go first, so that no worker is left alone with one at the end.
    jobs.sort(key=lambda job: -solver.forecast(job[0].surface, job[1]).seconds)
    calls = [(ear.surface, ear.patch, frequency, points) for ear, frequency in jobs]
    values, faults = {}, []
    for (ear, frequency), outcome in zip(jobs, batch.map(stage, converged_solution, calls), strict=True):
        if isinstance(outcome, Failure):
            faults.append(f"{frequency:g} Hz, {ear.ear} ear: {outcome.reason}")
        else:
            values[ear.ear, frequency] = outcome.values
    if faults:
        raise AuricleError("\n".join(["no HRTF was made, since not every frequency could be solved", *faults]))
    return [
        np.array([values[ear.ear, frequency] for frequency in listed.tolist()], dtype=complex).reshape(-1, len(points))
        for ear, listed in zip(ears, frequencies, strict=True)
    ]


def sweep_ears(ears: Sequence[EarMesh], grid: Floats, points: Floats, batch: Batch) -> list[Sweep]:
    """Each ear's finished sweep, whose directions start with `points`. Shared rounds keep more workers busy."""
    reach = np.linalg.norm(ears[0].surface.vertices, axis=1).max() / 1000
    points = np.concatenate([points, max(DISTANCE, 1.5 * reach) * probe_directions()])
    sweeps = [Sweep(grid, _straight_delays(ear.microphone / 1000, points)) for ear in ears]
    for number in count():
        asked = [sweep.next_frequencies() for sweep in sweeps]
        if not any(map(len, asked)):
            break
        found = solve_ears(ears, asked, points, batch, f"Checking, round {number}" if number else "Solving")
        sweeps = [
            sweep.with_solved(frequencies, values) if len(frequencies) else sweep
            for sweep, frequencies, values in zip(sweeps, asked, found, strict=True)
        ]
    return sweeps


def converged_solution(surface: Surface, patch: Ints, frequency: float, points: Floats) -> solver.Solution:
    """Raises rather than return a solution that did not converge, so that none is ever stored."""
    for thorough in (False, True):
        solution = solver.solve(surface, patch, frequency, points, thorough=thorough)
        if solution.converged and np.isfinite(solution.values).all():
            return solution
    raise AuricleError(
        f"it did not converge, even when retried (residual {solution.residual:.1e} after {solution.iterations} "
        "iterations); look for a narrow gap or a nearly closed cavity in the mesh"
    )


def _straight_delays(microphone: Floats, points: Floats) -> Floats:
    """How much later sound from each point would reach the microphone than the origin, with no head in its way."""
    return (np.linalg.norm(points - microphone, axis=1) - np.linalg.norm(points, axis=1)) / solver.SPEED_OF_SOUND
