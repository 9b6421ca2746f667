"""The two ways in which ICP improves a pose, given the pairs at that pose."""

from typing import Protocol

import numpy as np

from auricle.align.icp_pairs import Pairs, Target
from auricle.align.procrustes import best_transform
from auricle.core import Floats, Transform
from auricle.kernels.compiled import serial

# Lengths are in the source's radius.
STILL = 1e-7  # a step this short is no step
# Nor is one that is lost in the pose's standard error. In a cloud, a step that is small beside the spacing of the
# points changes few pairs, so it may be the last even at many standard errors.
STANDARD_ERRORS = (0.5, 30.0)
SPACING_SHARE = 0.02
LONGEST_STEP = 0.3
LEAST_PULL = 1e-5
MEMORY = 5
BATCH = 208  # pairs that are summed at a time, within the first cache
SLOPE_VARIANCE = 0.1  # how fast a plane grows unsure with the squared distance along it, beside the mean misfit
OUTLIER = 0.5  # the squared height that halves a pair's weight, in mean misfits


class Stepper(Protocol):
    def advance(self, pose: Transform, pairs: Pairs) -> tuple[Transform, bool]:
        """A better pose, and whether the step to it was small enough to be the last."""

    def restart(self, rough: bool) -> None:
        """Begin on another sample of the points. A `rough` one only has to bring the pose close."""


class PointSteps:
    """Besl and McKay's step, by SVD. Alone it creeps, so the last few are extrapolated (Anderson's acceleration)."""

    def __init__(self, centre: Floats, radius: float) -> None:
        # Poses are mixed as the places to which they take six points.
        self._probes, self._radius = centre + radius * np.vstack([np.eye(3), -np.eye(3)]), radius
        self._history: list[tuple[Floats, Floats]] = []
        self._plain, self._mean_square = Transform(), np.inf

    def restart(self, rough: bool) -> None:
        self._history.clear()

    def advance(self, pose: Transform, pairs: Pairs) -> tuple[Transform, bool]:
        if len(self._history) > 1 and pairs.mean_square > self._mean_square:
            self._history.clear()
            return self._plain, False  # which cannot be worse than the pose that it came from
        self._mean_square = pairs.mean_square
        self._plain = best_transform(pairs.points, pairs.feet, np.ones(len(pairs.points)), "rigid") @ pose
        ends = self._plain.apply(self._probes).ravel()
        step = ends - pose.apply(self._probes).ravel()
        if np.abs(step).max() < STILL * self._radius:
            return self._plain, True
        self._history = [*self._history[-MEMORY:], (ends, step)]
        if len(self._history) == 1:
            return self._plain, False
        end_changes, step_changes = np.diff(self._history, axis=0).transpose(1, 2, 0)
        leap = -end_changes @ np.linalg.lstsq(step_changes, step, rcond=1e-6)[0]
        leap /= max(1, np.abs(leap).max() / (LONGEST_STEP * self._radius))
        return best_transform(self._probes, (ends + leap).reshape(-1, 3), np.ones(6), "rigid"), False


class PlaneSteps:
    """Gauss-Newton on the distances to the target's tangent planes.

    A pull from point to point is added. It leads while the shapes are far apart, and fades to a trace that only
    settles what the planes leave free, such as where a flat shape lies in its own plane.
    """

    def __init__(self, target: Target, centre: Floats, radius: float) -> None:
        self._target, self._centre, self._radius = target, centre, radius
        self.restart(rough=False)

    def restart(self, rough: bool) -> None:
        self._gain, self._rough = 1.0, rough
        self._last: Floats = np.zeros(6)

    def advance(self, pose: Transform, pairs: Pairs) -> tuple[Transform, bool]:
        mean_square = pairs.mean_square / self._radius**2
        if mean_square < STILL**2:
            return pose, True
        pivot = pose.apply(self._centre)
        shapes = self._target.planes(pairs, self._rough)
        heights, weights = _heights(pairs.points, pairs.feet, shapes)
        planes, pulls = _sums(pairs.points, pairs.feet, shapes, heights, weights, pivot, 1 / self._radius)
        pull = min(max(mean_square, LEAST_PULL), 1.0)
        step = np.linalg.solve(planes[:6, :6] + pull * np.eye(6), planes[:6, 6] + pull * pulls)
        # Pairs can change back and forth for ever, and steps that shrink at each reversal put an end to that.
        reverses = step @ self._last < -0.5 * self._last @ self._last
        self._gain, self._last = self._gain / 2 if reverses else min(1.0, self._gain * 1.2), step
        length = self._gain * float(np.linalg.norm(step))
        low, high = np.sqrt((planes[6, 6] + pull * mean_square) / len(pairs.points)) * np.array(STANDARD_ERRORS)
        spacing = np.sqrt(max(mean_square - np.einsum("n,n", heights, heights) / len(heights) / self._radius**2, 0))
        settled = bool(length < max(STILL, low, min(SPACING_SHARE * spacing, high)))
        return self._motion(step * self._gain / max(1, length / LONGEST_STEP), pivot) @ pose, settled

    def _motion(self, step: Floats, pivot: Floats) -> Transform:
        x, y, z = step[:3].tolist()
        half = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]) / 2
        turn = np.eye(3) + 2 * (half + half @ half) / (1 + (x * x + y * y + z * z) / 4)  # Cayley's: exactly a rotation
        return Transform.of(turn, pivot - turn @ pivot + self._radius * step[3:])


@serial
def _heights(points: Floats, feet: Floats, planes: Floats) -> tuple[Floats, Floats]:
    """How far the target is from each point along its normal, and the root of the weight that this deserves.

    Between its points a cloud curves away from its planes, so the local mean curvature is allowed for, and a pair
    counts less the farther it lies along the plane. Where the spacing of the cloud, and not a difference of shape,
    explains the gaps, a pair that stands out has a bad normal, and counts less too. On a surface all count alike.
    """
    heights, weights, misfit, spacing = np.empty(len(points)), np.empty(len(points)), 1e-100, 1e-100
    for i in range(len(points)):
        u, v, w = feet[i, 0] - points[i, 0], feet[i, 1] - points[i, 1], feet[i, 2] - points[i, 2]
        height = u * planes[i, 0] + v * planes[i, 1] + w * planes[i, 2]
        along = max(u * u + v * v + w * w - height * height, 0.0)
        heights[i], weights[i] = height + planes[i, 3] * min(along / max(planes[i, 4], 1e-100), 2.0), along
        misfit, spacing = misfit + height * height / len(points), spacing + along / len(points)
    slope, outlier = SLOPE_VARIANCE / misfit, 1 / (OUTLIER * misfit * (1 + 10 * misfit / spacing))
    for i in range(len(points)):
        weights[i] = 1 / np.sqrt((1 + slope * weights[i]) * (1 + outlier * heights[i] * heights[i]))
    return heights, weights


@serial
def _sums(
    points: Floats, feet: Floats, planes: Floats, heights: Floats, weights: Floats, pivot: Floats, scale: float
) -> tuple[Floats, Floats]:
    """The weighted mean outer product of (arm × normal, normal, height), and the mean of (arm × gap, gap)."""
    rows, products, pulls, total = np.zeros((13, BATCH)), np.zeros((7, 7)), np.zeros(6), 0.0
    for start in range(0, len(points), BATCH):
        count = min(BATCH, len(points) - start)
        for j in range(count):
            i = start + j
            x, y, z = points[i, 0] - pivot[0], points[i, 1] - pivot[1], points[i, 2] - pivot[2]
            u, v, w = feet[i, 0] - points[i, 0], feet[i, 1] - points[i, 1], feet[i, 2] - points[i, 2]
            root, total = weights[i], total + weights[i] ** 2
            a, b, c = planes[i, 0] * root, planes[i, 1] * root, planes[i, 2] * root
            x, y, z, u, v, w = x * scale, y * scale, z * scale, u * scale, v * scale, w * scale
            rows[0, j], rows[1, j], rows[2, j] = y * c - z * b, z * a - x * c, x * b - y * a
            rows[3, j], rows[4, j], rows[5, j], rows[6, j] = a, b, c, heights[i] * root * scale
            rows[7, j], rows[8, j], rows[9, j] = y * w - z * v, z * u - x * w, x * v - y * u
            rows[10, j], rows[11, j], rows[12, j] = u, v, w
        for first in range(7):
            for second in range(first + 1):
                product = 0.0
                for j in range(count):
                    product += rows[first, j] * rows[second, j]
                products[first, second] = products[second, first] = products[first, second] + product
        for axis in range(6):
            pull = 0.0
            for j in range(count):
                pull += rows[7 + axis, j]
            pulls[axis] += pull / len(points)
    return products / total, pulls
