"""The mean ear painted by sensitivity, beside the loudest modes, for print."""

import numpy as np
from matplotlib.figure import Figure, SubFigure
from PIL import Image
from scipy.spatial.transform import Rotation

from auricle.core import Floats
from auricle.model.study_results import Sensitivity, StudyResults
from auricle.report import labels
from auricle.report.microphones import mark_microphone
from auricle.report.palette import ACCENT, MICROPHONE, NO_VALUE, SIGNED_STOPS, colours_of, signed_limit
from auricle.report.raster import Camera
from auricle.report.sensitivity import UNIT
from auricle.report.study_ear import StudyEar
from auricle.report.study_figures import colour_scale
from auricle.report.view import centred_view

SIZE = 800
MARGIN = 1.03
# Degrees towards the back of the head. From straight behind, the skin around the ear would be edge-on.
VIEWS = {"from the side": 0, "from behind": 70}
MOST_BARS = 15


def sensitivity_figure(results: StudyResults, ear: StudyEar, chosen: tuple[int, int]) -> Figure:
    """`chosen` indexes the frequency and the angle to paint."""
    assert results.sensitivity is not None
    figure = Figure(figsize=(13, 6), layout="constrained")
    halves = figure.add_gridspec(1, 2, width_ratios=(1.15, 1), wspace=0.04)
    _draw_places(figure.add_subfigure(halves[0]), results.sensitivity, ear, chosen)
    _draw_ranking(figure.add_subfigure(halves[1]), results.sensitivity, results.shares)
    return figure


def _draw_places(figure: SubFigure, sensitivity: Sensitivity, ear: StudyEar, chosen: tuple[int, int]) -> None:
    values = sensitivity.by_place[chosen]
    limit = signed_limit(values)
    colours = colours_of(0.5 + values / (2 * limit), SIGNED_STOPS)
    pictures = [_picture(ear, colours, back) for back in VIEWS.values()]
    row = figure.subplots(1, len(VIEWS), width_ratios=[picture.width / picture.height for picture in pictures])
    for axes, name, picture in zip(row, VIEWS, pictures, strict=True):
        axes.imshow(np.asarray(picture))
        axes.set_title(name, fontsize="medium")
        axes.set_axis_off()
    label = f"Change of level, {UNIT}\nThe green dot is the microphone; a ring, where the ear hides it."
    scale = colour_scale(SIGNED_STOPS, -limit, limit)
    figure.colorbar(scale, ax=row, location="bottom", label=label, extend="both", shrink=0.8, aspect=35, pad=0.02)
    hertz, angle = sensitivity.frequencies[chosen[0]], sensitivity.angles[chosen[1]]
    figure.suptitle(f"Where shape matters at {labels.frequency(hertz)}, for sound from {labels.direction(angle)}")


def _picture(ear: StudyEar, colours: Floats, back: float) -> Image.Image:
    view = centred_view(ear.mean, Rotation.from_euler("y", -back, degrees=True).as_matrix())
    vertices = view.apply(ear.mean.vertices)
    camera = Camera.around(vertices, SIZE, MARGIN)
    sight = camera.look_at(vertices, ear.mean.faces)
    image = sight.painted(colours)
    mark_microphone(image, camera, sight, view.apply(ear.microphone[None])[0], MICROPHONE)
    return image


def _draw_ranking(figure: SubFigure, sensitivity: Sensitivity, all_shares: Floats) -> None:
    order, count = sensitivity.loudest_first[:MOST_BARS], len(all_shares)
    loudness, variance = figure.subplots(1, 2, sharey=True)
    rows, db, shares = range(len(order)), sensitivity.by_mode[order], all_shares[order]
    loudness.bar_label(loudness.barh(rows, db, color=ACCENT), fmt="%.2f", padding=3)
    variance.bar_label(variance.barh(rows, 100 * shares, color=NO_VALUE), list(map(labels.percent, shares)), padding=3)
    loudness.set_yticks(rows, [f"Mode {index + 1}" for index in order])
    # A few bars stay as thin as many.
    loudness.set(xlabel="Predicted difference for 1 sd, dB", ylim=(max(len(order), 8) - 0.4, -0.6))
    variance.set(xlabel="Share of the variance, %")
    for axes in (loudness, variance):
        axes.margins(x=0.2)
        axes.tick_params(left=False)
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(f"The {len(order)} loudest of {count} modes" if count > len(order) else "The modes, loudest first")
