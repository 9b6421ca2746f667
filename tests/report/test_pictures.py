import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auricle.core import AuricleError, Surface, Transform
from auricle.mesh.distances import distances_within_rim
from auricle.model.shape_model import ShapeModel
from auricle.report import fits
from auricle.report.light_mesh import lightened, lightening
from auricle.report.raster import Camera
from auricle.report.shape_report import write_report
from auricle.report.view import FROM_THE_SIDE, view_of
from auricle.synth.ears import typical_ear

POSE = Transform.of(Rotation.from_rotvec([1.0, -2.0, 0.5]).as_matrix(), [40, 0, -300])


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_face_hides_the_farther_and_y_is_up(order):
    backdrop, corner = [[-1e20, -1e20, 0], [-1e20, 1e20, 0], [-1e19, 0, 0]], [[0, 0, 1], [9, 0, 1], [0, 9, 1]]
    vertices = np.array([*backdrop, [-9, -9, 0], [30, -9, 0], [-9, 30, 0], *corner], dtype=float)
    colours = np.repeat([[0.0, 200, 0], [0, 0, 200], [200, 0, 0]], 3, axis=0)
    image = np.array(Camera(20, 20, 1.0).look_at(vertices, np.arange(9).reshape(3, 3)[::order]).painted(colours))
    assert image[7, 12].argmax() == 0
    assert image[12, 12].argmax() == image[7, 7].argmax() == 2
    assert image[19, 0].tolist() == [255, 255, 255]


def test_shading_shows_relief_whatever_the_winding(ear):
    ear = view_of(ear, is_ear=True).apply(ear)
    mixed = np.where(np.arange(len(ear.faces))[:, None] % 2, ear.faces, ear.faces[:, ::-1])
    camera, grey = Camera.around(ear.vertices, 100, 1), np.full(ear.vertices.shape, 200.0)
    first, second = (np.array(camera.look_at(ear.vertices, faces).painted(grey), int) for faces in (ear.faces, mixed))
    assert first[30:70, 30:70].std() > 10
    assert np.abs(first - second).max() <= 1


def test_an_ear_stands_upright_in_any_frame(ear):
    np.testing.assert_allclose((view_of(POSE.apply(ear), is_ear=True) @ POSE).linear, FROM_THE_SIDE, atol=0.05)


@pytest.mark.parametrize("outward", [1, -1])
def test_other_anatomy_is_seen_from_outside_and_not_mirrored(ear, outward):
    view = view_of(POSE.apply(ear if outward > 0 else ear.flipped()), is_ear=False) @ POSE
    assert outward * view.linear[2, 1] > 0.9
    assert not view.mirrors


def test_a_light_mesh_keeps_the_shape():
    dense = typical_ear(0.8)
    light = lightened(dense, 3000)
    assert 2000 < len(light.vertices) < 4000 < len(dense.vertices)
    assert light.area == pytest.approx(dense.area, rel=0.03)
    assert distances_within_rim(dense.vertices, light).mean() < 0.1


def test_values_follow_their_vertices_onto_a_light_mesh(ear):
    padded = Surface(np.vstack([[[1e6, 0, 0]], ear.vertices]), ear.faces + 1)
    light, mixing = lightening(padded, len(ear.vertices) // 3)
    assert len(light.vertices) < len(ear.vertices) / 2
    np.testing.assert_allclose(mixing @ (7 + padded.vertices[:, 2]), 7 + light.vertices[:, 2], atol=1e-9)


def test_a_light_mesh_drops_unused_vertices(ear):
    padded = Surface(np.vstack([ear.vertices, [[1e6, 0, 0]]]), ear.faces)
    assert len(lightened(padded, 5000).vertices) == len(ear.vertices)


def test_only_the_worst_fits_are_pictured_each_by_its_own_distance(model_folder, pictures_in, monkeypatch):
    monkeypatch.setattr(fits, "PICTURES", 2)
    scans = [{"id": "a", "error": 0.1}, {"id": "b", "error": 0.2, "side": "R"}, {"id": "c", "error": 0.3, "gap": 1}]
    off, exact = pictures_in(write_report(model_folder(scans)), "fits")

    def warm_share(picture):
        return (picture[..., 0] > picture[..., 1] + 30).mean()

    assert warm_share(off) > 0.4
    assert warm_share(exact) == 0
    assert (exact[..., 2] > exact[..., 0] + 20).mean() > 0.4


def test_a_mode_too_violent_to_follow_leaves_labelled_gaps(model_folder, pictures_in, monkeypatch):
    mode = ShapeModel.mode

    def gentle_only(model, number, sd):
        if sd > 2:
            raise AuricleError("too violent")
        return mode(model, number, sd)

    monkeypatch.setattr(ShapeModel, "mode", gentle_only)
    report = write_report(model_folder([{"id": "a"}, {"id": "b"}]))
    html = report.read_text(encoding="utf-8")
    assert len(pictures_in(report, "gallery")) == 7
    assert html.count("No shape can be made this far out") == 2
    assert 'min="-2" max="2"' in html
