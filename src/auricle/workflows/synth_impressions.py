"""An archive of made-up ear impressions, with the truth about them."""

import shutil
from pathlib import Path

import numpy as np

from auricle.batch.runner import Batch, Failure, Progress
from auricle.core import AuricleError, Floats, InputError
from auricle.io.meshes import write_surface
from auricle.io.tables import write_table
from auricle.model.results import readable
from auricle.synth.impressions import MadeUp, draw_impression, require_valid
from auricle.workflows.file_set import FileSet

SCANS, TRUTH, CANALS = "scans", "truth.csv", "canals.csv"
MOST_SCANS = 10_000_000  # ids have seven digits
_BYTES_A_FACE = 50  # in an STL file
_TRUTH_COLUMNS = (
    *("id", "side", "family", "fault", "original", "bad", "tip_closed", "base_closed", "depth", "rim"),
    *(f"{bend}_bend_{name}" for bend in ("first", "second") for name in ("position", "angle", "x", "y", "z")),
    *(f"m{row}{column}" for row in "123" for column in "1234"),
)
_CANAL_COLUMNS = ("id", "position", "x", "y", "z", "area", "major", "minor")


def synth_impressions(
    out: str | Path,
    *,
    count: int = 100,
    seed: int = 0,
    faces: int = 20_000,
    families: int = 3,
    faults: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> int:
    """Write `scans/`, `truth.csv` and `canals.csv` in place of an earlier run's. Returns how many files are bad.

    The files depend on neither `count` nor the workers: a larger archive starts with the scans of a smaller one.
    """
    require_valid(faces, families)
    if not 1 <= count <= MOST_SCANS:
        raise InputError(f"an archive can have 1 to {MOST_SCANS:,} impressions, not {count:,}")
    # All of scans/ is claimed, so that made-up impressions never land among real ones.
    files = FileSet(out, "synth impressions", (f"{SCANS}/*", TRUTH, CANALS), keep=False)
    _require_room(Path(out), count * faces * _BYTES_A_FACE)

    truths, sections, bad = {}, {}, 0
    with files.staged() as stage, Batch(workers, progress=progress, scheduler=scheduler) as batch:
        (stage / SCANS).mkdir()
        calls = ((number, seed, faces, families, bool(faults)) for number in range(count))
        for number, made in batch.stream("Making up impressions", _draw, calls, count, max(1, 200_000 // faces)):
            if isinstance(made, Failure):
                raise AuricleError(f"impression {number} could not be made: {made.reason}")
            path = stage / SCANS / f"{made.id}{made.suffix}"
            if isinstance(made.surface, bytes):
                path.write_bytes(made.surface)
            else:
                write_surface(path, made.surface)
            truths[made.id], sections[made.id], bad = _truth(made), _sections(made), bad + made.bad
        rows = ([name, *row] for name in sorted(sections) for row in sections[name].tolist())
        write_table(stage / CANALS, _CANAL_COLUMNS, rows)
        write_table(stage / TRUTH, _TRUTH_COLUMNS, (truths[name] for name in sorted(truths)))
    return bad


def _draw(number: int, seed: int, faces: int, families: int, faults: bool) -> MadeUp:
    return draw_impression(number, seed, faces=faces, families=families, faults=faults)


def _require_room(folder: Path, needed: int) -> None:
    room = shutil.disk_usage(folder).free
    if needed > room:
        raise InputError(
            f"the impressions would take about {needed / 1e9:,.1f} GB, and {folder} has room for {room / 1e9:,.1f}"
        )


def _truth(made: MadeUp) -> list[object]:
    canal = made.canal
    bends = np.column_stack([canal.bend_positions, canal.bend_angles, canal.bend_points])
    facts = [
        made.id,
        made.side,
        made.family + 1,
        made.fault,
        made.original,
        made.bad,
        made.tip_closed,
        made.base_closed,
    ]
    return [
        *readable([*facts, made.depth, made.rim, *bends.ravel().tolist()]),
        *made.transform.matrix[:3].ravel().tolist(),
    ]


def _sections(made: MadeUp) -> Floats:
    canal = made.canal
    rows = np.column_stack([canal.positions, canal.centreline, canal.areas, canal.major, canal.minor])
    return rows[canal.positions % 1 == 0].round(3)
