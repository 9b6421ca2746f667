import numpy as np
import pytest
from references import assert_gradient
from scan_shapes import crown
from scipy.spatial.transform import Rotation

from auricle.align.cells import Cells
from auricle.align.distance import KernelDistance, Measure, oriented_areas
from auricle.align.distribution import GENERATORS, Relief, _pose_cost, align, likeness
from auricle.align.placement import Placement
from auricle.align.search import find_pose
from auricle.core import InputError, Transform
from auricle.synth.ears import typical_ear

TURN = Rotation.from_rotvec([0.1, -0.15, 0.1]).as_matrix()
LINEAR = {
    "rigid": TURN,
    "similarity": 1.12 * TURN,
    "affine": TURN @ [[1.1, 0.08, 0], [0, 0.9, 0.05], [-0.05, 0, 1.03]],
}
WIDTHS = (0.8, 0.4, 0.4)


def relief_of(surface, size=1.0):
    """For a surface whose features are `size` times those of the reference."""
    return Relief.of(Cells.of(surface, 1.5 * size), 10.0 * size)


def error(found, truth, reference):
    """How far the pinna ends from its place, on average, after `truth` and then `found`."""
    centres = reference.cells.centres
    distances = np.linalg.norm((found @ truth).apply(centres) - centres, axis=1)
    return np.average(distances, weights=reference.weights)


@pytest.fixture(scope="module")
def ear():
    return typical_ear(2.0)


@pytest.fixture(scope="module")
def reference(ear):
    return relief_of(ear)


@pytest.mark.parametrize("group", LINEAR)
@pytest.mark.parametrize("distance", [0, 3], ids=["at the start", "away from it"])
def test_the_gradient_of_the_pose_cost_agrees_with_finite_differences(group, distance):
    moving, target = Cells.of(crown(), 4.0), Cells.of(crown(pit=4.0), 4.0).moved(Transform.of(LINEAR["affine"], 1.0))
    goal = Measure(target.centres, oriented_areas(target.area_vectors)[0], 5.0, dtype=np.float64)
    cost = _pose_cost(moving, KernelDistance(oriented_areas, goal, np.linspace(0, 1, len(moving))), group, 20.0)
    parameters = distance * np.random.default_rng(0).normal(size=3 + len(GENERATORS[group]))
    assert_gradient(lambda x: cost(x)[0], parameters, cost(parameters)[1])


@pytest.mark.parametrize("group", LINEAR)
def test_recovers_a_known_map(ear, reference, group):
    truth = Transform.of(LINEAR[group], [3, -2, 2])
    assert error(align(reference.moved(truth), reference, Transform(), WIDTHS, group), truth, reference) < 0.02
    own_cells = relief_of(truth.apply(ear), 1.01 * truth.scale)
    assert error(align(own_cells, reference, Transform(), WIDTHS, group), truth, reference) < 0.5


@pytest.mark.parametrize("group", ["rigid", "similarity"])
def test_stays_in_its_group_when_more_would_fit_better(ear, reference, group):
    found = align(
        relief_of(Transform.of(LINEAR["affine"] * 1.1).apply(ear)), reference, Transform.of(0.9), WIDTHS, group
    )
    np.testing.assert_allclose(np.linalg.svd(found.linear)[1], 1 if group == "rigid" else found.scale)


def test_a_crop_does_not_drag_the_alignment(ear, reference):
    truth = Transform.of(LINEAR["similarity"], [3, -2, 2])
    cropped = ear.subset((ear.face_centres[:, 0] < 12) & (ear.face_centres[:, 2] > -15))
    assert cropped.area < 0.8 * ear.area
    found = align(relief_of(truth.apply(cropped), truth.scale), reference, Transform(), WIDTHS, "similarity")
    assert error(found, truth, reference) < 0.3


def test_likeness_is_a_cosine(reference):
    assert likeness(reference, reference, 0.3) == pytest.approx(1)
    assert likeness(reference.flipped(), reference, 0.3) == pytest.approx(-1)
    assert likeness(reference.moved(Transform.of(shift=1000)), reference, 0.3) == pytest.approx(0, abs=0.01)


def test_the_pinna_outweighs_the_scalp(reference):
    from_canal = np.linalg.norm(reference.cells.centres, axis=1)
    scalp = reference.cells.depths < 3
    assert np.median(reference.weights[from_canal < 15]) > 5 * np.median(reference.weights[scalp])


@pytest.mark.parametrize(("seed", "size"), [(0, 1.0), (1, 0.75), (2, 1.3)])
def test_the_search_finds_any_pose_and_size(ear, reference, seed, size):
    random = np.random.default_rng(seed)
    truth = Transform.of(size * Rotation.from_quat(random.normal(size=4)).as_matrix(), random.normal(0, 1e4, 3))
    found, score = find_pose(relief_of(truth.apply(ear), size), reference)
    assert error(found, truth, reference) < 0.2
    assert score > 0.95


def test_the_search_never_mirrors(ear, reference):
    found, score = find_pose(relief_of(Transform.mirror().apply(ear)), reference)
    assert not found.mirrors
    assert score < 0.8


def test_an_unknown_group_is_refused():
    with pytest.raises(InputError, match="rigid, similarity or affine"):
        Placement("projective")
