"""The commands that join shape and sound: `study`, `personalize` and `demo`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import auricle
from auricle.cli import options as opt
from auricle.cli import summaries
from auricle.cli.progress import progress_shown
from auricle.cli.text import note, say

Head = Annotated[
    Path | None,
    opt.path_option(
        "--head", metavar="FILE", help="A mesh of a head, in any pose. [default: a made-up head and torso]"
    ),
]
MaxFrequency = Annotated[float, Option(metavar="HZ", help="The highest that is solved, and meshed for.")]


def study(
    model: opt.Model,
    out: opt.OutFolder,
    head: Head = None,
    modes: Annotated[str | None, Option(metavar="I,I,...", help="The modes to simulate. [default: 1,2]")] = None,
    sd: Annotated[str, Option(metavar="M,M,...", help="Their weights, in standard deviations.")] = "-2,-1,1,2",
    max_frequency: MaxFrequency = 16_000,
    paint: Annotated[
        str | None,
        Option(metavar="HZ,DEGREES", help="For sensitivity.png; 0 is up and 90 the front. [default: near 8000,90]"),
    ] = None,
    unit: opt.HeadUnit = None,
    workers: opt.Workers = None,
    scheduler: opt.Scheduler = None,
) -> None:
    """Simulate what each mode of ear shape does to the sound.

    If a run is cut short, the same command resumes it.
    """
    from auricle.workflows.study_design import Design  # here, since it loads NumPy

    chosen, weights = opt.numbers("--modes", modes), opt.numbers("--sd", sd) or []
    painted = opt.numbers("--paint", paint, count=2)
    with opt.as_wrong_call():
        design = Design.of(chosen, weights, max_frequency, (painted[0], painted[1]) if painted else None)
    with progress_shown() as progress:
        result = auricle.study(
            model,
            out,
            head=head,
            modes=design.modes or None,
            sd=design.weights,
            max_frequency=max_frequency,
            paint=design.paint,
            unit=unit,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            announce=lambda plan: note(f"Check the microphone in {out / 'microphones.png'}", summaries.of_plan(plan)),
        )
    say(*summaries.of_study(result, out))


def personalize(
    model: opt.Model,
    ears: Annotated[list[Path], opt.path_argument("EAR [OTHER_EAR]", "A scan of one ear or of each, in any pose.")],
    out: opt.OutSofa,
    head: Head = None,
    directions: opt.Directions = None,
    max_frequency: MaxFrequency = 16_000,
    sampling_rate: opt.SamplingRate = None,
    unit: opt.Unit = None,
    workers: opt.Workers = None,
    scheduler: opt.Scheduler = None,
) -> None:
    """Simulate a listener's HRTF from a scan of their ear.

    With one scan, the other ear is its mirror image. If a run is cut short, the same command resumes it.
    """
    from auricle.workflows.band import Band  # here, since they load NumPy
    from auricle.workflows.hrtf_files import HrtfFiles

    with opt.as_wrong_call():
        Band.of(None, max_frequency, sampling_rate)
        files = HrtfFiles(out)
    with progress_shown() as progress:
        result = auricle.personalize(
            model,
            ears,
            out,
            head=head,
            directions=directions,
            max_frequency=max_frequency,
            sampling_rate=sampling_rate,
            unit=unit,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            announce=lambda plan: note(f"Check the microphones in {files.picture}", summaries.of_plan(plan)),
        )
    say(*summaries.of_hrtf(result), f"Wrote {out}")


def demo(
    out: Annotated[Path, opt.path_argument("OUT", "The folder to write.")],
    people: opt.People = 6,
    workers: opt.Workers = None,
    scheduler: opt.Scheduler = None,
) -> None:
    """Run the whole paper on made-up ears, at a reduced size."""
    from auricle.workflows.demo import MODEL, STUDY, size_in_words  # here, since it loads NumPy

    note(size_in_words(people))
    with progress_shown() as progress:
        result = auricle.demo(out, people=people, workers=workers, scheduler=scheduler, progress=progress)
    say(
        "These ears are made up: they say nothing about real ones.",
        *summaries.of_fit(result, out / MODEL, None),
        *summaries.of_study(result.study, out / STUDY),
    )
