"""A study's figures, and its report as a browser shows and plays it."""

import base64
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.signal import fftconvolve

from auricle.core import InputError, Transform
from auricle.io.archives import to_arrays, write_arrays
from auricle.model.study_results import STUDY_FILE, ModeEars, ModeSounds, Sensitivity, StudyResults
from auricle.report import study_report
from auricle.report.sensitivity import nearest_stored
from auricle.report.sensitivity_figure import sensitivity_figure
from auricle.report.study_ear import StudyEar
from auricle.report.study_figures import sounds_figure

FACTS = ("</script><script>window.ran=1</script>", '<b>Zoë</b> &amp; <img src="missing.png"> {{ 1 + 1 }}')
WEIGHTS = np.array([-1.25, 0, 0.5, 2])
ANGLES, FREQUENCIES = np.arange(-175.0, 181, 5), np.arange(1e3, 12e3, 500)
RATE = 24_000
# Keeps each sound that the page starts, as base64: first the noise, and then what is heard.
EAVESDROP = """() => {
  const start = AudioBufferSourceNode.prototype.start;
  AudioBufferSourceNode.prototype.start = function () {
    const bytes = new Uint8Array(this.buffer.getChannelData(0).buffer);
    window.sounds.push(btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")));
    start.call(this);
  };
}"""


@pytest.fixture(scope="module")
def results(ear):
    """Mode 3 makes the ear taller and mode 1 wider. An echo moves with the angle, and grows with the weight."""
    mean = Transform.of(shift=[0, 70, 0] - ear.centroid).apply(ear)
    centred = mean.vertices - [0, 70, 0]
    shape_weights = np.array([-7, *WEIGHTS, 7])
    vertices = mean.vertices + 0.04 * np.einsum("w,ni,mi->mwni", shape_weights, centred, [[0, 0, 1], [1, 0, 0]])
    vertices[1, -1] = np.nan
    strength = np.outer([1, -0.5], WEIGHTS)
    levels = ANGLES[:, None] / 20 + strength[..., None, None] * np.abs(strength[..., None, None]) * FREQUENCIES / 4e3
    responses = np.zeros((2, len(WEIGHTS), len(ANGLES), 120))
    responses[..., 30] = 8
    responses[:, :, np.arange(len(ANGLES)), 32 + np.arange(len(ANGLES))] = 4 + 2 * strength[..., None]
    sounds = ModeSounds(WEIGHTS, ANGLES, FREQUENCIES, levels, responses, RATE, 1.2 * np.abs(strength), 0.45)
    by_place = np.einsum("f,a,n->fan", [1, 10], [-1, 2, 1], centred[:, 2] / 30)
    by_place[..., 0] = 1e4
    sensitivity = Sensitivity(np.array([4e3, 8e3]), np.array([-90.0, 90, 180]), np.array([1.0, 0.5, 3.0]), by_place)
    microphone = mean.vertices[np.linalg.norm(centred[:, [0, 2]], axis=1).argmin()]
    shapes = ModeEars(mean, shape_weights, vertices)
    return StudyResults(np.array([3, 1]), np.array([0.6, 0.3, 0.1]), 10, microphone, shapes, sounds, sensitivity, FACTS)


@pytest.fixture(scope="module")
def folder(results, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    write_arrays(folder / STUDY_FILE, to_arrays(results))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(study_report, "DPI", 50)
        study_report.write_study_report(folder, (7000, 80))
    return folder


@pytest.fixture(scope="module")
def page(visit, folder):
    page = visit(folder / "report.html", width=375)
    page.evaluate(EAVESDROP)
    yield page
    assert page.trouble == []


def choose(page, mode, sd, difference=False):
    page.evaluate(
        """([mode, sd, difference]) => {
          const form = document.querySelector("#listening form"), controls = form.elements;
          [controls.mode.value, controls.weight.value, controls.difference.checked] = [mode, sd, difference];
          controls.weight.dispatchEvent(new Event("input", { bubbles: true }));
          return new Promise(requestAnimationFrame);
        }""",
        [mode, sd, difference],
    )


def drawn(page, selector, key):
    read = "(plot, key) => Array.from(plot.data[0][key], (item) => (item.length ? [...item] : item))"
    return np.array(page.eval_on_selector(selector, read, key))


def play(page, button):
    page.evaluate("window.sounds = []")
    page.dispatch_event(f"#listening [name={button}]", "click")
    page.wait_for_function("() => sounds.length === 2")
    return [np.frombuffer(base64.b64decode(text), "<f4") for text in page.evaluate("sounds")]


def test_writes_three_figures_and_a_page_that_fits_a_phone(folder, page):
    for name in ("figure3.png", "figure4.png", "sensitivity.png"):
        assert (np.ptp(np.array(Image.open(folder / name).convert("RGB")), axis=2) > 25).mean() > 0.1
    assert page.locator(".js-plotly-plot").count() == 4
    assert page.evaluate("[...document.images].filter((image) => image.naturalWidth > 100).length") == 11 + 1
    assert page.locator("#gallery .gap").count() == 1
    assert page.locator("#gallery h3").first.text_content().startswith("Mode 3 10")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.trouble == []


def test_the_table_has_its_band_and_noise_floor(page):
    assert page.locator("#differences thead th").all_text_contents()[1:] == ["−1.25 sd", "+0.5 sd", "+2 sd"]
    assert page.locator("#differences td").all_text_contents() == ["1.50", "0.60", "2.40", "0.75", "0.30", "1.20"]
    assert page.locator("#differences .faint").all_text_contents() == ["0.30"]
    assert "Band: 1 kHz to 11.5 kHz. Noise floor: 0.45" in page.text_content("#differences")


def test_facts_stay_text(page):
    assert page.locator(".facts li").all_text_contents() == list(FACTS)
    assert page.evaluate("window.ran") is None


def test_one_slider_moves_the_ear_and_its_plot(page, results):
    def size():
        return [np.ptp(drawn(page, "#listening .stage", key)) for key in "xz"]

    width, _, height = np.ptp(results.shapes.mean.vertices, axis=0)
    levels = results.sounds.levels
    choose(page, 0, 9)
    assert size() == pytest.approx([width, 1.08 * height], abs=0.01)
    assert drawn(page, "#listening .stage", "intensity").max() > 0.1
    np.testing.assert_allclose(drawn(page, "#levels-chart", "z")[1:], levels[0, 3], atol=0.06)
    np.testing.assert_array_equal(drawn(page, "#levels-chart", "y")[1:], ANGLES)

    choose(page, 1, 1, difference=True)
    assert size() == pytest.approx([1.04 * width, height], abs=0.01)
    between = (2 * levels[1, 2] + levels[1, 3]) / 3
    np.testing.assert_allclose(drawn(page, "#levels-chart", "z")[1:], between - levels[1, 1], atol=0.02)


def test_the_noise_passes_from_front_to_back_through_the_nearest_ear_at_one_gain(page, results):
    choose(page, 0, 1.4)
    assert page.text_content("[name=shape]").endswith("+2 sd")
    gains = []
    for button, column in (("shape", 3), ("mean", 1)):
        noise, heard = play(page, button)
        # It rests in front for 0.4 s, and then turns by 60° a second.
        angles = np.clip(90 - 60 * (np.arange(len(noise)) / RATE - 0.4), -90, 90)
        expected = sum(
            np.maximum(1 - np.abs(angles - angle) / 10, 0) * fftconvolve(noise, response)[30 : 30 + len(noise)]
            for angle, response in zip(ANGLES, results.sounds.responses[0, column], strict=True)
            if angle % 10 == 0
        )
        steady = slice(RATE // 10, -RATE // 10)
        gains.append(heard[steady].std() / expected[steady].std())
        np.testing.assert_allclose(heard[steady], gains[-1] * expected[steady], atol=2e-4)
        assert 0.02 < heard.std() < 0.06
        assert np.abs(heard[[*range(20), *range(-20, 0)]]).max() < 0.005
    assert gains[0] == pytest.approx(gains[1], rel=1e-3)


def test_a_marker_follows_the_sound_until_it_is_stopped(page):
    page.click("#listening [name=mean]")  # a real click, without which the browser stays silent
    page.wait_for_function(
        """() => {
          const chart = document.getElementById("levels-chart");
          return chart.layout.shapes[0].y0 < 85 && chart.querySelectorAll(".shapelayer path").length === 1;
        }"""
    )
    page.dispatch_event("[name=stop]", "click")
    assert page.locator("#levels-chart .shapelayer path").count() == 0
    assert page.is_disabled("[name=stop]")


def test_modes_are_ranked_by_sound_and_not_by_variance(page):
    assert page.locator("#ranking tbody th").all_text_contents() == ["Mode 3", "Mode 1", "Mode 2"]
    assert drawn(page, "#ranking-chart", "x") == pytest.approx([10, 60, 30])


def test_the_painting_follows_its_selectors_and_ignores_a_wild_value(page):
    def slope():
        return np.median(drawn(page, "#places .stage", "intensity") / drawn(page, "#places .stage", "z"))

    assert slope() == pytest.approx(20 / 30, rel=0.1)
    page.select_option("[name=frequency]", label="4 kHz")
    page.select_option("[name=direction]", label="−90° (back)")
    page.evaluate("new Promise(requestAnimationFrame)")
    assert slope() == pytest.approx(-1 / 30, rel=0.1)
    assert 0.5 < float(page.text_content("#places .ticks :last-child").removeprefix("≥ ")) < 2


def test_the_nearest_angle_is_found_around_the_circle(results):
    assert nearest_stored(results.sensitivity, 5000, -170) == (0, 2)


def test_figure_4_titles_each_panel_with_its_own_difference(results):
    figure = sounds_figure(results)
    titles = [axes.get_title() for axes in figure.axes[4:8]]
    assert titles == ["−1.25 sd: 0.75 dB", "mean", "+0.5 sd: 0.30 dB", "+2 sd: 1.20 dB"]
    assert figure.axes[4].get_ylabel() == "Mode 1"
    np.testing.assert_array_equal(figure.axes[7].collections[0].get_array()[1:], results.sounds.levels[1, 3])


def test_the_sensitivity_figure_paints_a_rise_red_and_ranks_the_loudest_of_many_modes(results):
    many = replace(results.sensitivity, by_mode=np.arange(300.0))
    results = replace(results, shares=np.full(300, 1 / 300), sensitivity=many)
    places, ranking = sensitivity_figure(results, StudyEar(results), (1, 1)).subfigs
    for axes in places.axes[:2]:
        red, green, blue = np.moveaxis(np.array(axes.images[0].get_array(), int), 2, 0)
        assert (red - blue)[:250].mean() > 10 > -10 > (red - blue)[-250:].mean()
        assert (green > np.maximum(red, blue) + 80).sum() > 50
    assert [label.get_text() for label in ranking.axes[0].get_yticklabels()][:2] == ["Mode 300", "Mode 299"]
    assert ranking.get_suptitle() == "The 15 loudest of 300 modes"


def test_a_folder_without_a_study_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"study\.npz cannot be read"):
        study_report.write_study_report(tmp_path, (8000, 90))
