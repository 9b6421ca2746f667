import numpy as np
import pytest
from specimens import named, posed, shapes

from auricle.align.generalised import centroid_size, mirrored, procrustes
from auricle.core import InputError, Landmarks
from auricle.io.landmarks import read_landmarks, write_landmark_table
from auricle.io.tables import read_rows, read_table, write_table
from auricle.model.shape_model import ShapeModel
from auricle.workflows.landmarks import landmarks
from auricle.workflows.project import project

POINTS = posed(shapes())


def troubled(result):
    return {each.id: f"{each.status}: {each.reason}" for each in result.specimens if each.status != "ok"}


def sides(folder, labels):
    write_table(folder / "sides.csv", ["id", "side"], zip(named(POINTS), labels, strict=True))
    return folder / "sides.csv"


def flipped(rows):
    points = POINTS.copy()
    points[rows] = mirrored(points[rows])
    return named(points)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def plain():
    return landmarks(named(POINTS))


def test_gorillas_give_the_published_figures(data):
    result = landmarks(data / "landmarks/gorilla_female.csv")
    np.testing.assert_allclose(100 * result.model.pca.shares[:3], [34.8, 22.9, 11.3], atol=0.2)
    assert round(result.procrustes.rms_distance, 4) == 0.0437
    assert result.model.mode_count == 2 * 8 - 4
    assert not troubled(result)


def test_ape_groups_differ(data, tmp_path):
    landmarks(data / "landmarks/apes.csv", tmp_path, table=data / "landmarks/apes_groups.csv")
    tests = [row for _, row in read_rows(tmp_path / "tests.csv", ["p"]) if "group" in row.values()]
    assert tests and float(tests[0]["p"]) < 0.002


@pytest.mark.parametrize("options", [{}, {"scale": False}, {"reference": "s03"}, {"reflect": True}])
def test_a_stored_model_scores_a_specimen_in_any_pose_as_it_did_in_the_run(tmp_path, options):
    points = POINTS.copy()
    points[2, 4] = np.nan
    result = landmarks(named(points), **options)
    result.model.save(tmp_path / "model.npz")
    model = ShapeModel.load(tmp_path)
    moved = posed(mirrored(points) if "reflect" in options else points, seed=5, resize="scale" not in options)
    for own, specimen, aligned in zip(moved, result.specimens, result.procrustes.aligned, strict=True):
        scores = model.scores(Landmarks(own[::-1], model.template.names[::-1]))
        np.testing.assert_allclose(scores, specimen.scores, atol=1e-8)
        np.testing.assert_allclose(model.shape(scores).points, aligned, atol=1e-6)
    assert result.specimens[2].remarks == ("missing and estimated: 5",)


def test_a_specimen_that_does_not_suit_the_model_is_refused(plain):
    for shape, cause in (
        (Landmarks(POINTS[0, :, :2]), "2D"),
        (Landmarks(POINTS[0, :8]), "it has 8 landmarks and the others 9"),
        (Landmarks(POINTS[0, :8], tuple("21345678")), "no landmark named '9'"),
        (Landmarks(POINTS[0] * np.nan), "at least 3"),
    ):
        with pytest.raises(InputError, match=cause):
            plain.model.scores(shape)


@pytest.mark.parametrize(
    ("factors", "cause"),
    [(0, "one place"), ([1, 0, 0], "one line"), ([1, 1, 0], "one plane"), ([[1]] * 4 + [[np.nan]] * 5, "4 of the 9")],
)
def test_a_degenerate_specimen_fails_alone(plain, factors, cause):
    bad = Landmarks(posed(POINTS[:1] * factors)[0])
    result = landmarks({"bad": bad} | named(POINTS))
    assert list(troubled(result)) == ["bad"] and result.specimens[0].status == "failed"
    assert cause in result.specimens[0].reason
    np.testing.assert_allclose(result.model.variances, plain.model.variances)
    with pytest.raises(InputError, match=f"(?s)two usable.*bad: .*{cause}"):
        landmarks({"bad": bad, "good": Landmarks(POINTS[0])})


def test_slips_are_named():
    points = POINTS.copy()
    points[3, [1, 6]] = points[3, [6, 1]]
    points[8, 2] = points[8, 7]
    result = landmarks(named(points))
    assert "landmarks 2 and 7 look swapped" in troubled(result)["s03"]
    assert "landmarks 3 and 8 coincide" in troubled(result)["s08"]
    assert [each.id for each in result.specimens if each.outlier] == list(troubled(result)) == ["s03", "s08"]


def test_a_landmark_that_nobody_has_is_left_out(plain, caplog):
    result = landmarks(named(np.concatenate([POINTS, np.full((20, 1, 3), np.nan)], axis=1)))
    np.testing.assert_allclose(result.model.variances, plain.model.variances)
    assert "left out: 10" in caplog.text


def test_one_shape_in_many_poses_gives_no_modes_of_rounding():
    with pytest.raises(InputError, match="all the same"):
        landmarks(named(posed(shapes(noise=0))))


@pytest.mark.parametrize("rows", [slice(0, 14), slice(0, 0)], ids=["as they grew", "mirrored beforehand"])
def test_two_sides_give_the_model_of_one(plain, tmp_path, rows):
    specimens = flipped(rows)
    result = landmarks(specimens, table=sides(tmp_path, "R" * 14 + "L" * 6))
    assert not troubled(result)
    np.testing.assert_allclose(result.model.variances, plain.model.variances)
    np.testing.assert_allclose(result.model.scores(specimens["s00"]), plain.specimens[0].scores, atol=1e-9)


def test_a_mirror_image_that_no_side_explains_is_doubtful(tmp_path):
    assert list(troubled(landmarks(flipped([0, 5])))) == ["s00", "s05"]
    found = troubled(landmarks(flipped([0, 1, 2, 19]), table=sides(tmp_path, "R" * 4 + "L" * 16)))
    assert list(found) == ["s03", "s19"]
    assert "labelled right" in found["s03"] and "looks mirrored" in found["s19"]


def test_a_reference_from_a_file(tmp_path):
    write_landmark_table(tmp_path / "one.csv", {"one": Landmarks(POINTS[3])})
    aligned = landmarks(named(POINTS), reference=tmp_path / "one.csv").procrustes.aligned
    np.testing.assert_allclose(aligned[3] * centroid_size(POINTS[3]), POINTS[3] - POINTS[3].mean(axis=0), atol=1e-6)
    with pytest.raises(InputError, match="mirror image"):
        landmarks(named(POINTS), reference=Landmarks(mirrored(POINTS[3])))
    with pytest.raises(InputError, match="neither"):
        landmarks(named(POINTS), reference="s99")


def test_the_folder_holds_the_results_and_loses_nothing_else(tmp_path):
    source, table = tmp_path / "points.csv", tmp_path / "table.csv"
    write_landmark_table(source, named(POINTS) | {"=dot": Landmarks(np.ones((9, 3)))})
    write_table(table, ["id", "person", "size"], [[name, name[:2], "big"] for name in named(POINTS)])
    inputs = contents(tmp_path)
    landmarks(source, tmp_path, table=table, clusters=2)

    rows, fit = read_table(tmp_path / "scans.csv"), procrustes(POINTS)
    own = ["side", "status", "reason", "person", "size", "distance", "outlier", "remarks"]
    assert list(rows["s11"]) == [*own, "table size"]
    assert (rows["s11"]["person"], rows["s11"]["table size"], rows["=dot"]["status"]) == ("s1", "big", "failed")
    np.testing.assert_allclose([float(rows["s11"][name]) for name in own[4:6]], [fit.sizes[11], fit.distances[11]])
    np.testing.assert_allclose(
        [each.points for each in read_landmarks(tmp_path / "procrustes.csv").values()], fit.aligned
    )
    assert list(read_table(tmp_path / "scores.csv")) == list(named(POINTS))

    before = contents(tmp_path)
    for paths, options in ((tmp_path / "procrustes.csv", {}), (source, {"table": tmp_path / "scans.csv"})):
        with pytest.raises(InputError, match="is an input"):
            landmarks(paths, tmp_path, **options)
    (tmp_path / "modes.csv").write_text("mine")
    with pytest.raises(InputError, match=r"modes\.csv was changed since"):
        landmarks(source, tmp_path)
    assert contents(tmp_path) == before | {tmp_path / "modes.csv": b"mine"}
    assert inputs.items() <= before.items()


def test_new_specimens_are_scored_in_any_pose_and_a_faulty_one_fails_alone(plain, tmp_path):
    new = {
        "moved": Landmarks(posed(POINTS[3:4])[0]),
        "mirrored": Landmarks(mirrored(POINTS[3])),
        "dot": Landmarks(np.ones((9, 3))),
        "short": Landmarks(POINTS[3, :5]),
        "long": Landmarks(np.vstack([POINTS[3], POINTS[4]])),
    }
    found = project(plain.model, new, tmp_path)
    assert [each.status for each in found] == ["ok", "doubtful", "failed", "failed", "failed"]
    assert "it has 18 landmarks" in found[4].reason
    assert "mirrored" in found[1].reason and "one place" in read_table(tmp_path / "scans.csv")["dot"]["reason"]
    saved = read_table(tmp_path / "scores.csv")
    np.testing.assert_allclose(np.array(list(saved["moved"].values()), float), plain.specimens[3].scores, atol=1e-9)


def test_results_do_not_go_where_the_next_run_would_read_them(tmp_path):
    write_landmark_table(tmp_path / "points.csv", named(POINTS))
    with pytest.raises(InputError, match="another output folder"):
        landmarks(tmp_path, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["points.csv"]
