"""The `synth` commands."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

import auricle
from auricle.cli import options as opt
from auricle.cli.progress import progress_shown
from auricle.cli.summaries import counted
from auricle.cli.text import say


def ears(
    folder: Annotated[Path | None, opt.path_argument("DIR", "The same as -o DIR.")] = None,
    out: Annotated[Path | None, opt.path_option("-o", "--out", metavar="DIR", help="The folder to write.")] = None,
    people: opt.People = 10,
    seed: opt.Seed = 0,
) -> None:
    """Make up pinnae that vary in known ways.

    Writes scans/, truth.csv and truth.npz, in place of those of an earlier run in the folder.
    """
    if (folder is None) == (out is None):
        raise BadParameter("name the folder once, as DIR or as -o DIR")
    with progress_shown() as progress:
        made = auricle.synth_ears(out or folder, people=people, seed=seed, progress=progress)
    say(f"Wrote {len(made)} made-up ears, and the truth about them, to {out or folder}")


def head(
    out: Annotated[Path, opt.path_option("-o", "--out", metavar="FILE", help="The mesh to write.")],
    seed: opt.Seed = 0,
    torso: Annotated[bool, Option(help="Give it a neck and shoulders.")] = True,
) -> None:
    """Make up a watertight head and torso that wear made-up ears."""
    made = auricle.synth_head(out, seed=seed, torso=torso)
    left, right = (",".join(f"{round(value, 2) + 0.0:g}" for value in point) for point in (made.left, made.right))
    say(f"Wrote {out}, in mm. Its microphones are at --left {left} --right {right}")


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
        require_valid(faces, families)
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
