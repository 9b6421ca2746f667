"""Each command: its arguments, one call to the library, and what it prints.

The library is reached through `auricle`'s lazy names, so that a command loads only what it uses.
"""

from pathlib import Path
from typing import Annotated, Literal

from typer import BadParameter, Exit, Option, Typer

import auricle
from auricle.cli import options as opt
from auricle.cli import summaries
from auricle.cli.compare import compare
from auricle.cli.hrtf import hrtf
from auricle.cli.landmarks import landmarks as analyse_landmarks
from auricle.cli.outlines import outlines
from auricle.cli.progress import progress_shown
from auricle.cli.similar import similar
from auricle.cli.study import demo, personalize, study
from auricle.cli.summaries import counted
from auricle.cli.survey import extract, survey
from auricle.cli.synth_impressions import impressions
from auricle.cli.text import note, say

# Plain help starts faster than rich's, and takes nothing in a file's name for markup.
app = Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
synth = Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(synth, name="synth", help="Make up data, with its ground truth.")


def _show_version(asked: bool) -> None:
    if asked:
        say(f"auricle {auricle.__version__}")
        raise Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """The shape of human ears. To see it work: auricle demo demo"""


app.command()(demo)


@app.command()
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


@app.command()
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


@app.command()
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


@app.command()
def project(
    model: opt.Model,
    scans: opt.Scans,
    out: opt.OutFolder,
    landmarks: opt.LandmarkFiles = None,
    table: opt.Table = None,
    unit: opt.Unit = None,
    workers: opt.Workers = None,
    scheduler: opt.Scheduler = None,
) -> None:
    """Score new scans in a model, leaving it unchanged.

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


@app.command()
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


@app.command()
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


@app.command()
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


for command in (analyse_landmarks, outlines, similar, survey, extract, hrtf, compare, study, personalize):
    app.command()(command)
synth.command()(impressions)


@synth.command()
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


@synth.command()
def head(
    out: Annotated[Path, opt.path_option("-o", "--out", metavar="FILE", help="The mesh to write.")],
    seed: opt.Seed = 0,
    torso: Annotated[bool, Option(help="Give it a neck and shoulders.")] = True,
) -> None:
    """Make up a watertight head and torso that wear made-up ears."""
    made = auricle.synth_head(out, seed=seed, torso=torso)
    left, right = (",".join(f"{round(value, 2) + 0.0:g}" for value in point) for point in (made.left, made.right))
    say(f"Wrote {out}, in mm. Its microphones are at --left {left} --right {right}")
