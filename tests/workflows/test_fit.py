"""What a fit finds, on made-up shapes whose truth is known."""

import numpy as np
import pytest
from references import sphere
from scan_shapes import crown, molar
from surface_checks import canal, carried, closest, cropped, gaps_both_ways, pinna_error, random_pose, sharpest_turn

import auricle
from auricle import Transform
from auricle.io.scans import Scan
from auricle.io.tables import read_table
from auricle.mesh.parts import extents
from auricle.synth.ears import draw_ears, typical_ear


def test_sides_surfaces_and_places_are_found(made_up, clean_fit):
    results = clean_fit.scans
    assert [(scan.side, scan.status) for scan in results] == [(ear.side, "ok") for ear in made_up]
    for number, (ear, scan) in enumerate(zip(made_up, results, strict=True)):
        assert pinna_error(ear.surface, scan.fitted) < 0.1
        assert sharpest_turn(scan.fitted) < 120
        places = carried(made_up[number - 2].points, results[number - 2].fitted, scan.fitted)
        assert np.linalg.norm(places - ear.points, axis=1).mean() < 1.0


def test_the_template_is_the_mean_shape_at_the_mean_size(clean_fit):
    model = clean_fit.model
    mean = model.pca.mean[None]
    assert np.vdot(mean, model.representation.metric(mean)) < 0.3**2 * model.variances.sum()
    assert np.mean(np.log([scan.scale for scan in clean_fit.scans])) == pytest.approx(0, abs=0.01)


def test_all_modes_rebuild_each_fitted_ear(clean_fit):
    for scan in clean_fit.scans:
        rebuilt = clean_fit.model.shape(scan.scores).surface
        np.testing.assert_allclose(rebuilt.vertices, scan.transform.apply(scan.fitted.vertices), atol=0.01)


def test_a_saved_transform_takes_the_raw_scan_to_the_saved_aligned_one(clean_fit, clean_scans, clean_folder):
    for name, row in read_table(clean_folder / "transforms.csv").items():
        matrix = np.array(list(row.values()), dtype=float).reshape(3, 4)
        raw, aligned = (auricle.read_surface(at / f"{name}.ply") for at in (clean_scans, clean_folder / "aligned"))
        np.testing.assert_allclose(raw.vertices @ matrix[:, :3].T + matrix[:, 3], aligned.vertices, atol=1e-9)


def test_a_scan_projected_alone_or_in_a_batch_has_the_scores_of_the_fit(clean_fit, clean_scans, clean_folder):
    (alone,) = auricle.project(clean_folder, clean_scans / "ear1.ply")
    batch = auricle.project(clean_folder, [clean_scans / "ear2.ply", clean_scans / "ear1.ply"])
    for found in (alone, batch[0]):
        assert np.linalg.norm(found.scores - clean_fit.scans[1].scores) < 0.02 * np.linalg.norm(found.scores)


def test_one_ear_cropped_at_two_radii_has_one_pose_and_nearly_the_same_scores(clean_fit):
    # A new ear: for one of its own scans, a small model's last modes also hold the noise of that very fit.
    ear = list(draw_ears(4, seed=1, edge_mm=1.5))[6]
    crops = [cropped(ear.surface, ear.points.mean(axis=0), radius) for radius in (33, 50)]
    assert crops[0].area < 0.85 * crops[1].area
    tight, wide = auricle.project(clean_fit.model, [Scan(str(n), crop) for n, crop in enumerate(crops)])
    assert np.linalg.norm(tight.transform.apply(ear.points) - wide.transform.apply(ear.points), axis=1).max() < 0.5
    assert np.linalg.norm(tight.scores - wide.scores) < 0.15 * np.sqrt(clean_fit.model.variances.sum())


def test_one_canal_cut_at_three_depths_has_one_pose_and_nearly_the_same_scores():
    traits = 1 + 0.2 * np.random.default_rng(0).normal(size=(6, 3))
    scans = [Scan(str(n), random_pose(n).apply(canal(*own))) for n, own in enumerate(traits)]
    model = auricle.fit(scans, mirror=False).model
    cuts = [Scan(str(share), canal(1.2, 0.8, 1.1, share)) for share in (0.6, 0.8, 1.0)]
    *shorter, whole = auricle.project(model, cuts)
    shared = cuts[0].surface.vertices
    for cut in shorter:
        assert np.linalg.norm(cut.transform.apply(shared) - whole.transform.apply(shared), axis=1).max() < 0.7
        assert np.linalg.norm(cut.scores - whole.scores) < 0.3 * np.sqrt(model.variances.sum())


def test_modes_planted_by_shooting_are_recovered_from_the_surfaces(clean_fit):
    template = typical_ear(1.5)
    places = template.vertices[[template.vertices[:, 1].argmax(), template.vertices[:, 1].argsort()[-600]]]
    pushes = np.array([[[0, 3.0, 0], [0, 0, 0]], [[0, 0, 0], [1.5, 0, 0]]])
    weights = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1], [0.5, 0], [-0.5, 0]])
    flows = [auricle.Deformation(places, np.tensordot(weight, pushes, 1)) for weight in weights]
    scans = [Scan(str(n), random_pose(n).apply(flow.apply(template))) for n, flow in enumerate(flows)]
    found = auricle.fit(scans, template=template, alignment="rigid")
    assert np.array_equal(found.model.template.vertices, template.vertices)
    assert found.model.pca.shares[:2].sum() > 0.9
    scores = np.array([scan.scores[:2] for scan in found.scans])
    assert np.abs(np.diag(np.corrcoef(scores.T, weights.T)[:2, 2:])).min() > 0.95
    assert [scan.scale for scan in found.scans] == pytest.approx([1] * 6)


def test_right_ears_alone_come_out_right_and_other_shapes_fail_alone(made_up):
    scans = [Scan(f"scan{n}", ear.surface) for n, ear in enumerate(made_up) if ear.side == "R"]
    results = auricle.fit([*scans, Scan("x", crown(31)), Scan("y", sphere(25))]).scans
    assert [(scan.side, scan.status) for scan in results] == [("R", "ok")] * 3 + [("", "failed")] * 2
    assert all("does not look like an ear" in scan.reason for scan in results[3:])


def test_a_small_open_shape_with_no_sides_fits_to_a_hundredth_of_its_size(save_all, caplog):
    teeth = {f"{pit:02}_R": random_pose(pit).apply(Transform.of(0.15).apply(crown(41, pit))) for pit in (6, 9, 12)}
    found = auricle.fit(save_all(teeth), mirror=False, workers=1)
    for tooth, scan in zip(teeth.values(), found.scans, strict=True):
        assert (scan.status, scan.unit, scan.transform.mirrors) == ("ok", "mm", False)
        assert gaps_both_ways(tooth, scan.fitted).mean() < 0.003 * 9
    assert found.model.pca.shares[0] > 0.8
    assert "taken to be in mm" in caplog.text


def test_molars_in_any_unit_fit_to_a_hundredth_of_their_size_right_to_the_neck(save_all):
    teeth = [random_pose(seed).apply(molar(seed)) for seed in (0, 1, 5)]
    units = {"cm": 0.1, "m": 0.001, "mm": 1}
    stored = {unit: Transform.of(scale).apply(tooth) for (unit, scale), tooth in zip(units.items(), teeth, strict=True)}
    folder = save_all(stored)
    found = auricle.fit(folder, mirror=False, workers=1)
    for tooth, scan in zip(teeth, [*auricle.project(found.model, folder / "cm.ply"), *found.scans[1:]], strict=True):
        assert (scan.status, scan.unit) == ("ok", scan.id)
        fitted = Transform.of(1 / units[scan.unit]).apply(scan.fitted)
        gaps = closest(tooth.vertices, fitted)[0] / extents(tooth)[0]
        assert gaps.mean() < 0.003 and np.percentile(gaps, 90) < 0.01
        assert closest(fitted.vertices, tooth)[0].mean() < 0.003 * extents(tooth)[0]
