"""Limited-memory BFGS that keeps what it has learnt when the cost is redefined a little.

Matching re-pairs its cells every few steps. SciPy's optimiser would start afresh each time, and take
two to three times as many steps.
"""

from collections.abc import Callable

import numpy as np

from auricle.core import Floats, Ints
from auricle.kernels.compiled import serial

Cost = Callable[[Floats], tuple[float, Floats]]

MEMORY = 40
SUFFICIENT_DECREASE = 1e-4
BACKTRACKS = 8


class Descent:
    """`first_step` is how far to go while nothing is known of the curvature; no step is over `longest_step`.

    `precondition` multiplies by a guess at the inverse of the curvature, which may be off by any factor.
    """

    def __init__(
        self,
        start: Floats,
        first_step: float,
        longest_step: float = np.inf,
        precondition: Callable[[Floats], Floats] = lambda gradient: gradient,
    ) -> None:
        self._precondition, self._scale = precondition, 1.0
        self.position, self.first_step, self.longest_step = start, first_step, longest_step
        # The last steps and what each did to the gradient, in rows that are used in turn.
        self._moves, self._changes = np.empty((2, MEMORY, start.size))
        self._curvatures, self._learnt = np.empty(MEMORY), 0

    def run(self, cost: Cost, iterations: int, tolerance: float = 0.0) -> tuple[float, float]:
        """Descend, until a step gains less than `tolerance` of the cost. Returns the cost before and after."""
        value, gradient = cost(self.position)
        before = value
        for _ in range(iterations):
            step = self._step(gradient)
            for _ in range(BACKTRACKS):
                slope = float(np.vdot(step, gradient))
                new_value, new_gradient = cost(self.position + step)
                if new_value < value + SUFFICIENT_DECREASE * slope:
                    break
                # To the bottom of the parabola through what is known, within safe bounds.
                excess = new_value - value - slope
                step = step * (np.clip(-slope / (2 * excess), 0.1, 0.5) if 0 < excess < np.inf else 0.1)
            else:
                break  # rounding now hides any gain
            change = new_gradient - gradient
            if (curvature := float(np.vdot(step, change))) > 0:
                row, self._learnt = self._learnt % MEMORY, self._learnt + 1
                self._moves[row], self._changes[row], self._curvatures[row] = step.ravel(), change.ravel(), curvature
                self._scale = curvature / float(np.vdot(change, self._precondition(change)))
            gain = value - new_value
            self.position, value, gradient = self.position + step, new_value, new_gradient
            if gain < tolerance * value:
                break
        return before, value

    def _step(self, gradient: Floats) -> Floats:
        if not self._learnt:
            downhill = -self._precondition(gradient)
            return self.first_step * downhill / max(float(np.linalg.norm(downhill)), 1e-30)
        rows = np.arange(max(self._learnt - MEMORY, 0), self._learnt) % MEMORY
        step, shares = -gradient.ravel(), np.zeros(MEMORY)
        _sweep(step, shares, rows[::-1].copy(), self._moves, self._changes, self._curvatures)
        step = self._scale * self._precondition(step.reshape(gradient.shape)).ravel()
        _sweep(step, shares, rows, self._changes, self._moves, self._curvatures)
        return step.reshape(gradient.shape) * min(1.0, self.longest_step / max(float(np.linalg.norm(step)), 1e-30))


@serial
def _sweep(step: Floats, shares: Floats, rows: Ints, measured: Floats, added: Floats, curvatures: Floats) -> None:
    """Either loop of the two-loop recursion, in place. The first leaves the `shares` that the second needs."""
    for row in rows:
        product = 0.0
        for i in range(len(step)):
            product += measured[row, i] * step[i]
        share = product / curvatures[row]
        weight, shares[row] = shares[row] - share, share
        for i in range(len(step)):
            step[i] += weight * added[row, i]
