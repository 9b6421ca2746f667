import numpy as np
import pytest
from references import kernel_matrix
from scipy.linalg import sqrtm

from auricle.core import InputError
from auricle.stats.pca import Pca

CONTROLS = np.random.default_rng(0).normal(0, 8, (10, 3))
K = np.kron(kernel_matrix(CONTROLS, CONTROLS, width=10.0), np.eye(3))


def metric(vectors):
    return vectors @ K


@pytest.fixture(params=[3, 12, 50], ids="{} rows".format)
def vectors(request):
    """Fewer rows than their 30 columns, and more."""
    return np.random.default_rng(1).normal(3, np.linspace(0.5, 2, len(K)), (request.param, len(K)))


def test_the_modes_are_orthonormal_under_the_metric(vectors):
    modes = Pca.of(vectors, metric).modes
    np.testing.assert_allclose(modes @ K @ modes.T, np.eye(min(len(vectors) - 1, len(K))), atol=1e-9)


def test_the_scores_are_centred_and_uncorrelated_with_the_stated_variances(vectors):
    pca = Pca.of(vectors, metric)
    scores = pca.scores(vectors, metric)
    np.testing.assert_allclose(scores.mean(axis=0), 0, atol=1e-9)
    np.testing.assert_allclose(np.cov(scores.T), np.diag(pca.variances), atol=1e-9)


def test_all_modes_rebuild_each_vector(vectors):
    pca = Pca.of(vectors, metric)
    np.testing.assert_allclose(pca.rebuild(pca.scores(vectors, metric)), vectors, atol=1e-8)


def test_the_first_modes_miss_just_the_variance_of_the_rest(vectors):
    pca = Pca.of(vectors, metric)
    missed = vectors - pca.rebuild(pca.scores(vectors, metric)[:, :1])
    assert np.vdot(missed, metric(missed)) / (len(vectors) - 1) == pytest.approx(pca.variances[1:].sum())


def test_is_ordinary_pca_after_the_root_of_the_metric(vectors):
    pca, root = Pca.of(vectors, metric), sqrtm(K)
    _, values, axes = np.linalg.svd((vectors - vectors.mean(axis=0)) @ root)
    rank = len(pca.variances)
    np.testing.assert_allclose(pca.variances, values[:rank] ** 2 / (len(vectors) - 1))
    np.testing.assert_allclose(np.abs(pca.modes @ root @ axes[:rank].T), np.eye(rank), atol=1e-7)
    np.testing.assert_allclose(pca.shares, values[:rank] ** 2 / (values**2).sum())


def test_the_order_of_the_rows_changes_nothing_not_even_a_sign(vectors):
    pca = Pca.of(vectors, metric)
    for seed in range(5):
        shuffled = Pca.of(np.random.default_rng(seed).permutation(vectors), metric)
        np.testing.assert_allclose(shuffled.modes, pca.modes, atol=1e-7)


@pytest.mark.parametrize("unit", [1e-9, 1e6])
def test_the_unit_changes_only_the_variances(vectors, unit):
    pca, scaled = Pca.of(vectors, metric), Pca.of(vectors * unit, metric)
    np.testing.assert_allclose(scaled.modes, pca.modes, atol=1e-7)
    np.testing.assert_allclose(scaled.variances, pca.variances * unit**2)


def test_planted_modes_are_recovered_from_noise():
    random, sds = np.random.default_rng(2), np.array([9.0, 3.0, 1.0])
    planted = np.linalg.qr(random.normal(size=(len(K), 3)))[0].T @ np.linalg.inv(sqrtm(K))
    pca = Pca.of(5 + random.normal(0, sds, (400, 3)) @ planted + random.normal(0, 0.03, (400, len(K))), metric)
    assert np.abs(np.diag(pca.modes[:3] @ K @ planted.T)).min() > 0.99
    np.testing.assert_allclose(np.sqrt(pca.variances[:3]), sds, rtol=0.1)
    assert pca.shares[3:].sum() < 1e-3


def test_rounding_makes_no_modes():
    rows = np.random.default_rng(3).normal(size=(3, len(K)))
    assert len(Pca.of(np.tile(rows, (5, 1)), metric).variances) == 2
    assert len(Pca.of(np.tile(rows[0], (7, 1)), metric).variances) == 0
    assert len(Pca.of(rows[:1], metric).variances) == 0


def test_truncation_keeps_the_shares_and_the_distances(vectors):
    pca = Pca.of(vectors, metric)
    first = pca.truncated(1)
    np.testing.assert_array_equal(first.modes, pca.modes[:1])
    np.testing.assert_array_equal(first.shares, pca.shares[:1])
    np.testing.assert_allclose(first.distances(vectors, metric), np.linalg.norm(pca.scores(vectors, metric), axis=1))


def test_drawn_scores_have_the_variances_and_follow_the_seed(vectors):
    pca = Pca.of(vectors, metric)
    standard = pca.draw_scores(20_000, seed=0) / np.sqrt(pca.variances)
    np.testing.assert_allclose(standard.T @ standard / 20_000, np.eye(len(pca.variances)), atol=0.04)
    np.testing.assert_array_equal(pca.draw_scores(3, seed=1), pca.draw_scores(3, seed=1))
    assert (pca.draw_scores(3, seed=1) != pca.draw_scores(3, seed=2)).all()


def test_parts_of_different_sizes_are_refused():
    with pytest.raises(InputError, match="differ in size"):
        Pca(np.zeros(6), np.zeros((2, 6)), np.ones(3), 3.0)


def test_each_mode_points_at_the_long_tail_of_its_scores(vectors):
    assert ((Pca.of(vectors, metric).scores(vectors, metric) ** 3).sum(axis=0) > 0).all()
