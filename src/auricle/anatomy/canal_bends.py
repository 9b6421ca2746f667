"""The two bends of a canal: where its centreline curves most, and how far it turns there."""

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
SAME_BEND_MM = 4.0
LATEST_FIRST_MM = 8.0  # a lone bend deeper than this is the second


class _Bend(NamedTuple):
    position: float
    angle: float


def bends_of(tube: Tube, expected: Floats | None = None) -> tuple[Floats, Floats]:
    """The positions and the angles, in degrees, of the first and second bend; NaN for one that is not seen.

    `expected` are a similar canal's (2, 3) bend points, which tell which of the two a lone bend is.
    """
    places = np.arange(tube.places[0], tube.length, STEP_MM)
    _, velocity, half_turn = smoothed(tube.places, tube.frames[:, 0], places, SMOOTHING_MM, degree=3)[:3]
    directions = velocity / np.linalg.norm(velocity, axis=1, keepdims=True)
    # These lie along the axis of the turn, which a bend keeps from end to end.
    turning = np.cross(directions, 2 * half_turn) / (velocity**2).sum(axis=1, keepdims=True)
    curvatures = np.linalg.norm(turning, axis=1)
    peaks = 1 + np.flatnonzero((curvatures[1:-1] >= curvatures[:-2]) & (curvatures[1:-1] > curvatures[2:]))
    bends = []
    for peak in peaks[curvatures[peaks] > LEAST_CURVATURE]:
        bend = _bend_at(places, directions, turning @ turning[peak] / curvatures[peak], peak)
        if bend and bend.angle >= LEAST_ANGLE and bend.position >= 0:
            bends.append(bend)
    bends = sorted(sorted(bends, key=lambda bend: -bend.angle)[:2])
    found = np.full((2, 2), np.nan)
    first = int(len(bends) == 1 and _is_second(tube, bends[0].position, expected))
    found[first : first + len(bends)] = np.reshape(bends, (-1, 2))
    return found[:, 0], found[:, 1]


def _is_second(tube: Tube, position: float, expected: Floats | None) -> bool:
    if expected is not None:
        gaps = np.nan_to_num(np.linalg.norm(expected - tube.line(np.array([position]))[0], axis=1), nan=np.inf)
        if gaps.min() < SAME_BEND_MM:
            return bool(gaps.argmin())
    return position > LATEST_FIRST_MM


def _bend_at(places: Floats, directions: Floats, curvatures: Floats, peak: int) -> _Bend | None:
    """`curvatures` are those about the peak's own axis. None if it is cut off, or is a shoulder of a greater one."""
    top, ends, whole = curvatures[peak], [], []
    for sense in (-1, 1):
        flank = curvatures[peak::sense]
        below = np.flatnonzero(flank < CREST * top)
        if not len(below) or flank[: below[0]].max() > top:
            return None
        feet = np.flatnonzero((flank[below[0] : -1] < FOOT * top) | (np.diff(flank[below[0] :]) > 0))
        ends.append(peak + sense * (below[0] + feet[0] if len(feet) else len(flank) - 1))
        whole.append(len(feet) > 0)
    span = slice(ends[0], ends[1] + 1)
    position = np.average(places[span], weights=np.maximum(curvatures[span] - CREST * top, 0))
    halves = np.arccos((directions[ends] @ directions[peak]).clip(-1, 1))
    # A flank that runs past the end is taken to mirror the other.
    return _Bend(float(position), float(np.degrees(np.where(whole, halves, halves.max()).sum())))
