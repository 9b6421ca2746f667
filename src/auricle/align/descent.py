"""Limited-memory BFGS that keeps what it has learnt when the cost is redefined a little.

Matching re-pairs its cells every few steps. SciPy's optimiser would start afresh each time, and take
two to three times as many steps.
"""

from collections import deque
from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import daxpy, ddot

from auricle.core import Floats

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
        self._history: deque[tuple[Floats, Floats, float]] = deque(maxlen=MEMORY)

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
                self._history.append((step.ravel(), change.ravel(), curvature))
                self._scale = curvature / float(np.vdot(change, self._precondition(change)))
            gain = value - new_value
            self.position, value, gradient = self.position + step, new_value, new_gradient
            if gain < tolerance * value:
                break
        return before, value

    def _step(self, gradient: Floats) -> Floats:
        if not self._history:
            downhill = -self._precondition(gradient)
            return self.first_step * downhill / max(float(np.linalg.norm(downhill)), 1e-30)
        # On arrays this small, BLAS's own calls take a third of the time of NumPy's.
        step, shares = -gradient.ravel(), []
        for moved, change, curvature in reversed(self._history):
            shares.append(ddot(moved, step) / curvature)
            step = daxpy(change, step, len(step), -shares[-1])
        step = self._scale * self._precondition(step.reshape(gradient.shape)).ravel()
        for moved, change, curvature in self._history:
            step = daxpy(moved, step, len(step), shares.pop() - ddot(change, step) / curvature)
        return step.reshape(gradient.shape) * min(1.0, self.longest_step / max(float(np.linalg.norm(step)), 1e-30))
