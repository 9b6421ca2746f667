from dataclasses import replace

import numpy as np
import pytest
from echoes import FREQUENCIES, echoes, grid, vectors

import auricle
from auricle.report.hrtf_figures import comparison_figure

RING = grid(10)[grid(10)[:, 1] == 0]


def test_one_head_on_other_grids_rates_and_microphones_is_the_same(run, tmp_path, monkeypatch):
    whole = echoes(grid(10))
    # Only this set reaches below, where it is loud and tilted; a DTF over all of it would differ by decibels.
    below = np.where(whole.directions[:, 1:2] < -35, FREQUENCIES / 500, 1)
    auricle.write_sofa(tmp_path / "a $1$.sofa", replace(whole, values=whole.values * below), 48000)
    part = echoes(grid(15, -30), 150.0 * np.arange(81)).of_ears(["right"])
    auricle.write_sofa(tmp_path / "耳.sofa", replace(part, values=part.values * (1 + part.frequencies / 4000)), 44100)
    monkeypatch.chdir(tmp_path)
    ran = run("compare", "a $1$.sofa", "耳.sofa")
    figure, *rest = ran.out.splitlines()
    assert (ran.code, ran.err) == (0, "")
    assert float(figure.removeprefix("Spectral difference, right ear: ").removesuffix(" dB")) < 0.06
    assert rest == [
        "Over 200 to 12000 Hz (119 frequencies), 49 directions in the median plane.",
        "耳 has only the right ear.",
        "Plot: a $1$_vs_耳.png",
    ]
    assert (tmp_path / "a $1$_vs_耳.png").is_file()


def test_an_earlier_plot_is_kept(run, tmp_path):
    for name in "ab":
        auricle.write_sofa(tmp_path / name / "head.sofa", echoes().of_ears(["left"]), None)
    call = ("compare", tmp_path / "a/head.sofa", tmp_path / "b/head.sofa", "-o", tmp_path / "out")
    plot = tmp_path / "out" / "a_head_vs_b_head.png"
    assert run(*call).code == 0
    earlier = plot.read_bytes()
    ran = run(*call, "--band", "3000,5000")
    assert "3000 to 5000 Hz" in ran.out and f"kept as {plot.name}.~1~" in ran.err
    assert plot.read_bytes() != earlier == plot.with_suffix(".png.~1~").read_bytes()


@pytest.mark.parametrize("band", ["5000", "9,3", "a,b", "nan,9"])
def test_a_wrong_band_is_a_wrong_call(run, band):
    assert run("compare", "a.sofa", "b.sofa", "--band", band).code == 2


def test_a_ring_is_compared_in_the_horizontal_plane():
    result = auricle.compare(echoes(grid(10, distance=0.3)), echoes(RING))
    assert (result.difference.plane, len(result.difference.angles), result.plot) == ("horizontal", 72, None)
    assert result.difference.db < 1e-9
    assert "no median plane in second" in result.remarks[0]
    assert "0.3 and 1.5 m" in result.remarks[1]


def test_sets_that_share_neither_plane_are_refused():
    with pytest.raises(auricle.InputError, match="no median plane in first, and they do not share the horizontal"):
        auricle.compare(echoes(RING), echoes(grid(10, 20)))


def test_the_plot_has_the_front_above_the_back_and_leaves_holes_empty():
    hrtf = echoes(grid(10, -40), echo=0)
    louder_in_front = replace(hrtf, values=hrtf.values * 10 ** (vectors(hrtf.directions)[:, :1] / 2))
    figure = comparison_figure(auricle.spectral_difference(louder_in_front, hrtf), ["a", "b"])
    first, second, difference = (axes.collections[0].get_array()[:, 0] for axes in figure.axes[:3])
    np.testing.assert_allclose([rows[[18, 36, 54]] for rows in (first, difference)], [[-10, 0, 10]] * 2, atol=1e-9)
    assert second.mask.tolist() == [abs(angle) > 130 for angle in range(-180, 181, 5)]


def test_measured_heads_differ_by_a_few_decibels_either_way_round(data):
    kemar, listen = data / "sofa/MIT_KEMAR_normal_pinna.sofa", data / "sofa/LISTEN_1002_IRC_1002_C_HRIR.sofa"
    there, back = auricle.compare(kemar, listen).difference, auricle.compare(listen, kemar).difference
    assert 3 < there.db < 7
    assert back.by_ear == pytest.approx(there.by_ear, abs=1e-3)
