"""The list of commands. Each is its arguments, one call to the library, and what it prints.

The library is reached through `auricle`'s lazy names, so that a command loads only what it uses.
"""

from typing import Annotated

from typer import Context, Exit, Option, Typer

import auricle
from auricle.cli.compare import compare
from auricle.cli.hrtf import hrtf
from auricle.cli.interrupts import interrupts_repeated
from auricle.cli.models import carry, project, sample, shape, similar
from auricle.cli.scans import check, fit, match
from auricle.cli.specimens import landmarks, outlines
from auricle.cli.study import demo, personalize, study
from auricle.cli.survey import extract, survey
from auricle.cli.synth import ears, head, impressions
from auricle.cli.text import say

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
    context: Context,
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """The shape of human ears. To see it work: auricle demo demo"""
    context.with_resource(interrupts_repeated())


for command in (
    *(demo, check, match, fit, project, carry, shape, sample, landmarks, outlines, similar),
    *(survey, extract, hrtf, compare, study, personalize),
):
    app.command()(command)
for maker in (ears, head, impressions):
    synth.command()(maker)
