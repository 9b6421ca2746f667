"""The `similar` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from auricle.cli import options as opt
from auricle.cli.text import printable, say


def similar(
    model: Annotated[Path, opt.path_argument("MODEL", "A folder with model.npz and scores.csv.")],
    query: Annotated[
        str, Argument(metavar="QUERY", help="An id in scores.csv, or a file of outlines.", show_default=False)
    ],
    count: Annotated[int, Option(min=1, metavar="K", help="How many shapes to list.")] = 5,
    any_pose: Annotated[
        bool, Option("--any-pose", help="Compare a Zernike model's magnitudes, which turning does not change.")
    ] = False,
) -> None:
    """List the shapes of a model that are most like one, nearest first, with their distances."""
    from auricle.workflows.similar import similar as find  # here, since it loads NumPy

    for name, neighbours in find(model, query, count=count, any_pose=any_pose).items():
        width = max((len(printable(each.id)) for each in neighbours), default=0)
        say(f"Most like {name}:", *(f"  {printable(each.id):{width}}  {each.distance:#.4g}" for each in neighbours))
