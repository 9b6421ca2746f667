"""The report on outlines, from made-up eggs."""

import csv
import re

import numpy as np
import pytest
from scipy.spatial import KDTree

from auricle.core import InputError, Outline
from auricle.report.tracings import _thinned
from auricle.workflows.outlines import outlines

SCRIPT = "=</title><script>window.ran=1</script>"
ANGLES = np.linspace(0, 2 * np.pi, 90, endpoint=False)


def egg(width, dent=0.0):
    radii = 1 - dent * np.exp(-20 * (ANGLES - 1.5) ** 2)
    return Outline(radii[:, None] * np.c_[np.cos(ANGLES), width * np.sin(ANGLES) * (1 + 0.3 * np.cos(ANGLES))])


def drawn(folder, section, role):
    """The points of each path, with y up."""
    html = (folder / "report.html").read_text(encoding="utf-8").split(f'<section id="{section}">')[1]
    paths = re.findall(rf'class="{role}" d="([^"]*)"', html.split("</section>")[0])
    return [np.array(re.findall(r"(?<!h)-?\d+", path), dtype=float).reshape(-1, 2) * [1, -1] for path in paths]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("outlines") / "out"


@pytest.fixture(scope="module")
def analysis(folder):
    """Slim eggs and stout ones, and one with a dent."""
    widths = np.tile([0.5, 0.6], 8) + np.random.default_rng(0).normal(0, 0.01, 16)
    given = {f"egg{number}": egg(width) for number, width in enumerate(widths)}
    table = folder.parent / "groups.csv"
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "kind"), *zip(given, ["slim", "stout"] * 8, strict=True)])
    return outlines(given | {SCRIPT: egg(0.55, dent=0.7)}, folder, table=table, clusters=2)


def test_a_phone_shows_everything_and_users_text_stays_text(visit, folder, analysis):
    page = visit(folder / "report.html", width=375)
    assert page.locator("#superimposed .member").count() == 16
    assert page.locator("#superimposed .suspect title").all_text_contents() == [SCRIPT]
    assert page.locator("#clusters .tracing:visible").count() == 2 * 5
    assert f"stability {analysis.statistics.clustering.stability:.2f}" in page.inner_text("#clusters")
    assert "median" not in page.inner_text("main")
    assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 375]
    assert page.trouble == []


def test_drawings_are_the_models_shapes_at_one_scale_and_not_mirrored(folder, analysis):
    cluster = analysis.statistics.clusters[0].pca
    one_sd = analysis.model.representation.decode(cluster.mean + np.sqrt(cluster.variances[0]) * cluster.modes[0])
    mean, (shown_mean,) = analysis.model.shape().points, drawn(folder, "superimposed", "middle")
    scale = np.ptp(mean, axis=0).max() / np.ptp(shown_mean, axis=0).max()
    for shown, true in [
        (drawn(folder, "gallery", "shape")[6], analysis.model.mode(1, 3)),
        (drawn(folder, "clusters", "shape")[2], one_sd),
        (drawn(folder, "specimens", "shape")[0], analysis.aligned[SCRIPT]),
    ]:
        np.testing.assert_allclose(scale * shown + mean.mean(axis=0), true.points, atol=2 * scale)


def test_a_map_marks_the_points_that_differ(folder, analysis):
    (found,), (dots,), (moved,) = (
        analysis.statistics.maps,
        *(drawn(folder, "maps", role) for role in ("marked", "shape")),
    )
    assert 0 < len(dots) == (found.p <= 0.05).sum()
    assert KDTree(moved).query(dots)[0].max() < 10


@pytest.mark.parametrize("descriptor", ["zernike", "solid"])
def test_averaged_solids_are_said_to_be_near_the_median(tmp_path, descriptor):
    given = {f"egg{width}": egg(width) for width in (0.5, 0.6)}
    outlines(given, tmp_path, descriptor=descriptor, order=8)
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "nearer the median" in html.split('<section id="gallery">')[1].split("</section>")[0]
    assert len(drawn(tmp_path, "gallery", "shape")) == 7


def test_a_shape_that_vanishes_leaves_a_labelled_gap(tmp_path, analysis, monkeypatch):
    space = type(analysis.model.representation)

    def decode(self, vector):
        raise InputError("nothing is left")

    monkeypatch.setattr(space, "decode", decode)
    outlines({"slim": egg(0.5), "stout": egg(0.6)}, tmp_path)
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("No shape can be made") == 7


def test_thinning_keeps_the_corners_of_long_edges():
    arc = np.linspace(0, np.pi, 5000)
    thin = _thinned(np.c_[np.cos(arc), np.sin(arc)], 100)
    assert len(thin) < 100
    np.testing.assert_allclose(thin[[0, -1]], [[1, 0], [-1, 0]], atol=1e-12)
