import numpy as np
import pytest
from references import sphere
from solids import assert_solid

from auricle.core import InputError
from auricle.mesh.grading import checked, curve_radii, straddling
from auricle.mesh.places import nearest
from auricle.mesh.splitting import bisected, edge_lengths, with_disc


def five(points):
    return np.full(len(points), 5.0)


def test_bisecting_keeps_the_shape():
    coarse = sphere(40, 50)
    fine = bisected(coarse, five)
    assert edge_lengths(fine).max() <= 5
    assert assert_solid(fine) == pytest.approx(assert_solid(coarse), rel=1e-12)


def test_bisecting_one_place_looks_at_the_rest_only_once():
    ball, asked = sphere(40, 5000), []

    def sizes(points):
        asked.append(len(points))
        return 0.3 + np.linalg.norm(points - ball.vertices[0], axis=1) + 10 * (points @ ball.vertices[0] < 1500)

    fine = bisected(ball, sizes)
    assert len(asked) > 4 and sum(asked[1:]) < asked[0]
    assert len(bisected(fine, sizes).faces) == len(fine.faces)


@pytest.mark.parametrize("count", [60, 700, 20_000])
def test_a_disc_does_not_depend_on_the_meshing(count):
    ball = sphere(20, count)
    for centre in [ball.vertices[7], *nearest(20 * np.eye(3), ball)[2]]:
        cut, disc = with_disc(ball, centre, 1.0)
        assert cut.face_areas[disc].sum() == pytest.approx(np.pi, rel=0.1)
        assert np.linalg.norm(cut.subset(disc).centroid - centre) < 0.25  # under the tip of a cone
        assert (cut.face_areas > 0.04 * edge_lengths(cut).max(axis=1) ** 2).all()
    assert_solid(cut)


def test_curve_radii_of_a_sphere():
    ball = sphere(7, 2000)
    assert np.median(curve_radii(ball)(ball.vertices)) == pytest.approx(7, rel=0.05)


def test_a_new_mesh_that_left_the_old_is_refused():
    with pytest.raises(InputError, match=r"has moved by 4\.\d mm"):
        checked(sphere(36), sphere(40), five)


def test_straddling_takes_the_bias_out_of_chords():
    fine, coarse = sphere(20, 8000), sphere(20, 200)
    volumes = [np.vdot(each.face_centres, each.area_vectors) / 3 for each in (fine, coarse, straddling(coarse, fine))]
    assert volumes[1] < 0.98 * volumes[0]
    assert volumes[2] == pytest.approx(volumes[0], rel=0.002)
