"""Principal components of vectors under any inner product."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from auricle.core import Floats, InputError, read_only

# Multiplies each row by the matrix K of the inner product ⟨a, b⟩ = aᵀKb.
Metric = Callable[[Floats], Floats]

NEGLIGIBLE = 1e-10  # of the largest variance: smaller ones are rounding


@dataclass(frozen=True, eq=False)
class Pca:
    """`modes` has a row for each mode, orthonormal under the metric; `variances` are those of their scores."""

    mean: Floats
    modes: Floats
    variances: Floats
    total_variance: float

    def __post_init__(self) -> None:
        for name in ("mean", "modes", "variances"):
            object.__setattr__(self, name, read_only(getattr(self, name)))
        if self.modes.shape != (*self.variances.shape, *self.mean.shape):
            raise InputError("its mean, modes and variances differ in size")

    @classmethod
    def of(cls, vectors: Floats, metric: Metric) -> "Pca":
        """The paper's eq. 9 to 16, with the factor 1/√(L−1) that eq. 16 needs for UᵀKU = I."""
        mean = vectors.mean(axis=0)
        centred = (vectors - mean) / np.sqrt(max(len(vectors) - 1, 1))
        # With more rows than columns, the triangle of their QR has the same covariance in fewer rows.
        rows = np.asarray(np.linalg.qr(centred, mode="r")) if len(vectors) > len(mean) else centred
        variances, mixes = np.linalg.eigh(rows @ metric(rows).T)
        floor = NEGLIGIBLE * max(variances[-1], np.vdot(mean, metric(mean[None])))
        kept = np.flatnonzero(variances > floor)[::-1]
        variances, mixes = variances[kept], mixes[:, kept]
        modes = (mixes / np.sqrt(variances)).T @ rows
        # A mode's sign is free. Pointing it at the long tail of its scores makes it independent of their order.
        scores = mixes if rows is centred else metric(centred) @ modes.T
        modes *= np.where((scores * scores * scores).sum(axis=0) < 0, -1, 1)[:, None]
        return cls(mean, modes, variances, float(variances.sum()))

    @property
    def shares(self) -> Floats:
        """Each mode's share of all the variance, counting modes that were cut off."""
        return self.variances / self.total_variance

    def scores(self, vectors: Floats, metric: Metric) -> Floats:
        return metric(vectors - self.mean) @ self.modes.T

    def rebuild(self, scores: Floats) -> Floats:
        """The vectors with these scores on the first modes, and zero on the rest."""
        return self.mean + scores @ self.modes[: scores.shape[-1]]

    def distances(self, vectors: Floats, metric: Metric) -> Floats:
        """From the mean, including what no mode describes."""
        centred = vectors - self.mean
        return np.sqrt(np.einsum("nd,nd->n", centred, metric(centred)).clip(0))

    def draw_scores(self, count: int, seed: int) -> Floats:
        return np.random.default_rng(seed).standard_normal((count, len(self.variances))) * np.sqrt(self.variances)

    def truncated(self, count: int) -> "Pca":
        return replace(self, modes=self.modes[:count], variances=self.variances[:count])
