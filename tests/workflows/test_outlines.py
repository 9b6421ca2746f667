import numpy as np
import pyefd
import pytest
from plane_shapes import bean, gap, outline_through, population, scrambled
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist, squareform

from auricle.core import InputError, Outline, Surface
from auricle.io.outlines import read_outlines, write_outline, write_outline_table
from auricle.io.tables import read_table
from auricle.stats.agreement import adjusted_rand
from auricle.workflows.describe import describe, space_for
from auricle.workflows.outlines import outline_scores, outlines
from auricle.workflows.shapes import sample, shape

FAMILIES = [{2: 0.3, 3: 0.1}, {2: 0.05j, 3: 0.2}, {4: 0.15, 5: 0.05}]
CHIRAL = [{2: 0.3, 3: 0.05 + 0.12j, 4: 0.1j}]


def named(shapes, seed=0):
    random = np.random.default_rng(seed)
    return {f"s{row:02d}": scrambled(each, random, random.uniform(1, 9)) for row, each in enumerate(shapes)}


def mirror_image(outline):
    return outline_through(outline.points @ [1, -1j])


@pytest.fixture(scope="module", params=[("contour", None), ("zernike", 12), ("solid", 8)], ids=lambda each: each[0])
def run(request, tmp_path_factory):
    folder, (descriptor, order) = tmp_path_factory.mktemp("outlines"), request.param
    write_outline_table(folder / "in" / "all.csv", named(population(FAMILIES, 6, 0.01)))
    (folder / "in" / "broken.png").write_text("no picture")
    (folder / "table.csv").write_text(
        "id,family\n" + "".join(f"s{row:02d}.png,{'abc'[row // 6]}\n" for row in range(18))
    )
    options = {"table": folder / "table.csv", "descriptor": descriptor, "order": order, "clusters": 3}
    return folder / "out", outlines(folder / "in", folder / "out", **options)


def test_planted_families_are_found_and_a_broken_file_stops_nothing(run):
    out, result = run
    assert adjusted_rand(result.statistics.clustering.labels, np.arange(18) // 6) == 1
    assert next(test for test in result.statistics.tests if test.column == "family").significant
    rows = read_table(out / "scans.csv")
    assert rows["broken"]["status"] == "failed" and "damaged" in rows["broken"]["reason"]
    assert rows["s17"]["status"] == "ok" and rows["s17"]["family"] == "c"
    assert np.array_equal(read_outlines(out)["s03"].points, result.aligned["s03"].points)
    assert "s03" in (out / "report.html").read_text(encoding="utf-8")


def test_a_stored_model_scores_an_outline_in_a_new_pose_as_it_did(run, tmp_path):
    out, result = run
    for name, outline in named(population(FAMILIES, 6, 0.01), seed=5).items():
        write_outline(tmp_path / f"{name}.csv", outline)
    together, saved = outline_scores(out, tmp_path), read_table(out / "scores.csv")
    for name in result.aligned:
        assert together[name] == pytest.approx(np.array(list(saved[name].values()), dtype=float), abs=1e-6)
    assert outline_scores(out, tmp_path / "s07.csv")["s07"] == pytest.approx(together["s07"])


def test_modes_and_samples_are_written_as_outlines(run, tmp_path):
    out, result = run
    assert gap(result.model.shape(result.specimens[0].scores), result.aligned["s00"]) < 0.06
    found = shape(out, tmp_path / "wide.csv", mode=1, sd=1)
    assert np.array_equal(read_outlines(tmp_path / "wide.csv")["wide"].points, found.points)
    drawn = sample(out, tmp_path / "samples", count=2)
    assert np.array_equal(read_outlines(tmp_path / "samples" / "samples.csv")["sample002"].points, drawn[1].points)
    with pytest.raises(InputError, match=r"\.csv or \.svg"):
        shape(out, tmp_path / "wide.ply", mode=1, sd=1)
    with pytest.raises(InputError, match="belongs to the results"):
        shape(out, out / "outlines.csv", mode=1, sd=1)


def test_poses_and_the_order_of_the_outlines_leave_the_variances_alone():
    shapes = population(FAMILIES, 2, 0.02)
    first, second = outlines(named(shapes)), outlines(named(shapes[::-1], seed=1))
    assert second.model.variances == pytest.approx(first.model.variances, rel=1e-4)


def test_without_scaling_size_is_a_mode():
    result = outlines({str(size): Outline(bean().points * size) for size in (10, 20, 30)}, scale=False)
    assert result.model.mode_count == 1
    assert result.model.shape().area == pytest.approx(400 * bean().area, rel=1e-3)
    assert outline_scores(result.model, {"new": Outline(bean().points * 20 + 7)})["new"] == pytest.approx(0, abs=1e-6)


def test_right_ones_are_mirrored_unless_they_were_already():
    shapes = population(CHIRAL, 10, 0.01)
    as_left = {f"p{row}_{'LR'[row % 2]}": outline for row, outline in enumerate(shapes)}
    as_seen = {name: mirror_image(each) if "R" in name else each for name, each in as_left.items()}
    plain, sided = outlines(as_left), outlines(as_seen)
    assert [each.mirrored for each in sided.specimens] == [False, True] * 5
    assert not any(each.mirrored for each in plain.specimens)
    assert sided.model.variances == pytest.approx(plain.model.variances)
    for scores in outline_scores(sided.model, {"new_R": as_seen["p1_R"], "unnamed": as_seen["p1_R"]}).values():
        assert scores == pytest.approx(sided.specimens[1].scores)
    mislabelled = outlines(as_seen | {"p0_L": mirror_image(shapes[0])})
    assert [each.status for each in mislabelled.specimens] == ["doubtful"] + ["ok"] * 9
    assert mislabelled.model.variances == pytest.approx(plain.model.variances)


def test_inputs_are_never_replaced(tmp_path):
    write_outline_table(tmp_path / "outlines.csv", named(population(FAMILIES, 1, 0.01)))
    before = (tmp_path / "outlines.csv").read_bytes()
    for given, cause in ((tmp_path, "is searched for outline files"), (tmp_path / "outlines.csv", "is an input")):
        with pytest.raises(InputError, match=cause):
            outlines(given, tmp_path)
    assert (tmp_path / "outlines.csv").read_bytes() == before


def test_what_cannot_be_modelled_is_refused():
    with pytest.raises(InputError, match="at least two"):
        outlines({"one": bean()})
    with pytest.raises(InputError, match="all the same"):
        outlines(named([bean(), bean()]))
    with pytest.raises(InputError, match="one of contour, zernike, solid"):
        space_for("tube", [bean()])
    with pytest.raises(InputError, match="must be an Outline"):
        outlines({"one": bean(), "two": bean().points})


def test_surfaces_that_share_a_mesh_are_described_by_their_vertices():
    corners = np.vstack([np.eye(3), -np.eye(3)])
    faces = ConvexHull(corners).simplices
    shapes = {str(size): Surface(corners * size, faces) for size in (1, 2, 3)}
    model, vectors, statistics = describe(shapes, "surface")
    assert model.variances == pytest.approx([1]) and vectors.shape == (3, 18) and statistics.ids == ("1", "2", "3")
    with pytest.raises(InputError, match="share one mesh"):
        describe(shapes | {"other": Surface(corners, faces[::-1])}, "surface")
    with pytest.raises(InputError, match="sheet: it is flat"):
        describe(shapes | {"sheet": Surface(np.eye(3), [[0, 1, 2]])}, "solid", order=2)
    with pytest.raises(InputError, match="all outlines or all surfaces"):
        describe(shapes | {"flat": bean()}, "solid")


def test_bottles_stand_upright_and_are_classified_as_well_as_by_pyefd(data):
    bottles = read_outlines(data / "outlines" / "bottles.csv")
    groups = read_table(data / "outlines" / "bottles_groups.csv")
    types = np.array([groups[name]["type"] for name in bottles])

    def right_by_nearest_other(features):
        return (types[(squareform(pdist(features)) + np.diag([np.inf] * len(types))).argmin(axis=1)] == types).sum()

    closed = [np.vstack([each.points, each.points[:1]]) for each in bottles.values()]
    theirs = [pyefd.elliptic_fourier_descriptors(points, 20, normalize=True).ravel() for points in closed]
    assert right_by_nearest_other(outlines(named(bottles.values())).vectors) >= right_by_nearest_other(theirs)
    for name, aligned in outlines(bottles).aligned.items():
        assert np.corrcoef(aligned.points[:, 1], bottles[name].points[:, 1])[0, 1] > 0.999
