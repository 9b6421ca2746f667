"""Following a tube from one slice to the next, across holes, until it ends, closes or opens out."""

import numpy as np

from auricle.core import Floats
from auricle.mesh.slices import Slice, slice_at

STEP = 0.25  # radii
MOST_STEPS = 2000
MOST_MISSES = 8  # steps across a hole
WHOLE, PARTIAL = 0.87, 0.6  # cover
WORST_MISFIT, WORST_CLUTTER = 0.08, 0.15
FLATTEST = 3.2  # major over minor axis
STEEPEST = 1.0  # flare
FUNNEL_FLARE, FUNNEL_GROWTH = 0.45, 1.4  # a wall this steep is followed until its radius has changed so much
SETTLING_BANDS = (0.9, 0.7, 0.5, 0.4, 0.4)
END_HALVINGS = 2
DAMPING = 0.8


def is_wall(section: Slice, cover: float = WHOLE) -> bool:
    """Whether the points lay on one empty ring, around at least that much of it."""
    return (
        section.cover >= cover
        and section.misfit < WORST_MISFIT
        and section.clutter < WORST_CLUTTER
        and abs(section.flare) < STEEPEST
        and section.frame[1] @ section.frame[1] < FLATTEST * section.radius**2
    )


def settled(wall: Floats, frame: Floats) -> Slice | None:
    """The whole slice that a rough frame leads to."""
    thickness = 0.35
    for band in SETTLING_BANDS:
        section = _damped(slice_at(wall, frame, thickness, band), frame)
        if section.cover < PARTIAL:
            return None
        frame, thickness = section.frame, section.thickness
    return section if is_wall(section) else None


def followed(wall: Floats, start: Slice) -> list[Slice]:
    """The slices from one end of the tube to the other. The first and last are whole."""
    onward = _march(wall, start, 1, start.frame[0])
    return [*_march(wall, start, -1, onward[-1].frame[0] if onward else start.frame[0])[::-1], start, *onward]


def _march(wall: Floats, start: Slice, sense: int, other_end: Floats) -> list[Slice]:
    slices, last, whole, even, misses, kept = [], start, start, start, 0, 0
    for count in range(MOST_STEPS):
        section = _ahead(wall, last, sense * STEP * (misses + 1 / (1 + abs(last.flare))), whole.thickness)
        if count > 2 * np.pi / STEP and np.linalg.norm(section.frame[0] - other_end) < 2 * STEP * section.radius:
            return slices[:kept]  # a ring
        if is_wall(section, PARTIAL) and section.frame[3] @ last.frame[3] > 0.85:
            slices.append(section)
            last, misses = section, 0
            if section.cover >= WHOLE:
                whole, kept = section, len(slices)
                even = section if abs(section.flare) < FUNNEL_FLARE else even
                if not 1 / FUNNEL_GROWTH < section.radius / even.radius < FUNNEL_GROWTH:
                    return slices
        else:
            misses += 1
        if misses + len(slices) - kept > MOST_MISSES:
            break
    return slices[:kept] + _last_bit(wall, whole, sense * STEP)


def _last_bit(wall: Floats, last: Slice, step: float) -> list[Slice]:
    found: list[Slice] = []
    for _ in range(END_HALVINGS):
        step /= 2
        if is_wall(section := _ahead(wall, last, step, last.thickness)):
            last, found = section, [section]
    return found


def _ahead(wall: Floats, last: Slice, radii: float, thickness: float) -> Slice:
    frame = last.frame.copy()
    frame[0] += radii * last.radius * frame[3]
    frame[1:3] *= 1 + last.flare * min(max(radii, -STEP), STEP)
    return _damped(slice_at(wall, frame, thickness), frame)


def _damped(section: Slice, frame: Floats) -> Slice:
    """Where the wall flares in a tight bend, a full turn would overshoot, and the march would zigzag."""
    direction = section.frame[3] + DAMPING * frame[3]
    section.frame[3] = direction / np.sqrt(direction @ direction)
    return section
