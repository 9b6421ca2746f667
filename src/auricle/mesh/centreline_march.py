"""Following a tube from one slice to the next, across holes, until it ends, closes or opens out."""

import math

import numpy as np

from auricle.core import Floats
from auricle.mesh.slices import Slice, slice_at

STEP = 0.25  # radii
MOST_STEPS = 2000
MOST_MISSES = 8  # steps across a hole
WHOLE, PARTIAL = 0.87, 0.6  # cover
WORST_MISFIT, WORST_CLUTTER = 0.08, 0.15
FREE_STANDING = 0.05  # share of points outside the wall
FLATTEST = 3.2  # major over minor axis
STEEPEST = 1.0  # flare
FUNNEL_FLARE, FUNNEL_GROWTH = 0.45, 1.4  # a wall this steep is followed until its radius has changed so much
SETTLING_BANDS = (0.9, 0.7, 0.5, 0.4, 0.4)
SHORT_STEPS = (0.5, 0.25)
SUDDEN_FLARE, SUDDEN_MISFIT = 0.25, 0.006
SHARPEST_TURN = 0.85  # a cosine
DAMPING = 0.8


def is_wall(section: Slice, cover: float = WHOLE) -> bool:
    """Whether the points lay on one empty ring, around at least that much of it."""
    return (
        section.cover >= cover
        and section.misfit < WORST_MISFIT
        and section.clutter < WORST_CLUTTER
        and abs(section.flare) < STEEPEST
        and section.frame[1].dot(section.frame[1]) < FLATTEST * section.radius**2
    )


def settled(wall: Floats, frame: Floats) -> Slice | None:
    """The whole, free-standing slice that a rough frame leads to."""
    thickness = 0.35
    for band in SETTLING_BANDS:
        section = _damped(slice_at(wall, frame, thickness, band), frame)
        if section.cover < PARTIAL:
            return None
        frame, thickness = section.frame, section.thickness
    return section if is_wall(section) and section.outside < FREE_STANDING else None


def followed(wall: Floats, start: Slice) -> list[Slice]:
    """The slices from one end of the tube to the other. The first and last are whole."""
    onward = [start, *_march(wall, start, 1)]
    return onward if _is_ring(onward[1:], start) else _march(wall, start, -1)[::-1] + onward


def _march(wall: Floats, start: Slice, sense: int) -> list[Slice]:
    slices: list[Slice] = []
    last, whole, even, misses, kept = start, start, start, 0, 0
    while len(slices) < MOST_STEPS and misses + len(slices) - kept <= MOST_MISSES and not _is_ring(slices, start):
        step = sense * STEP * (misses + 1 / (1 + abs(last.flare)))
        section = _ahead(wall, last, step, whole.thickness)
        if last is whole and not misses and not _continues(last, section):
            # Shorter steps creep up to a cut, a cap or a ledge, so that where it is found does not depend on the start.
            nearer = (_ahead(wall, last, share * step, whole.thickness) for share in SHORT_STEPS)
            section = next((each for each in nearer if _continues(last, each)), section)
        if not is_wall(section, PARTIAL) or section.frame[3].dot(last.frame[3]) < SHARPEST_TURN:
            misses += 1
            continue
        slices.append(section)
        last, misses = section, 0
        if section.cover >= WHOLE:
            whole, kept = section, len(slices)
            even = section if abs(section.flare) < FUNNEL_FLARE else even
            if not 1 / FUNNEL_GROWTH < section.radius / even.radius < FUNNEL_GROWTH:
                break
    return slices[:kept]


def _continues(last: Slice, section: Slice) -> bool:
    alike = abs(section.flare - last.flare) < SUDDEN_FLARE and section.misfit < 2 * last.misfit + SUDDEN_MISFIT
    return is_wall(section) and (alike or abs(last.flare) > FUNNEL_FLARE)


def _is_ring(slices: list[Slice], start: Slice) -> bool:
    return len(slices) > 2 * np.pi / STEP and math.dist(slices[-1].frame[0], start.frame[0]) < 2 * STEP * start.radius


def _ahead(wall: Floats, last: Slice, radii: float, thickness: float) -> Slice:
    frame = last.frame.copy()
    frame[0] += radii * last.radius * frame[3]
    frame[1:3] *= 1 + last.flare * min(max(radii, -STEP), STEP)
    return _damped(slice_at(wall, frame, thickness), frame)


def _damped(section: Slice, frame: Floats) -> Slice:
    """Where the wall flares in a tight bend, a full turn would overshoot, and the march would zigzag."""
    direction = section.frame[3] + DAMPING * frame[3]
    section.frame[3] = direction / math.sqrt(direction.dot(direction))
    return section
