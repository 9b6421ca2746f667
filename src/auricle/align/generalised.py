"""Generalised Procrustes analysis (Gower, 1975): many sets of corresponding points laid on their own mean."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.align.procrustes import best_rotations
from auricle.core import Floats, InputError

TOLERANCE = 1e-11  # of the mean's size
MOST_ITERATIONS = 200
ROUNDING = 1e-12  # of the coordinates: a smaller spread is no spread


@dataclass(frozen=True, eq=False)
class Superimposition:
    """n shapes of k points in d dimensions, centred on the origin. With scaling, every shape here has size 1.

    `aligned` (n, k, d) was turned onto `pole` (k, d), which is `mean` unless a reference was given. `sizes` are the
    centroid sizes before any scaling, and `distances` the Riemannian shape distances from the mean, in radians.
    `tangent` (n, k·d) is each shape less its part along the pole; without scaling, less the pole itself.
    `reflected` marks the shapes that were mirrored.
    """

    aligned: Floats
    mean: Floats
    pole: Floats
    sizes: Floats
    distances: Floats
    tangent: Floats
    reflected: NDArray[np.bool_]
    converged: bool

    @property
    def rms_distance(self) -> float:
        return float(np.sqrt(np.mean(self.distances**2)))


def procrustes(
    points: ArrayLike,
    *,
    scale: bool = True,
    reflect: bool = False,
    reference: ArrayLike | None = None,
    weights: ArrayLike | None = None,
) -> Superimposition:
    """Take position, rotation and, with `scale`, size out of (n, k, d) points.

    With a (k, d) `reference` each shape is turned onto that, in its orientation. Otherwise the result faces as the
    shapes did on average. `weights` (k,) count in centres, sizes, rotations and distances; only their ratios matter.
    """
    points = np.asarray(points, dtype=float)
    if points.ndim != 3 or points.shape[2] not in (2, 3) or not points.size:
        raise InputError(f"the shapes must be an (n, k, 2) or (n, k, 3) array, not {points.shape}")
    weights = _checked_weights(weights, points.shape[1])
    shapes, sizes = _prepared(points, weights, scale, "the shape at index {}")
    if reference is None:
        pole, converged = _own_mean(shapes, weights, scale, reflect)
    else:
        given = np.asarray(reference, dtype=float)
        if given.shape != points.shape[1:]:
            raise InputError(f"the reference must have the shape {points.shape[1:]}, not {given.shape}")
        pole, converged = _prepared(given[None], weights, scale, "the reference")[0][0], True
    turns = _turns(shapes, pole, weights, reflect)
    aligned = shapes @ turns.mT
    mean = pole if reference is None else _average(aligned, weights, scale)
    on_mean = aligned if reference is None else shapes @ _turns(shapes, mean, weights, reflect).mT
    # From the chord, since an arc cosine loses half the digits of a small angle.
    chords = _norms(_unit(on_mean, weights) - _unit(mean, weights), weights)
    along = np.einsum("nkd,kd->n", aligned, pole * weights[:, None])[:, None, None] if scale else 1
    tangent = (aligned - along * pole).reshape(len(points), -1)
    distances = 2 * np.arcsin(chords / 2)
    return Superimposition(aligned, mean, pole, sizes, distances, tangent, np.linalg.det(turns) < 0, converged)


def centroid_size(points: ArrayLike) -> Floats:
    """For (..., k, d) points, the root of the summed squared distances from their centre."""
    points = np.asarray(points, dtype=float)
    if points.ndim < 2:
        raise InputError(f"the points must be a (..., k, d) array, not {points.shape}")
    return _norms(points - points.mean(axis=-2, keepdims=True), np.ones(points.shape[-2]))


def _checked_weights(weights: ArrayLike | None, count: int) -> Floats:
    weights = np.ones(count) if weights is None else np.asarray(weights, dtype=float)
    if weights.shape != (count,) or not np.isfinite(weights).all() or weights.min() < 0 or not weights.any():
        raise InputError(f"the weights must be {count} finite numbers, none negative and not all zero")
    return weights / weights.mean()


def _prepared(points: Floats, weights: Floats, scale: bool, name: str) -> tuple[Floats, Floats]:
    """The shapes, centred and perhaps scaled, and their sizes."""
    if (gaps := np.flatnonzero(~np.isfinite(points).all(axis=(1, 2)))).size:
        raise InputError(f"{name.format(gaps[0])} has a point that is missing or not finite")
    centres = weights @ points / len(weights)
    shapes = points - centres[:, None]
    sizes = _norms(shapes, weights)
    if (dots := np.flatnonzero(sizes <= ROUNDING * np.abs(centres).max(axis=1))).size:
        raise InputError(f"{name.format(dots[0])} has all its points in one place")
    return shapes / sizes[:, None, None] if scale else shapes, sizes


def _own_mean(shapes: Floats, weights: Floats, scale: bool, reflect: bool) -> tuple[Floats, bool]:
    mean, converged = shapes[0], False
    for _ in range(MOST_ITERATIONS):
        turns = _turns(shapes, mean, weights, reflect)
        before, mean = mean, _average(shapes @ turns.mT, weights, scale)
        if converged := bool(_norms(mean - before, weights) < TOLERANCE * _norms(mean, weights)):
            break
    # The first shape set the hand and the orientation. Take both from all of them, so that order does not matter.
    if np.mean(np.linalg.det(turns) < 0) > 0.5:
        mean = mirrored(mean)
    return mean @ _turns(mean, shapes.mean(axis=0), weights, reflect=False).T, converged


def mirrored(points: Floats) -> Floats:
    """(..., d) points with y ↦ −y."""
    return points * np.array([1, -1, 1])[: points.shape[-1]]


def _turns(shapes: Floats, target: Floats, weights: Floats, reflect: bool) -> Floats:
    return best_rotations((target.T * weights) @ shapes, reflect)


def _average(shapes: Floats, weights: Floats, scale: bool) -> Floats:
    return _unit(shapes.mean(axis=0), weights) if scale else shapes.mean(axis=0)


def _unit(shapes: Floats, weights: Floats) -> Floats:
    return shapes / _norms(shapes, weights)[..., None, None]


def _norms(shapes: Floats, weights: Floats) -> Floats:
    return np.sqrt(np.einsum("...kd,...kd->...k", shapes, shapes) @ weights)
