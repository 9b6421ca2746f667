"""Cutting a head's ears out alike."""

from dataclasses import dataclass

import numpy as np

from auricle.anatomy.names import Side
from auricle.anatomy.pinnae import FOLDED, are_a_pair, find_pinnae, recognise_pinna
from auricle.anatomy.reference import left_ear
from auricle.anatomy.symmetry import find_symmetry
from auricle.core import InputError, Surface, Transform
from auricle.mesh.clean import DEBRIS_SHARE
from auricle.mesh.measures import sample_faces
from auricle.mesh.parts import part_labels
from auricle.mesh.places import nearest
from auricle.mesh.splitting import edge_lengths

# Lengths are in millimetres. The ball is in the built-in ear's frame, so it turns and grows with the pinna.
CENTRE, RADIUS = (-8.0, 6.0, 4.0), 46.0
COARSE_EDGE = 3.5  # longer edges cannot follow the rim of the helix
ASYMMETRY = 5.0  # the median gap between a head and its mirror image, above which it is only part of one


@dataclass(frozen=True, eq=False)
class Crop:
    """An ear's place on a head. `pose` maps the built-in left ear onto it, and `edge` is its mesh's typical edge.

    Unless a pinna was `seen` there, the pose is the mirror image of the other ear's.
    """

    pose: Transform
    edge: float
    seen: bool

    @property
    def side(self) -> Side:
        return "R" if self.pose.mirrors else "L"

    @property
    def coarse(self) -> bool:
        return self.edge > COARSE_EDGE

    def cut_from(self, head: Surface) -> Surface:
        """The skin in the ball, without the scraps of hair, collar or shoulder that reach into it."""
        distances = np.linalg.norm(head.face_centres - self.pose.apply(CENTRE), axis=1)
        skin = head.subset(distances <= max(RADIUS * self.pose.scale, distances.min()))
        parts = part_labels(skin.faces)
        areas = np.bincount(parts, skin.face_areas)
        return skin.subset(areas[parts] >= DEBRIS_SHARE * areas.max())


def find_crops(head: Surface) -> dict[Side, Crop]:
    """The pinnae of a head in any pose. If it shows only one, also the place of the other, unless that is cut off."""
    crops = [_crop(head, pose, seen=True) for pose in find_pinnae(head).values()]
    if len(crops) == 1 and (fellow := _fellow(head, crops[0].pose)):
        crops.append(fellow)
    return {crop.side: crop for crop in crops}


def _crop(head: Surface, pose: Transform, seen: bool) -> Crop:
    ear = left_ear()
    _, faces, _ = nearest(pose.apply(ear.cells.centres[ear.weights > FOLDED]), head)
    return Crop(pose, float(np.median(edge_lengths(Surface(head.vertices, head.faces[faces])))), seen)


def _fellow(head: Surface, ear: Transform) -> Crop | None:
    try:
        mirror = find_symmetry(head, ear)
    except InputError:
        return None
    if not are_a_pair(ear, mirror @ ear) or _gap_around(head, ear, mirror) > ASYMMETRY:
        return None
    crop = _crop(head, mirror @ ear, seen=False)
    pose = recognise_pinna(crop.cut_from(head))  # the search may have spent its tries on hair
    return _crop(head, pose.transform.inverse(), seen=True) if pose and pose.side == crop.side else crop


def _gap_around(head: Surface, ear: Transform, mirror: Transform) -> float:
    """How far the mirror image of the skin around an ear lies from the head."""
    points, areas, _ = sample_faces(head, 10.0)
    distances = np.linalg.norm(ear.inverse().apply(points) - CENTRE, axis=1)
    ring = (distances > RADIUS) & (distances < 2 * RADIUS)
    if not ring.any():
        return np.inf
    gaps = nearest(mirror.apply(points[ring]), head)[0]
    order = gaps.argsort()
    covered = areas[ring][order].cumsum()
    return float(gaps[order][np.searchsorted(covered, covered[-1] / 2)])
