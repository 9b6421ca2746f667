"""A scan's pose and side from its landmarks."""

from dataclasses import dataclass

import numpy as np

from auricle.align.procrustes import best_transform
from auricle.anatomy.pose import Pose
from auricle.core import Floats, InputError, Landmarks, Surface, Transform
from auricle.correspondence.pins import shared_points
from auricle.correspondence.spline import FEWEST
from auricle.mesh.places import nearest

PLAIN = 0.6  # one hand is plainly the better when it leaves less than this share of the other's misfit
OPPOSED = -0.3  # a mean cosine between normals, below which a scan is inside out


@dataclass(frozen=True, eq=False)
class Marked:
    """A surface and landmarks on it, in mm."""

    surface: Surface
    landmarks: Landmarks

    def moved(self, transform: Transform) -> Marked:
        return Marked(transform.apply(self.surface), transform.apply(self.landmarks))


@dataclass(frozen=True)
class Hand:
    """A similarity between two sets of landmarks, and the `misfit` that it leaves, as a share of their spread."""

    transform: Transform
    misfit: float


def both_hands(moving: Landmarks, goal: Landmarks) -> list[Hand]:
    """The best similarity as they are, and the best that mirrors."""
    source, target = shared_points(moving, goal)
    if len(source) < FEWEST:
        raise InputError(f"it shares only {len(source)} landmarks with the template, and {FEWEST} are needed")
    hands = []
    for first in (Transform(), Transform.mirror()):
        transform = best_transform(first.apply(source), target, np.ones(len(source)), "similarity") @ first
        misfit = np.linalg.norm(transform.apply(source) - target) / np.linalg.norm(target - target.mean(axis=0))
        hands.append(Hand(transform, float(misfit)))
    return hands


def pose_by_landmarks(scan: Marked, reference: Marked, mirror: bool) -> Pose:
    """Landmarks that lie nearly in a plane fit either hand; the way that the skin faces at them then decides."""
    hands = both_hands(scan.landmarks, reference.landmarks)
    points, goals = shared_points(scan.landmarks, reference.landmarks)
    normals, wanted = _normals(points, scan.surface), _normals(goals, reference.surface)
    facing = [np.vdot(normals @ hand.transform.linear.T, wanted) / hand.transform.scale / len(points) for hand in hands]
    misfits = [hand.misfit for hand in hands]
    if min(misfits) < PLAIN * max(misfits):
        best, margin = int(np.argmin(misfits)), 1.0
    else:
        best, margin = int(np.argmax(facing)), max(abs(facing[0] - facing[1]) - 0.2, 0)
    if not mirror:
        if best == 1 and min(misfits) < PLAIN * max(misfits):
            raise InputError(
                "its landmarks are a mirror image of the template's: it is of the other side, "
                "which --no-mirror forbids, or its left and right landmarks are exchanged"
            )
        best, margin = 0, 1.0
    return Pose(hands[best].transform, 1 - misfits[best], float(margin), bool(facing[best] < OPPOSED))


def _normals(points: Floats, surface: Surface) -> Floats:
    return surface.face_normals[nearest(points, surface)[1]]
