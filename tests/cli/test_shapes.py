import shutil

import numpy as np
import pytest

import auricle
from auricle import ShapeModel, read_surface
from auricle.io.tables import read_table


def test_shape_takes_a_negative_sd(run, model, tmp_path):
    assert run("shape", model, "--mode", 2, "--sd", "-2", "-o", tmp_path / "new" / "s.ply").code == 0
    written, opened = read_surface(tmp_path / "new" / "s.ply").vertices, ShapeModel.load(model)
    assert np.allclose(written, opened.mode(2, -2).surface.vertices, atol=1e-4)
    assert np.allclose(written, auricle.shape(opened, mode=2, sd=-2).surface.vertices, atol=1e-4)
    assert not np.allclose(written, opened.mode(2, 2).surface.vertices, atol=0.05)


@pytest.mark.parametrize(("mode", "sd", "cause"), [(3, 1, "modes 1 to 2"), (1, 1e30, "smaller")])
def test_a_shape_that_the_model_cannot_give(run, model, tmp_path, mode, sd, cause):
    ran = run("shape", model, "--mode", mode, "--sd", sd, "-o", tmp_path / "s.ply")
    assert ran.code == 1
    assert cause in ran.err
    assert not list(tmp_path.iterdir())


def test_a_models_own_files_are_never_overwritten(run, model, contents, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    for given in (copy, copy / "model.npz"):
        for out in ("template.ply", "fitted/a_L.ply", "aligned/../template.ply"):
            assert run("shape", given, "--mode", 1, "--sd", 1, "-o", copy / out).code == 1
    assert run("sample", copy, "--count", 1, "-o", copy).code == 1
    assert contents(copy) == contents(model)
    assert run("shape", copy, "--mode", 1, "--sd", 1, "-o", copy / "mode1.ply").code == 0

    renamed = shutil.copy(model / "model.npz", tmp_path / "model.ply")
    assert run("shape", renamed, "--mode", 1, "--sd", 1, "-o", renamed).code == 1


def test_samples_are_the_shapes_of_their_scores(run, model, tmp_path):
    assert run("sample", model, "--count", 3, "--seed", 4, "-o", tmp_path).code == 0
    table, opened = read_table(tmp_path / "scores.csv"), ShapeModel.load(model)
    assert list(table) == ["sample001", "sample002", "sample003"]
    for (name, row), returned in zip(table.items(), auricle.sample(model, count=3, seed=4), strict=True):
        written = read_surface(tmp_path / f"{name}.ply").vertices
        assert np.allclose(written, opened.shape([float(row["pc1"]), float(row["pc2"])]).surface.vertices, atol=1e-4)
        assert np.allclose(written, returned.surface.vertices, atol=1e-4)


def test_a_second_sample_replaces_the_first_and_nothing_else(run, model, contents, tmp_path):
    for folder in ("used", "fresh"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "mine.ply").write_text("mine")
    assert run("sample", model, "--count", 3, "-o", tmp_path / "used").code == 0
    for folder in ("used", "fresh"):
        assert run("sample", model, "--count", 2, "--seed", 1, "-o", tmp_path / folder).code == 0
    assert contents(tmp_path / "used") == contents(tmp_path / "fresh")
    assert (tmp_path / "used" / "mine.ply").read_text() == "mine"


@pytest.mark.parametrize("name", ["sample002.ply", "sample900.ply", "scores.csv"])
def test_an_edited_or_foreign_file_stops_a_sample(run, model, contents, tmp_path, name):
    run("sample", model, "--count", 2, "-o", tmp_path)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    ran = run("sample", model, "--count", 1, "-o", tmp_path)
    assert ran.code == 1
    assert name in ran.err
    assert contents(tmp_path) == before


def test_a_sample_that_was_cut_short_can_be_run_again(run, model, tmp_path):
    def interrupt(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        auricle.sample(model, tmp_path, count=3, progress=interrupt)
    assert run("sample", model, "--count", 1, "-o", tmp_path).code == 0
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == ["sample001.ply", "scores.csv"]
