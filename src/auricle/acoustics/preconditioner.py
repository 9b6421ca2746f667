"""An approximate inverse of the Burton-Miller operator, from what it does to waves on a plane.

There it multiplies a wave with Laplacian eigenvalue λ by ½·(1 + i·coupling·√(λ − k²)). The reciprocal is fitted
by a few fractions 1/(λ + pole), each one sparse solve. The poles are fixed, so all frequencies share the factors,
and the number of iterations hardly grows as a mesh is refined.
"""

import numpy as np
from scipy.sparse.linalg import splu

from auricle.acoustics.boundary import Boundary
from auricle.acoustics.products import Multiply
from auricle.core import Complexes

POLES = (0.07**2, 0.5**2)  # per mm²
DAMPING = 0.4  # curvature blurs the singularity at grazing waves


class Preconditioner:
    def __init__(self, boundary: Boundary) -> None:
        self.lumped = boundary.mass.sum(axis=1)
        self._largest = np.percentile(boundary.stiffness.diagonal() / self.lumped, 90)
        self._factors = [
            splu(
                (boundary.stiffness + pole * boundary.mass).tocsc().astype(np.float32),
                permc_spec="MMD_AT_PLUS_A",
                diag_pivot_thresh=0,
                options={"SymmetricMode": True},
            )
            for pole in POLES
        ]

    def at(self, k: float, coupling: float) -> Multiply:
        values = np.geomspace(0.01**2, 4 * max(self._largest, k**2), 60)
        symbol = (1 + coupling * np.sqrt((k * (1 + DAMPING * 1j)) ** 2 - values)) / 2
        fractions = np.column_stack([np.ones_like(values), *(1 / (values + pole) for pole in POLES)])
        constant, *shares = np.linalg.lstsq(fractions * symbol[:, None], np.ones(len(values)))[0]

        def multiply(residual: Complexes) -> Complexes:
            parts = np.column_stack([residual.real, residual.imag]).astype(np.float32)
            out = constant * residual / self.lumped
            for share, factor in zip(shares, self._factors, strict=True):
                out += factor.solve(parts) @ np.array([share, 1j * share])
            return out

        return multiply
