import igl
import numpy as np
import pytest
from scipy.spatial import KDTree

from auricle.core import InputError, Transform
from auricle.synth.ears import TRAITS, draw_ears, ear_with, typical_ear
from auricle.synth.pinna import scalp_height
from auricle.synth.traits import TraitWarp

COARSE = 2.0
EDGES = [1.0, 1.5, COARSE]


def is_manifold_disc(surface):
    faces = surface.faces
    directed_edges = np.stack([faces, np.roll(faces, 1, axis=1)], axis=-1).reshape(-1, 2)
    return (
        len(np.unique(directed_edges, axis=0)) == len(directed_edges)
        and igl.is_vertex_manifold(faces).all()
        and igl.facet_components(faces)[0] == 1
        and len(surface.vertices) - len(igl.edges(faces)) + len(faces) == 1
    )


def sharpest_fold_degrees(surface):
    neighbours = igl.triangle_triangle_adjacency(surface.faces)[0]
    cosines = np.einsum("ij,ikj->ik", surface.face_normals, surface.face_normals[neighbours])
    return np.degrees(np.arccos(cosines[neighbours >= 0].min()))


def crosses_itself(surface):
    """Whether an edge passes through a face with which it shares no vertex."""
    vertices, faces = surface.vertices, surface.faces
    centres = surface.face_centres
    radii = np.linalg.norm(vertices[faces] - centres[:, None], axis=2).max(axis=1)
    pairs = KDTree(centres).query_pairs(2 * radii.max(), output_type="ndarray")
    pairs = pairs[np.linalg.norm(centres[pairs[:, 0]] - centres[pairs[:, 1]], axis=1) < radii[pairs].sum(axis=1)]
    first, second = faces[np.vstack([pairs, pairs[:, ::-1]]).T]
    apart = (first[:, :, None] != second[:, None, :]).all(axis=(1, 2))
    (a, b, c), ends = vertices[first[apart].T], vertices[second[apart].T]
    above = ((ends - a) * np.cross(b - a, c - a)).sum(axis=-1) > 0
    edge, pair = np.nonzero(above != np.roll(above, 1, axis=0))
    p, q = ends[edge, pair], ends[edge - 1, pair]
    turns = [(np.cross(u[pair] - p, v[pair] - p) * (q - p)).sum(axis=1) > 0 for u, v in [(a, b), (b, c), (c, a)]]
    return ((turns[0] == turns[1]) & (turns[1] == turns[2])).any()


def distances(points, surface):
    return np.sqrt(igl.point_mesh_squared_distance(points, surface.vertices, surface.faces)[0])


def measure(ear):
    """Caliper measurements in millimetres, by the trait that should change each."""
    x, y, z = typical_ear(COARSE).vertices.T
    height = y - scalp_height(x, z)
    pinna = ear.vertices[height > 3]
    concha = ear.vertices[(height < 0) & (np.hypot(x + 5, z) < 5)]
    tragus = ear.vertices[(height > 2) & (np.hypot(x - 3, z + 2) < 4)]
    return {
        "protrusion": pinna[:, 1].max(),
        "width": np.ptp(pinna[:, 0]),
        "upper_height": pinna[:, 2].max(),
        "lobe_length": -pinna[:, 2].min(),
        "concha_depth": -concha[:, 1].mean(),
        "tragus_size": tragus[:, 1].max(),
    }


@pytest.fixture(scope="module")
def ears():
    return list(draw_ears(6, seed=1, edge_mm=COARSE))


@pytest.mark.parametrize("edge_mm", EDGES)
def test_the_typical_ear_is_an_even_outward_disc(edge_mm):
    ear = typical_ear(edge_mm)
    lengths = igl.edge_lengths(ear.vertices, ear.faces) / edge_mm
    assert is_manifold_disc(ear)
    assert not crosses_itself(ear)
    assert ear.area_vectors[:, 1].sum() == pytest.approx(np.pi * 45**2, rel=0.002)
    assert lengths.mean() == pytest.approx(1, abs=0.1)
    assert lengths.min() > 0.4 and lengths.max() < 1.8
    assert np.degrees(igl.internal_angles(ear.vertices, ear.faces).min()) > 20
    assert sharpest_fold_degrees(ear) < 110


def test_a_flap_pushed_through_the_scalp_counts_as_crossing():
    ear = typical_ear(COARSE)
    assert crosses_itself(
        ear.with_vertices(ear.vertices - np.outer(np.maximum(ear.vertices[:, 1] - 14, 0), (0, 2.5, 0)))
    )


@pytest.mark.parametrize("edge_mm", EDGES[1:])
def test_coarse_ears_have_the_same_shape(edge_mm):
    assert distances(typical_ear().vertices, typical_ear(edge_mm)).mean() < 0.1


def test_the_typical_ear_has_the_size_and_frame_of_a_left_ear():
    ear = typical_ear(COARSE)
    sizes = measure(ear)
    assert sizes["upper_height"] + sizes["lobe_length"] == pytest.approx(62, abs=2)
    assert sizes["width"] == pytest.approx(35, abs=3)
    x, y, z = ear.vertices[ear.vertices[:, 1].argmax()]
    assert x < -10 and z > 10 and 17 < y - scalp_height(x, z) < 23
    assert distances(np.zeros((1, 3)), ear) < 3


@pytest.mark.parametrize("trait", TRAITS)
def test_a_trait_changes_what_it_names_most(trait):
    less, more = (measure(ear_with({trait: sd}, COARSE)) for sd in (-1, 1))
    change = {name: (more[name] - less[name]) / 2 for name in TRAITS}
    assert max(change, key=lambda name: abs(change[name])) == trait
    assert 0.7 < change[trait] < 3


def test_traits_have_distinct_variances_in_falling_order():
    moves = [np.linalg.norm(ear_with({trait: 1}, COARSE).vertices - typical_ear(COARSE).vertices) for trait in TRAITS]
    assert (np.divide(moves[:-1], moves[1:]) > 1.2).all()


@pytest.mark.parametrize("sd", [-3, 3])
@pytest.mark.parametrize("names", [*zip(TRAITS), TRAITS], ids="+".join)
def test_extreme_ears_do_not_fold(names, sd):
    ear = ear_with(dict.fromkeys(names, sd), COARSE)
    assert not crosses_itself(ear)
    assert sharpest_fold_degrees(ear) < 135


def test_opposite_traits_undo_each_other():
    back = TraitWarp(dict.fromkeys(TRAITS, -3)).apply(ear_with(dict.fromkeys(TRAITS, 3), COARSE))
    assert np.abs(back.vertices - typical_ear(COARSE).vertices).max() < 0.05


@pytest.mark.parametrize(
    ("traits", "edge_mm", "message"),
    [({"colour": 1}, 2, "no trait 'colour'"), ({"width": np.nan}, 2, "finite"), ({}, 0, "edge"), ({}, 9, "edge")],
)
def test_bad_arguments_are_named(traits, edge_mm, message):
    with pytest.raises(InputError, match=message):
        ear_with(traits, edge_mm)


def test_each_person_has_two_similar_mirrored_ears(ears):
    assert [ear.id for ear in ears[:3]] == ["person00_L", "person00_R", "person01_L"]
    assert [ear.pose.mirrors for ear in ears] == [ear.side == "R" for ear in ears]
    traits = np.array([list(ear.traits.values()) for ear in ears])
    gaps, nearest = KDTree(traits).query(traits, k=[2])
    assert [ears[i].person for i in nearest[:, 0]] == [ear.person for ear in ears]
    assert gaps.min() > 0


def test_a_scan_is_its_truth_cropped_and_posed(ears):
    for ear in ears:
        upright = (ear.pose @ Transform.of(ear.size)).inverse().apply(ear.surface)
        gaps, numbers = KDTree(ear_with(ear.traits, COARSE).vertices).query(upright.vertices)
        assert gaps.max() < 1e-9
        assert abs(np.corrcoef(numbers, np.arange(len(numbers)))[0, 1]) < 0.1
        assert is_manifold_disc(ear.surface)
        assert upright.area_vectors[:, 1].sum() > np.pi * 35**2
    assert len({len(ear.surface.vertices) for ear in ears}) > len(ears) / 2


def test_truth_points_are_the_same_places_on_every_scan(ears):
    places = []
    for ear in ears:
        assert distances(ear.points, ear.surface).max() < 1e-9
        upright = (ear.pose @ Transform.of(ear.size)).inverse().apply(ear.points)
        places.append(TraitWarp({name: -sd for name, sd in ear.traits.items()}).apply(upright))
    assert np.ptp(places, axis=0).max() < 0.05
    assert np.ptp(places[0][:, 2]) > 58


def test_a_person_depends_only_on_the_seed(ears):
    for again, ear in zip(draw_ears(2, seed=1, edge_mm=COARSE), ears[:4], strict=True):
        assert np.array_equal(again.surface.vertices, ear.surface.vertices)
        assert np.array_equal(again.surface.faces, ear.surface.faces)
    assert next(draw_ears(1, seed=2, edge_mm=COARSE)).traits != ears[0].traits
    finer = list(draw_ears(1, seed=1, edge_mm=1.5))
    assert finer[1].traits == ears[1].traits
