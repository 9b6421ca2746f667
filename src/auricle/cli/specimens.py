"""The `landmarks` and `outlines` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

import auricle
from auricle.cli import options as opt
from auricle.cli import summaries
from auricle.cli.summaries import MOST_LISTED, counted
from auricle.cli.text import say

if TYPE_CHECKING:
    from auricle.model.shape_model import ShapeModel
    from auricle.model.statistics import Statistics

MODES_LISTED = 5

Seed = Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same clusters and p-values.")]
NoScale = Annotated[bool, Option("--no-scale", help="Keep size in the shapes.")]


def landmarks(
    paths: Annotated[list[Path], opt.path_argument("PATH", "Landmark files, or folders of them.")],
    out: opt.OutFolder,
    table: opt.Table = None,
    no_scale: NoScale = False,
    reflect: Annotated[bool, Option("--reflect", help="Mirror any specimen that fits better so.")] = False,
    reference: Annotated[
        str | None, Option(metavar="ID_OR_FILE", help="The shape to lay specimens on. [default: their mean]")
    ] = None,
    clusters: opt.Clusters = None,
    seed: Seed = 0,
) -> None:
    """Build a shape model and its report from landmarks.

    Generalised Procrustes analysis in 2D or 3D, then principal components, and tests of the table's columns.
    """
    result = auricle.landmarks(
        paths, out, table=table, scale=not no_scale, reflect=reflect, reference=reference, clusters=clusters, seed=seed
    )
    mean = result.model.template
    say(
        *summaries.of_statuses(result.specimens, "specimen"),
        *summaries.of_outliers(result.specimens),
        f"{counted(len(mean.names), 'landmark')} in {mean.dimension}D.",
        f"Root mean square Riemannian distance from the mean: {result.procrustes.rms_distance:#.3g}",
        *_of_analysis(result.model, result.statistics, out),
    )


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
    no_scale: NoScale = False,
    clusters: opt.Clusters = None,
    seed: Seed = 0,
) -> None:
    """Build a shape model and its report from closed outlines.

    The outlines need no landmarks, and may have any pose, start point and direction.
    """
    result = auricle.outlines(
        paths, out, table=table, descriptor=descriptor, order=order, scale=not no_scale, clusters=clusters, seed=seed
    )
    say(
        *summaries.of_statuses(result.specimens, "outline"),
        *summaries.of_outliers(result.specimens),
        f"Descriptor: {descriptor}, with {counted(result.model.representation.size, 'number')} for each outline.",
        *_of_analysis(result.model, result.statistics, out),
    )


def _of_analysis(model: ShapeModel[Any], statistics: Statistics, folder: Path) -> list[str]:
    """The tests of shape against each column. Those of pairs and of size are left to the report."""
    tests = [each for each in statistics.tests if each.kind not in ("pair", "size")]
    return [
        f"Variance in the first modes: {', '.join(f'{100 * each:.1f}' for each in model.pca.shares[:MODES_LISTED])} %",
        *([statistics.clustering.statement] if statistics.clustering else []),
        *(
            f"Shape {'among the groups of' if each.kind == 'groups' else 'against'} {each.column}: "
            f"{100 * each.r2:.1f} % of the variance, p = {each.p:.3f}{f' ({each.remark})' if each.remark else ''}"
            for each in tests[:MOST_LISTED]
        ),
        *([f"  and {len(tests) - MOST_LISTED} more, in tests.csv"] if tests[MOST_LISTED:] else []),
        f"Model of {counted(model.mode_count, 'mode')}: {folder}",
        f"Report: {(folder / 'report.html').absolute()}",
    ]
