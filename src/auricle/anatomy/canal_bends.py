"""The bends of a tube: where its centreline curves most, and how far and which way it turns there."""

from typing import NamedTuple

import numpy as np

from auricle.core import Floats
from auricle.mesh.centreline import Tube
from auricle.mesh.centreline_smoothing import smoothed

STEP_MM = 0.25
SMOOTHING_MM = 1.1
LEAST_CURVATURE = 0.025  # per mm
LEAST_ANGLE = 10.0
CREST = 0.8  # of the greatest curvature; a bend is cut off unless it falls to this on both sides
FOOT = 0.05
LOW = 0.3  # a flank that rises again before it has fallen to this has run into something else


class Bend(NamedTuple):
    """`angle` is in degrees, about the unit vector `axis`."""

    position: float
    angle: float
    axis: Floats


def bends_of(tube: Tube) -> list[Bend]:
    """All that are seen whole, in order, including any in the funnel."""
    places = np.arange(tube.places[0], tube.length, STEP_MM)
    _, velocity, half_turn = smoothed(tube.places, tube.frames[:, 0], places, SMOOTHING_MM, degree=3)[:3]
    directions = velocity / np.linalg.norm(velocity, axis=1, keepdims=True)
    # These lie along the axis of the turn, which a bend keeps from end to end.
    turning = np.cross(directions, 2 * half_turn) / (velocity**2).sum(axis=1, keepdims=True)
    curvatures = np.linalg.norm(turning, axis=1)
    peaks = 1 + np.flatnonzero((curvatures[1:-1] >= curvatures[:-2]) & (curvatures[1:-1] > curvatures[2:]))
    bends = []
    for peak in peaks[curvatures[peaks] > LEAST_CURVATURE]:
        bend = _bend_at(places, directions, turning, peak)
        if bend and bend.angle >= LEAST_ANGLE:
            bends.append(bend)
    return bends


def _bend_at(places: Floats, directions: Floats, turning: Floats, peak: int) -> Bend | None:
    """None if it is cut off, or is a shoulder of a greater one."""
    axis = turning[peak] / np.linalg.norm(turning[peak])
    curvatures = turning @ axis
    top, ends, whole = curvatures[peak], [], []
    for sense in (-1, 1):
        flank = curvatures[peak::sense]
        below = np.flatnonzero(flank < CREST * top)
        if not len(below) or flank[: below[0]].max() > top:
            return None
        feet = np.flatnonzero((flank[below[0] : -1] < FOOT * top) | (np.diff(flank[below[0] :]) > 0))
        ends.append(peak + sense * (below[0] + feet[0] if len(feet) else len(flank) - 1))
        whole.append(len(feet) > 0 and curvatures[ends[-1]] < LOW * top)
    span = slice(ends[0], ends[1] + 1)
    position = np.average(places[span], weights=np.maximum(curvatures[span] - CREST * top, 0))
    middle = np.array([np.interp(position, places, each) for each in directions.T])
    halves = np.arccos((directions[ends] @ middle / np.linalg.norm(middle)).clip(-1, 1))
    # A flank that is not seen to its foot is taken to mirror the other.
    return Bend(float(position), float(np.degrees(np.where(whole, halves, halves.max()).sum())), axis)
