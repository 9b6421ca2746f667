"""Where another ear belongs on a head."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from auricle.align.procrustes import best_transform
from auricle.anatomy.pinnae import pinna_points
from auricle.core import Floats, InputError, Surface, Transform
from auricle.mesh.measures import vertex_areas, vertex_normals

CLEAR_OF_PINNA = 7.0  # mm from any folded skin, for skin to count as scalp
CLEAR_OF_CANAL = 15.0  # mm; a concha's floor can be as flat as scalp
NEAR = 6.0  # mm over which scalp comes to count less: far from the pinna, it shows only how two skulls differ
LEAST_SCALP = 300.0  # mm²
STEPS = 4


def seat(ear: Surface, own: Surface, canal: Floats) -> Transform:
    """The rigid map that puts `ear` in the place of a head's `own` left ear. Both are one template, laid on each.

    The pinnae say where it sits and how it is turned within the side of the head. Its scalp says how far it stands
    off: aligning the pinnae would press a protruding ear flat.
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
    for _ in range(STEPS):
        aside = (own.vertices[concha] - pose.apply(ear.vertices[concha])).mean(axis=0) @ axes[1:].T @ axes[1:]
        pose = Transform.of(shift=aside) @ pose
        points = pose.apply(ear.vertices[scalp])
        gaps = np.einsum("nd,nd->n", own.vertices[scalp] - points, normals[scalp])
        slopes = np.column_stack([normals[scalp] @ axes[0], np.cross(points - canal, normals[scalp]) @ axes[1:].T])
        lift, *tilts = np.linalg.lstsq(slopes * roots[:, None], gaps * roots)[0]
        turn = Rotation.from_rotvec(np.array(tilts) @ axes[1:]).as_matrix()
        pose = Transform.of(turn, canal - turn @ canal + lift * axes[0]) @ pose
    return pose
