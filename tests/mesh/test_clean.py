import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scan_shapes import assert_same, assert_same_triangles, crown, cube, joined
from scipy.spatial.transform import Rotation

from auricle.core import InputError, Surface, Transform
from auricle.io.meshes import read_surface
from auricle.mesh.clean import clean
from auricle.mesh.orientation import reverse_faces
from auricle.mesh.parts import diagonal, part_labels


def posed(surface, seed, scale=1.0):
    return Transform.of(scale * Rotation.random(random_state=seed).as_matrix(), scale * 500).apply(surface)


def scrambled(surface, share, seed=0):
    return reverse_faces(surface, np.random.default_rng(seed).random(len(surface.faces)) < share)


def cropped(surface, centre, radius):
    patch = surface.subset(np.linalg.norm(surface.face_centres - centre, axis=1) < radius)
    parts = part_labels(patch.faces)
    return patch.subset(parts == np.bincount(parts, patch.face_areas).argmax())


@pytest.mark.parametrize("surface", [cube(), crown()])
def test_a_clean_mesh_is_untouched(surface):
    cleaned = clean(surface)
    assert_same(cleaned.surface, surface)
    assert cleaned.remarks == ()


def test_loose_corners_are_welded_whatever_the_sign_of_zero():
    corners = cube().vertices[cube().faces].reshape(-1, 3)
    corners[0] = -0.0
    cleaned = clean(Surface(corners, np.arange(36).reshape(-1, 3)))
    assert len(cleaned.surface.vertices) == 8
    assert_same_triangles(cleaned.surface, cube())
    assert cleaned.remarks == ("28 coincident vertices welded",)


def test_degenerate_duplicate_and_unused_parts_go():
    good = cube()
    vertices = np.vstack([good.vertices, [0, 0, 10], [1e6, 0, 0]])
    faces = np.vstack([good.faces, [0, 0, 1], [0, 8, 1], good.faces[3], good.faces[4, ::-1]])
    cleaned = clean(posed(Surface(vertices, faces), 1))
    assert_same(cleaned.surface, posed(good, 1), 1e-9)
    assert cleaned.remarks == ("1 unused vertex dropped", "2 degenerate faces dropped", "2 duplicate faces dropped")


def test_a_mesh_without_area_is_refused():
    with pytest.raises(InputError, match="area"):
        clean(Surface([[0, 0, 0], [1, 1, 1], [2, 2, 2]], [[0, 1, 2]]))


@pytest.mark.parametrize("debris", [cube(2, 20), cube(1, 1e5), cube(12, 2000)], ids=["near", "far", "large and far"])
def test_debris_goes(debris):
    cleaned = clean(joined(debris, crown()))
    assert_same(cleaned.surface, crown())
    assert cleaned.remarks == ("1 loose piece dropped",)


def test_a_substantial_part_stays_and_is_turned_on_its_own():
    cleaned = clean(joined(crown(), cube(12, 30).flipped()))
    assert_same(cleaned.surface, joined(crown(), cube(12, 30)))
    assert cleaned.remarks == ("2 separate parts", "12 flipped faces turned outward")


@given(
    surface=st.sampled_from([cube(), cube().subset(np.arange(10)), crown(), crown(pit=0), crown(pit=20)]),
    share=st.sampled_from([0.1, 0.5, 0.9, 1]),
    scale=st.sampled_from([1e-3, 1, 1e3]),
    seed=st.integers(0, 1000),
)
def test_winding_is_outward_in_any_pose_and_unit(surface, share, scale, seed):
    surface = posed(surface, seed, scale)
    assert_same(clean(scrambled(surface, share, seed)).surface, surface)


def test_a_flat_patch_keeps_the_winding_of_most_of_its_faces():
    flat = posed(crown().with_vertices(crown().vertices * [1, 1, 0]), 3)
    for surface in (flat, flat.flipped()):
        assert_same(clean(scrambled(surface, 0.2)).surface, surface)


def test_a_small_bowl_hanging_by_a_vertex_follows_the_main_sheet():
    bowl = crown(pit=0).vertices * [0.1, 0.1, -0.1]
    both = joined(crown(), crown().with_vertices(bowl - bowl[0] + crown().vertices[-1]))
    for stored in (both, both.flipped()):
        assert_same_triangles(clean(stored).surface, both)


def test_a_one_sided_strip_keeps_its_winding():
    points = np.random.default_rng(0).normal(size=(5, 3))
    strip = Surface(points, (np.arange(5)[:, None] + [0, 1, 2]) % 5)
    assert clean(strip).surface.faces.tolist() in (strip.faces.tolist(), strip.flipped().faces.tolist())


def test_the_diagonal_does_not_depend_on_pose():
    assert diagonal(posed(crown(), 5)) == pytest.approx(diagonal(crown()))


def test_real_ears_are_turned_outward(data):
    paths = [*sorted((data / "ears").glob("*.ply")), data / "pair" / "target_small.ply"]
    assert len(paths) == 10
    for seed, path in enumerate(paths):
        ear = posed(read_surface(path), seed)
        for surface in (ear, cropped(ear, ear.centroid, 30)):
            assert_same(clean(scrambled(surface, 0.9)).surface, surface)


@pytest.mark.parametrize("radius", [30, 35, 60])
def test_ears_cut_from_heads_are_turned_outward(data, radius):
    for name, microphone in json.loads((data / "heads" / "microphones.json").read_text()).items():
        ear = cropped(read_surface(data / "heads" / name), microphone["point_mm"], radius)
        assert_same(clean(ear.flipped()).surface, ear)
