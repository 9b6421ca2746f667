"""The map of a group that best carries points onto corresponding ones."""

from typing import NamedTuple

import numpy as np

from auricle.align.placement import Group
from auricle.core import Floats, InputError, Transform


class PointFit(NamedTuple):
    """x ↦ linear·x + shift, in 2D or 3D. Leading axes count sets of points."""

    linear: Floats
    shift: Floats

    def apply(self, points: Floats) -> Floats:
        return points @ self.linear.mT + self.shift[..., None, :]


def best_transform(source: Floats, target: Floats, weights: Floats, group: Group) -> Transform:
    """Weighted least squares. Rigid and similarity maps never mirror."""
    if group != "affine":
        return Transform.of(*fit_points(source, target, weights, scale=group == "similarity"))
    start, end, cross, own = _moments(source, target, weights)
    linear = np.linalg.solve(own, cross.T).T
    return Transform.of(linear, end - linear @ start)


def fit_points(
    source: Floats, target: Floats, weights: Floats | None = None, *, scale: bool = True, reflect: bool = False
) -> PointFit:
    """The similarity, or without `scale` the rigid map, that lays (..., k, d) points nearest to their targets."""
    if source.shape[-2:] != target.shape[-2:]:
        raise InputError(f"points of shape {source.shape} cannot be paired with points of shape {target.shape}")
    start, end, cross, own = _moments(source, target, np.ones(source.shape[-2]) if weights is None else weights)
    linear = best_rotations(cross, reflect)
    if scale:
        linear *= ((linear * cross).sum(axis=(-2, -1)) / np.linalg.trace(own))[..., None, None]
    return PointFit(linear, end - (linear @ start[..., None])[..., 0])


def best_rotations(cross: Floats, reflect: bool = False) -> Floats:
    """For each (d, d) sum of target·sourceᵀ, the rotation that turns the source nearest to the target."""
    left, _, right = np.linalg.svd(cross)
    if not reflect:
        left[..., -1] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right


def _moments(source: Floats, target: Floats, weights: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The two centres, and about them the weighted means of target·sourceᵀ and of source·sourceᵀ."""
    shares = (weights / weights.sum(axis=-1, keepdims=True))[..., None]
    start, end = shares.mT @ source, shares.mT @ target
    centred = source - start
    weighted = centred * shares
    return start[..., 0, :], end[..., 0, :], (target - end).mT @ weighted, centred.mT @ weighted
