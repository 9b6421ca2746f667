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
from auricle.lddmm.shooting import CLASSICAL, Geodesic, Scheme

RIDGE = 1e-3
SMOOTHING = 0.02
EVENING = 0.4


class WhitenedMomenta:
    """Coordinates z in which the kernel's metric is nearly the plain one: |z|² = pᵀ(K + ridge)p.

    Descent in z needs far fewer steps than in the momenta p. The controls lie near the origin.
    """

    def __init__(self, controls: Floats, kernel: Kernel, dtype: type = np.float32) -> None:
        self.controls, self.kernel, self.dtype = controls, kernel, dtype
        matrix = kernel.matrix(controls)
        matrix[np.diag_indices(len(controls))] += RIDGE
        factor = cholesky(matrix.T, overwrite_a=True, check_finite=False)
        self._short_factor = factor.astype(np.float32)
        inverse = lapack.dtrtri(factor, overwrite_c=True)[0]
        self._inverse, self._inverse_transposed = columns(inverse.T, dtype), columns(inverse, dtype)
        self._solver = columns(_symmetric(lapack.dlauum(inverse, overwrite_c=True)[0]), dtype)

    def momenta(self, z: Floats) -> Floats:
        return self._rows(sums.times(self._inverse, columns(z, self.dtype))) * self.kernel.width

    def preconditioner(self, area: float) -> Callable[[Floats], Floats]:
        """For a mismatch over `area` mm² of skin, which curves far more along broad motions than along fine ones.

        Only the broadest are evened out: a descent that met fine detail as early would end in a longer geodesic.
        """
        curvature = lapack.slauum(self._short_factor)[0]
        curvature *= EVENING * area / self.kernel.width**2 / len(curvature)
        curvature[np.diag_indices(len(curvature))] += 1
        upper = lapack.spotri(lapack.spotrf(curvature, overwrite_a=True)[0], overwrite_c=True)[0]
        inverse = columns(_symmetric(upper))
        return lambda gradient: self._rows(sums.times(inverse, columns(gradient)))

    def small_deformations(self, points: Floats) -> Callable[[Floats], Floats]:
        """The map from the points' displacements to a smooth z that gives them, if a flow were its first velocity."""
        basis = self.kernel.matrix(points, self.controls) @ self._inverse[:, : len(self.controls)]
        factor = cho_factor(basis.T @ basis + SMOOTHING * len(points) / len(self.controls) * np.eye(len(self.controls)))
        return lambda displacements: cho_solve(factor, basis.T @ displacements / self.kernel.width, check_finite=False)

    def cost_near(
        self,
        start: Floats,
        points: Floats,
        displaced: Floats,
        mismatch: Mismatch,
        gamma: float,
        steps: int = 1,
        scheme: Scheme = CLASSICAL,
    ) -> Cost:
        """The cost as a function of z near `start`, at which the flow displaces the `points` by `displaced`.

        Flowing the points would be most of the work. So only the control points are shot, and the change in their
        displacement is interpolated. That is exact at `start`, and the caller comes back every few steps.
        """
        width, gaussian = self.kernel.width, self.kernel.gaussian
        controls, targets = columns(self.controls / width, self.dtype), columns(points / width, self.dtype)

        def shoot(z: Floats) -> Geodesic:
            return Geodesic.shoot(controls, sums.times(self._inverse, columns(z, self.dtype)), steps, gaussian, scheme)

        displaced_rows, from_start = np.ascontiguousarray(displaced.T), shoot(start)

        def evaluate(z: Floats) -> tuple[float, Floats]:
            geodesic = from_start if z is start else shoot(z)
            weights = sums.times(self._solver, geodesic.states[-1][0] - from_start.states[-1][0])
            change = sums.velocity(targets, controls, weights, gaussian)
            if not np.isfinite(change.sum()):
                return np.inf, np.zeros_like(z)
            value, gradient = mismatch((displaced_rows + change[:, : len(points)] * np.float64(width)).T)
            in_weights = sums.velocity(controls, targets, columns(gradient / width**3, self.dtype), gaussian)
            momenta = geodesic.states[0][1]
            in_momenta = (
                geodesic.momentum_gradient(sums.times(self._solver, in_weights)) - float(2 * gamma * RIDGE) * momenta
            )
            energy = np.vdot(z, z) - RIDGE * float(np.vdot(momenta, momenta))
            in_z = 2 * gamma * z + self._rows(sums.times(self._inverse_transposed, in_momenta))
            return float(gamma * energy + value / width**4), in_z

        return evaluate

    def _rows(self, padded: Floats) -> Floats:
        return padded.T[: len(self.controls)].astype(float, order="C")


def _symmetric(upper: Floats) -> Floats:
    upper += np.triu(upper, 1).T
    return upper
