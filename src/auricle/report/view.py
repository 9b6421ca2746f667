"""From where a template is looked at. A view's frame has x to the right, y up and z towards the eye."""

import numpy as np

from auricle.anatomy.reference import locate_ear
from auricle.core import Floats, Surface, Transform

# A left ear from the side, with the face to the left.
FROM_THE_SIDE = np.array([[-1.0, 0, 0], [0, 0, 1], [0, 1, 0]])


def view_of(template: Surface, is_ear: bool) -> Transform:
    """The rigid map that stands the template upright, facing the eye, with its bounding box about the origin."""
    return centred_view(template, _ear_axes(template) if is_ear else _principal_axes(template))


def centred_view(surface: Surface, turn: Floats) -> Transform:
    """The rotation, and then the shift that puts the surface's bounding box about the origin."""
    turned = surface.face_centres @ turn.T
    return Transform.of(turn, -(turned.min(axis=0) + turned.max(axis=0)) / 2)


def _ear_axes(template: Surface) -> Floats:
    pose = locate_ear(template, mirror=False).transform
    return FROM_THE_SIDE @ pose.linear / pose.scale


def _principal_axes(template: Surface) -> Floats:
    """Longest axis up, and shortest towards the eye, from the side that an open surface faces."""
    towards, _, up = np.linalg.eigh(np.cov(template.face_centres.T, aweights=template.face_areas))[1].T
    if towards @ template.area_vectors.sum(axis=0) < 0:
        towards = -towards
    return np.array([np.cross(up, towards), up, towards])
