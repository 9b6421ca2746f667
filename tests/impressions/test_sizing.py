from dataclasses import replace

import numpy as np
import pytest
from plain_shapes import ellipsoid
from scipy.spatial.transform import Rotation

from auricle.core import InputError
from auricle.impressions.sizing import size_range
from auricle.stats.relabelling import People

BALL = ellipsoid(10, subdivisions=2)


def balls(radii):
    return np.asarray(radii)[:, None, None] * BALL.vertices / 10


def sized(laid, people=None, **options):
    return size_range(laid, BALL, People(np.arange(len(laid)) if people is None else people), **options)


def test_even_radii_are_fitted_as_the_closed_form_says():
    sizing = sized(balls(np.linspace(8, 12, 900)), tolerance=0.4, most=6)
    assert sizing.counts.tolist() == [1, 2, 3, 4, 5, 6] and (sizing.made_from, sizing.held_out) == (600, 300)
    np.testing.assert_allclose(sizing.shares, [0.2, 0.4, 0.6, 0.8, 1, 1], atol=0.05)
    np.testing.assert_allclose(np.linalg.norm(sizing.shapes(4), axis=2).mean(axis=1), [8.5, 9.5, 10.5, 11.5], atol=0.15)
    np.testing.assert_allclose(sizing.size_shares(4), 0.2, atol=0.05)
    assert sizing.size_shares(4).sum() == pytest.approx(sizing.shares[3])


def test_sliding_along_the_surface_is_no_misfit():
    turns = Rotation.from_rotvec(np.tile([[0, 0, 0.15], [0, 0, -0.15]], (15, 1))).as_matrix()
    laid = BALL.vertices @ turns
    assert np.linalg.norm(laid - BALL.vertices, axis=2).mean() > 1
    assert sized(laid, tolerance=0.12, most=1).shares.tolist() == [1]


def test_a_persons_other_ear_does_not_make_the_size():
    sizing = sized(balls(np.repeat(10 + np.arange(12), 6)), np.arange(72) // 6, tolerance=0.01)
    assert sizing.counts[-1] == 8 and sizing.shares[-1] == 0


def test_an_outlier_takes_no_size():
    for row in (0, 1, 2):  # so that it is among the makers' ears at least once
        radii = np.tile([9, 11.0], 45)
        radii[row] = 80
        assert sized(balls(radii), tolerance=0.1, most=2).shares[1] > 0.95


def test_a_fall_is_remarked():
    sizing = sized(balls([10.0] * 9))
    assert sizing.shares.tolist() == [1] and "fewer" not in sizing.statement
    falling = replace(sizing, ranges=sizing.ranges * 3, fitted=([np.array([2]), np.array([1, 0]), np.array([1, 1, 0])]))
    assert "A range of 2 sizes fits fewer" in falling.statement


def test_too_few_people_and_wrong_arguments():
    assert sized(balls([10.0] * 16), np.arange(16) // 2) is None
    for options in ({"tolerance": 0}, {"tolerance": np.nan}, {"most": 0}):
        with pytest.raises(InputError, match="must be positive"):
            sized(balls([10.0] * 9), **options)
    with pytest.raises(InputError, match="none of 0"):
        sized(balls([10.0] * 9)).shapes(0)
