"""Where a scan starts on a template, or the source of a match on its target."""

from dataclasses import replace

import numpy as np

from auricle.align.cells import Cells
from auricle.align.distribution import FINAL_WIDTHS, Relief, align, likeness
from auricle.align.placement import Placement
from auricle.align.search import ALIGN_WIDTHS, LIKENESS_WIDTH
from auricle.anatomy.hands import Marked, pose_by_landmarks
from auricle.anatomy.names import Side
from auricle.anatomy.pose import CLOSE_CALL, GOOD_LIKENESS, LEAST_LIKENESS, Pose, locate
from auricle.anatomy.reference import left_ear
from auricle.core import InputError, Surface, Transform
from auricle.correspondence.pins import shared_points
from auricle.correspondence.spline import FEWEST
from auricle.mesh.parts import diagonal
from auricle.workflows.alike import CLOSE, WHOLE_EAR

OPPOSED = 0.5  # a likeness below minus this means that one of two aligned surfaces is inside out
CONTRADICTED = 3  # landmarks contradict a pose that leaves them this many times farther apart than they need be


def place(
    cells: Cells,
    reference: Relief,
    placement: Placement,
    stated: Side | None,
    marked: tuple[Marked, Marked] | None = None,
) -> tuple[Pose, Cells]:
    """Find a scan's pose and side, and align it. Returns also its cells, facing outward and not yet moved.

    `marked` are the scan and the reference, if both have landmarks.
    """
    relief = Relief.of(cells, reference.feature_size)
    pose = locate(relief, reference, placement.mirror, stated)
    if marked:
        pose = guided_pose(pose, *marked, relief, reference, placement.mirror)
    if pose.likeness < LEAST_LIKENESS:
        if placement.mirror:
            raise InputError("it does not look like an ear in any pose; for other anatomy, use --no-mirror")
        raise InputError("it does not look like the template in any pose")
    if pose.inside_out:
        cells, relief = cells.flipped(), relief.flipped()
    return replace(pose, transform=align(relief, reference, pose.transform, FINAL_WIDTHS, placement.group)), cells


def rough_sizing(moving: Surface, goal: Surface) -> Transform:
    """A scaling that lets the two be cut into cells alike. Ears need none: their sizes differ mostly by the crop."""
    own, wanted = diagonal(moving), diagonal(goal)
    if 1 / CLOSE < wanted / own < CLOSE or (WHOLE_EAR.holds(own) and WHOLE_EAR.holds(wanted)):
        return Transform()
    return Transform.of(wanted / own)


def guided_pose(found: Pose, source: Marked, target: Marked, moving: Relief, goal: Relief, mirror: bool) -> Pose:
    """The pose that was `found` by shape, unless the landmarks contradict it with one that suits the shape as well."""
    points, places = shared_points(source.landmarks, target.landmarks)
    if len(points) < FEWEST:
        return found
    told = pose_by_landmarks(source, target, mirror=True)
    by_shape, by_landmarks = (np.linalg.norm(pose.transform.apply(points) - places) for pose in (found, told))
    if by_shape <= CONTRADICTED * by_landmarks or (told.transform.mirrors and not mirror):
        return found
    told = _refined(told, moving, goal)
    return told if told.likeness > found.likeness - 2 * CLOSE_CALL else found


def starting_pose(moving: Relief, goal: Relief, search: bool) -> Pose:
    """Of two poses that are about as good, as on a symmetrical shape, its own is kept."""
    if not search:
        alike = likeness(moving, goal, LIKENESS_WIDTH)
        return Pose(Transform(), abs(alike), margin=1.0, inside_out=alike < -OPPOSED)
    found = locate(moving, goal, mirror=True, stated="L")
    near = align(moving, goal, Transform.of(shift=goal.centre - moving.centre), ALIGN_WIDTHS, "similarity")
    if likeness(moving.moved(near), goal, LIKENESS_WIDTH) > found.likeness - CLOSE_CALL:
        found = replace(found, transform=near, inside_out=False)
    found = _refined(found, moving, goal)
    if found.likeness >= GOOD_LIKENESS and not found.close_call:
        return found
    return max(found, _judged(_as_ears(moving, goal), moving, goal), key=lambda pose: pose.likeness)


def _as_ears(moving: Relief, goal: Relief) -> Pose:
    """By way of the built-in ear: two unusual ears can each be more like that than like each other."""
    first, second = (locate(relief, left_ear(), mirror=True) for relief in (moving, goal))
    return replace(
        first, transform=second.transform.inverse() @ first.transform, inside_out=first.inside_out != second.inside_out
    )


def _refined(pose: Pose, moving: Relief, goal: Relief) -> Pose:
    outward = moving.flipped() if pose.inside_out else moving
    transform = align(outward, goal, pose.transform, FINAL_WIDTHS, "similarity")
    return _judged(replace(pose, transform=transform), moving, goal)


def _judged(pose: Pose, moving: Relief, goal: Relief) -> Pose:
    placed = (moving.flipped() if pose.inside_out else moving).moved(pose.transform)
    return replace(pose, likeness=likeness(placed, goal, LIKENESS_WIDTH))
