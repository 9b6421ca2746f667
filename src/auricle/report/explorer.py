"""The 3D view with a slider for each mode."""

import base64

import numpy as np
from numpy.typing import ArrayLike

from auricle.align.dissimilarity import WINDOW
from auricle.core import Floats
from auricle.report.modes import ModeShapes
from auricle.report.page import Section

SLIDERS = 8
REACH = 3  # standard deviations; a shape is shot at each whole one


def explorer_section(shapes: ModeShapes, shares: Floats) -> Section:
    tracks = [_track(shapes, mode + 1) for mode in range(min(SLIDERS, len(shares)))]
    step = max(np.abs(track).max() for track in tracks) / np.iinfo(np.int16).max
    return Section(
        "explorer",
        "What varies",
        {
            "sliders": [
                {"share": share, "reach": len(track) // 2} for share, track in zip(shares, tracks, strict=False)
            ],
            "window": WINDOW * shapes.width,
        },
        scripts=("currents", "explorer"),
        data={
            "step": step,
            "tracks": [[_packed(np.round(vertices / step), "<i2") for vertices in track] for track in tracks],
            "faces": _packed(shapes.mean.faces, "<u2"),
            "patchOf": _packed(shapes.patch_of, "<u2"),
            "width": shapes.width,
            "window": WINDOW,
        },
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


def _packed(values: ArrayLike, dtype: str) -> str:
    return base64.b64encode(np.asarray(values).astype(dtype).tobytes()).decode()
