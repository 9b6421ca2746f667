"""The `hrtf` command."""

from pathlib import Path
from typing import Annotated, Literal

from typer import BadParameter, Option

import auricle
from auricle.cli import options as opt
from auricle.cli import summaries
from auricle.cli.progress import progress_shown
from auricle.cli.text import note, say

Microphone = Annotated[
    str | None, Option(metavar="X,Y,Z", help="That ear's microphone, in the file's frame and unit. [default: found]")
]


def hrtf(
    head: Annotated[Path, opt.path_argument("HEAD", "A mesh of a head, with or without a torso.")],
    out: opt.OutSofa,
    left: Microphone = None,
    right: Microphone = None,
    frequencies: Annotated[
        str | None, Option(metavar="F,F,...", help="Solve exactly these, in Hz, and write transfer functions.")
    ] = None,
    directions: opt.Directions = None,
    remesh: Annotated[
        Literal["graded", "uniform"] | None, Option(help="Finer towards the ear, or even. [default: graded]")
    ] = None,
    no_remesh: Annotated[bool, Option("--no-remesh", help="Solve the mesh as it is.")] = False,
    max_frequency: Annotated[
        float | None, Option(metavar="HZ", help="The highest that is solved, and meshed for. [default: 20000]")
    ] = None,
    sampling_rate: opt.SamplingRate = None,
    unit: opt.HeadUnit = None,
    workers: opt.Workers = None,
    scheduler: opt.Scheduler = None,
) -> None:
    """Simulate the HRTF of a head.

    Naming one ear solves that ear alone, and naming either keeps the file's frame. If a run is cut short, the same
    command resumes it.
    """
    from auricle.workflows.band import Band  # here, since they load NumPy
    from auricle.workflows.hrtf_files import HrtfFiles

    if remesh and no_remesh:
        raise BadParameter("--remesh and --no-remesh contradict each other")
    listed = opt.numbers("--frequencies", frequencies)
    with opt.as_wrong_call():
        Band.of(listed, max_frequency, sampling_rate)
        files = HrtfFiles(out)
    with progress_shown() as progress:
        result = auricle.simulate_hrtf(
            head,
            out,
            left=opt.numbers("--left", left, count=3),
            right=opt.numbers("--right", right, count=3),
            frequencies=listed,
            directions=directions,
            remesh=None if no_remesh else remesh or "graded",
            max_frequency=max_frequency,
            sampling_rate=sampling_rate,
            unit=unit,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            announce=lambda plan: note(f"Check the microphones in {files.picture}", summaries.of_plan(plan)),
        )
    say(*summaries.of_hrtf(result), f"Wrote {out}")
