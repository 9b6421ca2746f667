"""The report on landmarks as a browser shows it."""

import base64
import csv
import io
import json
import re

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import pdist

from auricle.core import Landmarks
from auricle.report import specimens
from auricle.report.labels import p_value, percent
from auricle.workflows.landmarks import landmarks

SCRIPT = "</script><script>window.ran=1</script>"
QUOTED = "d'Arc\" <b>&amp; {first}"
NAMES = (QUOTED, *"bcdefgh")
CORNERS = np.array([[x, y, z] for x in (0, 9) for y in (0, 6) for z in (0, 4)], dtype=float)
FLAT = np.array([[0, 0], [9, 0], [9, 6], [4, 8], [0, 6]], dtype=float)


def noisy(points, count, names=()):
    shapes = points + np.random.default_rng(0).normal(0, 0.1, (count, *points.shape))
    return {f"s{number:02}": Landmarks(shape, names) for number, shape in enumerate(shapes)}


def sketches_in(folder, section):
    html = (folder / "report.html").read_text(encoding="utf-8").split(f'<section id="{section}">')[1]
    return [json.loads(text) for text in re.findall(r"data-sketch='([^']+)'", html.split("</section>")[0])]


def unpacked(packed, dimension):
    return np.frombuffer(base64.b64decode(packed["bytes"]), "<i2").reshape(-1, dimension) * packed["step"]


def pixels(canvas):
    url = canvas.evaluate("(canvas) => canvas.toDataURL()")
    return np.array(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))), dtype=int)


def red(image):
    """A nearly transparent pixel's colour is mostly rounding."""
    return (image[..., 0] > image[..., 1] + 100) & (image[..., 3] > 150)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("landmarks") / "out"


@pytest.fixture(scope="module")
def analysis(folder):
    """Boxes in nanometres. Every second has its first corner pulled out, one has two swapped, and one is a point."""
    shapes = np.array([specimen.points for specimen in noisy(CORNERS, 30).values()])
    shapes[1::2, 0] -= 0.6
    shapes[-1, [2, 3]] = shapes[-1, [3, 2]]
    ids = [*(f"s{number:02}" for number in range(29)), SCRIPT]
    given = {name: Landmarks(1e6 * shape, NAMES) for name, shape in zip(ids, shapes, strict=True)}
    table = folder.parent / "groups.csv"
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "<i>kind"), *zip(ids[:-1], ["plain", QUOTED] * 15, strict=False)])
    return landmarks(given | {"point": Landmarks(0 * CORNERS, NAMES)}, folder, table=table, clusters=2)


@pytest.fixture(scope="module")
def page(visit, folder, analysis):
    page = visit(folder / "report.html")
    yield page
    assert page.trouble == []


def test_draws_everything_without_errors_or_requests(page):
    assert page.locator(".js-plotly-plot").count() == 4 + 1 + 6
    inked = "(all) => all.map((c) => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean))"
    assert page.locator(".sketch").evaluate_all(inked) == [True] * page.locator(".sketch").count()
    assert page.locator("#gallery .sketch").count() == 3 * 7
    assert page.locator("#clusters .lead .sketch").count() == 2
    assert page.trouble == []


def test_the_summary_gives_the_root_mean_square_distance(page, analysis):
    text = page.inner_text("#summary")
    rms = np.sqrt(np.mean(analysis.procrustes.distances**2))
    for phrase in ["31 specimens", "1 failed", f"{rms:#.3g}\nroot mean square", "8 in 3D"]:
        assert phrase in text


def test_users_text_stays_text(page):
    assert page.locator("#specimens tbody th").all_text_contents()[:2] == ["point", SCRIPT]
    assert "Does shape differ by “<i>kind”?" in page.locator(".question").all_text_contents()
    assert QUOTED in page.text_content("#maps h3")
    assert set(page.locator(".swatches span").all_text_contents()) == {QUOTED, "plain", "not given"}
    assert page.locator("main i, #maps b, #histograms b").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_planted_difference_is_found_and_marked(page, folder):
    row = page.locator("#tests tr", has_text="Does shape differ")
    assert row.locator(".badge").text_content() == "yes"
    (found,) = sketches_in(folder, "maps")
    offsets = np.linalg.norm(unpacked(found["points"], 3) - unpacked(found["base"], 3), axis=1)
    assert offsets.argmax() == 0 and 0 in found["marked"]


def test_swapped_landmarks_are_named_and_drawn_in_red(page, folder):
    assert "c and d look swapped" in page.locator("#specimens figcaption").first.text_content()
    assert set(sketches_in(folder, "specimens")[0]["marked"][:2]) == {2, 3}
    swapped, usual = (pixels(canvas) for canvas in page.locator("#specimens .sketch").all()[::3])
    assert red(swapped).sum() > 200
    assert red(usual).sum() == 0


def test_histograms_count_every_specimen_in_its_bin(page, analysis):
    *bars, _ = page.evaluate("document.querySelectorAll('#histograms .chart')[1].data")
    scores = np.array([each.scores[1] for each in analysis.specimens if each.scores is not None])
    edges = np.append(np.array(bars[0]["x"]) - 0.25, np.inf)
    assert (
        np.sum([bar["y"] for bar in bars], axis=0).tolist()
        == np.histogram(scores / scores.std(ddof=1), edges)[0].tolist()
    )


def test_dragging_one_sketch_turns_all_and_a_double_click_turns_back(page):
    dragged, other = page.locator("#superimposed .sketch"), page.locator("#gallery .sketch").first
    before = pixels(other)
    dragged.drag_to(dragged, source_position={"x": 200, "y": 200}, target_position={"x": 260, "y": 240})
    assert (pixels(other) != before).any()
    dragged.dblclick()
    assert (pixels(other) == before).all()


def test_a_dot_under_the_pointer_names_its_specimen_and_landmark(page):
    canvas = page.locator("#superimposed .sketch")
    image = pixels(canvas)
    row, column = np.argwhere(red(image))[0] / 2
    canvas.hover(position={"x": column, "y": row + 2})
    assert canvas.get_attribute("title").startswith(f"{SCRIPT}, landmark ")


def test_sketches_are_the_models_shapes_at_one_scale(folder, analysis):
    cloud = unpacked(sketches_in(folder, "superimposed")[0]["cloud"]["points"], 3)[:8]
    far = unpacked(sketches_in(folder, "gallery")[7 + 6]["points"], 3)
    drawn = np.concatenate([pdist(cloud), pdist(far)])
    true = np.concatenate([pdist(analysis.procrustes.aligned[-1]), pdist(analysis.model.mode(2, 3).points)])
    np.testing.assert_allclose(drawn / drawn.sum(), true / true.sum(), rtol=1e-3)
    handedness = [np.linalg.det(box[[1, 2, 4]] - box[0]) for box in (far, CORNERS)]
    assert np.prod(handedness) > 0


def test_two_triangles_on_a_phone(visit, tmp_path):
    analysis = landmarks(noisy(FLAT[:3], 2), tmp_path, scale=False)
    page = visit(tmp_path / "report.html", width=375)
    assert f"{np.sqrt(np.mean(analysis.procrustes.distances**2)):#.3g}\nroot mean square" in page.inner_text("#summary")
    assert page.locator("#gallery .sketch:visible").count() == 6
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.trouble == []

    # Three landmarks leave a spline no way to bend, so the grid follows their affine map.
    first, *_, last = sketches = sketches_in(tmp_path, "gallery")
    square = unpacked(sketches[3]["grid"]["nodes"], 2)
    for sketch in (first, last):
        affine = np.linalg.solve(np.c_[unpacked(sketch["base"], 2), np.ones(3)], unpacked(sketch["points"], 2))
        np.testing.assert_allclose(
            unpacked(sketch["grid"]["nodes"], 2), np.c_[square, np.ones(len(square))] @ affine, atol=1e-3
        )


def test_of_too_many_specimens_the_doubtful_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(specimens, "MOST_POINTS", 6 * len(FLAT))
    given = noisy(FLAT, 20)
    given["s13"] = Landmarks(given["s13"].points[[0, 1, 3, 2, 4]])
    landmarks(given, tmp_path)
    cloud = sketches_in(tmp_path, "superimposed")[0]["cloud"]
    assert (cloud["ids"][0], cloud["suspect"], len(set(cloud["ids"]))) == ("s13", 1, 6)
    assert "6 of the 20 specimens" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("p", "text"), [(0.0001, "0.0001"), (0.0504, "0.0504"), (0.0312, "0.031"), (1, "1.00")])
def test_rounding_keeps_a_p_value_on_its_side_of_the_level(p, text):
    assert p_value(p) == text


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0"), (1e-6, "under 0.001"), (0.0123, "1.2"), (0.5, "50"), (0.996, "99.6"), (0.99999, "99.9"), (1, "100")],
)
def test_a_share_is_never_rounded_to_all_or_none(share, text):
    assert percent(share) == f"{text}\xa0%"
