import tracemalloc

import numpy as np
import pytest
from plain_shapes import ellipsoid
from scipy import stats
from scipy.spatial import KDTree

from auricle.align.generalised import procrustes
from auricle.align.placement import Placement
from auricle.core import InputError, Landmarks, Surface
from auricle.io.archives import read_arrays, write_arrays
from auricle.io.landmarks import read_landmarks
from auricle.io.meshes import read_surface
from auricle.io.tables import read_rows, read_table
from auricle.model.landmark_space import LandmarkSpace
from auricle.model.shape_model import ShapeModel
from auricle.model.solid_space import SolidSpace
from auricle.model.statistics import read_statistics
from auricle.model.vertex_space import VertexSpace
from auricle.stats.agreement import adjusted_rand
from auricle.stats.pca import Pca
from auricle.workflows.file_set import FileSet
from auricle.workflows.statistics import analyse
from auricle.workflows.statistics_files import STATISTICS_OUTPUTS, write_statistics

CORNERS = np.array([[0, 0, 0], [30, 0, 0], [0, 20, 0], [0, 0, 5.0]])
MESH = VertexSpace.on(Surface(CORNERS, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]), Landmarks(CORNERS), 10.0)
MARKS = LandmarkSpace(Landmarks(CORNERS, tuple("abcd")), CORNERS, CORNERS, scale=False)
SIDES_OF_MODES = ("_minus_mode1", "_minus_mode2", "_plus_mode1", "_plus_mode2")


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 12))


def run(vectors, columns=None, *, space=MARKS, people=None, sizes=None, **options):
    model, ids = ShapeModel.of(space, vectors, Placement()), [f"s{row:05}" for row in range(len(vectors))]
    columns = {name: [str(cell) for cell in cells] for name, cells in (columns or {}).items()}
    return model, analyse(model, vectors, ids, people or [""] * len(ids), columns, sizes, **options)


def kinds(found):
    return [test.kind for test in found.tests]


def two_clusters():
    return noise(20) + np.repeat([0, 9], [12, 8])[:, None]


def test_the_apes_differ_in_shape_and_size(data):
    specimens = read_landmarks(data / "landmarks/apes.csv")
    table = read_table(data / "landmarks/apes_groups.csv")
    groups = np.array([table[name]["group"] for name in specimens])
    fit = procrustes([each.points for each in specimens.values()])
    space = LandmarkSpace(Landmarks(fit.mean), fit.pole, fit.mean)
    _, found = run(space.vectors(fit), {"group": groups}, space=space, sizes=fit.sizes)

    assert kinds(found) == ["allometry", "groups", *["pair"] * 15, "size"]
    allometry, overall, *pairs, size = found.tests
    assert (allometry.p, overall.p, size.p) == (0.001, 0.001, 0.001)
    assert all(pair.significant for pair in pairs if pair.first[:-1] != pair.second[:-1])
    assert all(pair.corrected_p >= pair.p for pair in pairs) and pairs[0].corrected_p == pytest.approx(0.015)
    assert "3 separate clusters" in found.clustering.statement and found.clustering.distinct
    assert adjusted_rand(found.clustering.labels, [group[:-1] for group in groups]) > 0.9  # the species
    design = np.column_stack([np.ones(len(groups)), np.log(fit.sizes)])
    assert allometry.residual_ss == pytest.approx(np.linalg.lstsq(design, fit.tangent)[1].sum())
    assert size.f == pytest.approx(stats.f_oneway(*(design[groups == name, 1] for name in set(groups))).statistic)


def test_tests_use_the_models_inner_product_and_every_mode():
    vectors, second = noise(12), np.arange(12) % 3 == 0
    model = ShapeModel.of(MESH, vectors, Placement())
    ids = list("abcdefghijkl")
    found = analyse(model, vectors, ids, ids, {"g": ["b" if flag else "a" for flag in second]}, None)
    gap = vectors[second].mean(axis=0) - vectors[~second].mean(axis=0)
    (test,), (difference,) = found.tests, found.maps
    assert (test.first, test.second) == ("a", "b")
    assert test.distance**2 == pytest.approx(gap**2 @ MESH.weights.repeat(3))
    assert test.ss == pytest.approx(test.distance**2 * 4 * 8 / 12)
    np.testing.assert_allclose(difference.offsets.ravel(), gap)
    np.testing.assert_allclose(found.points, CORNERS + vectors.mean(axis=0).reshape(4, 3))


def test_people_are_permuted_whole_and_sides_within_them():
    vectors = noise(6).repeat(2, axis=0) + 0.01 * noise(12, seed=1) + [[0], [0.1]] * 6
    people = list("aabbccddeeff")
    _, found = run(vectors, {"sex": "ffffffmmmmmm", "side": "LR" * 6, "name": people}, people=people)
    sex, side = found.tests
    assert (sex.permuted, sex.people, sex.shapes) == ("people", 6, 12)
    assert "too few people" in sex.remark
    assert (side.permuted, side.remark) == ("within people", "")
    assert side.p == pytest.approx(2 / 64, abs=0.015)
    assert "The groups of name were not tested: each has only one person." in found.notes


@pytest.mark.parametrize(
    ("cells", "expected", "shapes", "note"),
    [
        (["0", "1", "1.0"] * 4, ["groups"], 12, ""),
        (["0", "1", "2"] * 4, ["groups", "pair", "pair", "pair", "covariate"], 12, "codes or amounts"),
        (["0,5", "1.5", "2"] * 4, ["covariate"], 12, ""),
        ([*range(30, 40), "NA", ""], ["covariate"], 10, "leave out 2 of the 12"),
        ([*range(30, 41), "45y"], ["covariate"], 11, "no number (45y)"),
        (["1", "control"] * 6, ["groups"], 12, ""),
        (["EU", "NA"] * 6, ["groups"], 12, ""),
        (["f", "m", "NA"] * 4, ["groups"], 8, "no group (NA)"),
        (["a"] * 6 + ["b"] * 5 + ["B"], ["groups", "pair"], 12, "capitals"),
        (["a"] * 12, [], 0, "only one"),
        (list("abcdefghijkl"), [], 0, "only one shape"),
        ([""] * 12, [], 0, ""),
    ],
)
def test_what_a_column_is_taken_for(cells, expected, shapes, note):
    _, found = run(noise(12), {"column": cells})
    assert kinds(found) == expected
    assert not expected or found.tests[0].shapes == shapes
    assert note in " ".join(found.notes) and bool(note) == bool(found.notes)


@pytest.mark.parametrize("count", [2, 3])
def test_a_tiny_population_gives_no_finding_and_no_error(tmp_path, count):
    model, found = run(noise(count), {"g": "aba"[:count], "x": [1.5, 2, 4][:count]}, sizes=np.arange(1.0, count + 1))
    write_statistics(tmp_path, model, found)
    assert read_statistics(tmp_path).clustering is None
    assert len(found.tests) == (4 if count == 3 else 0)
    assert not any(test.significant or not test.remark for test in found.tests)
    with pytest.raises(InputError, match="clusters, not 4"):
        run(noise(count), clusters=4)


def test_shapes_of_one_size_have_no_test_of_size():
    _, found = run(noise(12), {"g": "ab" * 6}, sizes=1 + 1e-6 * noise(1)[0])
    assert kinds(found) == ["groups"]


def test_the_order_of_the_shapes_changes_nothing():
    vectors, ids, groups = noise(15), np.array(list("abcdefghijklmno")), np.array(list("xyz" * 5))
    model, order = ShapeModel.of(MARKS, vectors, Placement()), np.random.default_rng(0).permutation(15)
    one, other = (
        analyse(model, vectors[rows], ids[rows].tolist(), ids[rows].tolist(), {"g": groups[rows].tolist()}, None)
        for rows in (np.arange(15), order)
    )
    assert one.tests == other.tests
    np.testing.assert_array_equal(one.clustering.labels[order], other.clustering.labels)


def test_each_cluster_has_its_own_mean_modes_and_nearest_member():
    vectors = two_clusters()
    _, found = run(vectors, space=MESH)
    assert found.clustering.distinct and "2 separate clusters" in found.clustering.statement
    for cluster, rows in zip(found.clusters, (np.arange(12), np.arange(12, 20)), strict=True):
        own = Pca.of(vectors[rows], MESH.metric)
        np.testing.assert_allclose(cluster.pca.mean, own.mean)
        np.testing.assert_allclose(cluster.pca.modes[:3], own.modes[:3], atol=1e-8)
        np.testing.assert_allclose(cluster.pca.shares[:3], own.shares[:3])
        assert cluster.nearest == found.ids[rows[own.distances(vectors[rows], MESH.metric).argmin()]]


def test_slices_are_called_slices():
    for vectors, count in ((noise(40), None), (noise(40), 3), (two_clusters(), 4)):
        clustering = run(vectors, clusters=count)[1].clustering
        assert not clustering.distinct and "only slices" in clustering.statement
        assert clustering.labels.max() == (count or 2)


def test_an_outlier_does_not_merge_real_clusters():
    clustering = run(np.vstack([two_clusters(), 200 * noise(1, seed=5)]))[1].clustering
    assert clustering.labels.tolist() == [1] * 12 + [2] * 8 + [3]
    assert "outliers" in clustering.statement


def test_the_files_read_back_and_a_later_run_leaves_none_stale(tmp_path):
    def write(*results):
        with FileSet(tmp_path, "fit", STATISTICS_OUTPUTS, keep=False).staged() as stage:
            write_statistics(stage, *results)

    vectors = two_clusters()
    model, found = run(vectors, {"=g": ["<b>", "=1"] * 10}, space=MESH, clusters=3)
    write(model, found)
    assert {*tmp_path.glob("[!.]*.*"), *tmp_path.glob("clusters/*")} == {
        path for pattern in STATISTICS_OUTPUTS for path in tmp_path.glob(pattern)
    }
    back = read_statistics(tmp_path)
    assert (back.tests, back.ids, back.notes) == (found.tests, found.ids, found.notes)
    np.testing.assert_array_equal(back.maps[0].p, found.maps[0].p)
    assert "'=g,groups,<b>,'=1" in (tmp_path / "tests.csv").read_text()
    members = [row["cluster"] == "1" for row in read_table(tmp_path / "clusters.csv").values()]
    mean = CORNERS + vectors[members].mean(axis=0).reshape(4, 3)
    np.testing.assert_allclose(read_surface(tmp_path / "clusters/mean_1.ply").vertices, mean, atol=1e-5)
    np.testing.assert_allclose(ShapeModel.load(tmp_path / "clusters/model_1.npz").shape().surface.vertices, mean)

    (tmp_path / "clusters/mine.txt").write_text("keep")
    write(*run(vectors, {"g": "ab" * 10}))
    assert sorted(path.stem for path in (tmp_path / "clusters").iterdir()) == [
        *(f"mean_{number}{end}" for number in "12" for end in ("", *SIDES_OF_MODES)),
        *("mine", "model_1", "model_2", "modes", "summary"),
    ]
    (second,) = read_landmarks(tmp_path / "clusters/mean_2.csv").values()
    np.testing.assert_allclose(second.points.ravel(), vectors[12:].mean(axis=0))
    assert [row["point"] for _, row in read_rows(tmp_path / "differences.csv", ["point"])] == list("abcd")

    write(*run(noise(3)))
    assert {path.name for path in tmp_path.rglob("[!.]*.*")} == {
        "fit.sha256",
        "statistics.npz",
        "tests.csv",
        "mine.txt",
    }


def test_a_clusters_shapes_lie_one_standard_deviation_from_its_mean(tmp_path):
    vectors = two_clusters()
    write_statistics(tmp_path, *run(vectors))
    _, lengths, axes = np.linalg.svd(vectors[:12] - vectors[:12].mean(axis=0))
    for mode in (1, 2):
        (minus,), (plus,) = (
            read_landmarks(tmp_path / f"clusters/mean_1_{side}_mode{mode}.csv").values() for side in ("minus", "plus")
        )
        np.testing.assert_allclose((plus.points + minus.points).ravel() / 2, vectors[:12].mean(axis=0))
        step = (plus.points - minus.points).ravel() / 2
        assert (np.linalg.norm(step), abs(step @ axes[mode - 1])) == pytest.approx([lengths[mode - 1] / 11**0.5] * 2)
    assert [row["stability"] for _, row in read_rows(tmp_path / "clusters/summary.csv", ["cluster"])] == ["1.0"] * 2


def test_statistics_from_before_stability_still_open(tmp_path):
    path = tmp_path / "statistics.npz"
    run(two_clusters())[1].save(path)
    assert read_statistics(tmp_path).clustering.stability == read_statistics(tmp_path).clusters[0].stability == 1
    write_arrays(path, {name: array for name, array in read_arrays(path).items() if "stabilit" not in name})
    older = read_statistics(tmp_path)
    assert older.clustering.stability is None and [each.stability for each in older.clusters] == [None, None]


def test_a_solids_map_has_few_points_and_marks_where_the_groups_differ():
    shapes = [ellipsoid([10 + 3 * (row % 2), 8, 6] + 0.05 * noise(8)[row, :3], subdivisions=2) for row in range(8)]
    space = SolidSpace.around(shapes, 4)
    _, found = run(np.array([space.encode(shape) for shape in shapes]), {"g": "ab" * 4}, space=space)
    assert 400 < len(found.points) <= 1000 < len(space.template.vertices)
    ends = KDTree(found.points).query([[12, 0, 0], [-12, 0, 0], [0, 0, 6.0]])[1]
    np.testing.assert_allclose(found.maps[0].offsets[ends], [[3, 0, 0], [-3, 0, 0], [0, 0, 0]], atol=0.5)


def test_many_specimens_need_no_square_matrix():
    tracemalloc.start()
    try:
        run(noise(6000), {"g": "ab" * 3000})
        assert tracemalloc.get_traced_memory()[1] < 6000**2 * 8 / 4
    finally:
        tracemalloc.stop()
