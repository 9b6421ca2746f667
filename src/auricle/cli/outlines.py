"""The `outlines` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import auricle
from auricle.cli import options as opt
from auricle.cli import summaries
from auricle.cli.landmarks import MODES_LISTED
from auricle.cli.summaries import counted
from auricle.cli.text import say


def outlines(
    paths: Annotated[list[Path], opt.path_argument("PATH", "Tables, TPS files, silhouettes, or folders of them.")],
    out: opt.OutFolder,
    table: opt.Table = None,
    descriptor: Annotated[
        Literal["contour", "zernike", "solid"],
        Option(help="The Fourier series of the curve, Zernike moments, or the Fourier series of the region."),
    ] = "contour",
    order: Annotated[
        int | None, Option(min=1, metavar="N", help="The highest order kept. [default: the descriptor's own]")
    ] = None,
    no_scale: Annotated[bool, Option("--no-scale", help="Keep size in the shapes.")] = False,
    clusters: opt.Clusters = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same clusters and p-values.")] = 0,
) -> None:
    """Build a shape model and its report from closed outlines.

    The outlines need no landmarks, and may have any pose, start point and direction.
    """
    result = auricle.outlines(
        paths, out, table=table, descriptor=descriptor, order=order, scale=not no_scale, clusters=clusters, seed=seed
    )
    shares, clustering = result.model.pca.shares, result.statistics.clustering
    say(
        *summaries.of_statuses(result.specimens, "outline"),
        f"Descriptor: {descriptor}, with {counted(result.model.representation.size, 'number')} for each outline.",
        f"Variance in the first modes: {', '.join(f'{100 * share:.1f}' for share in shares[:MODES_LISTED])} %",
        *([clustering.statement] if clustering else []),
        f"Model of {counted(result.model.mode_count, 'mode')}: {out}",
        f"Report: {(out / 'report.html').absolute()}",
    )
