"""Which of a centreline's bends are the canal's first and second. The way in from the concha may curve as well."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from auricle.anatomy.canal_bends import Bend
from auricle.core import Floats

USUAL_MM = (4.5, 12.5)  # from the entrance
REACH_MM = (4.5, 6.0)  # how far each may be from where it is expected
LEAST_SPACING_MM = 4.5
SAME_WAY = 0.3  # a cosine between the axes of two turns
CHORD_MM = 3


class Expected(NamedTuple):
    """Where along a tube the two bends should be, and the (2, 3) axes they should turn about, if those are known."""

    positions: Floats
    axes: Floats | None = None


USUAL = Expected(np.array(USUAL_MM))


def expected_from(centreline: Floats, bend_points: Floats, positions: Floats) -> Expected:
    """From a similar canal's points, 1 mm apart, and its bends, which lie at `positions` along this one."""
    seen = np.isfinite(positions)
    if not seen.any():
        return USUAL
    rows = np.linalg.norm(centreline - bend_points[seen, None], axis=2).argmin(axis=1)
    before, at, after = centreline.take(rows + np.array([[-CHORD_MM], [0], [CHORD_MM]]), axis=0, mode="clip")
    axes = np.cross(at - before, after - at)
    axes /= np.linalg.norm(axes, axis=1, keepdims=True) + 1e-12
    if seen.all():
        # The two canals may part after the first bend, so the second is better placed by its distance from that.
        return Expected(positions[0] + rows - rows[0], axes)
    # A bend that it lacks lies at the usual distance from the other, and turns the opposite way.
    return Expected(USUAL.positions + (positions - USUAL.positions)[seen], np.where(seen[:, None], axes, -axes))


def named(bends: Sequence[Bend], expected: Expected) -> tuple[Floats, Floats]:
    """The positions and angles of the pair that turns most, nearest to where it should; NaN where no bend fits."""
    choices = []
    for name, reach in enumerate(REACH_MM):
        fitting: list[tuple[float, Bend | None]] = [(0.0, None)]
        for bend in bends:
            nearness = 1 - ((bend.position - expected.positions[name]) / reach) ** 2
            agreement = 1.0 if expected.axes is None else bend.axis @ expected.axes[name]
            if nearness > 0 and agreement > SAME_WAY:
                fitting.append((nearness * agreement * np.sqrt(bend.angle), bend))
        choices.append(fitting)
    pairs = [(a + b, (first, second)) for (a, first), (b, second) in product(*choices) if _is_pair(first, second)]
    best = max(pairs, key=lambda pair: pair[0])[1]
    positions, angles = np.transpose([(bend.position, bend.angle) if bend else (np.nan, np.nan) for bend in best])
    return positions, angles


def _is_pair(first: Bend | None, second: Bend | None) -> bool:
    """A canal is shaped like an S."""
    if first is None or second is None:
        return True
    return bool(second.position - first.position > LEAST_SPACING_MM and first.axis @ second.axis < SAME_WAY)
