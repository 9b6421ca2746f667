"""Iterative closest points: the rigid motion that lays one surface or cloud on another from a rough start."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from auricle.align.icp_pairs import Pairing
from auricle.align.icp_steps import PlaneSteps, PointSteps, Stepper
from auricle.core import Floats, InputError, Surface, Transform
from auricle.kernels.boxes import curve_order

STEPPERS: dict[str, type[Stepper]] = {"plane": PlaneSteps, "point": PointSteps}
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
    if method not in STEPPERS:
        raise InputError(f"the method must be 'plane' or 'point', not {method!r}")
    if not 0 < overlap <= 1:
        raise InputError(f"the overlap is a share above 0 and at most 1, not {overlap}")
    if max_iterations < 1:
        raise InputError(f"max_iterations must be at least 1, not {max_iterations}")
    pose = _rigid(start or Transform())
    points = _cloud(source.vertices[np.unique(source.faces)] if isinstance(source, Surface) else source, "source")
    points = np.take(points, curve_order(points), axis=0)
    pairing = Pairing(target if isinstance(target, Surface) else _cloud(target, "target"), overlap, method == "plane")
    samples = _samples(points, overlap)
    centre, radius = samples[0].mean(axis=0), float(np.sqrt(samples[0].var(axis=0).sum())) or 1.0
    iterations = 0
    for sample in samples:
        # A coarse sample that does not settle leaves half of what remains to the finer ones.
        limit = max_iterations if sample is points else (iterations + max_iterations) // 2
        stepper = STEPPERS[method](centre, radius)
        while iterations < limit:
            pairs = pairing.pairs(pose.apply(sample))
            better, iterations = stepper.advance(pose, pairs), iterations + 1
            if better is None or iterations == max_iterations:
                break
            pose = better
    return Registration(pose, float(np.sqrt(pairs.mean_square)), iterations, better is None)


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
