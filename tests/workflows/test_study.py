"""`study` and `personalize`. To be quick they stop at 2 kHz; benchmarks/study.py runs them at full size."""

import csv
import logging
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import sofar
from open_canals import with_open_canal
from references import sphere
from solids import assert_solid
from surface_checks import closest, random_pose

import auricle
from auricle import AuricleError, InputError, Scan, Transform
from auricle.acoustics import solver, sweep
from auricle.acoustics.directions import to_cartesian
from auricle.align.placement import Placement
from auricle.anatomy.blocking import INWARD, canal_vertices, open_canal, spanned
from auricle.anatomy.pinnae import pinna_points
from auricle.lddmm.space import MomentumSpace
from auricle.mesh.holes import closed, rims
from auricle.workflows import loudness, wearer
from auricle.workflows.wearer import find_hosts, put_on

SMALL = {"modes": [1], "sd": [2], "max_frequency": 2000, "refinement": 0.4}
NAMES = ["mean", "mean_remeshed", "mode1_sd+2"]


@pytest.fixture(scope="module")
def posed_head(made_up_head, tmp_path_factory):
    path = tmp_path_factory.mktemp("head") / "head.ply"
    auricle.write_surface(path, (Transform.of(1e-3) @ random_pose(1)).apply(made_up_head.surface))
    return path


@pytest.fixture(scope="module")
def studied(clean_fit, clean_folder, posed_head, tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loudness, "FREQUENCIES", 4)
        patch.setattr(loudness, "ANGLES", np.array([-135.0, -45, 45, 135]))
        # A band this low is smooth, and passes the sweep's checks with fewer solves.
        patch.setattr(sweep, "FEWEST_FIRST", 5)
        patch.setattr(sweep, "CHECKS", 2)
        patch.setattr(sweep, "GUIDED_CHECKS", 1)
        yield auricle.study(clean_folder, out, head=posed_head, paint=(1234, 45), **SMALL), out


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def median_levels(path):
    """The left DTF in dB, from the impulse responses, with a mean over a nearly even grid."""
    sofa = sofar.read_sofa(path, verbose=False)
    spectra = np.abs(np.fft.rfft(sofa.Data_IR[:, 0]))[:, 2:21]
    in_plane = np.abs(to_cartesian(sofa.SourcePosition)[:, 1]) < 1e-6
    return 20 * np.log10(spectra[in_plane] / np.sqrt((spectra**2).mean(axis=0)))


def test_the_table_is_equation_19_of_the_sofa_files(studied):
    study, out = studied
    mean, again, moved = (median_levels(out / "sofa" / f"{name}.sofa") for name in NAMES)
    (row,), (floor,) = rows(out / "spectral_difference.csv"), rows(out / "noise_floor.csv")
    assert len(mean) == 72 and list(row) == ["mode", "sd", "db"] and (row["mode"], row["sd"]) == ("1", "2")
    assert float(row["db"]) == pytest.approx(np.std(moved - mean, axis=1).mean(), abs=2e-3)
    assert study.noise_floor == pytest.approx(np.std(again - mean, axis=1).mean(), abs=1e-3)
    assert 0 < study.noise_floor < study.table[1, 2] / 2
    assert (float(floor["low_hz"]), float(floor["high_hz"])) == (200, 2000)


def test_sensitivity_foretells_the_table_and_ranks_every_mode(studied, clean_fit):
    study, out = studied
    assert 2 * study.ranking[1] == pytest.approx(study.table[1, 2], rel=0.3)
    ranked = rows(out / "sensitivity.csv")
    assert sorted(int(row["mode"]) for row in ranked) == list(range(1, clean_fit.model.mode_count + 1))
    assert (np.diff([float(row["db"]) for row in ranked]) <= 0).all()
    found = study.results.sensitivity
    assert 1234 in found.frequencies and 45 in found.angles


@pytest.mark.parametrize("name", NAMES)
def test_each_head_is_a_solid_that_wears_its_ear_with_the_microphone_in_the_canal(studied, made_up_head, name):
    study, out = studied
    head, microphone = auricle.read_surface(out / "heads" / f"{name}.ply"), 1000 * study.hrtfs[name].receivers[0]
    assert_solid(head)
    ears = [
        auricle.read_surface(out / "ears" / f"{each}.ply") for each in (name.removesuffix("_remeshed"), "mode1_sd-2")
    ]
    near = np.linalg.norm(ears[0].vertices - microphone, axis=1) < 30
    own, other = (closest(ear.vertices[near], head)[0].mean() for ear in ears)
    assert own < 0.2 and other > 3 * own
    assert closest(microphone[None], head)[0] < 0.05
    assert np.linalg.norm(microphone - made_up_head.left) < 6
    on_mean, here = (
        np.linalg.norm(ear.vertices - point, axis=1).argmin()
        for ear, point in ((study.results.shapes.mean, study.results.microphone), (ears[0], microphone))
    )
    assert np.linalg.norm(ears[0].vertices[on_mean] - ears[0].vertices[here]) < 1.5


def test_the_files_have_a_mirrored_right_ear_and_say_so(studied):
    hrtf = auricle.read_sofa(studied[1] / "sofa" / "mean.sofa")
    left, right = (np.abs(to_cartesian(hrtf.directions) - (0, y, 0)).sum(axis=1).argmin() for y in (1.5, -1.5))
    np.testing.assert_allclose(hrtf.values[0, left], hrtf.values[1, right])
    assert abs(hrtf.values[0, left, 15]) > 1.3 * abs(hrtf.values[0, right, 15])
    assert "mirror image" in hrtf.record[0]


def test_a_rerun_solves_nothing_and_leaves_the_same_files(studied, clean_folder, posed_head, tmp_path):
    out = shutil.copytree(studied[1], tmp_path / "again")
    work = {path: path.stat().st_mtime_ns for path in (out / ".auricle" / "study").iterdir()}
    auricle.study(clean_folder, out, head=posed_head, paint=(1234, 45), workers=1, **SMALL)
    assert {path: path.stat().st_mtime_ns for path in (out / ".auricle" / "study").iterdir()} == work
    assert rows(out / "spectral_difference.csv") == rows(studied[1] / "spectral_difference.csv")
    assert {"figure3.png", "figure4.png", "sensitivity.png", "report.html"} <= {path.name for path in out.iterdir()}


def test_sensitivities_that_fail_do_not_withhold_the_table(
    studied, clean_folder, posed_head, tmp_path, monkeypatch, caplog
):
    for limit in ("MOST_ITERATIONS", "THOROUGH_ITERATIONS"):
        monkeypatch.setattr(solver, limit, 1)
    out = shutil.copytree(studied[1], tmp_path / "again")
    study = auricle.study(clean_folder, out, head=posed_head, paint=(1300, 45), workers=1, **SMALL)
    assert "1300 Hz: it did not converge" in caplog.text
    assert study.table == studied[0].table and study.ranking == {}
    assert rows(out / "spectral_difference.csv") == rows(studied[1] / "spectral_difference.csv")
    assert not list(out.glob("sensitivity.*"))
    assert "The sensitivities could not be solved" in (out / "report.html").read_text("utf-8")


def test_an_interrupted_study_leaves_the_last_one_whole(studied, clean_folder, posed_head, tmp_path):
    def interrupt(stage, done, total):
        if stage.startswith("Solving the others"):
            raise KeyboardInterrupt

    out = shutil.copytree(studied[1], tmp_path / "again")
    with pytest.raises(KeyboardInterrupt):
        auricle.study(clean_folder, out, head=posed_head, workers=1, progress=interrupt, **SMALL | {"modes": [2]})
    for path in studied[1].glob("[!.]*/*"), studied[1].glob("*.*"):
        assert all((out / each.relative_to(studied[1])).exists() for each in path)


def test_a_refused_study_loses_nothing(studied, clean_fit, clean_folder):
    model, out = clean_fit.model, studied[1]
    before = {path: path.stat().st_mtime_ns for folder in (out, clean_folder) for path in folder.rglob("*.*")}
    for message, call in {
        "no mode 99": lambda: auricle.study(model, out, modes=[99]),
        "is an input": lambda: auricle.study(model, out, head=out / "heads" / "mean.ply"),
        "was not written by `auricle study`": lambda: auricle.study(model, clean_folder),
        "--no-mirror": lambda: auricle.study(replace(model, placement=Placement(mirror=False)), out),
        "the head: no pinna was found on it, and": lambda: auricle.study(model, out, head=sphere(90)),
    }.items():
        with pytest.raises(InputError, match=message):
            call()
    assert {path: path.stat().st_mtime_ns for path in before if path.is_file()}.items() <= before.items()
    assert all(path.exists() for path in before)


def test_a_head_that_cannot_take_the_ear_stops_the_run_with_the_place(clean_fit, made_up_head, monkeypatch):
    monkeypatch.setattr(wearer, "WORST_GAP", 0.01)
    with pytest.raises(AuricleError, match=r"cannot be flowed onto the new one: they stay \S+ mm apart at \("):
        auricle.study(clean_fit.model, head=made_up_head, workers=1, **SMALL)


def test_a_head_with_only_a_right_pinna_lends_its_mirror_image(made_up_head):
    vertices = np.array(made_up_head.surface.vertices)
    near = np.linalg.norm(vertices - made_up_head.left, axis=1) < 48
    cut = made_up_head.surface.subset(~near[made_up_head.surface.faces].any(axis=1))
    left, right = find_hosts(closed(cut, rims(cut.faces)), None, ["L", "R"])
    assert left.crop.side == "L" and left.microphone[1] > 50
    np.testing.assert_array_equal(left.surface.vertices, right.surface.vertices)
    assert set(left.facts) - set(right.facts) == {"Head: it has no fine left pinna, so that side mirrors the other"}


def ear_with_canal(head, depth):
    """The canal ends at the eardrum, 22 mm in, or is cut off before."""
    bored = with_open_canal(head.surface, head.left)
    offsets = bored.face_centres - head.left
    beyond = (offsets[:, 1] < -depth) & (np.linalg.norm(offsets[:, ::2], axis=1) < 12)
    return bored.subset((np.linalg.norm(offsets, axis=1) < 46) & ~beyond)


@pytest.mark.parametrize("depth", [4, 12, 30])
def test_an_ears_canal_is_drawn_up_to_its_entrance_unless_it_is_only_a_pit(made_up_head, depth):
    ear = ear_with_canal(made_up_head, depth)
    canal = canal_vertices(ear, made_up_head.left)
    assert canal.any() == (depth > 7)
    assert closest(spanned(ear, canal).vertices[canal], made_up_head.surface)[0].max(initial=0) < 2


def test_a_templates_open_canal_is_blocked_before_it_is_worn(clean_fit, made_up_head):
    (host,), template = find_hosts(made_up_head, None, ["L"]), ear_with_canal(made_up_head, 12)
    space = MomentumSpace.on(template, clean_fit.model.representation.options)
    wearing = put_on(host, template, space, clean_fit.model.placement)
    assert "open canal is blocked" in wearing.fact
    assert open_canal(wearing.worn.surface, wearing.worn.microphone, INWARD) is None
    assert np.linalg.norm(wearing.worn.microphone - host.microphone) < 2


def personalize(model, ears, head, out=None, **options):
    return auricle.personalize(model, ears, out, head=head, max_frequency=2000, workers=1, **options)


def test_one_right_ear_is_worn_at_its_own_size_and_mirrored(clean_fit, made_up, made_up_head, solved, tmp_path):
    ear, larger = made_up[1], Transform.of(1.15)
    auricle.write_surface(tmp_path / "ear.stl", (Transform.of(1e-3) @ larger).apply(ear.surface))
    directions = [(90, 0, 1.5), (-70, 10, 1.5), (30, 40, 1.2)]
    hrtf = personalize(clean_fit.model, tmp_path / "ear.stl", made_up_head, tmp_path / "me.sofa", directions=directions)

    ((head, _),) = solved.values()
    assert_solid(head)
    pinna = head.subset(np.linalg.norm(head.face_centres - made_up_head.left, axis=1) < 55)
    laid = auricle.match(larger.apply(ear.surface), pinna, options=auricle.MatchOptions(iterations=0)).transform
    assert laid.mirrors and laid.scale == pytest.approx(1, abs=0.02)
    assert closest(laid.apply(larger.apply(ear.points)), head)[0].mean() < 0.25

    points = to_cartesian(directions)
    for values, microphone in zip(hrtf.values, hrtf.receivers, strict=True):
        nearer = np.linalg.norm(points, axis=1) - np.linalg.norm(points - microphone, axis=1)
        np.testing.assert_allclose(np.abs(values[:, 10]), np.exp(5 * nearer), rtol=0.01)
    stored = auricle.read_sofa(tmp_path / "me.sofa")
    assert stored.ears == ("left", "right") and stored.receivers[0, 1] > 0
    assert "The left ear has no usable scan: it is the mirror image of the other." in stored.record
    assert {path.name for path in tmp_path.iterdir()} == {"ear.stl", "me.sofa", "me_microphones.png"}


def test_two_scans_go_to_the_sides_that_their_shapes_say(clean_fit, made_up, made_up_head, solved, caplog):
    scans = [Scan("a_L", Transform.of(0.85).apply(made_up[3].surface)), Scan("a_L", made_up[0].surface)]
    with caplog.at_level(logging.WARNING):
        hrtf = personalize(clean_fit.model, scans, made_up_head, directions=[(0, 0, 1.5)], refinement=0.5)
    assert "a_L (first): it is labelled left but has the shape of a right ear" in caplog.text
    # The right ear is the small one.
    left, right = (
        [np.ptp(pinna_points(mesh, at)[:, 2]) for mesh, at in solved.values() if np.allclose(at, 1000 * own, atol=0.3)]
        for own in np.array([hrtf.receivers[0], hrtf.receivers[1] * (1, -1, 1)])
    )
    assert len(left) == len(right) == 1 and left[0] > 1.05 * right[0]
    assert len(solved) == 2 and not any("mirror image" in line for line in hrtf.record)
    assert hrtf.record[0] == "The left ear is from a scan." and "doubtful" in hrtf.record[1]


def test_a_refinement_that_is_not_positive_is_refused_before_anything_is_read():
    for call in (partial(auricle.study, "no model"), partial(auricle.personalize, "no model", "no ear")):
        with pytest.raises(InputError, match="the refinement must be a positive number, not 0"):
            call(refinement=0)


def test_scans_that_cannot_be_one_listeners_ears_are_refused(clean_fit, made_up, made_up_head, tmp_path):
    (tmp_path / "empty.ply").touch()
    auricle.write_surface(tmp_path / "good.ply", made_up[0].surface)
    for message, ears in {
        "both have the shape of a left ear": [Scan("a", made_up[0].surface), Scan("b", made_up[2].surface)],
        "3 were given": [Scan(ear.id, ear.surface) for ear in made_up[:3]],
        "empty: the file is empty": tmp_path,
    }.items():
        with pytest.raises(InputError, match=message):
            personalize(clean_fit.model, ears, made_up_head)
