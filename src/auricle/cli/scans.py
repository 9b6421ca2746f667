"""The commands that take scans: `check`, `match` and `fit`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import BadParameter, Exit, Option

import auricle
from auricle.cli import options as opt
from auricle.cli import summaries
from auricle.cli.progress import progress_shown
from auricle.cli.summaries import counted
from auricle.cli.text import note, say


def check(
    paths: Annotated[list[Path], opt.path_argument("PATH", "Mesh files, or folders of them.")], unit: opt.Unit = None
) -> None:
    """Say what each mesh holds, and what is wrong with it.

    Exits with 1 if any is unusable.
    """
    checks = auricle.check(paths, unit)
    say(*map(summaries.of_check, checks))
    if unusable := sum(not each.usable for each in checks):
        note(f"{unusable} of {counted(len(checks), 'file')} cannot be used.")
        raise Exit(1)


def match(
    source: Annotated[Path, opt.path_argument("SOURCE", "The mesh to deform.")],
    target: Annotated[Path, opt.path_argument("TARGET", "The mesh to lay it on.")],
    out: opt.OutMesh,
    no_align: Annotated[bool, Option("--no-align", help="The two are already aligned.")] = False,
    landmarks: opt.LandmarkFiles = None,
    unit: opt.Unit = None,
    kernel_width: opt.KernelWidth = None,
    kernel: opt.KernelName = None,
    gamma: opt.Gamma = None,
    data_term: opt.DataTerm = None,
    control_spacing: opt.ControlSpacing = None,
    cell_spacing: opt.CellSpacing = None,
    iterations: opt.Iterations = None,
) -> None:
    """Deform one mesh onto another.

    The result has SOURCE's numbering, and TARGET's frame and unit.
    """
    options = opt.match_options(
        kernel_width=kernel_width,
        kernel=kernel,
        gamma=gamma,
        data_term=data_term,
        control_spacing=control_spacing,
        cell_spacing=cell_spacing,
        iterations=iterations,
    )
    result = auricle.match(source, target, out, align=not no_align, landmarks=landmarks, unit=unit, options=options)
    say(*summaries.of_match(result, unit), f"Wrote {out}")


def fit(
    scans: opt.Scans,
    out: opt.OutFolder,
    method: Annotated[
        Literal["lddmm", "tps"], Option(help="How the template is laid on a scan: by a flow, or through landmarks.")
    ] = "lddmm",
    landmarks: opt.LandmarkFiles = None,
    template: Annotated[
        Path | None, opt.path_option("--template", metavar="FILE", help="A mesh. [default: estimated from the scans]")
    ] = None,
    table: opt.Table = None,
    no_mirror: Annotated[bool, Option("--no-mirror", help="For anatomy that has no sides.")] = False,
    alignment: Annotated[
        Literal["similarity", "rigid", "affine"], Option(help="What is removed before shapes are compared.")
    ] = "similarity",
    clusters: opt.Clusters = None,
    unit: opt.Unit = None,
    workers: opt.Workers = None,
    scheduler: opt.Scheduler = None,
    kernel_width: opt.KernelWidth = None,
    kernel: opt.KernelName = None,
    gamma: opt.Gamma = None,
    control_spacing: opt.ControlSpacing = None,
    cell_spacing: opt.CellSpacing = None,
    iterations: opt.Iterations = None,
) -> None:
    """Build a shape model and its report from scans.

    Scans may be in any pose, with left and right ears mixed. If a run is cut short, the same command resumes it.
    """
    options = opt.match_options(
        kernel_width=kernel_width,
        kernel=kernel,
        gamma=gamma,
        control_spacing=control_spacing,
        cell_spacing=cell_spacing,
        iterations=iterations,
    )
    if method == "tps" and not landmarks:
        raise BadParameter("--method tps needs --landmarks")
    if method == "tps" and options != auricle.MatchOptions(kernel_width):
        raise BadParameter("of the options for matching, --method tps takes only --kernel-width")
    with progress_shown() as progress:
        result = auricle.fit(
            scans,
            out,
            method=method,
            landmarks=landmarks,
            template=template,
            table=table,
            unit=unit,
            mirror=not no_mirror,
            alignment=alignment,
            options=options,
            clusters=clusters,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    say(*summaries.of_fit(result, out, unit))
