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
        self._inverse = lapack.dtrtri(factor, overwrite_c=True)[0]
        self._solver = _symmetric(lapack.dlauum(self._inverse)[0].astype(dtype))

    def momenta(self, z: Floats) -> Floats:
        return _times(self._inverse, z) * self.kernel.width

    def preconditioner(self, area: float) -> Callable[[Floats], Floats]:
        """For a mismatch over `area` mm² of skin, which curves far more along broad motions than along fine ones.

        Only the broadest are evened out: a descent that met fine detail as early would end in a longer geodesic.
        """
        curvature = lapack.slauum(self._short_factor)[0]
        curvature *= EVENING * area / self.kernel.width**2 / len(curvature)
        curvature[np.diag_indices(len(curvature))] += 1
        inverse = _symmetric(lapack.spotri(lapack.spotrf(curvature, overwrite_a=True)[0], overwrite_c=True)[0])
        return lambda gradient: _times(inverse, gradient.astype(np.float32)).astype(float)

    def small_deformations(self, points: Floats) -> Callable[[Floats], Floats]:
        """The map from the points' displacements to a smooth z that gives them, if a flow were its first velocity."""
        basis = self.kernel.matrix(points, self.controls) @ self._inverse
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
        width, count, gaussian = self.kernel.width, len(self.controls), self.kernel.gaussian
        controls, targets = columns(self.controls / width, self.dtype), columns(points / width, self.dtype)

        def shoot(momenta: Floats) -> Geodesic:
            return Geodesic.shoot(controls, columns(momenta, self.dtype), steps, gaussian, scheme)

        def solved(values: Floats) -> Floats:
            """(K + ridge)⁻¹ times values at the controls."""
            return columns(_times(self._solver, values.T[:count]), self.dtype)

        displaced_rows = np.ascontiguousarray(displaced.T)
        first_ends = shoot(_times(self._inverse, start)).states[-1][0]

        def evaluate(z: Floats) -> tuple[float, Floats]:
            momenta = _times(self._inverse, z)
            geodesic = shoot(momenta)
            change = sums.velocity(targets, controls, solved(geodesic.states[-1][0] - first_ends), gaussian)
            if not np.isfinite(change.sum()):
                return np.inf, np.zeros_like(z)
            value, gradient = mismatch((displaced_rows + change[:, : len(points)] * np.float64(width)).T)
            in_ends = solved(sums.velocity(controls, targets, columns(gradient / width**3, self.dtype), gaussian))
            in_momenta = geodesic.momentum_gradient(in_ends).T[:count]
            energy = np.vdot(z, z) - RIDGE * np.vdot(momenta, momenta)
            in_z = 2 * gamma * z + _times(self._inverse.T, in_momenta - 2 * gamma * RIDGE * momenta)
            return float(gamma * energy + value / width**4), in_z

        return evaluate


def _symmetric(upper: Floats) -> Floats:
    upper += np.triu(upper, 1).T
    return upper


def _times(matrix: Floats, points: Floats) -> Floats:
    """`matrix @ points`, a coordinate at a time: for so few columns, that is twice as fast."""
    return (matrix @ np.ascontiguousarray(points.T)[:, :, None])[:, :, 0].T
