"""The cost of a match, γ·pᵀKp + mismatch (the paper's eq. 2), with lengths in kernel widths."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky, lapack, solve

from auricle.align.descent import Cost
from auricle.core import Floats
from auricle.kernels.compiled import columns
from auricle.lddmm.deformation import Kernel
from auricle.lddmm.shooting import Geodesic

# From displacements in mm to a mismatch in mm⁴, and its gradient.
Mismatch = Callable[[Floats], tuple[float, Floats]]

RIDGE = 1e-3
SMOOTHING = 0.02


class WhitenedMomenta:
    """Coordinates z in which the kernel's metric is nearly the plain one: |z|² = pᵀ(K + ridge)p.

    Descent in z needs far fewer steps than in the momenta p. The controls lie near the origin.
    """

    def __init__(self, controls: Floats, kernel: Kernel, dtype: type = np.float32) -> None:
        self.controls, self.kernel, self.dtype = controls, kernel, dtype
        matrix = kernel.matrix(controls)
        matrix[np.diag_indices(len(controls))] += RIDGE
        self._inverse = lapack.dtrtri(cholesky(matrix.T, overwrite_a=True, check_finite=False), overwrite_c=True)[0]

    def for_small(self, points: Floats, displacements: Floats) -> Floats:
        """The z that would displace the points so, if a flow were its first velocity. It is kept smooth."""
        basis = self.kernel.matrix(points, self.controls) @ self._inverse
        matrix = basis.T @ basis + SMOOTHING * len(points) / len(self.controls) * np.eye(len(self.controls))
        return solve(matrix, basis.T @ displacements / self.kernel.width, assume_a="pos")

    def momenta(self, z: Floats) -> Floats:
        return self._inverse @ z * self.kernel.width

    def cost(self, points: Floats, mismatch: Mismatch, gamma: float, steps: int) -> Cost:
        """The cost as a function of z, when `mismatch` judges where `points` flow to."""
        width, count = self.kernel.width, len(self.controls)
        controls, start = columns(self.controls / width, self.dtype), columns(points / width, self.dtype)

        def evaluate(z: Floats) -> tuple[float, Floats]:
            momenta = self._inverse @ z
            geodesic = Geodesic.shoot(controls, columns(momenta, self.dtype), steps, self.kernel.gaussian)
            path = geodesic.flow(start)
            value, gradient = mismatch((path[-1] - start).T[: len(points)] * np.float64(width))
            in_momenta = geodesic.momentum_gradient(path, columns(gradient / width**3, self.dtype)).T[:count]
            energy = np.vdot(z, z) - RIDGE * np.vdot(momenta, momenta)
            in_z = 2 * gamma * z + self._inverse.T @ (in_momenta - 2 * gamma * RIDGE * momenta)
            return float(gamma * energy + value / width**4), in_z

        return evaluate
