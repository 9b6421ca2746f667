import numpy as np
import pytest
from references import sphere
from solids import assert_solid, joined, named_place

from auricle.core import InputError, Surface, Transform
from auricle.mesh.mending import mended
from auricle.mesh.splitting import edge_lengths

BALL = sphere(87.5, 6000)
FACE = 4000
A, B, C = BALL.faces[FACE]
SPOT = BALL.face_centres[FACE]
FROM_SPOT = np.linalg.norm(BALL.face_centres - SPOT, axis=1)


def moved(vertex, to):
    vertices = BALL.vertices.copy()
    vertices[vertex] = to
    return BALL.with_vertices(vertices)


def with_faces(points, faces):
    return Surface(np.vstack([BALL.vertices, points]), np.vstack([BALL.faces, faces]))


def ball(radius, centre):
    return Transform.of(shift=centre).apply(sphere(radius, 300))


a, b, c = BALL.vertices[[A, B, C]]
NEW = len(BALL.vertices)
FLAWS = {
    "one missing face": (BALL.subset(FROM_SPOT > 0), "hole"),
    "a hole": (BALL.subset(FROM_SPOT > 9), "hole"),
    "a needle": (moved(A, b + (a - b) * 1e-3), "sliver"),
    "a cap": (moved(A, (b + c) / 2 + (a - b) * 1e-3), "sliver"),
    "a fin": (with_faces([1.04 * SPOT], [(A, B, NEW)]), "non-manifold"),
    "a flag on one vertex": (with_faces([1.04 * b, 1.04 * c], [(A, NEW, NEW + 1)]), "non-manifold"),
    "a fold": (moved(A, a + 1.5 * ((b + c) / 2 - a) + 1.2 * (b - a)), "self-intersection"),
}


def test_a_sound_surface_is_left_alone():
    result = mended(BALL)
    assert result.remarks == ()
    np.testing.assert_array_equal(result.surface.faces, BALL.faces)
    np.testing.assert_array_equal(result.surface.vertices, BALL.vertices)


@pytest.mark.parametrize("name", FLAWS)
def test_a_small_flaw_is_mended_and_placed(name):
    flawed, word = FLAWS[name]
    result = mended(flawed)
    assert assert_solid(result.surface) == pytest.approx(assert_solid(BALL), rel=2e-4)
    assert (result.surface.face_areas > 0.01 * edge_lengths(result.surface).max(axis=1) ** 2).all()
    remark = next(remark for remark in result.remarks if word in remark)
    assert np.linalg.norm(named_place(remark) - SPOT) < 10


def test_many_touching_holes_and_flipped_faces_are_mended():
    random = np.random.default_rng(0)
    flipped = np.where(random.random((len(BALL.faces), 1)) < 0.3, BALL.faces[:, ::-1], BALL.faces)
    flawed = Surface(BALL.vertices, flipped[random.random(len(flipped)) > 0.01])
    assert assert_solid(mended(flawed).surface) == pytest.approx(assert_solid(BALL), rel=2e-3)


def test_a_flat_cut_is_capped():
    result = mended(BALL.subset(BALL.face_centres[:, 2] > -70))
    assert_solid(result.surface)
    cap = result.surface.vertices[np.linalg.norm(result.surface.vertices, axis=1) < 85]
    assert len(cap) > 50
    assert np.abs(cap[:, 2] + 70).max() < 2.5  # the rim is as ragged as that
    assert edge_lengths(result.surface).max() < 20
    assert np.linalg.norm(named_place(result.remarks[-1]) - (0, 0, -70)) < 5


def test_inner_shells_and_debris_are_dropped():
    result = mended(joined(BALL, ball(60, 0), ball(8, (0, 0, 150))))
    np.testing.assert_array_equal(result.surface.vertices, BALL.vertices)


def test_a_separate_torso_is_kept():
    assert len(mended(joined(BALL, ball(90, (0, 0, -200)))).surface.vertices) == NEW + 300


x, y, z = BALL.face_centres.T


@pytest.mark.parametrize(
    ("flawed", "word", "where", "within"),
    [
        (BALL.subset(z > 0), "hole", (0, 0, 0), 10),
        (BALL.subset((np.abs(x) > 10) | (z < 30)), "hole", (0, 0, 70), 15),
        (moved(A, -1.2 * a), "self-intersection", -a, 10),
        (joined(BALL, ball(20, SPOT)), "not joined", SPOT, 2),
        (joined(BALL, ball(60, (0, 0, -120))), "self-intersection|not joined", (0, 0, -90), 50),
    ],
    ids=["half", "a curved gash", "a spike right through", "a pinna pushed in", "a torso pushed in"],
)
def test_an_unsafe_flaw_is_refused_with_its_place(flawed, word, where, within):
    with pytest.raises(InputError, match=word) as refusal:
        mended(flawed)
    assert np.linalg.norm(named_place(refusal.value) - where) < within
