"""The map of a group that best carries points onto corresponding ones."""

import numpy as np

from auricle.align.distribution import Group
from auricle.core import Floats, Transform


def best_transform(source: Floats, target: Floats, weights: Floats, group: Group) -> Transform:
    """Weighted least squares. Rigid and similarity maps never mirror."""
    centres = [np.average(points, axis=0, weights=weights) for points in (source, target)]
    weighted = (source - centres[0]) * weights[:, None]
    cross, own = (target - centres[1]).T @ weighted, (source - centres[0]).T @ weighted
    if group == "affine":
        linear = np.linalg.solve(own, cross.T).T
    else:
        left, values, right = np.linalg.svd(cross)
        signs = np.array([1, 1, np.sign(np.linalg.det(left @ right))])
        linear = (left * signs) @ right * (values @ signs / np.trace(own) if group == "similarity" else 1)
    return Transform.of(linear, centres[1] - linear @ centres[0])
