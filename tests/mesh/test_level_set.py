import numpy as np
import pytest
from solids import assert_solid

from auricle.core import InputError
from auricle.mesh.level_set import level_surface


def test_a_ball_on_an_uneven_grid_converges_at_second_order():
    errors = []
    for fineness in 1, 2:
        corner, spacing = np.array([-1.0, 0.4, 2.0]), np.array([0.3, 0.25, 0.2]) / fineness
        nodes = corner + spacing * np.moveaxis(np.indices(fineness * np.array([14, 16, 20])), 0, -1)
        ball = level_surface(-np.linalg.norm(nodes - (1, 2.3, 4), axis=-1), corner, spacing, -1.43)
        assert ball.centroid == pytest.approx([1, 2.3, 4], abs=0.005)
        errors.append(4 / 3 * np.pi * 1.43**3 - assert_solid(ball))
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.1)


def test_values_that_never_pass_the_level_are_refused():
    with pytest.raises(InputError, match="never pass"):
        level_surface(np.zeros((3, 4, 5)), np.zeros(3), 1.0, 0.5)
