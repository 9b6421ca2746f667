"""The kernel distance between two surfaces as measures, and its gradient.

A measure puts a feature vector, made from the cell's area vector, at each cell's centre.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from auricle.core import Floats
from auricle.kernels import sums
from auricle.kernels.compiled import columns

CHANNELS = 4  # how many features `sums.field` takes at once

# From area vectors to features, with the map that carries a gradient in those back.
Features = Callable[[Floats], tuple[Floats, Callable[[Floats], Floats]]]


def currents(area_vectors: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Two cells agree by n·m, so opposite faces cancel."""
    return area_vectors, lambda gradient: gradient


def oriented_areas(area_vectors: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Two cells agree by 1 + n·m: nothing cancels, and opposite faces ignore each other."""
    areas, normals = _areas_and_normals(area_vectors)
    return np.hstack([area_vectors, areas]), lambda gradient: gradient[:, :3] + gradient[:, 3:] * normals


def varifolds(area_vectors: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Two cells agree by (n·m)², whichever way they are wound."""
    _, normals = _areas_and_normals(area_vectors)
    rows, cols = np.triu_indices(3)
    weights = np.where(rows == cols, 1, np.sqrt(2))

    def pull(gradient: Floats) -> Floats:
        upper = np.zeros((len(normals), 3, 3))
        upper[:, rows, cols] = gradient * weights
        both = np.einsum("nij,nj->ni", upper + upper.transpose(0, 2, 1), normals)
        return both - normals * np.einsum("ni,ni->n", both, normals)[:, None] / 2

    return area_vectors[:, rows] * normals[:, cols] * weights, pull


def _areas_and_normals(area_vectors: Floats) -> tuple[Floats, Floats]:
    areas = np.sqrt(np.einsum("nd,nd->n", area_vectors, area_vectors))[:, None]
    return areas, area_vectors / np.maximum(areas, 1e-30)


class Measure:
    """Features at points, compared through a kernel, Cauchy by default, `width` mm wide. Points are near the origin."""

    def __init__(
        self, points: Floats, features: Floats, width: float, gaussian: bool = False, dtype: type = np.float32
    ) -> None:
        self.features, self.width, self.gaussian, self.dtype = features, width, gaussian, dtype
        self._points = columns(points / width, dtype)
        padded = np.zeros((len(points), -(-features.shape[1] // CHANNELS) * CHANNELS), dtype)
        padded[:, : features.shape[1]] = features
        self._groups = columns(padded, dtype).reshape(padded.shape[1] // CHANNELS, CHANNELS, -1)

    def felt_from(self, other: Measure) -> tuple[Floats, Floats]:
        """The gradient of the inner product with `other`, in this one's features and in its points."""
        count, channels = self.features.shape
        fields = np.array(
            [
                sums.field(self._points, mine, other._points, theirs, self.gaussian)[:, :count]
                for mine, theirs in zip(self._groups, other._groups, strict=True)
            ],
            dtype=float,
        )
        return fields[:, :CHANNELS].reshape(-1, count)[:channels].T, fields[:, CHANNELS:].sum(axis=0).T / self.width

    def dot(self, other: Measure) -> float:
        return float(np.vdot(self.features, self.felt_from(other)[0]))

    @cached_property
    def squared_norm(self) -> float:
        return self.dot(self)


class KernelDistance:
    """‖moving − target‖², where the moving cells count by `weights`."""

    def __init__(self, kind: Features, target: Measure, weights: Floats) -> None:
        self.kind, self.target, self.weights = kind, target, weights[:, None]

    def __call__(self, centres: Floats, area_vectors: Floats) -> tuple[float, Floats, Floats]:
        """The value, and its gradient in the centres and in the area vectors."""
        features, pull = self.kind(area_vectors * self.weights)
        moving = Measure(centres, features, self.target.width, self.target.gaussian, self.target.dtype)
        (own, own_force), (cross, cross_force) = moving.felt_from(moving), moving.felt_from(self.target)
        value = np.vdot(features, own - 2 * cross) + self.target.squared_norm
        return float(value), 2 * (own_force - cross_force), pull(2 * (own - cross)) * self.weights
