"""The specimens of a study of outlines: what the table says of each, what is wrong with it, and its hand."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from auricle.align.generalised import mirrored
from auricle.anatomy.names import Side
from auricle.core import Floats, Landmarks, Outline
from auricle.descriptors.contours_pose import pose_outlines, procrustes_outline
from auricle.io.outlines import Reading
from auricle.workflows.landmarks_specimens import Specimen, list_specimens, require_two, with_copies

CLEARLY = 0.5  # a misfit under this share of the other hand's tells the hand

log = logging.getLogger("auricle")


def outline_specimens(readings: Mapping[str, Reading], table: str | Path | None) -> list[Specimen]:
    """Each one's `landmarks` are the points of its outline."""
    points = {
        name: Landmarks(reading.outline.points if reading.outline else np.full((1, 2), np.nan))
        for name, reading in readings.items()
    }
    specimens = [
        replace(specimen, fault=reading.fault, doubts=reading.doubts)
        for specimen, reading in zip(list_specimens(points, table), readings.values(), strict=True)
    ]
    require_two(specimens)
    return with_copies(specimens)


def of_one_hand(specimens: Sequence[Specimen]) -> tuple[list[Specimen], bool]:
    """Where there are both sides, mirror the right ones; and whether that was done."""
    left, right = ([Outline(each.landmarks.points) for each in specimens if each.side == side] for side in "LR")
    if not (left and right):
        return list(specimens), False
    template = procrustes_outline(left)
    as_given, as_mirrored = np.median(_misfits(right, template), axis=1)
    # Right specimens are often mirrored before they are digitised, and must not be mirrored back.
    if as_given < as_mirrored:
        log.warning("the right specimens fit the left ones better as they are, so they were not mirrored")
        return list(specimens), False
    return [_handed(specimen, template) for specimen in specimens], True


def hand_for(outline: Outline, side: Side | None, template: Outline) -> Outline:
    """The outline or its mirror image, for a model whose right specimens were mirrored."""
    return Outline(mirrored(outline.points)) if _is_right(outline, side, template) else outline


def _handed(specimen: Specimen, template: Outline) -> Specimen:
    right = _is_right(Outline(specimen.landmarks.points), specimen.side, template)
    if specimen.side and right != (specimen.side == "R"):
        specimen = specimen.doubted("its shape is plainly that of the other side, and it was taken for that")
    if not right:
        return specimen
    landmarks = specimen.landmarks.with_points(mirrored(specimen.landmarks.points))
    return replace(specimen, landmarks=landmarks, mirrored=True).remarked("mirrored, as a right one")


def _is_right(outline: Outline, side: Side | None, template: Outline) -> bool:
    """By its label, unless it has none or its shape clearly says otherwise."""
    as_given, as_mirrored = _misfits([outline], template)[:, 0]
    return bool(as_mirrored < as_given * {None: 1, "L": CLEARLY, "R": 1 / CLEARLY}[side])


def _misfits(outlines: Sequence[Outline], template: Outline) -> Floats:
    """(2, n): as they are, and mirrored."""
    hands = outlines, [Outline(mirrored(outline.points)) for outline in outlines]
    return np.array([[each.misfit for each in pose_outlines(hand, template)] for hand in hands])
