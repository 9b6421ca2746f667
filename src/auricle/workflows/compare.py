"""Two sets of HRTFs, side by side."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from auricle.acoustics.directions import Plane, plane_directions
from auricle.acoustics.hrtf import Hrtf
from auricle.acoustics.spectral import (
    BAND,
    SpectralDifference,
    covered_by_both,
    shared_frequencies,
    spectral_difference,
)
from auricle.core import InputError
from auricle.io.sofa import read_sofa
from auricle.workflows.single_file import keeping_earlier, require_free

FEWEST_DIRECTIONS = 5  # a horizontal ring crosses the median plane too, at two
PLANES: tuple[Plane, ...] = ("median", "horizontal")


@dataclass(frozen=True)
class Comparison:
    """`remarks` say what the figure does not cover, or what it is swayed by. `plot` is the file that was written."""

    difference: SpectralDifference
    remarks: tuple[str, ...]
    plot: Path | None


def compare(
    first: str | Path | Hrtf,
    second: str | Path | Hrtf,
    out: str | Path | None = None,
    *,
    band: tuple[float, float] = BAND,
) -> Comparison:
    """The spectral difference of two sets' DTFs, both taken over the directions that both cover.

    It is that of the median plane or, if they do not share one, of the horizontal plane. `band` is in Hz.
    With a folder `out`, both are plotted there.
    """
    a, b = (each if isinstance(each, Hrtf) else read_sofa(each) for each in (first, second))
    names = _names(first, second)
    try:
        plane, frequencies = _plane(a, b, names), shared_frequencies(a, b, band)
        shared = covered_by_both(a, b, np.vstack([a.directions, b.directions]))
        difference = spectral_difference(a.at(frequencies).dtf(shared), b.at(frequencies).dtf(shared), band, plane)
    except InputError as error:
        raise InputError(f"{names[0]} and {names[1]} cannot be compared: {error}") from None
    plot = None
    if out is not None:
        from auricle.report.hrtf_figures import write_comparison  # here, since Matplotlib loads slowly

        plot = Path(out) / ("_vs_".join(name.replace("/", "_")[-60:] for name in names) + ".png")
        require_free(plot)
        with keeping_earlier(plot):
            write_comparison(plot, difference, names)
    return Comparison(difference, _remarks(a, b, names, difference), plot)


def _names(*sources: str | Path | Hrtf) -> list[str]:
    """The files' names, with their folders' if they are alike."""
    paths = [
        Path(name if isinstance(each, Hrtf) else each).absolute()
        for name, each in zip(("first", "second"), sources, strict=True)
    ]
    alike = paths[0].stem == paths[1].stem and paths[0].parent != paths[1].parent
    names = [f"{path.parent.name}/{path.stem}" if alike else path.stem for path in paths]
    return [name.encode(errors="replace").decode() for name in names]


def _plane(a: Hrtf, b: Hrtf, names: list[str]) -> Plane:
    for plane in PLANES:
        if _covers(a, b, plane):
            return plane
    raise InputError(f"{_without_median_plane(a, b, names)}, and they do not share the horizontal plane either")


def _covers(a: Hrtf, b: Hrtf, plane: Plane) -> bool:
    return len(covered_by_both(a, b, plane_directions(plane))) >= FEWEST_DIRECTIONS


def _without_median_plane(a: Hrtf, b: Hrtf, names: list[str]) -> str:
    lacking = dict.fromkeys(name for name, each in zip(names, (a, b), strict=True) if not _covers(each, each, "median"))
    if not lacking:
        return "they cover different parts of the median plane"
    return f"there is no median plane in {' or '.join(lacking)}"


def _remarks(a: Hrtf, b: Hrtf, names: list[str], difference: SpectralDifference) -> tuple[str, ...]:
    remarks = []
    if difference.plane != "median":
        cause = _without_median_plane(a, b, names)
        remarks.append(f"This is the horizontal plane's figure, and not the paper's, since {cause}.")
    if len(a.ears) != len(b.ears):
        remarks.append(f"{names[len(a.ears) > len(b.ears)]} has only the {difference.ears[0]} ear.")
    near, far = sorted(each.directions[:, 2].max() for each in (a, b))
    if near < 1 and far > 1.1 * near:  # within a metre, an HRTF depends on distance
        remarks.append(f"The sources are {near:.3g} and {far:.3g} m away, which adds to the difference.")
    return tuple(remarks)
