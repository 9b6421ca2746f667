"""The whole paper, on made-up ears and at a reduced size."""

from dataclasses import dataclass
from pathlib import Path

from auricle.batch.runner import Progress
from auricle.synth.heads import draw_head
from auricle.workflows.fit import Fit, fit
from auricle.workflows.study import study
from auricle.workflows.study_files import Study
from auricle.workflows.synth import SCANS, TABLE, synth_ears

EARS, MODEL, STUDY = "ears", "model", "study"
MAX_FREQUENCY = 9_000
REFINEMENT = 0.5


@dataclass(frozen=True)
class Demo(Fit):
    study: Study


def demo(
    out: str | Path,
    *,
    people: int = 6,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Demo:
    """Make up ears in `out`/ears, fit them into `out`/model, and study its first two modes in `out`/study.

    The ears are the same each time, so a rerun resumes.
    """
    ears = Path(out) / EARS
    synth_ears(ears, people=people, progress=progress)
    fitted = fit(
        ears / SCANS, Path(out) / MODEL, table=ears / TABLE, workers=workers, scheduler=scheduler, progress=progress
    )
    studied = study(
        fitted.model,
        Path(out) / STUDY,
        head=draw_head(torso=False),
        max_frequency=MAX_FREQUENCY,
        refinement=REFINEMENT,
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )
    return Demo(fitted.model, fitted.scans, fitted.validation, studied, statistics=fitted.statistics)


def size_in_words(people: int) -> str:
    return (
        f"This is the paper at a reduced size: {2 * people} made-up ears for its 124, a head with no torso, "
        f"{MAX_FREQUENCY:,} Hz for its 26,000, and {1 / REFINEMENT:g} times our usual edges on the pinna."
    )
