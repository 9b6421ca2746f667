import numpy as np
import pytest
from scan_shapes import crown

from auricle.align.cells import Cells
from auricle.align.distribution import Relief
from auricle.anatomy.pose import GOOD_LIKENESS, locate
from auricle.anatomy.reference import EAR_FEATURE_SIZE, left_ear
from auricle.synth.ears import draw_ears


def relief_of(surface):
    return Relief.of(Cells.of(surface, 1.5), EAR_FEATURE_SIZE)


def assert_posed(pose, ear):
    """Ears differ in shape, so the best fit is only near the pose that they were drawn in."""
    residue = pose.transform @ ear.pose
    assert pose.side == ear.side
    assert np.trace(residue.linear) / residue.scale > 1 + 2 * np.cos(np.radians(15))
    assert residue.scale * ear.size == pytest.approx(1, abs=0.15)
    assert np.linalg.norm(residue.shift) < 5


@pytest.fixture(scope="module")
def ears():
    return list(draw_ears(4, seed=0, edge_mm=1.5))


@pytest.mark.parametrize("number", range(8))
def test_finds_side_and_pose(ears, number):
    pose = locate(relief_of(ears[number].surface), left_ear(), mirror=True)
    assert_posed(pose, ears[number])
    assert pose.likeness > GOOD_LIKENESS
    assert not pose.close_call and not pose.inside_out


def test_a_clear_shape_overrules_a_wrongly_stated_side(ears):
    assert locate(relief_of(ears[1].surface), left_ear(), mirror=True, stated="L").side == "R"


@pytest.mark.parametrize("stated", ["L", "R"])
def test_a_stated_side_settles_a_close_call(stated):
    pose = locate(relief_of(crown(21)), relief_of(crown(25)), mirror=True, stated=stated)
    assert pose.close_call and pose.side == stated


def test_an_ear_that_is_inside_out_is_found_and_said_to_be(ears):
    pose = locate(relief_of(ears[1].surface.flipped()), left_ear(), mirror=True)
    assert pose.inside_out
    assert_posed(pose, ears[1])


def test_without_mirroring_a_right_ear_stays_a_right_ear(ears):
    pose = locate(relief_of(ears[1].surface), left_ear(), mirror=False, stated="R")
    assert not pose.transform.mirrors and not pose.close_call


def test_a_shape_that_is_no_ear_is_unlike_one():
    assert locate(relief_of(crown()), left_ear(), mirror=True).likeness < 0.4
