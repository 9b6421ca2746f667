"""Where another ear belongs on a head."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from auricle.align.procrustes import best_transform
from auricle.anatomy.pinnae import pinna_points
from auricle.anatomy.reference import locate_ear
from auricle.core import Floats, InputError, Surface, Transform
from auricle.mesh.measures import vertex_areas, vertex_normals

CLEAR_OF_PINNA = 7.0  # mm from any folded skin, for skin to count as scalp
CLEAR_OF_CANAL = 15.0  # mm; a concha's floor can be as flat as scalp
NEAR = 6.0  # mm over which scalp comes to count less: far from the pinna, it shows only how two skulls differ
LEAST_SCALP = 300.0  # mm²
SAME_EAR = 1.0  # mm between corresponding points: two scans of one ear are 0.4 apart, and two people's ears 3 to 6
STEPS = 5


def upward(ear: Surface, template: Surface) -> Floats:
    """Which way is up for an ear that is a template laid on it, if it is turned on its head as ears typically are."""
    to_template = best_transform(ear.vertices, template.vertices, vertex_areas(template), "rigid")
    return (locate_ear(template, mirror=False).transform @ to_template).inverse().linear[:, 2]


def seat(ear: Surface, up: Floats, own: Surface, canal: Floats) -> Transform:
    """The rigid map that puts `ear` in the place of a head's `own` left ear. Both are one template, laid on each.

    Its scalp says how far it stands off: aligning the pinnae would press a protruding ear flat. Nothing in a scan
    says how it is turned within the side of the head. A typical turn, with `up` upward, is a better guess than that
    of a stranger's ear, so the head's own is kept only if it seems to be the same ear.
    """
    areas, normals = vertex_areas(own), vertex_normals(own)
    from_canal = np.linalg.norm(own.vertices - canal, axis=1)
    from_pinna = KDTree(pinna_points(own, canal)).query(own.vertices)[0]
    off_pinna = from_pinna > CLEAR_OF_PINNA
    scalp = off_pinna & (from_canal > CLEAR_OF_CANAL) & (normals[:, 1] > 0.5)
    if areas[scalp].sum() < LEAST_SCALP:
        raise InputError("the model's template has too little skin around the pinna to seat it; crop the scans wider")
    out = np.average(normals[scalp], axis=0, weights=areas[scalp])
    axes = np.linalg.svd(out[None])[2]  # along `out`, and two across it

    pose = best_transform(ear.vertices, own.vertices, areas * ~off_pinna, "rigid")
    concha, roots = np.argsort(from_canal)[:50], np.sqrt(areas * np.exp(-from_pinna / NEAR))[scalp]
    apart = np.sum((pose.apply(ear.vertices) - own.vertices) ** 2, axis=1)
    strangers = np.sqrt(np.average(apart, weights=areas * ~off_pinna)) > SAME_EAR
    for _ in range(STEPS):
        if strangers:
            forward, _, above = pose.linear @ up
            pose = _turn(-np.arctan2(forward, above) * out, canal) @ pose
        aside = (own.vertices[concha] - pose.apply(ear.vertices[concha])).mean(axis=0) @ axes[1:].T @ axes[1:]
        pose = Transform.of(shift=aside) @ pose
        points = pose.apply(ear.vertices[scalp])
        gaps = np.einsum("nd,nd->n", own.vertices[scalp] - points, normals[scalp])
        slopes = np.column_stack([normals[scalp] @ axes[0], np.cross(points - canal, normals[scalp]) @ axes[1:].T])
        lift, *tilts = np.linalg.lstsq(slopes * roots[:, None], gaps * roots)[0]
        pose = Transform.of(shift=lift * axes[0]) @ _turn(np.array(tilts) @ axes[1:], canal) @ pose
    return pose


def _turn(radians_about: Floats, centre: Floats) -> Transform:
    turn = Rotation.from_rotvec(radians_about).as_matrix()
    return Transform.of(turn, centre - turn @ centre)
