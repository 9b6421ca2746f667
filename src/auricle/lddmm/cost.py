"""The cost of a match, γ·pᵀKp + mismatch (the paper's eq. 2), with lengths in kernel widths."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, lapack

from auricle.align.descent import Cost
from auricle.core import Floats
from auricle.kernels import sums
from auricle.kernels.compiled import columns
from auricle.lddmm.deformation import Kernel
from auricle.lddmm.mismatch import Mismatch
from auricle.lddmm.shooting import Geodesic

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
        self._short_inverse = self._inverse.astype(dtype)

    def momenta(self, z: Floats) -> Floats:
        return self._inverse @ z * self.kernel.width

    def small_deformations(self, points: Floats) -> Callable[[Floats], Floats]:
        """The map from the points' displacements to a smooth z that gives them, if a flow were its first velocity."""
        basis = self.kernel.matrix(points, self.controls) @ self._inverse
        factor = cho_factor(basis.T @ basis + SMOOTHING * len(points) / len(self.controls) * np.eye(len(self.controls)))
        return lambda displacements: cho_solve(factor, basis.T @ displacements / self.kernel.width, check_finite=False)

    def cost_near(
        self, start: Floats, points: Floats, displaced: Floats, mismatch: Mismatch, gamma: float, steps: int = 1
    ) -> Cost:
        """The cost as a function of z near `start`, at which the flow displaces the `points` by `displaced`.

        Flowing the points would be most of the work. So only the control points are shot, and the change in their
        displacement is interpolated. That is exact at `start`, and the caller comes back every few steps.
        """
        width, count, gaussian = self.kernel.width, len(self.controls), self.kernel.gaussian
        controls, targets = columns(self.controls / width, self.dtype), columns(points / width, self.dtype)

        def shoot(momenta: Floats) -> Geodesic:
            return Geodesic.shoot(controls, columns(momenta, self.dtype), steps, gaussian)

        def solved(values: Floats) -> Floats:
            """(K + ridge)⁻¹ times values at the controls."""
            return columns((values[:, :count] @ self._short_inverse @ self._short_inverse.T).T, self.dtype)

        first_ends = shoot(self._inverse @ start).states[-1][0]

        def evaluate(z: Floats) -> tuple[float, Floats]:
            momenta = self._inverse @ z
            geodesic = shoot(momenta)
            change = sums.velocity(targets, controls, solved(geodesic.states[-1][0] - first_ends), gaussian)
            if not np.isfinite(change).all():
                return np.inf, np.zeros_like(z)
            value, gradient = mismatch(displaced + change.T[: len(points)] * np.float64(width))
            in_ends = solved(sums.velocity(controls, targets, columns(gradient / width**3, self.dtype), gaussian))
            in_momenta = geodesic.momentum_gradient(in_ends).T[:count]
            energy = np.vdot(z, z) - RIDGE * np.vdot(momenta, momenta)
            in_z = 2 * gamma * z + self._inverse.T @ (in_momenta - 2 * gamma * RIDGE * momenta)
            return float(gamma * energy + value / width**4), in_z

        return evaluate
