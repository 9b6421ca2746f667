"""The `hrtf` command."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import BadParameter, Option

import auricle
from auricle.cli import options as opt
from auricle.cli.progress import progress_shown
from auricle.cli.summaries import counted
from auricle.cli.text import note, printable, say

if TYPE_CHECKING:
    from auricle.workflows.solving import Plan

Microphone = Annotated[
    str | None, Option(metavar="X,Y,Z", help="That ear's microphone, in the file's frame and unit. [default: found]")
]


def hrtf(
    head: Annotated[Path, opt.path_argument("HEAD", "A mesh of a head, with or without a torso.")],
    out: Annotated[Path, opt.path_option("-o", "--out", metavar="FILE.sofa", help="The SOFA file to write.")],
    left: Microphone = None,
    right: Microphone = None,
    frequencies: Annotated[
        str | None, Option(metavar="F,F,...", help="Solve exactly these, in Hz, and write transfer functions.")
    ] = None,
    directions: Annotated[
        Path | None,
        opt.path_option(
            "--directions",
            metavar="SOFA_OR_CSV",
            help="A CSV has azimuth,elevation,distance, in degrees and metres. [default: every 5 degrees, at 1.5 m]",
        ),
    ] = None,
    remesh: Annotated[
        Literal["graded", "uniform"] | None, Option(help="Finer towards the ear, or even. [default: graded]")
    ] = None,
    no_remesh: Annotated[bool, Option("--no-remesh", help="Solve the mesh as it is.")] = False,
    max_frequency: Annotated[
        float | None, Option(metavar="HZ", help="The highest that is solved, and meshed for. [default: 20000]")
    ] = None,
    sampling_rate: Annotated[
        float | None, Option(metavar="HZ", help="Of the impulse responses. [default: 48000]")
    ] = None,
    unit: Annotated[
        Literal["mm", "cm", "m"] | None, Option(help="The file's unit. [default: that which suits a head]")
    ] = None,
    workers: opt.Workers = None,
) -> None:
    """Simulate the HRTF of a head.

    Naming one ear solves that ear alone, and naming either keeps the file's frame. If a run is cut short, the same
    command resumes it.
    """
    from auricle.workflows.band import Band  # here, since they load NumPy
    from auricle.workflows.hrtf_files import HrtfFiles

    if remesh and no_remesh:
        raise BadParameter("--remesh and --no-remesh contradict each other")
    listed = _numbers("--frequencies", frequencies)
    with opt.as_wrong_call():
        Band.of(listed, max_frequency, sampling_rate)
        files = HrtfFiles(out)
    with progress_shown() as progress:
        result = auricle.simulate_hrtf(
            head,
            out,
            left=_numbers("--left", left, count=3),
            right=_numbers("--right", right, count=3),
            frequencies=listed,
            directions=directions,
            remesh=None if no_remesh else remesh or "graded",
            max_frequency=max_frequency,
            sampling_rate=sampling_rate,
            unit=unit,
            workers=workers,
            progress=progress,
            announce=lambda plan: note(f"Check the microphones in {files.picture}", _forecast(plan)),
        )
    say(*(line for line in result.record if line.startswith(("Left ear", "Right ear"))), f"Wrote {out}")


def _numbers(option: str, text: str | None, count: int | None = None) -> list[float] | None:
    if text is None:
        return None
    try:
        numbers = [float(word) for word in text.split(",")]
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)) or count not in (None, len(numbers)):
        amount = f"{count} numbers" if count else "numbers"
        raise BadParameter(f"{option} takes {amount} with commas between them, not '{printable(text)}'")
    return numbers


def _forecast(plan: "Plan") -> str:
    time = f"{math.ceil(plan.seconds)} s" if plan.seconds < 120 else f"{plan.seconds / 60:.0f} min"
    triangles = " and ".join(f"{count:,}" for count in plan.triangles)
    return (
        f"Forecast: about {counted(plan.solves, 'solve')} on {triangles} triangles, taking {time} and "
        f"{plan.bytes / 1e9:.1f} GB with {counted(plan.workers, 'worker')}."
    )
