"""Figure 4 of Zolfaghari et al.: levels over frequency and angle, for two sets and their difference."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from auricle.acoustics.directions import STEP, Plane
from auricle.acoustics.spectral import SpectralDifference
from auricle.core import Floats
from auricle.io.files import writing
from auricle.report.labels import NAMED_ANGLES
from auricle.report.palette import NO_VALUE

LEVELS_DB, DIFFERENCES_DB = (-25, 15), (-15, 15)
LANDMARKS = {
    "median": tuple(NAMED_ANGLES.values()),
    "horizontal": ("back", "right", "front", "left", "back"),
}


def write_comparison(path: Path, difference: SpectralDifference, names: Sequence[str]) -> None:
    with writing(path) as temporary, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script that the font lacks
        comparison_figure(difference, names).savefig(temporary, dpi=130)


def comparison_figure(difference: SpectralDifference, names: Sequence[str]) -> Figure:
    """A row for each ear: the first set, the second, and the first minus the second."""
    figure = Figure(figsize=(13, 0.8 + 3.4 * len(difference.ears)), layout="constrained")
    grid = figure.subplots(len(difference.ears), 3, sharex=True, sharey=True, squeeze=False)
    place = (difference.plane, difference.angles, difference.frequencies)
    for row, first, second, (ear, db) in zip(grid, *difference.levels, difference.by_ear.items(), strict=True):
        for axes, name, levels in zip(row[:2], names, (first, second), strict=True):
            level_scale = draw_levels(axes, levels, *place, "viridis", LEVELS_DB)
            axes.set_title(f"{name}, {ear} ear", parse_math=False, fontsize="medium")
        difference_scale = draw_levels(row[2], first - second, *place, "RdBu_r", DIFFERENCES_DB)
        row[2].set_title(f"Spectral difference {db:.2f} dB", fontsize="medium")
    for axes in grid.flat:
        axes.label_outer()
    figure.colorbar(level_scale, ax=grid[:, :2], label="DTF, dB", extend="both", pad=0.02, aspect=30)
    figure.colorbar(difference_scale, ax=grid[:, 2], label="First minus second, dB", extend="both", aspect=30)
    figure.suptitle(f"Directional transfer functions: {difference.scope}")
    return figure


def level_limits(levels: Floats) -> tuple[float, float]:
    """The usual scale, or less of it: at low frequencies the levels span only a few decibels."""
    low, high = np.clip([np.floor(levels.min()), np.ceil(levels.max())], *LEVELS_DB).tolist()
    return (low, high) if low < high else LEVELS_DB


def draw_levels(
    axes: Axes,
    levels: Floats,
    plane: Plane,
    angles: Floats,
    frequencies: Floats,
    colours: str,
    limits: tuple[float, float],
) -> ScalarMappable:
    """`levels` is (angles, frequencies), at multiples of 5°. Angles that are not among them stay grey."""
    circle = np.arange(-180, 181, STEP)
    rows = np.full((len(circle), len(frequencies)), np.nan)
    rows[np.round((angles + 180) / STEP).astype(int)] = levels
    rows[0] = rows[-1]
    low, high = limits
    mesh = axes.pcolormesh(frequencies / 1e3, circle, rows, cmap=colours, vmin=low, vmax=high, rasterized=True)
    ticks = range(-180, 181, 90)
    axes.set_yticks(ticks, [f"{name} {tick}°" for name, tick in zip(LANDMARKS[plane], ticks, strict=True)])
    axes.set(facecolor=NO_VALUE, xlabel="Frequency, kHz", xlim=frequencies[[0, -1]] / 1e3, ylim=(-180, 180))
    return mesh
