"""A diffeomorphism of space, given by momenta at control points."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

import numpy as np

from auricle.core import AuricleError, Floats, InputError, SpatialMap, read_only
from auricle.core.arguments import checked_fields
from auricle.kernels import sums
from auricle.kernels.compiled import columns
from auricle.lddmm.shooting import Geodesic

KernelName = Literal["cauchy", "gaussian"]

WIDEST = 1e6  # mm
STEP_TOLERANCE = 1e-3  # in kernel widths: how far doubling the time steps may move a control point
STEP_COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256)
CHUNK = 1 << 16  # points flowed at once, since a flow keeps every stage


@checked_fields
@dataclass(frozen=True)
class Kernel:
    """1/(1 + r²/σ²) (the paper's eq. 4) or exp(−r²/σ²), with σ = `width` in mm."""

    width: float = 10.0
    name: KernelName = "cauchy"

    def __post_init__(self) -> None:
        if not 0 < self.width <= WIDEST:
            raise InputError(f"the kernel width must be a positive length in mm, up to {WIDEST:g}, not {self.width}")
        if self.name not in ("cauchy", "gaussian"):
            raise InputError(f"the kernel must be cauchy or gaussian, not {self.name!r}")

    @property
    def gaussian(self) -> bool:
        return self.name == "gaussian"

    def matrix(self, points: Floats, others: Floats | None = None) -> Floats:
        """The kernel between each of (n, 3) points and each of the `others`, by default themselves."""
        rows, cols = (np.ascontiguousarray(x.T / self.width) for x in (points, points if others is None else others))
        return sums.gram(rows, cols, self.gaussian)


@checked_fields
@dataclass(frozen=True, eq=False)
class Deformation(SpatialMap):
    """The end of the geodesic that starts with `momenta` at `controls`, both (n, 3) and in mm.

    `apply` is the paper's flow. With `steps` left out, it takes enough time steps that doubling them moves no
    control point by a thousandth of the kernel's width.
    """

    controls: Floats
    momenta: Floats
    kernel: Kernel = Kernel()
    steps: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "controls", read_only(self.controls))
        object.__setattr__(self, "momenta", read_only(self.momenta))
        if self.controls.shape[1:] != (3,) or self.momenta.shape != self.controls.shape:
            raise InputError(
                f"controls and momenta must both be (n, 3), not {self.controls.shape} and {self.momenta.shape}"
            )
        if self.steps is not None and not 0 <= self.steps <= 10_000:
            raise InputError(f"a deformation takes up to 10,000 steps, not {self.steps}")

    @property
    def energy(self) -> float:
        """The squared length of the geodesic, pᵀKp, in mm²."""
        return float(np.vdot(self.momenta, self.kernel.matrix(self.controls) @ self.momenta))

    @cached_property
    def geodesic(self) -> Geodesic:
        return self._shoot(self.steps) if self.steps else self._shoot_within(STEP_TOLERANCE)

    def steps_for(self, tolerance: float, least: int = 1) -> int:
        """The fewest time steps, from `least`, that leave the controls within `tolerance` widths of twice as many."""
        return self._shoot_within(tolerance, least).steps

    def shoot(self) -> tuple[Floats, Floats]:
        """The paper's shooting: control points and momenta at the start and after each step, (steps + 1, n, 3)."""
        states = np.array(self.geodesic.after_each_step(), dtype=float)[..., : len(self.controls)]
        controls, momenta = states.transpose(1, 0, 3, 2) * self.kernel.width
        return controls + self._origin, momenta

    def inverse(self) -> Deformation:
        """The same geodesic, run backwards."""
        controls, momenta = self.shoot()
        return replace(self, controls=controls[-1], momenta=-momenta[-1])

    @cached_property
    def _origin(self) -> Floats:
        return self.controls.mean(axis=0)  # single precision is ample only near the origin

    def _columns(self, points: Floats) -> Floats:
        return columns((points - self._origin) / self.kernel.width)

    def _shoot(self, steps: int) -> Geodesic:
        momenta = columns(self.momenta / self.kernel.width)
        with np.errstate(all="ignore"):  # too few steps may overflow, and more are then taken
            return Geodesic.shoot(self._columns(self.controls), momenta, steps, self.kernel.gaussian)

    def _shoot_within(self, tolerance: float, least: int = 1) -> Geodesic:
        shoot = cache(self._shoot)
        for steps in STEP_COUNTS[bisect_left(STEP_COUNTS, least) :]:
            coarse, fine = (shoot(count).states[-1][0, :, : len(self.controls)] for count in (steps, 2 * steps))
            with np.errstate(all="ignore"):
                if np.linalg.norm(coarse - fine, axis=0).max() <= tolerance:
                    return shoot(steps)
        raise AuricleError("the deformation is too violent to follow; ask for a smaller one")

    def _move(self, points: Floats) -> Floats:
        moved = points.copy()
        for start in range(0, len(points), CHUNK):
            chunk = moved[start : start + CHUNK]
            before = self._columns(chunk)
            chunk += (self.geodesic.flow(before) - before).T[: len(chunk)] * self.kernel.width
        return moved
