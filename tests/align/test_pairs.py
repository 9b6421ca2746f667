import numpy as np
import pytest
from references import assert_gradient, plate, sphere
from scan_shapes import crown

from auricle.align.cells import Cells
from auricle.align.pairs import PairedGap
from auricle.core import Transform


def raised(height, count=17, aside=0.0):
    return Cells.of(Transform.of(shift=[aside, 0, height]).apply(plate(count=count)), 1.5)


@pytest.mark.parametrize(("height", "tolerance"), [(0.3, 1e6), (-0.3, 1e6), (5.0, 2.0)])
def test_between_parallel_plates_small_gaps_count_by_their_square_and_large_ones_fade(height, tolerance):
    moving = raised(height, count=30)
    gap = PairedGap(moving, raised(0), tolerance)
    assert gap.after_moving(moving.centres)(0 * moving.centres)[0] == pytest.approx(
        40**2 * height**2 / np.hypot(1, height / tolerance) ** 3, rel=0.05 if height > 1 else 0.01
    )
    assert gap.mean_gap == pytest.approx(abs(height))
    assert gap.after_moving(moving.centres)(0 * moving.centres + [3, 1, -height])[0] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("radius", [10.0, 10.5])
def test_spheres_have_only_the_gap_between_their_radii_however_they_are_divided(radius):
    moving, target = Cells.of(sphere(radius, 5000), 2.0), Cells.of(sphere(10.0, 4000), 3.0)
    assert PairedGap(moving, target, 1e6).mean_gap == pytest.approx(radius - 10, abs=0.015)


def test_skin_beyond_the_others_rim_does_not_pull():
    moving, target = raised(0.3), raised(0, aside=20)
    gap = PairedGap(moving, target, 1e6)
    value, gradient = gap.after_moving(moving.centres)(0 * moving.centres)
    assert value == pytest.approx(20 * 40 * 0.3**2, rel=0.08)
    assert not gradient[moving.centres[:, 0] < -2].any()


def test_skin_that_faces_the_other_way_does_not_pull():
    moving = raised(0.3)
    value, gradient = PairedGap(moving, raised(0).flipped(), 1.0).after_moving(moving.centres)(0 * moving.centres)
    assert value == 0 and not gradient.any()


def test_the_gradient_agrees_with_finite_differences_and_with_the_planes():
    moving = Cells.of(crown(), 3.0)
    gap = PairedGap(moving, Cells.of(crown(20, pit=6.0), 2.0), 1.0)
    centres = moving.centres + np.random.default_rng(0).normal(0, 0.3, moving.centres.shape)
    evaluate, moves = gap.after_moving(moving.centres), centres - moving.centres
    gradient = evaluate(moves)[1]
    assert_gradient(lambda moves: evaluate(moves)[0], moves, gradient)
    normals, wanted = gap.planes(centres, np.arange(len(moving)))
    assert np.linalg.norm(-2 * wanted[:, None] * normals - gradient) < 0.05 * np.linalg.norm(gradient)
