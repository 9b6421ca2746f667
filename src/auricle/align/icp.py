"""Iterative closest points: the rigid motion that lays one surface or cloud on another from a rough start."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from auricle.align.icp_pairs import CloudTarget, SurfaceTarget
from auricle.align.icp_steps import PlaneSteps, PointSteps, Stepper
from auricle.core import Floats, InputError, Surface, Transform
from auricle.kernels.boxes import curve_order
from auricle.kernels.compiled import serial
from auricle.mesh.topology import used_vertices

FEWEST_PAIRS = 500  # in the coarsest sample
THINNING = 6  # from one sample to the next


@dataclass(frozen=True, eq=False)
class Registration:
    """`transform` lays the source on the target, and leaves `rms` between the kept points and their nearest ones.

    `converged` says that the pose stopped moving. It may still be a wrong one, which a large `rms` gives away.
    """

    transform: Transform
    rms: float
    iterations: int
    converged: bool


def icp(
    source: Surface | ArrayLike,
    target: Surface | ArrayLike,
    *,
    method: Literal["plane", "point"] = "plane",
    overlap: float = 1.0,
    start: Transform | None = None,
    max_iterations: int = 300,
) -> Registration:
    """Turn and shift `source` onto `target`, from `start` or from where it lies. It never scales or mirrors.

    Each is a surface or (n, 3) points. A source surface stands for its vertices; a target surface, for all of its
    triangles. `overlap` is the share of the source that the target has too: only so many of the closest pairs count.
    """
    if method not in ("plane", "point"):
        raise InputError(f"the method must be 'plane' or 'point', not {method!r}")
    if not 0 < overlap <= 1:
        raise InputError(f"the overlap is a share above 0 and at most 1, not {overlap}")
    if max_iterations < 1:
        raise InputError(f"max_iterations must be at least 1, not {max_iterations}")
    pose = _rigid(start or Transform())
    points = _cloud(source.vertices[used_vertices(source.faces)] if isinstance(source, Surface) else source, "source")
    points = np.take(points, curve_order(points), axis=0)
    fixed = SurfaceTarget(target) if isinstance(target, Surface) else CloudTarget(_cloud(target, "target"))
    samples = _samples(points, overlap)
    centre, radius = samples[0].mean(axis=0), float(np.sqrt(samples[0].var(axis=0).sum())) or 1.0
    stepper: Stepper = PlaneSteps(fixed, centre, radius) if method == "plane" else PointSteps(centre, radius)
    iterations = 0
    for sample in samples:
        # A coarse sample that does not settle leaves half of what remains to the finer ones.
        limit, settled = max_iterations if sample is points else (iterations + max_iterations) // 2, False
        stepper.restart(rough=sample is samples[0] and sample is not points)
        while iterations < limit and not settled:
            before, pairs = pose, fixed.pairs(_moved(sample, pose.matrix), overlap)
            (pose, settled), iterations = stepper.advance(pose, pairs), iterations + 1
    if not settled:  # the last step was long, and has changed the pairs
        before, pairs = pose, fixed.pairs(_moved(points, pose.matrix), overlap)
    gaps = (_moved(pairs.points, (pose @ before.inverse()).matrix) - pairs.feet).ravel()
    return Registration(pose, float(np.sqrt(np.einsum("n,n", gaps, gaps) / len(pairs.feet))), iterations, settled)


@serial
def _moved(points: Floats, matrix: Floats) -> Floats:
    """`Transform.apply` takes five times as long, which is a tenth of the whole."""
    moved = np.empty_like(points)
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        for axis in range(3):
            moved[i, axis] = matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z + matrix[axis, 3]
    return moved


def _samples(points: Floats, overlap: float) -> list[Floats]:
    """From a few hundred of the points, which do most of the moving, to all of them."""
    samples = [points]
    while overlap * len(samples[0]) >= THINNING * FEWEST_PAIRS:
        samples.insert(0, samples[0][::THINNING].copy())
    return samples


def _cloud(values: ArrayLike, role: str) -> Floats:
    points = np.asarray(values, dtype=float)
    if points.shape[1:] != (3,) or len(points) < 3:
        raise InputError(f"the {role} must be a surface or an (n, 3) array of 3 points or more, not {points.shape}")
    if not np.isfinite(points).all():
        raise InputError(f"point {np.argwhere(~np.isfinite(points))[0, 0]} of the {role} is not finite")
    return points


def _rigid(start: Transform) -> Transform:
    """The start, without the rounding of a matrix that was kept as text."""
    rigid = np.isfinite(start.matrix).all() and np.allclose(start.linear.T @ start.linear, np.eye(3), atol=1e-3)
    if not rigid or start.mirrors:
        raise InputError("the start must only turn and shift: to scale or mirror, apply that to the source first")
    left, _, right = np.linalg.svd(start.linear)
    return Transform.of(left @ right, start.shift)
