"""The whole pipeline, on made-up ears."""

from pathlib import Path

from auricle.batch.runner import Progress
from auricle.workflows.fit import Fit, fit
from auricle.workflows.synth import SCANS, TABLE, synth_ears

EARS, MODEL = "ears", "model"


def demo(out: str | Path, *, people: int = 6, workers: int | None = None, progress: Progress | None = None) -> Fit:
    """Make up ears in `out`/ears, and fit them into `out`/model. They are the same each time, so a rerun resumes."""
    ears = Path(out) / EARS
    synth_ears(ears, people=people, progress=progress)
    return fit(ears / SCANS, Path(out) / MODEL, table=ears / TABLE, workers=workers, progress=progress)
