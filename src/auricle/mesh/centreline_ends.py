"""Where a run of slices stops being a tube: at the foot of a funnel, before a cap, or at a cut."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from auricle.core import Floats
from auricle.mesh.centreline_march import STEP, SUDDEN_MISFIT
from auricle.mesh.centreline_smoothing import places_along
from auricle.mesh.slices import Slice

MOUTH_FLARE = 0.5  # a wall that leans out by 27°
GENTLEST_FUNNEL, PLAIN_FUNNEL = 0.3, 0.42
NEAR_STEEPEST = 0.85  # a funnel gentler than the mouth's flare opens at this share of its own
PLAIN_GROWTH, GENTLE_GROWTH = 1.25, 1.5  # of the radius, which tells a funnel from a swelling
LEVEL_FLARE, BODY_GROWTH = 0.25, 1.8
LEDGE = 0.75  # a rise from one slice to the next, which their own flares can miss
FLARE_SMOOTHING, FOOT_REACH = 0.2, 0.6  # radii
CAP_REACH = 1.2  # radii
CAP_FLARE, SHOULDER_FLARE = 0.2, 0.08  # beyond the tube's own taper
CAP_CLUTTER = 0.02


class End(NamedTuple):
    """The tube stops at the fractional row `stop`, and the first `sound` slices can be trusted."""

    stop: float
    sound: int


def end_of(slices: Sequence[Slice], sense: int) -> End:
    """For slices from within the tube to one end, which run with (1) or against (−1) their own directions."""
    places = places_along(np.array([section.frame[0] for section in slices]))
    radii, flares, _, misfits, clutter, *_ = np.array([section[1:] for section in slices]).T
    flares = sense * flares
    nearness = np.exp(-(((places[:, None] - places) / (FLARE_SMOOTHING * radii[:, None])) ** 2) / 2)
    steady = nearness @ flares / nearness.sum(axis=1)
    if (mouth := _mouth(places, radii, steady)) is not None:
        # The funnel's wall is carried on inward until it is as narrow as the tube a little further in.
        inside = np.linspace(max(mouth - FOOT_REACH * np.interp(mouth, places, radii), 0), mouth, 12)
        foot = mouth - np.trapezoid(np.interp(inside, places, flares).clip(0, MOUTH_FLARE), inside) / MOUTH_FLARE
        stop = float(np.interp(foot, places, np.arange(len(places))))
        outer = int(np.ceil(stop))
        return End(stop, outer + 1) if places[outer] - foot < 2 * STEP * radii[int(stop)] else End(outer - 1, outer)
    sound = _before_cap(places, radii, flares, misfits, clutter)
    return End(sound - 1, sound)


def _mouth(places: Floats, radii: Floats, flares: Floats) -> float | None:
    """Where the last rise to the steepest slice passes the mouth's flare."""
    # Where a wide funnel has levelled out, what follows is the body of the shape.
    levelled = (flares < LEVEL_FLARE) & (np.maximum.accumulate(flares) > PLAIN_FUNNEL)
    beyond = np.flatnonzero(levelled & (radii > BODY_GROWTH * radii[0]))
    steepest = int(flares[: beyond[0] if len(beyond) else None].argmax())
    if flares[steepest] < GENTLEST_FUNNEL:
        return None
    level = min(MOUTH_FLARE, NEAR_STEEPEST * flares[steepest])
    gentle = np.flatnonzero(flares[:steepest] < level)
    if not len(gentle):
        return 0.0
    ledges = np.flatnonzero(np.diff(radii) > LEDGE * np.diff(places))
    row = min([gentle[-1], *ledges[:1]])
    growth, lost = radii[row:].max() / radii[row], places[-1] - places[row] < radii[row]
    if growth < GENTLE_GROWTH and (flares[steepest] < PLAIN_FUNNEL or not (lost or growth > PLAIN_GROWTH)):
        return None
    return float(places[row] if row in ledges else np.interp(level, flares[row : row + 2], places[row : row + 2]))


def _before_cap(places: Floats, radii: Floats, flares: Floats, misfits: Floats, clutter: Floats) -> int:
    """How many slices come before those that a flat or rounded cap has narrowed or roughened."""
    near = np.flatnonzero(places[-1] - places <= CAP_REACH * radii)[0]
    before = slice(max(near - 2, 0), near + 2)
    narrowing = min(float(np.median(flares[before])), 0) - flares
    rough = (misfits > 2 * np.median(misfits[before]) + SUDDEN_MISFIT) | (
        clutter > np.median(clutter[before]) + CAP_CLUTTER
    )
    shoulder = (narrowing > SHOULDER_FLARE) & (np.diff(narrowing, prepend=0) > SHOULDER_FLARE / 2)
    shoulder |= narrowing > CAP_FLARE
    count = len(places)
    if (rough | (narrowing > CAP_FLARE))[-2:].any():
        count -= 1
        while count > near + 1 and (rough[count - 1] or shoulder[count - 1]):
            count -= 1
    return max(count, 1)
