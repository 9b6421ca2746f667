"""Made-up ears as a folder of scans, with the truth about them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from auricle.batch.runner import Progress
from auricle.core import InputError
from auricle.io.archives import write_arrays
from auricle.io.meshes import write_surface
from auricle.io.tables import write_table
from auricle.synth.ears import TRAITS, MadeUpEar, draw_ears
from auricle.workflows.file_set import FileSet

SCANS, TABLE, POINTS = "scans", "truth.csv", "truth.npz"
MOST_PEOPLE = 100_000


def synth_ears(
    out: str | Path | None = None,
    *,
    people: int = 10,
    seed: int = 0,
    edge_mm: float = 1.0,
    progress: Progress | None = None,
) -> list[MadeUpEar]:
    """A left and a right ear for each made-up person, in random poses and crops.

    With `out`, they are written to `scans/` there, beside `truth.csv` and `truth.npz`, in place of an earlier run's.
    """
    if not 1 <= people <= MOST_PEOPLE:
        raise InputError(f"there can be 1 to {MOST_PEOPLE:,} people, not {people:,}")
    progress = progress or (lambda stage, done, total: None)
    ears: list[MadeUpEar] = []
    progress("Making up ears", 0, 2 * people)
    for ear in draw_ears(people, seed, edge_mm):
        ears.append(ear)
        progress("Making up ears", len(ears), 2 * people)
    if out is not None:
        # All of scans/ is claimed, so that made-up ears never land among real ones.
        with FileSet(out, "synth ears", (f"{SCANS}/*", TABLE, POINTS), keep=False).staged() as stage:
            _write(stage, ears)
    return ears


def _write(folder: Path, ears: Sequence[MadeUpEar]) -> None:
    for ear in ears:
        write_surface(folder / SCANS / f"{ear.id}.ply", ear.surface)
    rows = [{"id": ear.id, "person": ear.person, "side": ear.side, **ear.traits, "size": ear.size} for ear in ears]
    write_table(folder / TABLE, ("id", "person", "side", *TRAITS, "size"), rows)
    truth = {
        "ids": np.array([ear.id for ear in ears]),
        "sides": np.array([ear.side for ear in ears]),
        "points": np.array([ear.points for ear in ears]),
        "poses": np.array([ear.pose.matrix for ear in ears]),
    }
    write_arrays(folder / POINTS, truth)
