"""Fitting through landmarks, guiding a match by them and carrying them, on made-up shapes whose truth is known."""

import json
from importlib import import_module
from itertools import combinations

import numpy as np
import pytest
from scan_shapes import crown
from surface_checks import canal, carried, closest, pinna_error, random_pose

import auricle
from auricle import InputError, Transform
from auricle.core import Landmarks
from auricle.io.landmarks import read_landmarks, write_landmark_table, write_landmarks
from auricle.io.scans import Scan
from auricle.io.tables import read_table
from auricle.workflows.carry import carried_files, carry, write_carried
from auricle.workflows.landmarks import landmarks
from auricle.workflows.marks import named_as

RAS = Transform.of(np.diag([-1.0, -1, 1]))
ON_CANAL = [2 * 48, 2 * 48 + 16, 2 * 48 + 32, 14 * 48 + 8, 14 * 48 + 30, 30 * 48 + 20, 30 * 48 + 44]


def farthest(points, count):
    chosen = [0]
    while len(chosen) < count:
        chosen.append(np.linalg.norm(points[:, None] - points[chosen], axis=2).min(axis=1).argmax())
    return chosen


def misses(found, truth):
    return np.linalg.norm(found - truth, axis=1)


def canals(count):
    traits = 1 + 0.15 * np.random.default_rng(0).normal(size=(count, 3))
    return {f"c{n}": random_pose(n).apply(canal(*own)) for n, own in enumerate(traits)}


def fit_canals(surfaces, changes=(), **options):
    marks = {name: Landmarks(surface.vertices[ON_CANAL]) for name, surface in surfaces.items()} | dict(changes)
    scans = [Scan(name, surface) for name, surface in surfaces.items()]
    marks = {name: each for name, each in marks.items() if each}
    return auricle.fit(scans, method="tps", landmarks=marks, workers=1, **{"mirror": False} | options)


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr(import_module("auricle.workflows.fit"), "write_report", lambda folder: None)


@pytest.fixture(scope="module")
def chosen(made_up):
    return farthest(made_up[0].points, 18)


@pytest.fixture(scope="module")
def by_spline(made_up, chosen, save_all, tmp_path_factory):
    """ear0 is in metres, the landmarks of ear1 are in the other frame, and ear2 lacks one."""
    scales = [1e-3] + [1] * 5
    scans = save_all({f"ear{n}": Transform.of(scales[n]).apply(ear.surface) for n, ear in enumerate(made_up)})
    points = [ear.points[chosen] * scale for ear, scale in zip(made_up, scales, strict=True)]
    points[1], points[2][5] = RAS.apply(points[1]), np.nan
    folder = tmp_path_factory.mktemp("tps")
    write_landmark_table(folder / "placed.csv", {f"ear{n}": Landmarks(each) for n, each in enumerate(points)})
    found = auricle.fit(scans, folder / "model", method="tps", landmarks=folder / "placed.csv", clusters=2, workers=1)
    return found, scans, folder, scales


def test_a_spline_finds_sides_surfaces_and_places(made_up, by_spline):
    found, _, _, scales = by_spline
    assert [(scan.side, scan.status) for scan in found.scans] == [(ear.side, "ok") for ear in made_up]
    assert ["RAS" in " ".join(scan.remarks) for scan in found.scans] == [n == 1 for n in range(6)]
    fitted = [Transform.of(1 / scale).apply(scan.fitted) for scan, scale in zip(found.scans, scales, strict=True)]
    for number, ear in enumerate(made_up):
        assert pinna_error(ear.surface, fitted[number]) < 0.15
        assert misses(carried(made_up[number - 2].points, fitted[number - 2], fitted[number]), ear.points).mean() < 0.8


def test_the_shapes_are_procrustes_fits_and_all_modes_rebuild_them(by_spline):
    found = by_spline[0]
    weights, mean = found.model.representation.weights, found.model.shape().surface.vertices
    centre = weights @ mean
    for scan in found.scans:
        aligned = scan.transform.apply(scan.fitted.vertices)
        np.testing.assert_allclose(found.model.shape(scan.scores).surface.vertices, aligned, atol=1e-6)
        np.testing.assert_allclose(weights @ aligned, centre, atol=1e-6)
        np.testing.assert_allclose(weights @ np.cross(aligned - centre, mean - centre), 0, atol=1e-4)
        assert scan.distance == pytest.approx(np.sqrt(weights @ misses(aligned, mean) ** 2))
    assert set(found.statistics.clustering.labels) == {1, 2}


def test_a_projected_scan_has_the_scores_of_the_fit(by_spline, tmp_path):
    found, scans, folder, _ = by_spline
    (alone,) = auricle.project(folder / "model", scans / "ear3.ply", tmp_path, landmarks=folder / "placed.csv")
    np.testing.assert_allclose(alone.scores, found.scans[3].scores, atol=1e-6)
    with pytest.raises(InputError, match="--landmarks"):
        auricle.project(folder / "model", scans)
    own = found.model.representation.landmarks
    with pytest.raises(InputError, match="--model"):
        carry(tmp_path, own)
    np.testing.assert_allclose(
        carry(tmp_path, own, model=folder / "model")["ear3"].points, alone.landmarks.points, atol=1e-4
    )


def test_the_templates_landmarks_reach_each_scans_own_frame_and_unit(made_up, chosen, by_spline):
    _, _, folder, scales = by_spline
    table = read_landmarks(folder / "model")
    assert list(table) == [f"ear{number}" for number in range(6)]
    for number, ear in enumerate(made_up):
        (markup,) = json.loads((folder / "model" / "landmarks" / f"ear{number}.mrk.json").read_text())["markups"]
        points = np.array([point["position"] for point in markup["controlPoints"]])
        assert markup["coordinateSystem"] == "LPS"
        np.testing.assert_allclose(points / scales[number], table[f"ear{number}"].points)  # of mixed units, mm
        errors = misses(points / scales[number], ear.points[chosen])
        assert np.median(errors) < 0.25 and errors.max() < 2


def test_carrying_needs_no_refit_and_never_replaces_a_correction(made_up, by_spline, tmp_path):
    model, out = by_spline[2] / "model", tmp_path / "out"
    corners = [3, 500, 900]
    write_landmarks(
        tmp_path / "mine.mrk.json", Landmarks(auricle.read_surface(model / "template.ply").vertices[corners])
    )
    for name, found in carry(model, tmp_path / "mine.mrk.json", out).items():
        fitted = auricle.read_surface(model / "fitted" / f"{name}.ply")
        np.testing.assert_allclose(found.points, fitted.vertices[corners], atol=1e-3)
    from_a_scan = carry(model, {"ear0": Landmarks(made_up[0].points / 1000)}, out)
    assert misses(from_a_scan["ear3"].points, made_up[3].points).mean() < 0.8
    write_landmarks(out / "landmarks" / "ear3.mrk.json", Landmarks(made_up[3].points))
    with pytest.raises(InputError, match="changed since"):
        carry(model, tmp_path / "mine.mrk.json", out)
    with pytest.raises(InputError, match="far off"):
        carry(model, Landmarks(np.eye(3) + 500))


def test_a_correction_made_during_the_run_is_kept(by_spline, tmp_path):
    carry(by_spline[2] / "model", by_spline[0].model.representation.landmarks, tmp_path)
    files = carried_files(tmp_path, [])
    (tmp_path / "landmarks" / "ear3.mrk.json").write_text("mine")
    with pytest.raises(InputError, match="changed since"):
        write_carried(tmp_path, files, by_spline[0].scans)
    assert (tmp_path / "landmarks" / "ear3.mrk.json").read_text() == "mine"


def test_a_scan_that_lists_only_some_numbered_landmarks_keeps_their_numbers():
    model = Landmarks(np.arange(12.0).reshape(4, 3))
    (found,) = named_as({"a": Landmarks(model.points[[3, 0, 1]], ("4", "1", "2"))}, model).values()
    np.testing.assert_array_equal(found.points[[0, 1, 3]], model.points[[0, 1, 3]])
    assert found.missing.tolist() == [False, False, True, False]


def test_bad_landmarks_are_reported_by_scan_and_the_rest_are_fitted():
    surfaces = canals(10)
    points = {name: surface.vertices[ON_CANAL] for name, surface in surfaces.items()}
    points["c4"][1] = points["c4"][0]
    points["c5"][2] += 50
    points["c6"][3:] = np.nan
    changes = {name: Landmarks(points[name]) for name in ("c4", "c5", "c6")}
    changes |= {"c7": None, "c8": Landmarks(points["c8"] / 1000)}
    surfaces["c9"] = Transform.mirror().apply(surfaces["c9"])
    scans = fit_canals(surfaces, changes).scans
    assert [scan.status for scan in scans] == ["ok"] * 4 + ["failed", "doubtful"] + ["failed"] * 4
    for scan, words in zip(
        scans[4:], ("1 and 2", "left out: 3", "only 3", "no landmarks", "in m,", "mirror"), strict=True
    ):
        assert words in scan.reason


@pytest.mark.parametrize(("share", "kept", "status"), [(0.8, 0.8, "ok"), (0.52, 1.0, "doubtful")])
def test_the_template_is_cut_to_what_all_cover_but_not_to_a_scrap(share, kept, status):
    surfaces = {f"c{n}": random_pose(n).apply(canal(1 + n / 20, 1, 0.5)) for n in range(3)}
    surfaces["cut"] = canal(1, 1.1, 0.5, share)
    template = Scan("t", canal(1, 1, 0.5))
    found = fit_canals(surfaces, {"t": Landmarks(template.surface.vertices[ON_CANAL])}, template=template)
    assert found.model.template.vertices[:, 2].max() == pytest.approx(40 * kept, abs=1.5)
    assert [scan.status for scan in found.scans] == ["ok"] * 3 + [status]


def test_one_label_tells_the_sides_of_canals():
    surfaces = canals(4)
    surfaces = {"a_R": surfaces["c0"], "b": surfaces["c1"], "c": Transform.mirror().apply(surfaces["c2"])}
    found = fit_canals(surfaces, mirror=True, alignment="rigid")
    assert [(scan.side, scan.status, scan.transform.mirrors) for scan in found.scans] == [
        ("R", "ok", True),
        ("R", "ok", True),
        ("L", "ok", False),
    ]
    assert [scan.scale for scan in found.scans] == pytest.approx([1] * 3)


def test_landmarks_nearly_in_a_plane_still_give_the_side_and_the_shape(made_up, by_spline):
    found, ear = by_spline[0], made_up[3]
    own = found.scans[3].landmarks
    fours = np.array(list(combinations(range(18), 4)))
    corners = found.model.representation.landmarks.points[fours]
    spans = np.linalg.svd(corners - corners.mean(axis=1, keepdims=True), compute_uv=False)
    # Widely spread and 0.4 mm thick: much thinner ones are refused as lying in a plane.
    rows = fours[np.where(spans[:, 1] > 25, abs(spans[:, 2] - 0.4), np.inf).argmin()]
    points = np.full((18, 3), np.nan)
    points[rows] = own.points[rows]
    (scan,) = auricle.project(found.model, [Scan("x", ear.surface)], landmarks={"x": Landmarks(points)})
    assert (scan.side, scan.status) == (ear.side, "ok")
    assert misses(scan.landmarks.points, own.points).mean() < 2


def test_swapped_landmarks_are_doubtful_and_reversed_ones_fail(made_up, by_spline):
    found = by_spline[0]
    points = found.scans[3].landmarks.points
    marks = {"a": Landmarks(points[[*range(13), 17, 14, 15, 16, 13]]), "b": Landmarks(points[::-1])}
    scans = auricle.project(found.model, [Scan(name, made_up[3].surface) for name in marks], landmarks=marks, workers=1)
    assert [scan.status for scan in scans] == ["doubtful", "failed"]
    assert "swapped" in scans[0].reason and "order" in scans[1].reason


def test_a_rerun_resumes(tmp_path, monkeypatch, no_report):
    first = fit_canals(canals(3), out=tmp_path)
    monkeypatch.setattr("auricle.workflows.laying.project_onto", None)
    again = fit_canals(canals(3), out=tmp_path)
    np.testing.assert_array_equal(first.model.variances, again.model.variances)
    assert list(read_table(tmp_path / "scores.csv")) == ["c0", "c1", "c2"]


def slid_crown(shift):
    """The same surface, near enough, with its vertices slid along its top: only landmarks can show that."""
    flat = crown(31, pit=0)
    bump = np.prod(np.cos(flat.vertices[:, :2] / [30, 20] * np.pi / 2) ** 2, axis=1)
    return flat, closest(flat.vertices + np.outer(bump, [shift, 0, 0]), flat)[2]


def test_landmarks_guide_a_match_where_the_surface_says_nothing():
    surface, slid = slid_crown(4)
    rows = [31 * row + column for row in (9, 15, 21) for column in (10, 15, 20)]
    pair = Landmarks(surface.vertices[rows]), Landmarks(slid[rows])
    plain, guided = (auricle.match(surface, surface, align=False, landmarks=each).surface for each in (None, pair))
    assert misses(plain.vertices, slid).max() > 3.5
    assert misses(guided.vertices, slid).max() < 1


def test_landmarks_guide_a_fit_and_stay_in_its_model(tmp_path, no_report):
    tube, rows = canal(), [48 * ring + step for ring in (2, 12, 24, 36, 48) for step in (0, 16, 32)]
    # Turned by three steps about the tube at its far end, and not at all at its mouth.
    turned = [row + round(3 * (row // 48) / 48) for row in rows]
    scans = [Scan(name, random_pose(n).apply(canal(1 + n / 20))) for n, name in enumerate("abc")]
    marks = {"t": Landmarks(tube.vertices[rows]), "a": Landmarks(scans[0].surface.vertices[turned])}
    found = auricle.fit(scans, tmp_path, template=Scan("t", tube), landmarks=marks, mirror=False, workers=1)
    truth = marks["a"].points
    unguided = misses(scans[0].surface.vertices[rows], truth).mean()
    assert misses(found.scans[0].landmarks.points, truth).mean() < 0.5 * unguided
    assert list(read_landmarks(tmp_path / "landmarks.csv")) == ["a", "b", "c"]
    (again,) = auricle.project(auricle.ShapeModel.load(tmp_path), scans[:1], landmarks={"a": marks["a"]}, workers=1)
    np.testing.assert_allclose(again.landmarks.points, found.scans[0].landmarks.points, atol=0.05)


@pytest.mark.parametrize("with_template", [False, True])
def test_landmarks_settle_the_poses_of_symmetrical_shapes_in_a_fit(with_template):
    """Two scans are one mesh, whose landmarks show that one of them is half a turn round."""
    shapes, rows = [crown(pit=10), crown(pit=10), crown(pit=7)], np.array([20, 57, 112, 140, 190])
    scans = [Scan(name, shape) for name, shape in zip("abc", shapes, strict=True)]
    marks = {scan.id: Landmarks(scan.surface.vertices[224 - rows if scan.id == "b" else rows]) for scan in scans}
    template, options = crown(pit=8) if with_template else None, auricle.MatchOptions(kernel_width=20)
    found = auricle.fit(scans, landmarks=marks, template=template, options=options, mirror=False, workers=1)
    for scan in found.scans:
        assert misses(scan.landmarks.points, marks[scan.id].points).max() < 1.5


def test_a_landmark_model_writes_its_shapes_as_tables(tmp_path):
    points = np.random.default_rng(0).normal([[0, 0], [4, 0], [4, 3], [0, 2]], 0.1, (8, 4, 2))
    model = landmarks({f"s{n}": Landmarks(each) for n, each in enumerate(points)}).model
    auricle.shape(model, tmp_path / "wide.csv", mode=1, sd=2)
    np.testing.assert_allclose(read_landmarks(tmp_path / "wide.csv")["wide"].points, model.mode(1, 2).points)
    drawn = auricle.sample(model, tmp_path / "drawn", count=3)
    np.testing.assert_allclose(read_landmarks(tmp_path / "drawn" / "samples.csv")["sample003"].points, drawn[2].points)
    with pytest.raises(InputError, match=r"\.csv"):
        auricle.shape(model, tmp_path / "wide.ply", mode=1, sd=2)
