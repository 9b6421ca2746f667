"""The report on a TPS model, and the pictures of a mesh model's statistics."""

import numpy as np
import pytest

from auricle.core import Landmarks
from auricle.model.shape_model import ShapeModel
from auricle.model.vertex_space import VertexSpace
from auricle.report import modes
from auricle.report.shape_report import write_report
from auricle.report.view import view_of
from auricle.workflows.statistics import analyse
from auricle.workflows.statistics_files import write_statistics

IDS = [f"ear{number:02}" for number in range(12)]


@pytest.fixture(scope="module")
def folder(model_folder, ear):
    """The top of every second ear stands out by up to 3 mm."""
    space = VertexSpace.on(ear, Landmarks(ear.vertices[::100]), 10.0)
    top = np.outer(np.clip(ear.vertices[:, 2] - ear.vertices[:, 2].mean() - 10, 0, 10), [0, 0.3, 0]).ravel()
    vectors = np.random.default_rng(0).normal(0, 0.05, (len(IDS), space.size)) + np.outer([0, 1] * 6, top)
    folder = model_folder([{"id": name} for name in IDS], space=space, vectors=vectors)
    model = ShapeModel.load(folder)
    write_statistics(
        folder, model, analyse(model, vectors, IDS, IDS, {"kind": ["flat", "<b>out"] * 6}, None, clusters=2)
    )
    return folder


@pytest.fixture(scope="module")
def report(folder):
    return write_report(folder)


def test_a_tps_model_has_every_section(report, pictures_in):
    html = report.read_text(encoding="utf-8")
    assert "Thin-plate spline" in html and "+3 sd" in html
    assert "&lt;b&gt;out" in html and "“<b>out" not in html
    counts = {section: len(pictures_in(report, section)) for section in ("gallery", "maps", "clusters", "fits")}
    assert counts == {"gallery": 3 * 9, "maps": 2, "clusters": 2 * 5, "fits": len(IDS)}


def test_a_map_is_coloured_and_dotted_only_where_the_groups_differ(report, pictures_in):
    for picture in pictures_in(report, "maps"):
        for marked in (picture[..., 0] > picture[..., 1] + 30, picture.max(axis=2) < 60):
            rows = np.nonzero(marked)[0] / len(picture)
            assert len(rows) > 100
            assert np.quantile(rows, 0.95) < 0.45


def test_a_dense_tps_model_moves_its_light_mesh(folder, monkeypatch):
    model = ShapeModel.load(folder)
    monkeypatch.setattr(modes, "VERTICES", len(model.template.vertices) // 3)
    shapes = modes.ModeShapes(model, view_of(model.template, is_ear=True))
    assert len(shapes.mean.vertices) < len(model.template.vertices) / 2
    light = np.linalg.norm(shapes.at(1, 2).vertices - shapes.mean.vertices, axis=1)
    dense = np.linalg.norm(model.mode(1, 2).surface.vertices - model.shape().surface.vertices, axis=1)
    assert np.quantile(light, 0.9) == pytest.approx(np.quantile(dense, 0.9), rel=0.05)
