"""Specimens that lack some landmarks, which are NaN: their mean, and estimates of what they lack."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from auricle.align.generalised import centroid_size, procrustes
from auricle.align.procrustes import fit_points
from auricle.core import Floats, InputError

LEAST_PLACED = 3
ROUNDS = 10
SAME_PLACE = 1e-6  # of the mean's size
# Beyond this many standard deviations of the placed landmarks, a spline's affine part mostly magnifies their noise.
FARTHEST = 10


def estimate_missing(points: ArrayLike, mean: Floats | None = None, reflect: bool = False) -> Floats:
    """(n, k, d) points with the gaps filled, each specimen in its own frame.

    The (k, d) `mean`, by default that of the specimens, is bent by a thin-plate spline through the landmarks that a
    specimen has. Where those are too flat or too close together to hold a spline, the mean is only laid on them.
    """
    filled = np.array(points, dtype=float)
    placed = _placed(filled)
    if placed.all():
        return filled
    mean = placed_mean(filled, reflect) if mean is None else mean
    if np.shape(mean) != filled.shape[1:] or not np.isfinite(mean).all():
        raise InputError(f"the mean must be a {filled.shape[1:]} array with no gaps")
    mean = mean / centroid_size(mean)
    patterns, pattern_of = np.unique(placed, axis=0, return_inverse=True)
    for number, known in enumerate(patterns):
        if not known.all():
            rows = np.flatnonzero(pattern_of.ravel() == number)
            filled[np.ix_(rows, ~known)] = _estimates(filled[rows][:, known], mean[known], mean[~known], reflect)
    return filled


def placed_mean(points: Floats, reflect: bool = False) -> Floats:
    """The mean shape, of size 1, with each landmark averaged over the specimens that have it."""
    placed = _placed(points)
    if placed.all():
        return procrustes(points, reflect=reflect).mean
    if not placed.any(axis=0).all():
        raise InputError(f"no specimen has the landmark at index {placed.any(axis=0).argmin()}")
    mean = points[placed.sum(axis=1).argmax()]
    for _ in range(ROUNDS):
        usable = (placed & ~np.isnan(mean[:, 0])).sum(axis=1) >= LEAST_PLACED
        with np.errstate(invalid="ignore"):  # a landmark that no usable specimen has stays NaN for now
            mean = np.nansum(laid_on(points[usable], mean, reflect), axis=0) / placed[usable].sum(axis=0)[:, None]
        mean = (mean - np.nanmean(mean, axis=0)) / centroid_size(mean[~np.isnan(mean[:, 0])])
    if np.isnan(mean).any():
        raise InputError("the specimens have too few landmarks in common to be laid on each other")
    return mean


def laid_on(points: Floats, target: Floats, reflect: bool = False) -> Floats:
    """Each specimen after the similarity that best fits it to `target`, on the landmarks that both have."""
    shared = ~np.isnan(points[..., 0] + target[:, 0])
    return fit_points(np.nan_to_num(points), np.nan_to_num(target), shared * 1.0, reflect=reflect).apply(points)


def _placed(points: Floats) -> NDArray[np.bool_]:
    if points.ndim != 3 or points.shape[2] not in (2, 3):
        raise InputError(f"the specimens must be an (n, k, 2) or (n, k, 3) array, not {points.shape}")
    placed = np.isfinite(points.sum(axis=2))
    if (few := np.flatnonzero(placed.sum(axis=1) < LEAST_PLACED)).size:
        raise InputError(f"the specimen at index {few[0]} has fewer than {LEAST_PLACED} landmarks")
    return placed


def _estimates(specimens: Floats, known: Floats, wanted: Floats, reflect: bool) -> Floats:
    """`known` and `wanted` are the mean's landmarks that all these specimens have, and lack."""
    distinct = np.ones(len(known), dtype=bool)
    distinct[KDTree(known).query_pairs(SAME_PLACE, output_type="ndarray")[:, 1]] = False
    nodes = known[distinct]
    variances, axes = np.linalg.eigh(np.cov(nodes.T, bias=True))
    offsets = (wanted - nodes.mean(axis=0)) @ axes
    if variances[0] < SAME_PLACE**2 or (offsets**2 / variances).sum(axis=1).max() > FARTHEST**2:
        return fit_points(known, specimens, reflect=reflect).apply(wanted)
    from scipy.interpolate import RBFInterpolator  # slow to load, and most specimens have no gaps

    # The least bending is by r² log r in the plane, and by r in space.
    kernel = "thin_plate_spline" if known.shape[1] == 2 else "linear"
    values = specimens[:, distinct].swapaxes(0, 1)
    return RBFInterpolator(nodes, values, kernel=kernel, degree=1)(wanted).swapaxes(0, 1)
