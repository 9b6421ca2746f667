"""Distribution matching: the affine map under which two surfaces are closest as measures."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import expm, expm_frechet

from auricle.align.cells import Cells
from auricle.align.descent import Cost, Descent
from auricle.align.distance import KernelDistance, Measure, currents, oriented_areas
from auricle.align.placement import Group
from auricle.core import Floats, Transform

_TURNS = np.cross(np.eye(3)[:, None], np.eye(3)) / np.sqrt(2)
# For each group, an orthonormal basis of the matrices whose exponentials are its linear parts.
GENERATORS = {
    "rigid": _TURNS,
    "similarity": np.concatenate([_TURNS, [np.eye(3) / np.sqrt(3)]]),
    "affine": np.eye(9).reshape(9, 3, 3),
}

# Lengths here are in units of the size of the features that matter, about 10 mm on an ear.
CELL_SPACING = 0.3
RELIEF_WIDTH = 0.5
RIM_FADE = 0.6
ITERATIONS = 12
FLAT_WEIGHT = 0.02
FINAL_WIDTHS = (0.4, 0.4)


@dataclass(frozen=True, eq=False)
class Relief:
    """Coarse cells, weighted by how much the skin turns around each: flat scalp says little about pose."""

    cells: Cells
    weights: Floats
    feature_size: float

    @classmethod
    def of(cls, cells: Cells, feature_size: float) -> Relief:
        cells = cells.respread(CELL_SPACING * feature_size)
        measure = Measure(
            cells.centres - cells.centres.mean(axis=0),
            oriented_areas(cells.area_vectors)[0],
            RELIEF_WIDTH * feature_size,
            gaussian=True,
        )
        sums, _ = measure.felt_from(measure)
        turning = 1 - np.linalg.norm(sums[:, :3], axis=1) / sums[:, 3]
        return cls(cells, FLAT_WEIGHT + turning.clip(0, 0.5) * 2, feature_size)

    @cached_property
    def centre(self) -> Floats:
        return np.average(self.cells.centres, axis=0, weights=self.weights**2 * self.cells.areas)

    @cached_property
    def radius(self) -> float:
        squared = ((self.cells.centres - self.centre) ** 2).sum(axis=1)
        return float(np.sqrt(np.average(squared, weights=self.weights**2 * self.cells.areas)))

    def moved(self, transform: Transform) -> Relief:
        return replace(self, cells=self.cells.moved(transform))

    def flipped(self) -> Relief:
        return replace(self, cells=self.cells.flipped())


def align(moving: Relief, reference: Relief, start: Transform, widths: tuple[float, ...], group: Group) -> Transform:
    """Improve `start` by a map of the group, under kernels of each width (in feature sizes) in turn."""
    centring = Transform.of(shift=-reference.centre)
    reference, pose = reference.moved(centring), centring @ start
    if group == "rigid":  # undo the start's scaling, about the point where it laid the centre
        centre = Transform.of(shift=moving.centre)
        pose = pose @ centre @ Transform.of(1 / start.scale) @ centre.inverse()
    for width in widths:
        placed = moving.moved(pose)
        term = _distance(placed, reference, width)
        reach = width * reference.feature_size
        descent = Descent(np.zeros(3 + len(GENERATORS[group])), first_step=0.1 * reach, longest_step=reach)
        descent.run(_pose_cost(placed.cells, term, group, reference.radius), ITERATIONS, tolerance=1e-4)
        pose = _pose(descent.position, group, reference.radius)[0] @ pose
    return centring.inverse() @ pose


def likeness(placed: Relief, reference: Relief, width: float) -> float:
    """The cosine between two aligned surfaces as currents: 1 if they are the same, 0 if unrelated."""
    first, second = (
        Measure(
            relief.cells.centres - reference.centre,
            currents(relief.cells.area_vectors * relief.weights[:, None])[0],
            width * reference.feature_size,
        )
        for relief in (placed, reference)
    )
    return first.dot(second) / np.sqrt(first.squared_norm * second.squared_norm)


def _distance(placed: Relief, reference: Relief, width: float) -> KernelDistance:
    fade = RIM_FADE * reference.feature_size
    weights = reference.weights * reference.cells.shared_with(placed.cells, fade)
    features, _ = oriented_areas(reference.cells.area_vectors * weights[:, None])
    target = Measure(reference.cells.centres, features, width * reference.feature_size)
    return KernelDistance(oriented_areas, target, placed.weights * placed.cells.shared_with(reference.cells, fade))


def _pose(parameters: Floats, group: Group, radius: float) -> tuple[Transform, Floats]:
    """The map, and the logarithm of its linear part. Every parameter moves the surface by about its value in mm."""
    logarithm = np.tensordot(parameters[3:], GENERATORS[group], 1) * (2 / radius)
    return Transform.of(expm(logarithm), parameters[:3]), logarithm


def _pose_cost(cells: Cells, term: KernelDistance, group: Group, radius: float) -> Cost:
    def evaluate(parameters: Floats) -> tuple[float, Floats]:
        pose, logarithm = _pose(parameters, group, radius)
        moved = cells.moved(pose)
        value, in_centres, in_area_vectors = term(moved.centres, moved.area_vectors)
        work = moved.area_vectors.T @ in_area_vectors
        in_linear = in_centres.T @ cells.centres + (np.trace(work) * np.eye(3) - work) @ np.linalg.inv(pose.linear).T
        in_logarithm = expm_frechet(logarithm.T, in_linear, compute_expm=False)
        in_generators = np.tensordot(GENERATORS[group], in_logarithm, 2) * (2 / radius)
        return value, np.concatenate([in_centres.sum(axis=0), in_generators])

    return evaluate
