"""Principal components of vectors under any inner product."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dpstrf

from auricle.core import Floats, InputError, read_only
from auricle.stats.blocks import reblocked

# Multiplies each row by the matrix K of the inner product ⟨a, b⟩ = aᵀKb.
Metric = Callable[[Floats], Floats]

NEGLIGIBLE = 1e-10  # of the largest variance: smaller ones are rounding
SPARE_ROWS = 1024  # in a block, beyond its width: enough for quick products of narrow rows too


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
    def of(cls, vectors: Floats, metric: Metric) -> Pca:
        """The paper's eq. 9 to 16, with the factor 1/√(L−1) that eq. 16 needs for UᵀKU = I."""
        return cls.streamed(lambda: [vectors], metric)

    @classmethod
    def streamed(cls, blocks: Callable[[], Iterable[Floats]], metric: Metric, most_modes: int | None = None) -> Pca:
        """The same, of rows that `blocks()` gives a few at a time. It is called twice.

        With n rows of d numbers, it holds a few arrays of d × min(n, d) numbers.
        """
        mean, rows = _mean_and_root(blocks())
        products = rows @ metric(rows).T
        total = float(np.trace(products))
        if most_modes is not None and most_modes < len(rows):
            variances, mixes = eigh(products, subset_by_index=(len(rows) - most_modes, len(rows) - 1))
        else:
            variances, mixes = np.linalg.eigh(products)
        floor = NEGLIGIBLE * max(variances[-1], np.vdot(mean, metric(mean[None])))
        kept = np.flatnonzero(variances > floor)[::-1]
        if not len(kept):
            return cls(mean, rows[:0], variances[:0], 0.0)
        variances = variances[kept]
        modes = (mixes[:, kept] / np.sqrt(variances)).T @ rows
        # A mode's sign is free. Pointing it at the long tail of its scores makes it independent of their order.
        duals, skews = metric(modes).T, np.zeros(len(modes))
        for block in reblocked(blocks(), SPARE_ROWS):
            scores = np.subtract(block, mean, out=block) @ duals
            skews += (scores * scores * scores).sum(axis=0)
        return cls(mean, modes * np.where(skews < 0, -1, 1)[:, None], variances, total)

    @property
    def shares(self) -> Floats:
        """Each mode's share of all the variance, counting modes that were cut off."""
        return self.variances / self.total_variance

    def scores(self, vectors: Floats, metric: Metric) -> Floats:
        return metric(vectors - self.mean) @ self.modes.T

    def rebuild(self, scores: Floats) -> Floats:
        """The vectors with these scores on the first modes, and zero on the rest."""
        return self.mean + scores @ self.modes[: scores.shape[-1]]

    def along(self, mode: int, sd: float) -> Floats:
        """The vector `sd` standard deviations from the mean. Modes are numbered from 1."""
        return self.mean + sd * np.sqrt(self.variances[mode - 1]) * self.modes[mode - 1]

    def distances(self, vectors: Floats, metric: Metric) -> Floats:
        """From the mean, including what no mode describes."""
        centred = vectors - self.mean
        return np.sqrt(np.einsum("nd,nd->n", centred, metric(centred)).clip(0))

    def draw_scores(self, count: int, seed: int) -> Floats:
        return np.random.default_rng(seed).standard_normal((count, len(self.variances))) * np.sqrt(self.variances)

    def truncated(self, count: int) -> Pca:
        return replace(self, modes=self.modes[:count], variances=self.variances[:count])


def _mean_and_root(blocks: Iterable[Floats]) -> tuple[Floats, Floats]:
    """The rows' mean, and a matrix R with RᵀR their covariance, no taller than they are or than it is wide."""
    count, scatter = 0, None
    for block in reblocked(blocks, SPARE_ROWS):
        if scatter is None:
            # Sums about a point near the mean lose nothing to cancellation.
            origin, (height, width) = block.mean(axis=0), block.shape
            if height <= width:
                return origin, _finite(block - origin) / np.sqrt(max(height - 1, 1))
            sums, scatter = np.zeros(width), np.zeros((width, width), order="F")
        block -= origin
        count, sums = count + len(block), sums + block.sum(axis=0)
        scatter = dsyrk(1.0, block.T, beta=1.0, c=scatter, overwrite_c=True)
    if scatter is None:
        raise InputError("there are no shapes to model")
    # Cholesky's factor with pivots, which a singular covariance has too. Only the upper triangle is read.
    factor, pivots, rank, _ = dpstrf((scatter - np.outer(_finite(sums), sums / count)) / (count - 1))
    return origin + sums / count, np.triu(factor[: max(rank, 1)])[:, np.argsort(pivots)]


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise InputError("a shape's vector is not finite (NaN or infinity)")
    return values
