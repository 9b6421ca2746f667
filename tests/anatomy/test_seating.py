import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from surface_checks import closest, random_pose

from auricle import InputError, Transform
from auricle.anatomy.seating import seat, upward
from auricle.synth.ears import ear_with, typical_ear
from auricle.synth.pinna import scalp_height

CANAL = np.array([0, -2.5, 0])


def heights(ear):
    x, y, z = ear.vertices.T
    return y - scalp_height(x, z)


@pytest.mark.parametrize(("protrusion", "size"), [(3, 1), (-3, 1), (3, 1.15)])
def test_an_ear_in_any_pose_stands_off_the_head_as_it_stood_off_its_own_scalp(protrusion, size):
    own, ear = typical_ear(1.5), ear_with({"protrusion": protrusion}, 1.5)
    scanned = (random_pose(3) @ Transform.of(size)).apply(ear)
    pose = seat(scanned, upward(scanned, own), own, CANAL)
    seated = pose.apply(scanned)
    assert pose.scale == pytest.approx(1) and not pose.mirrors
    assert heights(seated).max() == pytest.approx(size * heights(ear).max(), abs=0.5)
    assert abs(heights(seated).max() - heights(own).max()) > 4
    canal = np.linalg.norm(own.vertices - CANAL, axis=1).argmin()
    assert np.linalg.norm((seated.vertices - own.vertices)[canal, ::2]) < 1
    rim = (np.abs(heights(own)) < 0.3) & (np.linalg.norm(own.vertices, axis=1) < 30)
    assert closest(seated.vertices[rim], own)[0].mean() < 0.7


@pytest.mark.parametrize(("traits", "degrees"), [({}, 12), ({"lobe_length": 3, "width": -3, "protrusion": 3}, 0)])
def test_a_strangers_ear_is_turned_as_is_typical_and_the_heads_own_as_it_was(traits, degrees):
    template, pose = typical_ear(1.5), random_pose(4)
    own = Transform.of(Rotation.from_euler("y", 12, degrees=True).as_matrix()).apply(template)
    scanned = pose.apply(ear_with(traits, 1.5))
    forward, _, above = (seat(scanned, upward(scanned, template), own, CANAL) @ pose).linear[:, 2]
    assert np.degrees(np.arctan2(forward, above)) == pytest.approx(degrees, abs=3)


def test_a_pinna_with_no_skin_around_it_cannot_be_seated():
    ear = typical_ear(1.5)
    bare = ear.subset((np.abs(heights(ear)) > 1)[ear.faces].all(axis=1))
    with pytest.raises(InputError, match="too little skin"):
        seat(bare, np.eye(3)[2], bare, CANAL)
