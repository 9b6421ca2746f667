"""The `synth impressions` command."""

from typing import Annotated

from typer import Option

import auricle
from auricle.cli import options as opt
from auricle.cli.progress import progress_shown
from auricle.cli.summaries import counted
from auricle.cli.text import say


def impressions(
    out: opt.OutFolder,
    count: Annotated[int, Option(min=1, metavar="N", help="How many files.")] = 100,
    seed: opt.Seed = 0,
    faces: Annotated[int, Option(metavar="N", help="About how many triangles each has.")] = 20_000,
    families: Annotated[int, Option(metavar="K", help="How many families of shapes to plant.")] = 3,
    faults: Annotated[bool, Option(help="Plant holes, spikes, debris, duplicates and broken files.")] = True,
    workers: opt.Workers = None,
    scheduler: opt.Scheduler = None,
) -> None:
    """Make up an archive of ear impressions to survey.

    Writes scans/, truth.csv and canals.csv, in place of those of an earlier run in the folder.
    """
    from auricle.synth.impressions import require_valid  # here, since it loads NumPy

    with opt.as_wrong_call():
        require_valid(seed, faces, families)
    with progress_shown() as progress:
        bad = auricle.synth_impressions(
            out,
            count=count,
            seed=seed,
            faces=faces,
            families=families,
            faults=faults,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    say(f"Wrote {counted(count, 'made-up impression')} ({bad} bad on purpose), and the truth about them, to {out}")
