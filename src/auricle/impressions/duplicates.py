"""Telling which files hold the same scan."""

import numpy as np
from scipy.spatial import cKDTree

from auricle.core import Floats, Ints
from auricle.mesh.parts import component_labels

SIGNATURE_SIZE = 8
TOLERANCE = 2e-4  # mm. Rounding in a text file averages out far below this; two scans of one ear differ by far more.


def signature_of(points: Floats) -> Floats:
    """Moments of a scan's points, each in mm, which depend on neither pose nor numbering.

    A mirror image stands for the other ear, so the last one changes sign with the hand.
    """
    offsets = np.ascontiguousarray(points.T)
    offsets = offsets - offsets.mean(axis=1, keepdims=True)
    covariance = offsets @ offsets.T / len(points)
    variance = np.trace(covariance)
    squares = np.einsum("dn,dn->n", offsets, offsets)
    skew = offsets @ squares / (len(points) * variance)
    stretch = 3 * covariance / variance
    frame = np.array([skew, stretch @ skew, stretch @ stretch @ skew])
    lengths = np.linalg.norm(frame, axis=1)
    sides = np.sqrt(np.maximum(np.linalg.eigvalsh(covariance), 0))
    twist = np.linalg.det(frame) / (lengths[0] ** 2 + 0.01)
    return np.array([*sides, np.sqrt(squares).mean(), (squares**2).mean() ** 0.25, *lengths[:2], twist])


def originals(signatures: Floats) -> Ints:
    """For each of (n, k) signatures, the first row that is the same scan. A row with NaN is like no other."""
    first = np.arange(len(signatures))
    known = np.flatnonzero(np.isfinite(signatures).all(axis=1))
    if len(known) < 2:
        return first
    # A thousand copies of one scan would be half a million pairs, so those in one small cell are merged beforehand.
    cells = np.ascontiguousarray(np.floor(signatures[known] / (TOLERANCE / 2)) + 0.0)
    keys = cells.view(f"V{cells.shape[1] * cells.itemsize}").ravel()
    _, standing, cell = np.unique(keys, return_index=True, return_inverse=True)
    rows = signatures[known[standing]]
    # A tree is slow in many dimensions, and three leave few pairs to be checked.
    pairs = cKDTree(rows[:, :3], balanced_tree=False).query_pairs(TOLERANCE, p=np.inf, output_type="ndarray")
    same = np.abs(rows[pairs[:, 0]] - rows[pairs[:, 1]]).max(axis=1) <= TOLERANCE
    groups = component_labels(len(rows), pairs[same])[cell]
    first[known] = known[np.unique(groups, return_index=True)[1]][groups]
    return first
