"""Finding the pinnae on a head, as the places where its skin folds most."""

import numpy as np
from scipy.spatial import KDTree

from auricle.align.cells import Cells
from auricle.align.distribution import Relief
from auricle.anatomy.names import Side
from auricle.anatomy.pose import Pose
from auricle.anatomy.reference import EAR_FEATURE_SIZE, locate_ear
from auricle.core import Floats, Surface, Transform

CELL = 3.0  # mm
FOLDED = 0.3  # the weight in a relief above which skin is no longer scalp
REACH = 55.0  # mm from the canal to the farthest part of a large pinna
CROP = 45.0  # mm about a pinna's middle
CANDIDATES = 8  # hair, nose and collar fold too
LEAST_LIKENESS = 0.55  # ears reach 0.75 and more, and other folds 0.35
SCALES = (0.6, 1.5)  # beside the built-in ear
HEAD_WIDTHS = (80.0, 220.0)


def pinna_points(head: Surface, canal: Floats) -> Floats:
    """Points all over the folded skin around a canal; only the canal itself if there is no pinna."""
    distances = np.linalg.norm(head.face_centres - canal, axis=1)
    relief = _relief(head.subset(distances <= max(REACH, distances.min())))
    return np.vstack([canal, relief.cells.centres[relief.weights > FOLDED]])


def find_pinnae(head: Surface) -> dict[Side, Transform]:
    """For each ear that is found, the map from the built-in left ear onto it."""
    relief = _relief(head)
    points, masses = relief.cells.centres, relief.weights**2 * relief.cells.areas
    tree, seeds = KDTree(points), points[relief.weights > FOLDED]
    folds = np.array([masses[near].sum() for near in tree.query_ball_point(seeds, CROP / 2)])
    found: list[Pose] = []
    for _ in range(CANDIDATES):
        if len(seeds) == 0:
            break
        centre, fold = seeds[folds.argmax()], folds.max()
        elsewhere = np.linalg.norm(seeds - centre, axis=1) > REACH
        seeds, folds = seeds[elsewhere], folds[elsewhere]
        for _ in range(3):
            near = tree.query_ball_point(centre, 0.8 * CROP)
            centre = np.average(points[near], axis=0, weights=masses[near])
        crop = np.linalg.norm(head.face_centres - centre, axis=1) < CROP
        if not crop.any():
            continue
        pose = recognise_pinna(head.subset(crop))
        if pose is None:
            continue
        for other in found:
            if are_a_pair(pose.transform.inverse(), other.transform.inverse()):
                return {ear.side: ear.transform.inverse() for ear in (pose, other)}
        found.append(pose)
        seeds, folds = seeds[folds > fold / 10], folds[folds > fold / 10]  # its fellow folds about as much
    best = max(found, key=lambda pose: pose.likeness, default=None)
    return {best.side: best.transform.inverse()} if best else {}


def recognise_pinna(skin: Surface) -> Pose | None:
    """The pose of a patch of a head, if it is a pinna."""
    pose = locate_ear(skin)
    sized = SCALES[0] < 1 / pose.transform.scale < SCALES[1]
    return pose if pose.likeness >= LEAST_LIKENESS and sized and not pose.inside_out else None


def are_a_pair(one: Transform, other: Transform) -> bool:
    """Whether two maps of the built-in ear give opposite sides, a head apart, and facing away from each other."""
    across = one.shift - other.shift
    facing_away = one.linear[:, 1] @ across > 0 > other.linear[:, 1] @ across
    return bool(
        one.mirrors != other.mirrors and HEAD_WIDTHS[0] < np.linalg.norm(across) < HEAD_WIDTHS[1] and facing_away
    )


def _relief(skin: Surface) -> Relief:
    return Relief.of(Cells.of(skin, CELL), EAR_FEATURE_SIZE)
