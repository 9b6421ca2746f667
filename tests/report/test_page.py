"""The report as a browser shows it."""

import io

import numpy as np
import pytest
from PIL import Image

from auricle.model.shape_model import ShapeModel
from auricle.report.modes import ModeShapes
from auricle.report.shape_report import write_report
from auricle.report.view import view_of

SCRIPT = "</script><script>window.ran=1</script>"
BOLD = '<b>Zoë</b> "d\'Arc" &amp; %{x}'
LINK = '<a href="elsewhere.html">link'
COLUMN = "<i>âge & co"
SCANS = [
    {"id": "best", "side": "L", "person": "ann", "error": 0.01, "groups": {COLUMN: BOLD}},
    {"id": BOLD, "side": "R", "person": "ann", "error": 0.3, "groups": {COLUMN: LINK}},
    {"id": LINK, "side": "L", "person": "bo", "error": 0.05, "status": "doubtful", "reason": SCRIPT},
    {"id": "odd", "side": "R", "person": "cy", "error": 0.2, "outlier": True},
    {"id": SCRIPT, "status": "failed", "reason": "<img src=missing.png> is empty"},
]


@pytest.fixture(scope="module")
def folder(model_folder):
    return model_folder(SCANS)


@pytest.fixture(scope="module")
def page(visit, folder):
    page = visit(write_report(folder))
    yield page
    assert page.trouble == []


def slide(page, *sds):
    for slider, sd in zip(page.locator("#explorer input").all(), sds, strict=False):
        slider.fill(str(sd))
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def drawn_shape(page):
    x, y, z, colour = page.evaluate(
        "['x', 'y', 'z', 'intensity'].map((key) => [...document.querySelector('.stage').data[0][key]])"
    )
    return np.column_stack([x, z, np.negative(y)]), np.array(colour)


def score_traces(page):
    return {trace.get("name"): trace for trace in page.evaluate("document.getElementById('score-chart').data")}


def test_draws_every_plot_without_errors_or_requests(page):
    assert page.locator(".js-plotly-plot").count() == 6 + 3
    assert page.evaluate("[...document.images].filter((image) => image.naturalWidth > 100).length") == 3 * 9 + 4
    assert page.trouble == []


def test_summary_counts_scans_and_people(page):
    text = page.inner_text("#summary")
    for phrase in ["5 scans", "3 ok", "1 doubtful", "1 failed", "3 people", "2 left, 2 right; 1 outlier", "0.140 mm"]:
        assert phrase in text


def test_a_slider_changes_the_canvas(page):
    def canvas():
        return np.array(Image.open(io.BytesIO(page.locator(".stage").screenshot())).convert("RGB"), dtype=int)

    slide(page, 0, 0)
    before = canvas()
    slide(page, 3, 0)
    assert (before.min(axis=2) < 230).mean() > 0.2
    assert (np.abs(canvas() - before).max(axis=2) > 30).mean() > 0.05


def test_sliders_show_shot_shapes_and_their_true_dissimilarity(page, folder):
    model = ShapeModel.load(folder)
    view = view_of(model.template, is_ear=True)
    shapes = ModeShapes(model, view)

    slide(page, 0, -2.5)
    alone, _ = drawn_shape(page)
    shot = view.apply(model.mode(2, -2.5).surface.vertices)
    linear = shapes.mean.vertices + 2.5 * (shapes.at(2, -1).vertices - shapes.mean.vertices)
    assert np.abs(alone - shot).max() < 0.03 < np.abs(linear - shot).max()

    slide(page, 1, -2.5)
    both, colour = drawn_shape(page)
    np.testing.assert_allclose(both - alone, shapes.at(1, 1).vertices - shapes.mean.vertices, atol=0.01)
    np.testing.assert_allclose(colour, shapes.dissimilarity(shapes.mean.with_vertices(both)), atol=1e-3)

    page.click("text=Reset")
    np.testing.assert_allclose(drawn_shape(page)[0], shapes.mean.vertices, atol=0.01)


def test_a_turned_shape_stays_turned_until_reset(page):
    def eye():
        return page.evaluate("document.querySelector('.stage')._fullLayout.scene._scene.getCamera().eye.x")

    page.locator(".stage").scroll_into_view_if_needed()
    box = page.locator(".stage").bounding_box()
    page.mouse.move(box["x"] + 300, box["y"] + 250)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 250, steps=3)
    page.mouse.up()
    slide(page, 0.7)
    assert abs(eye()) > 0.2
    page.click("text=Reset")
    slide(page)
    assert abs(eye()) < 0.01


def test_scans_are_listed_worst_first(page):
    order = [SCRIPT, LINK, BOLD, "odd", "best"]
    assert page.locator("#fits tbody th").all_text_contents() == order
    assert page.locator("#fits figcaption b").all_text_contents() == order[1:]


def test_scores_link_a_persons_ears_and_ring_outliers(page):
    page.select_option("[name=colour]", "side")
    page.select_option("[name=across]", "2")
    traces = score_traces(page)
    x = {
        text.split("<br>")[0]: x
        for side in ("left", "right")
        for text, x in zip(traces[side]["text"], traces[side]["x"], strict=True)
    }
    (bold,) = (name for name in x if "Zoë" in name)
    assert traces["same person"]["x"] == [x[bold], x["best"], None]
    assert traces["outlier"]["x"] == [x["odd"]]
    assert np.std(list(x.values()), ddof=1) == pytest.approx(1, abs=0.01)
    assert page.text_content("#score-chart .xtitle") == "Mode 3, sd"


def test_users_text_stays_text(page):
    page.select_option("[name=colour]", label=COLUMN)
    assert {BOLD, LINK, "not given"} <= set(page.locator("#score-chart .legendtext").all_text_contents())
    curve = list(score_traces(page)).index('&lt;a href="elsewhere.html"&gt;link')
    page.evaluate("(curveNumber) => Plotly.Fx.hover('score-chart', [{curveNumber, pointNumber: 0}])", curve)
    assert page.locator("#score-chart .hovertext .line").all_text_contents() == [BOLD, f"{COLUMN}: {LINK}"]
    assert page.locator(".reason").all_text_contents()[:2] == [SCANS[-1]["reason"], SCRIPT]
    assert page.locator("#scores a, #fits a").count() == 0
    assert page.evaluate("window.ran") is None


def test_two_scans_without_sides_on_a_phone_under_the_policy(visit, model_folder):
    folder = model_folder([{"id": "a"}, {"id": "b"}], mirror=False)
    page = visit(write_report(folder), width=375)
    assert page.locator("#explorer input").count() == 1
    assert page.locator("#score-chart .scatterlayer .point").count() == 2
    assert page.is_visible("text=Too few people")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.trouble == []

    Image.new("RGB", (1, 1)).save(folder / "beside.png")
    load = "Object.assign(new Image(), {src: 'beside.png'}).decode().then(() => 'loaded', () => 'refused')"
    assert page.evaluate(load) == "refused"
