"""Finding a scan's pose and side from its shape alone."""

from dataclasses import dataclass

from auricle.align.distribution import Relief
from auricle.align.search import find_pose
from auricle.anatomy.names import Side
from auricle.core import Transform

CLOSE_CALL = 0.05  # in likeness, between the two sides
GOOD_LIKENESS = 0.7
LEAST_LIKENESS = 0.5


@dataclass(frozen=True)
class Pose:
    """`transform` lays a scan on the reference, and mirrors it if it is of the other side.

    `margin` is how much more like the reference it is this way than as the other side.
    `inside_out` says that the scan must be flipped first.
    """

    transform: Transform
    likeness: float
    margin: float
    inside_out: bool = False

    @property
    def side(self) -> Side:
        """The scan's side, if the reference is a left ear."""
        return "R" if self.transform.mirrors else "L"

    @property
    def close_call(self) -> bool:
        return self.margin < CLOSE_CALL


def locate(scan: Relief, reference: Relief, mirror: bool, stated: Side | None = None) -> Pose:
    """Search all poses, and with `mirror` both sides. A `stated` side settles a close call."""
    pose = _best_side(scan, reference, mirror, stated)
    if pose.likeness < GOOD_LIKENESS:
        # A tight crop can have too little skin to tell its outside from.
        turned = _best_side(scan.flipped(), reference, mirror, stated)
        if turned.likeness > max(pose.likeness + 2 * CLOSE_CALL, GOOD_LIKENESS):
            return Pose(turned.transform, turned.likeness, turned.margin, inside_out=True)
    return pose


def _best_side(scan: Relief, reference: Relief, mirror: bool, stated: Side | None) -> Pose:
    as_left, left = find_pose(scan, reference)
    if not mirror:
        return Pose(as_left, left, margin=1.0)
    as_right, right = find_pose(scan.moved(Transform.mirror()), reference)
    poses = {"L": Pose(as_left, left, left - right), "R": Pose(as_right @ Transform.mirror(), right, right - left)}
    best = poses["L" if left >= right else "R"]
    return poses[stated] if stated and best.close_call else best
