"""The two ways in which ICP improves a pose, given the pairs at that pose."""

from typing import Protocol

import numpy as np

from auricle.align.icp_pairs import Pairs
from auricle.align.procrustes import best_transform
from auricle.core import Floats, Transform
from auricle.kernels.compiled import serial

# Lengths are in the source's radius.
STILL = 1e-7  # a step this short is no step
NOISE_SHARE = 0.5  # nor is one within this share of the pose's standard error
LONGEST_STEP = 0.3
LEAST_PULL = 1e-5
MEMORY = 5


class Stepper(Protocol):
    def __init__(self, centre: Floats, radius: float) -> None: ...

    def advance(self, pose: Transform, pairs: Pairs) -> Transform | None:
        """A better pose, or None if this one has settled."""


class PointSteps:
    """Besl and McKay's step, by SVD. Alone it creeps, so the last few are extrapolated (Anderson's acceleration)."""

    def __init__(self, centre: Floats, radius: float) -> None:
        # Poses are mixed as the places to which they take six points.
        self._probes, self._radius = centre + radius * np.vstack([np.eye(3), -np.eye(3)]), radius
        self._history: list[tuple[Floats, Floats]] = []
        self._plain, self._mean_square = Transform(), np.inf

    def advance(self, pose: Transform, pairs: Pairs) -> Transform | None:
        if len(self._history) > 1 and pairs.mean_square > self._mean_square:
            self._history.clear()
            return self._plain  # which cannot be worse than the pose that it came from
        self._mean_square = pairs.mean_square
        self._plain = best_transform(pairs.points, pairs.feet, np.ones(len(pairs.points)), "rigid") @ pose
        ends = self._plain.apply(self._probes).ravel()
        step = ends - pose.apply(self._probes).ravel()
        if np.abs(step).max() < STILL * self._radius:
            return None
        self._history = [*self._history[-MEMORY:], (ends, step)]
        if len(self._history) == 1:
            return self._plain
        end_changes, step_changes = np.diff(self._history, axis=0).transpose(1, 2, 0)
        leap = -end_changes @ np.linalg.lstsq(step_changes, step, rcond=1e-6)[0]
        leap /= max(1, np.abs(leap).max() / (LONGEST_STEP * self._radius))
        return best_transform(self._probes, (ends + leap).reshape(-1, 3), np.ones(6), "rigid")


class PlaneSteps:
    """Gauss-Newton on the distances to the target's tangent planes.

    A pull from point to point is added. It leads while the shapes are far apart, and fades to a trace that only
    settles what the planes leave free, such as where a flat shape lies in its own plane.
    """

    def __init__(self, centre: Floats, radius: float) -> None:
        self._centre, self._radius, self._gain, self._last = centre, radius, 1.0, np.zeros(6)

    def advance(self, pose: Transform, pairs: Pairs) -> Transform | None:
        pivot = pose.apply(self._centre)
        planes, pulls = _sums(pairs.points, pairs.feet, pairs.normals, pivot, 1 / self._radius)
        mean_square = pairs.mean_square / self._radius**2
        pull = min(max(mean_square, LEAST_PULL), 1.0)
        step = np.linalg.solve(planes[:6, :6] + pull * np.eye(6), planes[:6, 6] + pull * pulls)
        # Pairs can change back and forth for ever, and steps that shrink at each reversal put an end to that.
        self._gain = self._gain / 2 if step @ self._last < -0.5 * self._last @ self._last else min(1.0, self._gain * 1.2)
        self._last, step = step, step * self._gain
        length, noise = np.linalg.norm(step), np.sqrt((planes[6, 6] + pull * mean_square) / len(pairs.points))
        if length < max(STILL, NOISE_SHARE * noise):
            return None
        x, y, z, *shift = step / max(1, length / LONGEST_STEP)
        half = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]) / 2
        turn = np.eye(3) + 2 * (half + half @ half) / (1 + (x * x + y * y + z * z) / 4)  # Cayley's: exactly a rotation
        return Transform.of(turn, pivot - turn @ pivot + self._radius * np.array(shift)) @ pose


@serial
def _sums(points: Floats, feet: Floats, normals: Floats, pivot: Floats, scale: float) -> tuple[Floats, Floats]:
    """The mean outer product of (arm × normal, normal, gap · normal), and the mean of (arm × gap, gap)."""
    planes, pulls = np.zeros((7, 7)), np.zeros(6)
    for i in range(len(points)):
        x, y, z = (points[i, 0] - pivot[0]) * scale, (points[i, 1] - pivot[1]) * scale, (points[i, 2] - pivot[2]) * scale
        u, v, w = feet[i, 0] - points[i, 0], feet[i, 1] - points[i, 1], feet[i, 2] - points[i, 2]
        a, b, c = normals[i, 0], normals[i, 1], normals[i, 2]
        row = y * c - z * b, z * a - x * c, x * b - y * a, a, b, c, (u * a + v * b + w * c) * scale
        pull = y * w - z * v, z * u - x * w, x * v - y * u, u, v, w
        for first in range(7):
            for second in range(7):
                if second >= first:
                    planes[first, second] += row[first] * row[second]
        for first in range(6):
            pulls[first] += pull[first]
    for first in range(7):
        for second in range(first):
            planes[first, second] = planes[second, first]
    return planes / len(points), pulls * (scale / len(points))
