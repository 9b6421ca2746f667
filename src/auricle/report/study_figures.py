"""The paper's figures 3 and 4, for print."""

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure

from auricle.model.study_results import StudyResults
from auricle.report import labels
from auricle.report.gallery import Gallery
from auricle.report.hrtf_figures import draw_levels, level_limits
from auricle.report.palette import STOPS


def colour_scale(stops: tuple[str, ...], low: float, high: float) -> ScalarMappable:
    return ScalarMappable(Normalize(low, high), LinearSegmentedColormap.from_list("stops", stops))


def shapes_figure(gallery: Gallery) -> Figure:
    rows, columns = len(gallery.modes), len(gallery.weights)
    width, height = next(picture.size for picture in gallery.pictures[0] if picture)
    figure = Figure(figsize=(max(1.5 + 2.2 * width / height * columns, 6), 0.8 + 2.25 * rows), layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False, gridspec_kw={"wspace": 0, "hspace": 0})
    for row, mode, pictures in zip(grid, gallery.modes, gallery.pictures, strict=True):
        row[0].set_ylabel(f"Mode {mode}\n{labels.percent(gallery.shares[mode - 1])} of the variance")
        for axes, picture in zip(row, pictures, strict=True):
            axes.set(xticks=[], yticks=[], frame_on=False)
            if picture:
                axes.imshow(np.asarray(picture))
            else:
                axes.text(0.5, 0.5, "Too violent\na deformation\nto follow", ha="center", va="center", color="grey")
    for axes, sd in zip(grid[0], gallery.weights, strict=True):
        axes.set_title(labels.weight(sd))
    scale = colour_scale(STOPS, 0, 1)
    figure.colorbar(scale, ax=grid, label="Currents dissimilarity", extend="max", pad=0.015, aspect=16 * rows)
    figure.suptitle("How each mode changes the mean ear")
    return figure


def sounds_figure(results: StudyResults) -> Figure:
    sounds = results.sounds
    rows, columns = sounds.differences.shape
    figure = Figure(figsize=(max(2 + 2.3 * columns, 8), 1.1 + 2.3 * rows), layout="constrained")
    grid = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False)
    limits = level_limits(sounds.levels)
    for (row, column), axes in np.ndenumerate(grid):
        levels, sd = sounds.levels[row, column], sounds.weights.item(column)
        scale = draw_levels(axes, levels, "median", sounds.angles, sounds.frequencies, "viridis", limits)
        difference = f": {sounds.differences[row, column]:.2f} dB" if sd else ""
        axes.set_title(labels.weight(sd) + difference, fontsize="medium")
        axes.set_ylabel(f"Mode {results.modes[row]}", fontsize="large")
        axes.label_outer()
    figure.colorbar(scale, ax=grid, label="DTF, dB", extend="both", pad=0.015, aspect=16 * rows)
    figure.suptitle(
        "Median-plane DTFs, each with its spectral difference from the mean ear\n"
        f"over {labels.band(sounds.frequencies)}; the noise floor is {sounds.noise_floor:.2f} dB"
    )
    return figure
