import pickle
from dataclasses import replace

import numpy as np
import pytest
from references import kernel_matrix
from scan_shapes import crown

from auricle.align.placement import Placement
from auricle.core import InputError
from auricle.correspondence.sliding import Guide
from auricle.lddmm.matching import MatchOptions
from auricle.lddmm.space import MomentumSpace
from auricle.model.shape_model import MODEL_FILE, ShapeModel

# None of these is a default, so that a field which is not stored shows.
OPTIONS = MatchOptions(
    kernel_width=12.0,
    kernel="gaussian",
    gamma=1e-4,
    data_term="varifolds",
    control_spacing=0.7,
    cell_spacing=0.2,
    iterations=30,
)
PLACEMENT = Placement("affine", mirror=False)

# Once files are in users' hands, a change to this list needs a new format version.
VERSION_1 = {
    "controls",
    "format_version",
    "guide.examples",
    "guide.nodes",
    "method",
    "options.cell_spacing",
    "options.control_spacing",
    "options.data_term",
    "options.gamma",
    "options.iterations",
    "options.kernel",
    "options.kernel_width",
    "outlier_distance",
    "pca.mean",
    "pca.modes",
    "pca.total_variance",
    "pca.variances",
    "placement.group",
    "placement.mirror",
    "skin.area_vectors",
    "skin.centres",
    "skin.depths",
    "skin.spacing",
    "template.faces",
    "template.vertices",
}


@pytest.fixture(scope="module")
def space():
    nodes = crown().vertices[::9]
    return replace(
        MomentumSpace.on(crown(), OPTIONS),
        guide=Guide(nodes, np.random.default_rng(1).normal(0, 0.1, (2, *nodes.shape))),
    )


@pytest.fixture(scope="module")
def vectors(space):
    return np.random.default_rng(0).normal(0.1, 0.6, (6, space.controls.size))


@pytest.fixture(scope="module")
def model(space, vectors):
    return ShapeModel.of(space, vectors, PLACEMENT)


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / MODEL_FILE)
    return tmp_path / MODEL_FILE


def entries(path):
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)


def scores_of(shapes, model):
    vectors = np.array([shape.deformation.momenta.ravel() for shape in shapes])
    return model.pca.scores(vectors, model.representation.metric)


@pytest.mark.parametrize("name", ["cauchy", "gaussian"])
def test_the_modes_are_orthonormal_under_the_kernel(space, vectors, name):
    modes = ShapeModel.of(replace(space, options=replace(OPTIONS, kernel=name)), vectors, PLACEMENT).pca.modes
    matrix = np.kron(kernel_matrix(space.controls, space.controls, name, 12.0), np.eye(3))
    np.testing.assert_allclose(modes @ matrix @ modes.T, np.eye(5), atol=1e-5)


def test_all_modes_rebuild_each_shape(model, space, vectors):
    for scores, vector in zip(model.pca.scores(vectors, space.metric), vectors, strict=True):
        expected = space.decode(vector).surface.vertices
        assert np.abs(expected - model.template.vertices).max() > 1
        np.testing.assert_allclose(model.shape(scores).surface.vertices, expected, atol=1e-4)


def test_no_scores_give_the_mean(model, vectors):
    np.testing.assert_allclose(model.shape().deformation.momenta.ravel(), vectors.mean(axis=0))


@pytest.mark.parametrize(("number", "sd"), [(1, 2.0), (3, -1.5), (5, 1.0)])
def test_a_mode_is_numbered_from_one_and_measured_in_deviations(model, space, vectors, number, sd):
    sds = model.pca.scores(vectors, space.metric).std(axis=0, ddof=1)
    found = scores_of([model.mode(number, sd)], model)[0]
    np.testing.assert_allclose(found / sds, sd * np.eye(5)[number - 1], atol=1e-9)


def test_samples_have_the_populations_mean_and_variances(model):
    standard = scores_of(model.sample(3000), model) / np.sqrt(model.variances)
    np.testing.assert_allclose(standard.mean(axis=0), 0, atol=0.07)
    np.testing.assert_allclose(np.cov(standard.T), np.eye(5), atol=0.1)


def test_samples_follow_the_seed(model):
    few, more, other = (scores_of(model.sample(count, seed), model) for count, seed in [(2, 7), (4, 7), (2, 8)])
    np.testing.assert_allclose(few, more[:2])
    assert not np.isclose(few, other).any()
    assert model.sample(0) == []


def test_a_truncated_model_keeps_the_first_modes_and_only_those(model):
    short = model.truncate(2)
    assert (short.mode_count, model.mode_count) == (2, 5)
    np.testing.assert_array_equal(short.mode(2, 1).surface.vertices, model.mode(2, 1).surface.vertices)
    np.testing.assert_array_equal(short.pca.shares, model.pca.shares[:2])
    np.testing.assert_allclose(scores_of(short.sample(3), model)[:, 2:], 0, atol=1e-9)


def test_a_wild_shape_is_the_only_outlier(space, vectors):
    vectors = np.vstack([vectors, -vectors, 6 * vectors[:1]])
    model = ShapeModel.of(space, vectors, PLACEMENT)
    assert np.flatnonzero(model.pca.distances(vectors, space.metric) > model.outlier_distance).tolist() == [12]


@pytest.mark.parametrize(
    ("verb", "arguments", "message"),
    [
        ("mode", (0, 1), "no mode 0"),
        ("mode", (6, 1), "modes 1 to 5"),
        ("mode", (1, np.nan), "finite"),
        ("truncate", (0,), "no mode 0"),
        ("truncate", (6,), "modes 1 to 5"),
        ("shape", ([0] * 6,), "at most 5"),
        ("shape", ([[1, 2]],), "at most 5"),
        ("sample", (-1,), "negative"),
        ("sample", (1, -1), "negative"),
        ("sample", (10**30,), "over 1,000,000"),
    ],
)
def test_impossible_requests_are_refused(model, verb, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(model, verb)(*arguments)


def test_shapes_that_are_all_the_same_make_no_model(space, vectors):
    with pytest.raises(InputError, match="no variation"):
        ShapeModel.of(space, vectors[[0, 0, 0]], PLACEMENT)


@pytest.mark.parametrize("way", ["file", "folder", "pickle"])
def test_a_model_comes_back_with_every_bit(model, path, way):
    if way == "pickle":
        loaded = pickle.loads(pickle.dumps(model))
    else:
        loaded = ShapeModel.load(path if way == "file" else str(path.parent))
    assert (loaded.representation.options, loaded.placement) == (OPTIONS, PLACEMENT)
    assert loaded.outlier_distance == model.outlier_distance
    np.testing.assert_array_equal(loaded.pca.shares, model.pca.shares)
    np.testing.assert_array_equal(loaded.representation.guide.examples, model.representation.guide.examples)
    for found, expected in zip(loaded.sample(2), model.sample(2), strict=True):
        np.testing.assert_array_equal(found.surface.vertices, expected.surface.vertices)
        np.testing.assert_array_equal(found.surface.faces, expected.surface.faces)


def test_the_file_is_plain_arrays_with_known_names_and_no_other_text(path):
    arrays = entries(path)
    assert arrays["format_version"] == 1
    assert set(arrays) == VERSION_1
    texts = [array.tolist() for array in arrays.values() if array.dtype.kind not in "fiub"]
    assert sorted(texts) == ["affine", "gaussian", "lddmm", "varifolds"]
    assert path.parent.name.encode() not in path.read_bytes()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2}, "format version 2.*upgrade"),
        ({"method": "splines"}, "does not know its method, 'splines'"),
        ({"pca.variances": np.ones(4)}, "differ in size"),
        ({"options.kernel_width": -1.0}, "positive length"),
        ({"placement.group": "projective"}, "placement.group"),
        ({"method": np.array([print])}, "damaged"),
    ],
    ids=["newer", "method", "modes", "width", "group", "pickled"],
)
def test_a_file_with_other_contents_is_refused_by_name(path, changes, message):
    np.savez(path, **entries(path) | changes)
    with pytest.raises(InputError, match=f"{MODEL_FILE}.*{message}"):
        ShapeModel.load(path)


def test_no_entry_can_be_lost_unnoticed(path):
    arrays = entries(path)
    for lost in arrays.keys() - {"format_version"}:
        np.savez(path, **{name: array for name, array in arrays.items() if name != lost})
        with pytest.raises(InputError, match=f"{lost} is missing"):
            ShapeModel.load(path)


@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_a_truncated_file_is_refused(path, share):
    whole = path.read_bytes()
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(InputError, match=f"{MODEL_FILE} is damaged"):
        ShapeModel.load(path)


def test_foreign_and_absent_files_are_refused(tmp_path):
    np.savez(tmp_path / "other.npz", vertices=np.zeros((3, 3)))
    with pytest.raises(InputError, match=r"other\.npz is not an auricle model"):
        ShapeModel.load(tmp_path / "other.npz")
    with pytest.raises(InputError, match=f"{MODEL_FILE} cannot be read"):
        ShapeModel.load(tmp_path)
