import numpy as np
import pytest

from auricle.stats.outliers import outlier_limit

ORDINARY = np.sqrt(np.random.default_rng(0).chisquare(10, 100))


def test_the_limit_is_three_and_a_half_deviations_of_the_logarithm():
    distances = np.random.default_rng(0).lognormal(np.log(7), 0.3, 100_000)
    assert outlier_limit(distances) == pytest.approx(7 * np.exp(3.5 * 0.3), rel=0.02)


def test_outliers_do_not_hide_each_other():
    distances = np.concatenate([ORDINARY, np.geomspace(12, 1e4, 15)])
    np.testing.assert_array_equal(distances > outlier_limit(distances), np.arange(115) >= 100)


def test_the_limit_scales_with_the_unit():
    assert outlier_limit(ORDINARY / 1000) == pytest.approx(outlier_limit(ORDINARY) / 1000)


def test_a_few_shapes_at_one_distance_do_not_condemn_the_next():
    assert 6 < outlier_limit(np.array([5, 5, 5.001, 6])) < 10


@pytest.mark.filterwarnings("error")
def test_a_shape_may_be_the_mean_itself():
    assert 4 < outlier_limit(np.array([0, 4.0, 4.0])) < 10
