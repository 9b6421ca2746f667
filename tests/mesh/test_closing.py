import numpy as np
import pytest
from plain_shapes import banana, box, ellipsoid
from solids import assert_solid, joined

from auricle.core import InputError, Surface
from auricle.mesh.closing import closed
from auricle.mesh.orientation import reverse_faces
from auricle.mesh.parts import part_labels
from auricle.mesh.union_find import row_components


def open_box(*sides):
    cube = box((1, 2, 3), (100, 50, -20), subdivisions=2)
    return cube.subset(np.all([cube.face_normals @ side < 0.5 for side in sides], axis=0))


def as_soup(surface):
    return Surface(surface.vertices[surface.faces].reshape(-1, 3), np.arange(surface.faces.size).reshape(-1, 3))


STORAGE = {
    "plain": lambda surface: surface,
    "inside out": Surface.flipped,
    "mixed": lambda surface: reverse_faces(surface, np.random.default_rng(0).random(len(surface.faces)) < 0.4),
    "mirrored": lambda surface: surface.with_vertices(surface.vertices * (1, -1, 1)),
    "soup": as_soup,
    "twice": lambda surface: Surface(surface.vertices, np.tile(surface.faces, (2, 1))),
    "partly twice": lambda surface: Surface(
        surface.vertices, np.vstack([surface.faces, surface.faces[:70, [1, 2, 0]]])
    ),
    "two copies": lambda surface: joined(surface, surface),
    "double-sided": lambda surface: joined(surface.flipped(), surface),
    "shuffled": lambda surface: surface.shuffled(np.random.default_rng(0)),
}


@pytest.mark.parametrize("storage", STORAGE)
@pytest.mark.parametrize("sides", [[(0, 0, 0)], [(0, 0, 1)], [(0, 0, 1), (0, 0, -1)]])
def test_a_box_with_no_one_or_two_ends_off_is_whole_again(sides, storage):
    assert assert_solid(closed(STORAGE[storage](open_box(*sides)))) == pytest.approx(48)


def test_a_solid_is_left_as_it_is():
    solid = banana()
    assert closed(solid) is solid


def test_the_fan_does_not_depend_on_how_the_rim_is_meshed():
    corners = np.array([[0, 0, 0], [4, 0, 1], [4, 4, 0], [0, 4, 1], [2, 2, 5], [1, 0, 0.25]])
    coarse = Surface(corners[:5], [[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]])
    finer = Surface(corners, [[0, 5, 4], [5, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]])
    for tent in coarse, finer:
        assert closed(tent).vertices[-1] == pytest.approx([2, 2, 0.5])


@pytest.mark.parametrize("flips", [(0, 0, 0), (1, 0, 0), (0, 1, 1), (1, 1, 1)])
def test_separate_parts_add_up_and_an_inner_one_is_a_cavity(flips):
    parts = box(2), box(1, (5, 0, 0)), box(0.5, (0.3, 0, 0))
    stored = joined(*(part.flipped() if flip else part for part, flip in zip(parts, flips, strict=True)))
    assert assert_solid(closed(stored)) == pytest.approx(64 + 8 - 1)


def test_a_wall_between_two_solids_is_no_repeat():
    corners = np.array([[0, 0, 0], [2, 0, 1], [2, 2, 0], [0, 2, 1], [1, 1, 4], [1, 1, -4.0]])
    tent, wall = np.array([[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]]), np.array([[0, 2, 1], [0, 3, 2]])
    faces = np.vstack([tent, wall, np.where(tent == 4, 5, tent)[:, ::-1], wall[:, ::-1]])
    assert assert_solid(closed(Surface(corners, faces))) == pytest.approx(4 * 8 / 3)


def test_holes_that_touch_are_closed():
    ball = ellipsoid(1)
    around = np.flatnonzero((ball.faces == 100).any(axis=1))
    apart = next(face for face in around if np.isin(ball.faces[face], ball.faces[around[0]]).sum() == 1)
    solid = closed(ball.subset(np.setdiff1d(np.arange(len(ball.faces)), [around[0], apart])))
    assert np.abs(solid.area_vectors.sum(axis=0)).max() < 1e-12
    assert np.vdot(solid.face_centres, solid.area_vectors) / 3 == pytest.approx(assert_solid(ball), rel=1e-3)


def test_a_flat_sheet_is_refused():
    cube = box(1, (7, 8, 9), subdivisions=1)
    with pytest.raises(InputError, match="encloses no volume"):
        closed(cube.subset(cube.face_normals[:, 0] > 0.5))


def test_components_agree_with_scipy():
    faces = np.random.default_rng(0).integers(900, size=(200, 3))
    ours, theirs = row_components(Surface(np.zeros((900, 3)), faces).faces, 900), part_labels(faces)
    assert ours.max() == theirs.max() > 10
    assert np.array_equal(ours[:, None] == ours, theirs[:, None] == theirs)
