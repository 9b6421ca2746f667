"""Solving each ear at many frequencies, through `batch`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from auricle.acoustics import solver
from auricle.acoustics.directions import to_cartesian
from auricle.acoustics.hrtf import Hrtf
from auricle.acoustics.sweep import GUIDED_SHARE, Sweep, first_frequencies, likely_solves, probe_points
from auricle.batch.runner import Batch, results_of
from auricle.core import AuricleError, Complexes, Floats
from auricle.mesh.parts import diagonal
from auricle.workflows.band import Band
from auricle.workflows.head import EarMesh

Ears = Mapping[str, EarMesh]  # by a name for messages

METHOD = f"Simulated by the boundary element method, for a rigid surface and sound at {solver.SPEED_OF_SOUND:g} m/s."
GRADIENT_SOLVES = 60  # what a study's sensitivities cost, in plain solves


@dataclass(frozen=True)
class Plan:
    """A forecast, made before the first solve. `triangles` has a count for each ear; `bytes` is for all workers."""

    triangles: tuple[int, ...]
    solves: int
    workers: int
    seconds: float
    bytes: float


def plan(
    ears: Sequence[EarMesh], band: Band, batch: Batch, alike: bool = False, for_gradients: EarMesh | None = None
) -> Plan:
    """Also limits `batch` to the solves that fit in memory, and refuses a job of which not even one does."""
    samples = first_frequencies(band.frequencies) if band.swept else band.frequencies
    counts = [
        likely_solves(band.frequencies, diagonal(ear.surface) / 1000) if band.swept else len(samples) for ear in ears
    ]
    if alike:
        counts[1:] = [round(GUIDED_SHARE * each) for each in counts[1:]]
    jobs = [*zip(ears, counts, strict=True), *([(for_gradients, GRADIENT_SOLVES)] if for_gradients else [])]
    seconds, most = 0.0, 0.0
    for ear, number in jobs:
        forecasts = [solver.forecast(ear.surface, frequency) for frequency in samples.tolist()]
        seconds += number * float(np.mean([each.seconds for each in forecasts]))
        most = max(most, *(each.bytes for each in forecasts))
    triangles = tuple(len(ear.surface.faces) for ear in ears)
    workers = batch.fit_in_memory(most, f"a solve on {max(triangles):,} triangles")
    busy = min(workers, len(ears) * len(samples))
    return Plan(triangles, sum(counts), workers, seconds / busy, most * busy)


def solved_hrtfs(ears: Ears, band: Band, directions: Floats, batch: Batch) -> dict[str, Hrtf]:
    """Each ear at exactly the band's frequencies."""
    found = _solve(ears, dict.fromkeys(ears, band.frequencies), to_cartesian(directions), batch, "Solving")
    return {name: _hrtf(name, ear, found[name], band.frequencies, directions) for name, ear in ears.items()}


def swept_hrtfs(ears: Ears, band: Band, directions: Floats, batch: Batch, alike: bool = False) -> dict[str, Hrtf]:
    """Each ear from 0 Hz, by interpolation. With `alike`, the first ear's sweep shows the others where to solve."""
    first, *others = ears
    points = np.concatenate([to_cartesian(directions), probe_points(ears[first].surface)])
    sweeps = {
        name: Sweep(band.frequencies, _straight_delays(ear.microphone / 1000, points)) for name, ear in ears.items()
    }
    if alike:
        lead = _finished({first: sweeps[first]}, ears, points, batch, " the first shape")
        guide = lead[first].needed_frequencies()
        guided = {name: replace(sweeps[name], guide=guide) for name in others}
        sweeps = lead | _finished(guided, ears, points, batch, " the others")
    else:
        sweeps = _finished(sweeps, ears, points, batch, "")
    held = np.append(0, band.frequencies)
    return {
        name: _hrtf(name, ears[name], sweep.at(held)[:, : len(directions)], held, directions, _account(name, sweep))
        for name, sweep in sweeps.items()
    }


def _finished(sweeps: dict[str, Sweep], ears: Ears, points: Floats, batch: Batch, what: str) -> dict[str, Sweep]:
    """Shared rounds keep more workers busy."""
    for number in count():
        asked = {name: wanted for name, sweep in sweeps.items() if len(wanted := sweep.next_frequencies())}
        if not asked:
            break
        found = _solve(ears, asked, points, batch, f"Checking{what}, round {number}" if number else f"Solving{what}")
        sweeps = sweeps | {name: sweeps[name].with_solved(asked[name], found[name]) for name in asked}
    return sweeps


def _solve(ears: Ears, asked: dict[str, Floats], points: Floats, batch: Batch, stage: str) -> dict[str, Complexes]:
    """For each ear that is asked for, (frequencies, points) values."""
    # A worker prepares a mesh once while it stays with it. The dearest go first, so that none ends alone with one.
    jobs = [(name, frequency) for name, listed in asked.items() for frequency in listed[::-1].tolist()]
    outcomes = batch.map(
        stage, solver.converged_solution, [(ears[name].surface, ears[name].patch, f, points) for name, f in jobs]
    )
    try:
        solutions = dict(zip(jobs, results_of(outcomes, [f"{f:g} Hz, {name}" for name, f in jobs]), strict=True))
    except AuricleError as error:
        raise AuricleError(f"no HRTF was made, since not every frequency could be solved\n{error}") from None
    return {name: np.array([solutions[name, f].values for f in listed.tolist()]) for name, listed in asked.items()}


def _hrtf(
    name: str, ear: EarMesh, values: Complexes, frequencies: Floats, directions: Floats, checks: Sequence[str] = ()
) -> Hrtf:
    record = f"{name.capitalize()}: {len(ear.surface.faces):,} triangles.", *checks
    return Hrtf(values.T[None], frequencies, directions, (ear.ear,), ear.microphone[None] / 1000, record)


def _account(name: str, sweep: Sweep) -> list[str]:
    count = f"{name.capitalize()}: {len(sweep.solved)} of {len(sweep.grid)} frequencies solved"
    if len(sweep.solved) == len(sweep.grid):
        return [f"{count}."]
    return [
        f"{count}; interpolation missed the last checks by {sweep.error_db:.3f} dB on average.",
        f"Solved for the {name}, in Hz: {' '.join(f'{each:g}' for each in sorted(sweep.solved))}",
    ]


def _straight_delays(microphone: Floats, points: Floats) -> Floats:
    """How much later sound from each point would reach the microphone than the origin, with no head in its way."""
    return (np.linalg.norm(points - microphone, axis=1) - np.linalg.norm(points, axis=1)) / solver.SPEED_OF_SOUND
