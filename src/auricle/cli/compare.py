"""The `compare` command."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

import auricle
from auricle.cli import options as opt
from auricle.cli.text import say


def compare(
    first: Annotated[Path, opt.path_argument("A.sofa", "HRIRs or transfer functions.")],
    second: Annotated[Path, opt.path_argument("B.sofa", "The same, on any grid and at any rate.")],
    out: Annotated[Path, opt.path_option("-o", "--out", metavar="DIR", help="The folder for the plot.")] = Path(),
    band: Annotated[str, Option(metavar="LOW,HIGH", help="The frequencies compared, in Hz.")] = "200,16000",
) -> None:
    """Say how far apart two HRTFs are, and plot both.

    The figure is the spectral difference of their DTFs, averaged over the median plane.
    """
    result = auricle.compare(first, second, out, band=_band(band))
    say(
        *(f"Spectral difference, {ear} ear: {db:.2f} dB" for ear, db in result.difference.by_ear.items()),
        f"Over {result.difference.scope}.",
        *result.remarks,
        f"Plot: {result.plot}",
    )


def _band(text: str) -> tuple[float, float]:
    from auricle.acoustics.spectral import require_band  # here, since it loads NumPy

    try:
        low, high = map(float, text.split(","))
        require_band((low, high))
    except ValueError:
        raise BadParameter("give two rising frequencies in Hz, such as 3000,12000", param_hint="--band") from None
    return low, high
