"""Progress on stderr: bars with the time left on a terminal, and a line for each stage anywhere else."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from auricle.cli.text import note

if TYPE_CHECKING:
    from auricle.batch.runner import Progress

RATE_WINDOW_S = 600  # long enough to hold several of the slowest scans


@contextmanager
def progress_shown() -> Iterator[Progress]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield _line
        return
    from rich import console, progress  # here, since it would add half to the time of `--help`

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("left"),
        progress.TimeRemainingColumn(),
    )
    terminal = console.Console(stderr=True)
    with progress.Progress(*columns, console=terminal, speed_estimate_period=RATE_WINDOW_S) as bars:

        def show(stage: str, done: int, total: int) -> None:
            if not total:  # all of it was stored
                return
            if done == 0:
                bars.add_task(stage, total=total)
            bars.update(bars.task_ids[-1], completed=done)

        yield show


def _line(stage: str, done: int, total: int) -> None:
    if done == 0 and total:
        note(f"{stage}: {total} to do")
