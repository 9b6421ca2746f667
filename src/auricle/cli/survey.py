"""The `survey` and `extract` commands."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import auricle
from auricle.cli import options as opt
from auricle.cli.progress import progress_shown
from auricle.cli.summaries import MOST_LISTED, counted, of_counts
from auricle.cli.text import say

SIZES_LISTED = (1, 3, 5, 10)


def survey(
    scans: Annotated[list[Path], opt.path_argument("SCANS", "Meshes or point clouds, or folders of them.")],
    out: opt.OutFolder,
    descriptor: Annotated[
        Literal["surface", "solid", "zernike", "tube"], Option(help="How a shape becomes numbers.")
    ] = "surface",
    clusters: opt.Clusters = None,
    table: Annotated[
        Path | None, opt.path_option("--table", metavar="CSV", help="Columns id, and side or person, for any scans.")
    ] = None,
    unit: opt.Unit = None,
    share: Annotated[
        float | None,
        Option(
            min=0.5, max=1, metavar="X", help="Describe the region that this share of scans covers. [default: 0.95]"
        ),
    ] = None,
    tolerance: Annotated[
        float, Option(min=0.01, metavar="MM", callback=opt.finite, help="How near a size must be to fit an ear.")
    ] = 1.0,
    seed: Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same clusters and sizes.")] = 0,
    workers: opt.Workers = None,
    scheduler: opt.Scheduler = None,
) -> None:
    """Find the shapes and sizes in an archive of ear impressions.

    Scans may be of either side, in any pose, and cut at any depth. The same command resumes a run, and adds new files
    without redoing the old.
    """
    with progress_shown() as progress:
        summary = auricle.survey(
            scans,
            out,
            descriptor=descriptor,
            clusters=clusters,
            table=table,
            unit=unit,
            share=share,
            tolerance=tolerance,
            seed=seed,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        ).summary
    counts, clustering = summary.counts, summary.sample.clustering
    say(
        of_counts(vars(counts), "scan"),
        *(
            f"  {each.count:,} {each.status}, such as {each.example}: {each.text}"
            for each in summary.reasons[:MOST_LISTED]
        ),
        f"{counts.left:,} left, {counts.right:,} right. {summary.basis.hand_statement}",
        *([f"{counted(len(summary.clusters), 'cluster')}. {clustering.statement}"] if clustering else []),
        *(
            f"Held-out ears within {tolerance:g} mm of {counted(len(each.shapes), 'size')}: {each.share:.0%}"
            for each in summary.sizes
            if len(each.shapes) in SIZES_LISTED
        ),
        *summary.notes,
        f"Report: {(out / 'report.html').absolute()}",
    )


def extract(
    survey: Annotated[Path, opt.path_argument("SURVEY", "The folder that survey wrote.")],
    out: opt.OutFolder,
    cluster: Annotated[int | None, Option(min=1, metavar="K", help="The cluster's number. [default: all]")] = None,
    count: Annotated[int, Option(min=1, metavar="N", help="The most scans, drawn evenly.")] = 200,
    workers: opt.Workers = None,
    scheduler: opt.Scheduler = None,
) -> None:
    """Write one cluster's scans, ready for fit.

    They are clean, in one pose, all left, and cut to the survey's region.
    """
    with progress_shown() as progress:
        written = auricle.extract(
            survey, out, cluster=cluster, count=count, workers=workers, scheduler=scheduler, progress=progress
        )
    say(
        f"Wrote {counted(len(written), 'scan')} to {out}. For a detailed model:",
        f"  auricle fit {shlex.quote(str(out))} -o MODEL --no-mirror --alignment rigid --unit mm",
    )
