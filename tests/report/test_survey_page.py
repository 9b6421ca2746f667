"""The report on a survey, from a summary of made-up shapes whose answers are known."""

import base64
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from auricle.align.placement import Placement
from auricle.core import InputError, Landmarks, Transform
from auricle.impressions.summary import (
    SUMMARY_FILE,
    Basis,
    Counts,
    Measure,
    Profile,
    Reason,
    Sample,
    SizeSet,
    SizingRule,
    SurveySummary,
    read_summary,
)
from auricle.io.archives import read_arrays, write_arrays
from auricle.mesh.measures import vertex_normals
from auricle.model.shape_model import MODEL_FILE, ShapeModel
from auricle.model.statistics import Cluster, Clustering
from auricle.model.vertex_space import VertexSpace
from auricle.report.light_mesh import CLOUD_POINTS, SCAN_VERTICES, shown_scan
from auricle.report.offsets import Offsets
from auricle.report.survey_report import write_survey_report
from auricle.report.troubles import troubles_section
from auricle.report.two_views import TwoViews
from auricle.stats.pca import Pca
from auricle.synth.impressions import typical_impression

SCRIPT = "</script><script>window.ran=1</script>"
LABELS = np.array([1] * 30 + [2] * 9 + [3])
SWELLING = np.array([0, -0.3, 1.0, 0])[LABELS]  # mm, outward
IDS = (SCRIPT, *(f"scan{number}" for number in range(1, len(LABELS))))


@pytest.fixture(scope="module")
def region():
    return typical_impression(1400)


@pytest.fixture(scope="module")
def vectors(region):
    """The second cluster is fatter than the first, and each shape is sheared a little."""
    shears = np.random.default_rng(0).normal(0, 0.01, (len(LABELS), 3, 3))
    return (SWELLING[:, None, None] * vertex_normals(region) + region.vertices @ shears).reshape(len(LABELS), -1)


@pytest.fixture(scope="module")
def model(region, vectors):
    space = VertexSpace.on(region, Landmarks(region.vertices[::100]), 10.0)
    return ShapeModel.of(space, vectors, Placement(mirror=True))


@pytest.fixture(scope="module")
def bare(region, model, vectors):
    scores = model.pca.scores(vectors, model.representation.metric)
    return SurveySummary(
        Counts(40, 0, 0, 20, 20, 40, 0),
        Basis(region, 0.95, 40, "<i>Anatomy</i> settled the hands.", "surface"),
        Sample(IDS, ("L", "R") * 20, ("ok",) * 40, scores, np.zeros(0, int), None),
    )


@pytest.fixture(scope="module")
def summary(bare, region, model, vectors):
    clustering = Clustering(LABELS, np.ones(40), False, 0.6, 0.01, True, "There are clusters.", stability=0.93)
    clusters = tuple(
        Cluster(number, members, SCRIPT, Pca.of(vectors[number == LABELS], model.representation.metric), stability)
        for number, members, stability in [(1, 750_000, 0.98), (2, 249_999, 0.91), (3, 1, 0.4)]
    )
    swollen = region.vertices + np.array([-1, 0, 1])[:, None, None] * vertex_normals(region)
    dense, away = typical_impression(14_000), Transform.of(shift=[0, 0, 500])
    areas = np.outer([30, 40, 50, 60, 70], [1, 0.9, 0.8, 0.7])
    return replace(
        bare,
        counts=Counts(1_000_000, 1234, 56, 500_000, 501_234, 1_000_000, 77),
        sample=replace(bare.sample, outliers=np.array([39]), clustering=clustering),
        reasons=(Reason("doubtful", "<i>too short", 1234, SCRIPT), Reason("failed", "it is empty", 56, "blank")),
        clusters=clusters,
        measures=(
            Measure("first_bend_angle", 990_000, np.array([20, 30, 35.5, 40, 50])),
            Measure("second_bend_angle", 0, np.full(5, np.nan)),
        ),
        profile=Profile(np.arange(4.0), np.array([1000, 900, 60, 3]), areas, areas / 5, areas / 8),
        sizes=(
            SizeSet(0.4, swollen[1:2], np.array([0.4])),
            SizeSet(0.9, swollen[::2], np.array([0.6, 0.3])),
            SizeSet(0.92, swollen, np.array([0.4, 0.3, 0.22])),
        ),
        sizing=SizingRule(1.0, "An ear fits if it is near."),
        doubtful=(
            shown_scan(SCRIPT, "<i>too short", away.apply(dense.subset(dense.face_centres[:, 1] > -4)), away.inverse()),
            shown_scan("cloud", "side unsure", dense.vertices, Transform()),
            shown_scan("lost", "no pose", away.apply(dense)),
        ),
        outliers=(shown_scan("giant", "far from the mean", dense, Transform.of(1.5)),),
    )


def written(folder, model, summary):
    model.save(folder / MODEL_FILE)
    summary.save(folder / SUMMARY_FILE)
    return write_survey_report(folder)


@pytest.fixture(scope="module")
def report(model, summary, tmp_path_factory):
    return written(tmp_path_factory.mktemp("survey"), model, summary)


@pytest.fixture(scope="module")
def page(visit, report):
    page = visit(report)
    yield page
    assert page.trouble == []


def redness(picture):
    """Of the pixels that are not white."""
    return np.mean((picture[..., 0] - picture[..., 2])[picture.min(axis=2) < 230])


def test_the_summary_counts_the_archive_and_not_the_sample(page):
    text = page.inner_text("#overview").replace("\xa0", " ")
    for phrase in ["1,001,290 scans", "1,234 doubtful", "77 outliers", "3 clusters", "2 sizes\nfor 90 %"]:
        assert phrase in text
    assert "of 40 drawn from all 1,000,000" in page.inner_text("#scores")


def test_users_text_stays_text(page):
    assert page.locator("#troubles figcaption b").first.text_content() == SCRIPT
    assert page.locator("main i").count() == 0
    assert page.evaluate("window.ran") is None


def test_each_cluster_has_its_stability_and_its_shapes_at_one_sd(page):
    assert page.locator("#clusters .ok").all_text_contents() == ["stability 0.93", "stability 0.98", "stability 0.91"]
    assert page.locator("#clusters .doubtful").all_text_contents() == ["stability 0.40"]
    captions = page.locator("#clusters figcaption").all_text_contents()
    assert [caption.split(", ")[-1] for caption in captions] == ["mean", *["−1 sd", "+1 sd"] * 2] * 2 + ["mean"]


def test_the_3d_view_paints_a_clusters_offset_in_millimetres(page):
    painted = "Array.from(document.querySelector('#families .stage').data[0].intensity)"

    def after(change):
        before = page.evaluate(painted)
        change()
        page.wait_for_function(f"(first) => {painted}[0] !== first", arg=before[0])
        return np.array(page.evaluate(painted))

    offsets = after(lambda: page.select_option("#families select", "2"))
    assert np.median(offsets) == pytest.approx(1.0 - SWELLING.mean(), abs=0.02)
    assert page.locator("#families input:visible").count() == 3
    after(lambda: page.select_option("#families select", "0"))
    offsets = after(lambda: page.locator("#families input").first.fill("2"))
    assert np.median(offsets) == pytest.approx(2 * SWELLING.std(ddof=1), abs=0.03)


def test_fatter_shapes_are_red_and_thinner_ones_blue(report, pictures_in):
    clusters = pictures_in(report, "clusters")
    assert redness(clusters[0]) < -10 and redness(clusters[5]) > 40
    *_, small, middle, large = map(redness, pictures_in(report, "sizing"))
    assert small < -40 and abs(middle) < 10 and large > 40


def test_outside_does_not_depend_on_the_winding(region):
    swollen = region.vertices + 0.5 * vertex_normals(region)
    np.testing.assert_allclose(Offsets(region.flipped()).of(swollen, region.vertices), 0.5)


def test_the_two_views_are_from_above_and_from_the_front(region):
    patch = region.subset(np.linalg.norm(region.face_centres - region.face_centres[0], axis=1) < 4)
    patch = Transform.of(shift=[20, 20, 20] - patch.centroid).apply(patch)  # front, left and up
    line = np.array(TwoViews(np.array([[-30.0] * 3, [30] * 3])).silhouette(patch))
    above, front = (np.argwhere(half).mean(axis=0) / len(half) for half in np.array_split(line, 2))
    np.testing.assert_allclose([above, front], 0.5 + np.array([[1, 1], [-1, 1]]) * 20 / 63.6, atol=0.03)


def test_choosing_a_number_of_sizes_shows_them(page):
    assert page.evaluate("document.getElementById('sizing-chart').data[0].y") == [40, 90, 92]
    assert page.locator("#sizing img:visible").count() == 2
    page.select_option("#sizing select", index=2)
    shares = [re.findall(r"\d+", text) for text in page.locator("#sizing figcaption:visible").all_text_contents()]
    assert shares == [["1", "40"], ["2", "30"], ["3", "22"]]


def test_measurements_stop_where_few_canals_reach(page):
    assert page.locator("#measurements tbody td").all_text_contents()[2::3] == ["35.5", "990,000", "–", "0"]
    median = page.evaluate("document.querySelector('#measurements .chart').data.at(-1)")
    assert (median["x"], median["y"]) == ([0, 1, 2], [50, 45, 40])


def test_scans_are_pictured_by_their_distance_from_the_reference(report, pictures_in):
    short, cloud, lost, giant = map(redness, pictures_in(report, "troubles"))
    assert max(short, cloud) < -15 and abs(lost) < 10 and giant > 20


def test_a_hole_at_the_back_shows_through(summary, region):
    back = region.face_centres[np.where(np.abs(region.face_centres[:, 1]) < 1, region.face_centres[:, 0], 99).argmin()]
    holed = region.subset(np.linalg.norm(region.face_centres - back, axis=1) > 3)
    shown = tuple(shown_scan("ear", "", shape, Transform()) for shape in (region, holed))
    greens = []
    for _, url in troubles_section(replace(summary, doubtful=shown, outliers=())).values["doubtful"]:
        front = np.array_split(np.array(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))), dtype=int), 2)[1]
        greens.append((front[..., 1] > front[..., 0] + 90).sum())
    assert greens[1] > greens[0] + 100


def test_shown_scans_are_light(summary):
    _, cloud, mesh = summary.doubtful
    assert len(cloud.points) == CLOUD_POINTS and len(mesh.points) < 1.3 * SCAN_VERTICES


def test_a_bare_survey_on_a_phone(visit, tmp_path, model, bare):
    page = visit(written(tmp_path, model.truncate(1), bare), width=375)
    assert "No clusters" in page.inner_text("#overview") and "No scan failed" in page.inner_text("#troubles")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.trouble == []


def test_only_solids_are_said_to_be_near_the_median(tmp_path, report, model, bare):
    solid = written(tmp_path, model.truncate(1), replace(bare, basis=replace(bare.basis, descriptor="solid")))
    assert ["nearer the median" in each.read_text(encoding="utf-8") for each in (report, solid)] == [False, True]


def test_a_summary_is_bounded_and_keeps_its_order(tmp_path, summary):
    many = tuple(replace(summary.doubtful[0], id=str(number)) for number in range(25))
    with pytest.raises(InputError, match="at most 24 doubtful scans"):
        replace(summary, doubtful=many)
    replace(summary, doubtful=many[:12]).save(tmp_path / SUMMARY_FILE)
    assert [scan.id for scan in read_summary(tmp_path).doubtful] == [str(number) for number in range(12)]


def test_a_summary_of_another_version_is_refused(tmp_path, report):
    write_arrays(tmp_path / SUMMARY_FILE, read_arrays(report.parent / SUMMARY_FILE) | {"format_version": np.array(3)})
    with pytest.raises(InputError, match=r"survey\.npz cannot be used: it has format version 3"):
        read_summary(tmp_path)
