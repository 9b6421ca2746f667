"""A survey's canals, compared without their conchae, which are larger and would hide what sets them apart."""

import numpy as np

from auricle.core import Floats
from auricle.impressions.examining import canal_of
from auricle.impressions.mould import RIGID
from auricle.impressions.reference import Reference
from auricle.stats.pca import Pca

WALL_REACH = 0.75  # of the major diameter, from the centreline


def canal_axes(reference: Reference, offsets: Floats, most: int) -> Floats | None:
    """(3V, k) columns that turn offsets into scores, in mm, on the canal's own modes among these (n, 3V) offsets.

    Each canal is first laid on the reference's, since the concha has set its pose. None if the reference has no canal,
    or the canals are all alike.
    """
    if (canal := canal_of(reference)) is None:
        return None
    mould = reference.mould
    distances = np.linalg.norm(mould.surface.vertices[:, None] - canal.centreline, axis=2)
    nearest = distances.argmin(axis=1)  # all of the concha is nearest to the first section
    wall = ((nearest > 0) & (distances.min(axis=1) < WALL_REACH * canal.major[nearest])).repeat(3)
    areas = mould.areas.repeat(3)[wall]
    weights = np.sqrt(3 * areas / areas.sum())
    rigid = np.linalg.qr(weights[:, None] * mould.motions.reshape(len(wall), -1)[wall, :RIGID]).Q
    rows = offsets[:, wall] * weights
    rows -= rows @ rigid @ rigid.T
    modes = Pca.streamed(lambda: [rows], lambda each: each, most).modes
    if not len(modes):
        return None
    axes = np.zeros((len(wall), len(modes)))
    axes[wall] = (modes * weights).T
    return axes
