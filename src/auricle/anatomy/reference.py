"""The anatomy that is built in, by which left is told from right."""

from functools import cache

from auricle.align.cells import Cells
from auricle.align.distribution import Relief
from auricle.anatomy.pose import Pose, locate
from auricle.core import Surface

EAR_FEATURE_SIZE = 10.0  # mm
SPACING = 1.5


@cache
def left_ear() -> Relief:
    """Our made-up ear, with x to the front, y out of the head and z up."""
    from auricle.synth.ears import typical_ear  # slow to load, and a match does without it

    return _relief(typical_ear(SPACING))


def locate_ear(ear: Surface, mirror: bool = True) -> Pose:
    return locate(_relief(ear), left_ear(), mirror)


def _relief(ear: Surface) -> Relief:
    return Relief.of(Cells.of(ear, SPACING), EAR_FEATURE_SIZE)
