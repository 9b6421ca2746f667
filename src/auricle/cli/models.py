"""The commands that use a model: `project`, `carry`, `shape`, `sample` and `similar`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import auricle
from auricle.cli import options as opt
from auricle.cli import summaries
from auricle.cli.progress import progress_shown
from auricle.cli.summaries import counted
from auricle.cli.text import printable, say


def project(
    model: opt.Model,
    scans: Annotated[list[Path], opt.path_argument("SCANS", "Files of the kind that made the model, or folders.")],
    out: opt.OutFolder,
    landmarks: opt.LandmarkFiles = None,
    table: opt.Table = None,
    unit: opt.Unit = None,
    workers: opt.Workers = None,
    scheduler: opt.Scheduler = None,
) -> None:
    """Score new scans, landmarks or outlines in a model, leaving it unchanged.

    In the folder of a survey, each also gets its cluster and its nearest neighbours.
    """
    with progress_shown() as progress:
        results = auricle.project(
            model,
            scans,
            out,
            landmarks=landmarks,
            table=table,
            unit=unit,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    say(
        *summaries.of_scans(results, unit),
        *summaries.of_carried(results, out),
        *summaries.of_neighbours(results, out),
        f"Scores: {out / 'scores.csv'}",
    )


def carry(
    folder: Annotated[Path, opt.path_argument("FOLDER", "The folder that fit or project wrote.")],
    landmarks: Annotated[
        Path, opt.path_argument("LANDMARKS", "Placed on its template.ply, or on the scan of their id.")
    ],
    out: opt.OutFolder,
    model: Annotated[
        Path | None, opt.path_option("--model", metavar="MODEL", help="The model of a folder from project.")
    ] = None,
) -> None:
    """Carry landmarks from the template to every fitted scan.

    They are written for Slicer and as one table, in each scan's own frame and unit.
    """
    carried = auricle.carry(folder, landmarks, out, model=model)
    say(f"Wrote the landmarks of {counted(len(carried), 'scan')} to {out / 'landmarks'} and {out / 'landmarks.csv'}")


def shape(
    model: opt.Model,
    mode: Annotated[int, Option(min=1, metavar="I", help="The mode's number.")],
    sd: Annotated[float, Option(metavar="M", callback=opt.finite, help="Standard deviations, such as 2 or -2.")],
    out: Annotated[
        Path,
        opt.path_option("-o", "--out", metavar="FILE", help="A mesh, a .csv or an .svg.", callback=opt.shape_name),
    ],
) -> None:
    """Write the shape at some point along one mode.

    A mesh is in mm, in the template's frame. Landmarks are a table, and an outline is a table or a drawing.
    """
    auricle.shape(model, out, mode=mode, sd=sd)
    say(f"Wrote {out}")


def sample(
    model: opt.Model,
    count: Annotated[int, Option(min=1, metavar="N", help="How many shapes.")],
    out: opt.OutFolder,
    seed: opt.Seed = 0,
) -> None:
    """Write random shapes from a model, and their scores.

    Meshes are in mm, in the template's frame; landmarks and outlines are in samples.csv. They replace
    those of an earlier run.
    """
    with progress_shown() as progress:
        auricle.sample(model, out, count=count, seed=seed, progress=progress)
    say(f"Wrote {counted(count, 'shape')} and scores.csv to {out}")


def similar(
    model: Annotated[Path, opt.path_argument("MODEL", "A folder with model.npz and scores.csv.")],
    query: Annotated[
        str, Argument(metavar="QUERY", help="An id in scores.csv, or a file of outlines.", show_default=False)
    ],
    count: Annotated[int, Option(min=1, metavar="K", help="How many shapes to list.")] = 5,
    any_pose: Annotated[
        bool, Option("--any-pose", help="Compare a Zernike model's magnitudes, which turning does not change.")
    ] = False,
) -> None:
    """List the shapes of a model that are most like one, nearest first, with their distances."""
    for name, neighbours in auricle.similar(model, query, count=count, any_pose=any_pose).items():
        width = max((len(printable(each.id)) for each in neighbours), default=0)
        say(f"Most like {name}:", *(f"  {printable(each.id):{width}}  {each.distance:#.4g}" for each in neighbours))
