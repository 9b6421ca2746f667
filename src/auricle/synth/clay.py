"""Modelling with a signed distance on a grid: negative in the solid, positive in the air."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter, map_coordinates

from auricle.core import Floats
from auricle.kernels.compiled import cached

_BALL_GAP_MM = 0.7  # close enough that a row of balls shows no beads


@dataclass(frozen=True, eq=False)
class Clay:
    """A solid whose `distance[i, j, k]` is sampled at `corner + spacing * (i, j, k)`."""

    distance: Floats
    corner: Floats
    spacing: float

    def adding(self, balls: Floats, blend_mm: float) -> Clay:
        """The union with (n, 4) balls of x, y, z and radius, with a fillet where they meet the solid."""
        distance = self.distance.copy()
        centres = (balls[:, :3] - self.corner) / self.spacing
        # The margin keeps the distance true for a little way out, where later fillets will need it.
        reach = (balls[:, 3] + blend_mm + 2.5) / self.spacing
        low = np.clip(np.ceil(centres - reach[:, None]), 0, distance.shape).astype(np.int64)
        high = np.clip(np.ceil(centres + reach[:, None]), 0, distance.shape).astype(np.int64)
        to_balls = np.full_like(distance, np.inf)
        _lower_to_balls(to_balls, centres, balls[:, 3].copy(), low, high, self.spacing)

        box = tuple(map(slice, low.min(axis=0), high.max(axis=0), strict=True))
        overlap = np.maximum(blend_mm - np.abs(distance[box] - to_balls[box]), 0)
        distance[box] = np.minimum(distance[box], to_balls[box]) - overlap**2 / (4 * blend_mm)
        return Clay(distance, self.corner, self.spacing)

    def carving(self, balls: Floats, blend_mm: float) -> Clay:
        """The solid without the balls, with the cut's edge rounded."""
        return self._inverted().adding(balls, blend_mm)._inverted()

    def softened(self, sigma_mm: float) -> Clay:
        distance = gaussian_filter(self.distance, sigma_mm / self.spacing, mode="nearest", truncate=3)
        return Clay(distance, self.corner, self.spacing)

    def distance_at(self, points: Floats) -> Floats:
        return map_coordinates(self.distance, (points - self.corner).T / self.spacing, float, order=1, mode="nearest")

    def _inverted(self) -> Clay:
        return Clay(-self.distance, self.corner, self.spacing)


def tube(knots: ArrayLike) -> Floats:
    """Balls along the spline through (n, 4) knots of x, y, z and radius."""
    return _splined(np.asarray(knots, dtype=float))


def sheet(knots: ArrayLike) -> Floats:
    """Balls all over the spline surface through (n, m, 4) knots of x, y, z and radius."""
    return _splined(_splined(np.asarray(knots, dtype=float)).swapaxes(0, 1)).reshape(-1, 4)


def _splined(knots: Floats) -> Floats:
    """Resample the first axis finely."""
    chords = np.linalg.norm(np.diff(knots[..., :3], axis=0), axis=-1).reshape(len(knots) - 1, -1).max(axis=1)
    along = np.concatenate([[0], np.cumsum(chords)])
    return CubicSpline(along, knots, bc_type="natural")(np.linspace(0, along[-1], int(along[-1] / _BALL_GAP_MM) + 2))


@cached(fastmath={"contract", "afn"})
def _lower_to_balls(
    distance: Floats, centres: Floats, radii: Floats, low: np.ndarray, high: np.ndarray, spacing: float
) -> None:
    for ball in range(len(centres)):
        x, y, z = centres[ball, 0], centres[ball, 1], centres[ball, 2]
        for i in range(low[ball, 0], high[ball, 0]):
            for j in range(low[ball, 1], high[ball, 1]):
                across = (i - x) ** 2 + (j - y) ** 2
                for k in range(low[ball, 2], high[ball, 2]):
                    to_ball = spacing * np.sqrt(across + (k - z) ** 2) - radii[ball]
                    distance[i, j, k] = min(distance[i, j, k], to_ball)
