"""The 3D view with a slider for each mode."""

import numpy as np

from auricle.align.dissimilarity import WINDOW
from auricle.core import Floats
from auricle.report.modes import ModeShapes
from auricle.report.packing import quantised
from auricle.report.page import Section

SLIDERS = 8
REACH = 3  # standard deviations; a shape is shot at each whole one


def explorer_section(shapes: ModeShapes, shares: Floats, linear: bool) -> Section:
    """The shapes of a `linear` model are sums of its modes, so the sliders are exact."""
    tracks = [_track(shapes, mode + 1) for mode in range(min(SLIDERS, len(shares)))]
    return Section(
        "explorer",
        "What varies",
        {
            "sliders": [
                {"share": share, "reach": len(track) // 2} for share, track in zip(shares, tracks, strict=False)
            ],
            "window": WINDOW * shapes.width,
            "linear": linear,
        },
        scripts=("currents", "stage", "sliders", "explorer"),
        data={**shapes.for_page(), "tracks": [[quantised(shape, "int16") for shape in track] for track in tracks]},
    )


def _track(shapes: ModeShapes, mode: int) -> Floats:
    """The vertices at −n to n standard deviations, as far as both ends can be followed."""
    track = [shapes.mean]
    for sd in range(1, REACH + 1):
        below, above = shapes.at(mode, -sd), shapes.at(mode, sd)
        if below is None or above is None:
            break
        track = [below, *track, above]
    return np.array([shape.vertices for shape in track])
