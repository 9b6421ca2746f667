import tracemalloc

import numpy as np
import pytest
from scipy.linalg import eigh

from auricle.core import InputError
from auricle.stats.pca import Pca

WEIGHTS = np.linspace(0.5, 2, 40)


def metric(vectors):
    return vectors * WEIGHTS


def skewed(count):
    """Far from the origin, and sorted, so that the first rows are unlike the rest."""
    rows = (1000 + np.random.default_rng(0).exponential(size=(count, 40)) * np.linspace(5, 1, 40)).astype(np.float32)
    return rows[np.argsort(rows[:, 0])]


@pytest.mark.parametrize("count", [9, 40, 41, 1064, 3000])
def test_the_modes_are_the_covariances_eigenvectors_however_the_rows_are_blocked(count):
    rows = skewed(count)
    whole, *others = (Pca.streamed(lambda n=n: np.array_split(rows, n), metric, 5) for n in (1, 7, count + 3))
    covariance = np.cov(rows.T.astype(float) * np.sqrt(WEIGHTS)[:, None])
    variances, axes = eigh(covariance)
    np.testing.assert_allclose(whole.variances, variances[:-6:-1], rtol=1e-10)
    np.testing.assert_allclose(np.abs(whole.modes * np.sqrt(WEIGHTS)), np.abs(axes.T[:-6:-1]), atol=1e-9)
    np.testing.assert_allclose(whole.mean, rows.mean(axis=0, dtype=float), rtol=1e-13)
    assert whole.total_variance == pytest.approx(np.trace(covariance))
    assert ((whole.scores(rows, metric) ** 3).sum(axis=0) > 0).all()
    np.testing.assert_allclose(Pca.of(rows[::-1], metric).modes[:5], whole.modes, atol=1e-9)
    for other in others:
        np.testing.assert_array_equal(other.modes, whole.modes)


@pytest.mark.parametrize("rank", [0, 3])
def test_rounding_makes_no_modes(rank):
    random = np.random.default_rng(1)
    rows = (0.1 + random.normal(size=(2000, rank)) @ random.normal(size=(rank, 40))).astype(np.float32)
    assert len(Pca.streamed(lambda: [rows], metric, 30).variances) == rank


def test_memory_does_not_grow_with_the_rows():
    def blocks():
        block, random = np.empty((1000, 40)), np.random.default_rng(2)
        return (random.random(out=block) for _ in range(100))

    tracemalloc.start()
    try:
        pca = Pca.streamed(blocks, metric, 3)
        assert tracemalloc.get_traced_memory()[1] < 100 * 1000 * 40 * 8 / 8
    finally:
        tracemalloc.stop()
    assert pca.total_variance == pytest.approx(WEIGHTS.sum() / 12, rel=0.005)


@pytest.mark.parametrize(("count", "cause"), [(0, "no shapes"), (5, "not finite"), (2000, "not finite")])
def test_bad_rows_are_refused(count, cause):
    rows = skewed(count)
    rows[-1:, 3] = np.nan
    with pytest.raises(InputError, match=cause):
        Pca.streamed(lambda: [rows], metric, 3)
