"""The `landmarks` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import auricle
from auricle.cli import options as opt
from auricle.cli import summaries
from auricle.cli.summaries import counted
from auricle.cli.text import say

MODES_LISTED = 5


def landmarks(
    paths: Annotated[list[Path], opt.path_argument("PATH", "Landmark files, or folders of them.")],
    out: opt.OutFolder,
    table: opt.Table = None,
    no_scale: Annotated[bool, Option("--no-scale", help="Keep size in the shapes.")] = False,
    reflect: Annotated[bool, Option("--reflect", help="Mirror any specimen that fits better so.")] = False,
    reference: Annotated[
        str | None, Option(metavar="ID_OR_FILE", help="The shape to lay specimens on. [default: their mean]")
    ] = None,
    clusters: opt.Clusters = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same clusters and p-values.")] = 0,
) -> None:
    """Build a shape model and its report from landmarks.

    Generalised Procrustes analysis in 2D or 3D, then principal components, and tests of the table's columns.
    """
    result = auricle.landmarks(
        paths, out, table=table, scale=not no_scale, reflect=reflect, reference=reference, clusters=clusters, seed=seed
    )
    mean, shares = result.model.template, result.model.pca.shares
    say(
        *summaries.of_statuses(result.specimens, "specimen"),
        f"{counted(len(mean.names), 'landmark')} in {mean.dimension}D.",
        f"Root mean square Riemannian distance from the mean: {result.procrustes.rms_distance:#.3g}",
        f"Variance in the first modes: {', '.join(f'{100 * share:.1f}' for share in shares[:MODES_LISTED])} %",
        f"Model of {counted(result.model.mode_count, 'mode')}: {out}",
        f"Report: {(out / 'report.html').absolute()}",
    )
