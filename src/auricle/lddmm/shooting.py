"""Geodesic shooting by Runge-Kutta methods, and its exact discrete adjoint.

Arrays are laid out by `columns`, and lengths are in kernel widths.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from auricle.core import Floats
from auricle.kernels import sums

# For each stage of a step: how far along the slope of the stage before it starts, and how much it counts.
Scheme = tuple[tuple[float, float], ...]
CLASSICAL: Scheme = ((0.0, 1 / 6), (1 / 2, 1 / 3), (1 / 2, 1 / 3), (1.0, 1 / 6))
MIDPOINT: Scheme = ((0.0, 0.0), (1 / 2, 1.0))


def _integrate(slope_at: Callable[[int, Floats], Floats], value: Floats, steps: int, scheme: Scheme) -> list[Floats]:
    """The value at every stage of every step, and last at the end."""
    step, stages = 1 / steps, []
    for _ in range(steps):
        start, slope = value, value
        for advance, weight in scheme:
            stages.append(start + step * advance * slope if advance else start)
            slope = slope_at(len(stages) - 1, stages[-1])
            if weight:
                value = value + step * weight * slope
    return [*stages, value]


def _integrate_adjoint(
    pull_at: Callable[[int, Floats], Floats], cotangent: Floats, steps: int, scheme: Scheme
) -> Floats:
    """Carry a gradient from the end of `_integrate` to its start; `pull_at` is the adjoint of `slope_at`."""
    step, stage = 1 / steps, steps * len(scheme)
    for _ in range(steps):
        end, through_next = cotangent, np.zeros_like(cotangent)
        for advance, weight in reversed(scheme):
            stage -= 1
            pulled = pull_at(stage, step * weight * end + through_next)
            cotangent = cotangent + pulled
            through_next = step * advance * pulled
    return cotangent


@dataclass(frozen=True, eq=False)
class Geodesic:
    """Control points and momenta over time: `states` holds them, stacked, at each stage and at the end."""

    states: list[Floats]
    steps: int
    gaussian: bool
    scheme: Scheme

    @classmethod
    def shoot(
        cls, controls: Floats, momenta: Floats, steps: int, gaussian: bool, scheme: Scheme = CLASSICAL
    ) -> Geodesic:
        states = _integrate(
            lambda _, state: sums.hamilton(state, gaussian), np.array([controls, momenta]), steps, scheme
        )
        return cls(states, steps, gaussian, scheme)

    def after_each_step(self) -> list[Floats]:
        return self.states[:: len(self.scheme)]

    def flow(self, points: Floats) -> Floats:
        """Where the points end."""

        def slope_at(stage: int, x: Floats) -> Floats:
            return sums.velocity(x, self.states[stage][0], self.states[stage][1], self.gaussian)

        return _integrate(slope_at, points, self.steps, self.scheme)[-1]

    def momentum_gradient(self, gradient: Floats) -> Floats:
        """Turn a gradient in where the control points end into one in the initial momenta."""

        def pull_at(stage: int, cotangent: Floats) -> Floats:
            return sums.hamilton_adjoint(self.states[stage], cotangent, self.gaussian)

        return _integrate_adjoint(pull_at, np.array([gradient, np.zeros_like(gradient)]), self.steps, self.scheme)[1]
