import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import igl
import numpy as np
import psutil
import pytest
import trimesh
from dask_cluster import DaskCluster
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import auricle
from auricle import InputError, Transform
from auricle.cli.main import main
from auricle.impressions import ledger
from auricle.impressions.census import Census
from auricle.impressions.intake import take_in
from auricle.impressions.labels import Labels
from auricle.impressions.summary import read_summary
from auricle.impressions.swapping import swap_hands
from auricle.io.archives import read_arrays, write_arrays
from auricle.io.files import file_digest
from auricle.io.tables import read_table, write_table
from auricle.stats.agreement import adjusted_rand
from auricle.synth.impressions import draw_impression
from auricle.workflows.survey_population import model_population, place_population
from auricle.workflows.survey_stages import examine_new, frozen_reference

FACES, COUNT = 3000, 42
PLANTED = {"broken": "cut short", "too_short": "too short", "large_hole": "hole", "moved": "duplicate of scan"}
RESULTS = ("scans.csv", "scores.csv", "transforms.csv", "measurements.csv", "sections.csv", "sizes.csv")


def stored(folder, number, fault=False, name=None):
    made = draw_impression(number, faces=FACES, faults=fault)
    path = folder / f"{name or made.id}{made.suffix}"
    if isinstance(made.surface, bytes):
        path.write_bytes(made.surface)
    else:
        auricle.write_surface(path, made.surface)
    return made


def results(folder):
    return {name: (folder / name).read_text() for name in RESULTS}


class Stages(dict):
    def note(self, stage, done, total):
        self[stage] = total


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("survey")


@pytest.fixture(scope="module")
def truth(root):
    faults = [False] * COUNT + list(PLANTED)
    return {made.id: made for made in (stored(root / "scans", *pair) for pair in enumerate(faults))}


@pytest.fixture(scope="module")
def surveyed(root, truth):
    auricle.survey(root / "scans", root / "out", clusters=3)
    return root / "out"


@pytest.fixture
def again(surveyed, tmp_path):
    return shutil.copytree(surveyed, tmp_path / "again")


def test_sides_families_and_bad_files_are_found(surveyed, truth):
    scans = read_table(surveyed / "scans.csv")
    assert list(scans) == list(truth)
    sound = [name for name, made in truth.items() if not made.bad]
    assert [scans[name]["side"] for name in sound] == [truth[name].side for name in sound]
    assert np.mean([scans[name]["status"] == "ok" for name in sound]) > 0.9
    families, clusters = np.array([(truth[name].family, int(scans[name]["cluster"])) for name in sound]).T
    assert adjusted_rand(families, clusters) >= 0.9
    for name in truth.keys() - sound:
        assert scans[name]["status"] == ("failed" if truth[name].fault == "broken" else "doubtful")
        assert PLANTED[truth[name].fault] in scans[name]["reason"]


def test_only_ok_scans_shape_the_modes(surveyed):
    scans, scores = read_table(surveyed / "scans.csv"), read_table(surveyed / "scores.csv")
    rows = np.array([list(scores[name].values()) for name, row in scans.items() if row["status"] == "ok"], float)
    assert len(rows) < len(scores)
    assert rows.mean(axis=0) == pytest.approx(0, abs=1e-5)
    assert rows.var(axis=0, ddof=1) == pytest.approx(auricle.ShapeModel.load(surveyed).variances, rel=1e-4)


def test_measurements_lie_in_the_frame_of_the_transforms(surveyed, truth):
    transforms, gaps = read_table(surveyed / "transforms.csv"), []
    for name, row in read_table(surveyed / "measurements.csv").items():
        if row["first_bend_x"] and not truth[name].bad:
            matrix = np.array(list(transforms[name].values()), float).reshape(3, 4)
            to_reference = Transform.of(matrix[:, :3], matrix[:, 3]) @ truth[name].transform
            found = [float(row[f"first_bend_{axis}"]) for axis in "xyz"]
            gaps.append(np.linalg.norm(to_reference.apply(truth[name].canal.bend_points[0]) - found))
    assert len(gaps) > 0.8 * COUNT
    assert np.quantile(gaps, 0.9) < 1


def test_sizes_are_solids_that_grow(surveyed):
    sizes = [trimesh.load(surveyed / "sizes" / f"size_{size}_of_3.stl") for size in (1, 2, 3)]
    assert all(size.is_watertight and size.is_winding_consistent for size in sizes)
    assert 0 < sizes[0].volume < sizes[2].volume


def planted(opened, reference, concha_gap):
    """In place of the scans' shapes: two families of conchae that vary much, and across those three widths of canal."""
    random, vertices = np.random.default_rng(0), reference.surface.vertices
    in_concha = np.clip(vertices[:, 1:2] - 2, 0, 5) / 5
    widening = np.clip(-vertices[:, 1:2] - 1, 0, 1) * reference.mould.normals
    for row, number in enumerate((census := Census.of(opened, Labels(None))).numbers):
        if census.described[row]:
            strain = random.normal(0, 0.08, (3, 3)) + concha_gap * (row % 2) * np.eye(3)
            own = random.normal(0, 0.02, vertices.shape) + (0.5 * (row % 3) + random.normal(0, 0.04)) * widening
            opened.store("offsets", number, in_concha * vertices @ strain + own)
    return census


def test_families_that_differ_only_in_the_canal_are_found(again):
    summary, space = read_summary(again), auricle.ShapeModel.load(again).representation
    with ledger.open_ledger(again) as opened:
        reference = frozen_reference(opened)
        census = planted(opened, reference, concha_gap=0)
        assert not model_population(census, space, None, 0)[1].clustering.distinct
        population, sample, clusters = model_population(census, space, None, 0, reference)
        rows = np.flatnonzero(census.described)
        assert adjusted_rand(rows % 3, population.labels[rows]) == 1
        assert sample.clustering.distinct and "by the canal alone" in sample.clustering.statement

        replace(summary, sample=sample, clusters=clusters).save(again / "survey.npz")
        placed = place_population(census, population.model, read_summary(again).sample, clusters)
        assert placed.labels.tolist() == population.labels.tolist()

        population, sample, _ = model_population(planted(opened, reference, concha_gap=0.6), space, None, 0, reference)
        assert adjusted_rand(rows % 2, population.labels[rows]) == 1
        assert "canals alone fall into other clusters" in sample.clustering.statement


def test_a_summary_of_format_1_opens_whole_but_a_lost_entry_is_refused(again):
    path = again / "survey.npz"
    whole = read_arrays(path)
    without_canals = {name: array for name, array in whole.items() if not name.startswith("sample.canals.")}
    write_arrays(path, without_canals)
    with pytest.raises(InputError, match="canals"):
        read_summary(again)
    write_arrays(path, without_canals | {"format_version": np.array(1)})
    read_summary(again).save(path)
    np.testing.assert_equal(read_arrays(path), whole)


def test_a_file_that_changes_while_it_is_examined_is_examined_again(again, tmp_path):
    def examine_as_it_is_replaced(stage, task, calls, total):
        ((path, *others),) = calls
        found, offsets = task(path, *others)
        path.write_bytes(path.read_bytes() + b"the rest of the copy")
        yield 0, (replace(found, digest=file_digest(path)), offsets)

    stored(tmp_path / "new", 100)
    with ledger.open_ledger(again) as surveyed, ledger.open_ledger(None) as opened:
        take_in(opened, [tmp_path / "new"], None)
        examine_new(opened, frozen_reference(surveyed), SimpleNamespace(stream=examine_as_it_is_replaced))
        take_in(opened, [tmp_path / "new"], None)
        assert len(opened.unexamined()) == 1


def test_an_addition_redoes_nothing_and_keeps_the_reference(surveyed, again, tmp_path, truth):
    stored(tmp_path / "more", 100, name="=1+1")
    cloud = draw_impression(101, faces=10_000, faults=False)
    trimesh.PointCloud(cloud.surface.vertices).export(tmp_path / "more" / "cloud.ply")
    auricle.write_surface(tmp_path / "more" / "a copy.ply", truth["scan0000003"].surface)
    (again / "clusters" / "notes.txt").write_text("mine")
    auricle.survey(tmp_path / "more", again, clusters=2, progress=(stages := Stages()).note)

    assert stages == {"Examining scans": 4}  # and the broken file, which is tried again
    assert (again / "reference.ply").read_bytes() == (surveyed / "reference.ply").read_bytes()
    assert read_table(surveyed / "transforms.csv").items() <= read_table(again / "transforms.csv").items()
    scans = read_table(again / "scans.csv")
    assert (scans["cloud"]["side"], scans["cloud"]["status"]) == (cloud.side, "ok")
    assert scans["a copy"]["reason"] == "a duplicate of scan0000003"
    assert "\n'=1+1," in (again / "scans.csv").read_text()
    assert (again / "clusters" / "notes.txt").exists()
    assert not (again / "clusters" / "mean_3.ply").exists()


def test_another_descriptor_reads_no_scan_again(root, again, truth):
    found = auricle.survey(root / "scans", again, descriptor="solid", clusters=3, progress=(stages := Stages()).note)
    assert stages == {"Examining scans": 1, "Describing shapes": len(truth) - 1}
    assert found.model.method == "solid"
    assert trimesh.load(again / "clusters" / "mean_1.ply").is_watertight
    (placed,) = auricle.project(again, root / "scans" / f"scan0000002{truth['scan0000002'].suffix}")
    assert next(iter(placed.neighbours.items())) == ("scan0000002", pytest.approx(0, abs=1e-3))


def test_a_run_that_is_killed_loses_nothing(root, surveyed, tmp_path):
    script = f"""
import os, auricle, auricle.impressions.ledger
auricle.impressions.ledger.COMMIT_SECONDS = 0
def progress(stage, done, total):
    if stage == "Examining scans" and done == 21:
        os.kill(os.getpid(), 9)
auricle.survey({str(root / "scans")!r}, {str(tmp_path)!r}, workers=1, progress=progress)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL

    def kill_a_worker(stage, done, total):
        stages.note(stage, done, total)
        if done == 1:
            next(each for each in psutil.Process().children() if "popen_loky" in " ".join(each.cmdline())).kill()

    stages = Stages()
    auricle.survey(root / "scans", tmp_path, clusters=3, progress=kill_a_worker)
    assert list(stages) == ["Examining scans"]
    assert stages["Examining scans"] <= COUNT + len(PLANTED) - 19
    assert results(tmp_path) == results(surveyed)


def test_a_disk_that_fills_loses_nothing(root, surveyed, again, capsys):
    """A limit on the size of files stands in for it. Only the report is larger."""
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, ((again / "report.html").stat().st_size // 2, limits[1]))
    try:
        assert main(["survey", str(root / "scans"), "-o", str(again), "--clusters", "2"]) == 1
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert os.strerror(27) in capsys.readouterr().err
    assert results(again) == results(surveyed)
    assert sorted(path.relative_to(again) for path in again.rglob("*")) == sorted(
        path.relative_to(surveyed) for path in surveyed.rglob("*")
    )


def test_the_ledger_is_of_format_1(surveyed):
    """Users' surveys took hours. A change to any of this needs a new version, and a migration."""
    with ledger.open_ledger(surveyed, write=False) as opened:
        tables = ("frozen", "files", "examined", "offsets", "vectors")
        columns = [" ".join(row[1] for row in opened._sql(f"PRAGMA table_info({name})")) for name in tables]
        arrays = set(opened.frozen("reference"))
    assert columns == [
        "name arrays",
        "number id path stamp unit failure",
        "number digest side unit confidence coverage misfit doubts remarks matrix signature measures sections",
        *("number row", "number row"),
    ]
    mould = {f"mould.{name}" for name in ("surface.vertices", "surface.faces", "motions", "order", "scan_centre")}
    assert arrays == mould | {"share", "sample_size", "hand_statement", "usual_cost", "usual_gap"}


def test_project_refuses_results_that_are_older_than_the_reference(root, again):
    with ledger.open_ledger(again) as opened:
        swap_hands(opened, frozen_reference(opened), "")
    with pytest.raises(InputError, match="did not finish"):
        auricle.project(again, root / "scans")


def test_a_ledger_that_fills_keeps_its_last_commit(again):
    with ledger.open_ledger(again) as opened:
        count = opened.file_count()
    with pytest.raises(auricle.AuricleError, match="disk is full"), ledger.open_ledger(again) as opened:
        opened._sql("PRAGMA max_page_count = 1")
        opened.drop(1)
        opened.freeze("large", {"zeros": np.zeros(100_000)})
    with ledger.open_ledger(again) as opened:
        assert opened.file_count() == count


def test_dask_agrees_with_local_workers_and_a_first_try_leaves_no_trace(root, surveyed, tmp_path):
    """One test, since each half costs a whole survey."""
    trial = auricle.survey(sorted((root / "scans").iterdir())[:3], tmp_path / "out", workers=1)
    assert trial.summary.basis.sample_size == 3
    with closing(DaskCluster(tmp_path)) as cluster:
        cluster.add_worker("--nthreads", 1)
        arguments = [root / "scans", "-o", tmp_path / "out", "--clusters", 3, "--scheduler", cluster.address]
        assert main(["survey", *map(str, arguments)]) == 0
    assert results(tmp_path / "out") == results(surveyed)


def test_project_finds_a_scan_in_another_pose_hand_and_unit(surveyed, truth, tmp_path):
    scans, name = read_table(surveyed / "scans.csv"), "scan0000005"
    moved = Transform.of(-0.001 * Rotation.random(rng=1).as_matrix(), 0.3).apply(truth[name].surface)
    auricle.write_surface(tmp_path / "new" / "ear.ply", moved)
    (tmp_path / "new" / "empty.stl").touch()
    before = (surveyed / ledger.LEDGER_FILE).read_bytes()
    placed, empty = auricle.project(surveyed, tmp_path / "new", tmp_path / "placed")

    assert (empty.status, placed.status, placed.unit) == ("failed", "ok", "m")
    assert {placed.side, truth[name].side} == {"L", "R"}
    assert placed.cluster == int(scans[name]["cluster"])
    (nearest, near), (_, next_near), *_ = placed.neighbours.items()
    assert nearest == name and near < 0.2 * next_near
    assert f"ear,1,{name}," in (tmp_path / "placed" / "neighbours.csv").read_text()
    fitted = auricle.read_surface(tmp_path / "placed" / "fitted" / "ear.ply")
    assert (
        np.median(igl.point_mesh_squared_distance(*map(np.array, (fitted.vertices, moved.vertices, moved.faces)))[0])
        < 1e-4**2
    )
    assert (surveyed / ledger.LEDGER_FILE).read_bytes() == before


def test_extract_gives_a_cluster_in_one_frame_and_region(surveyed, tmp_path):
    scans, region = read_table(surveyed / "scans.csv"), auricle.read_surface(surveyed / "reference.ply")
    paths = auricle.extract(surveyed, tmp_path, cluster=2, count=5)
    assert [(scans[path.stem]["cluster"], scans[path.stem]["status"]) for path in paths] == [("2", "ok")] * 5
    for scan in auricle.read_scans(tmp_path):
        assert KDTree(region.vertices).query(scan.surface.vertices)[0].mean() < 2
        assert scan.surface.area == pytest.approx(region.area, rel=0.35)
    with pytest.raises(InputError, match="no cluster 4"):
        auricle.extract(surveyed, tmp_path, cluster=4)


def test_later_labels_swap_the_hands_without_reading_a_scan(root, surveyed, again, truth, tmp_path):
    swapped = [(name, "L" if made.side == "R" else "R") for name, made in truth.items()][:2]
    write_table(tmp_path / "sides.csv", ("id", "side"), swapped)
    auricle.survey(root / "scans", again, clusters=3, table=tmp_path / "sides.csv", progress=(stages := Stages()).note)
    assert stages == {"Examining scans": 1}
    before, after = (read_table(folder / "scans.csv") for folder in (surveyed, again))
    for name, row in before.items():
        assert after[name] == row | {"side": {"L": "R", "R": "L", "": ""}[row["side"]]}
    for name in ("reference.ply", "clusters/mean_1.ply"):
        old, new = (auricle.read_surface(folder / name) for folder in (surveyed, again))
        assert new.vertices == pytest.approx(Transform.mirror().apply(old).vertices, abs=1e-4)

    # A scan that is examined against the mirrored reference gets what its stored row was mirrored to.
    name = "scan0000002"
    (placed,) = auricle.project(again, root / "scans" / f"{name}{truth[name].suffix}", tmp_path / "placed")
    assert placed.side == after[name]["side"]
    assert next(iter(placed.neighbours.items())) == (name, pytest.approx(0, abs=0.05))
    for table, limit in (("transforms.csv", 0.5), ("measurements.csv", 1)):
        fresh, kept = (read_table(folder / table)[name].values() for folder in (tmp_path / "placed", again))
        assert [float(each or 0) for each in fresh] == pytest.approx([float(each or 0) for each in kept], abs=limit)


def test_nothing_of_the_users_is_overwritten(root, again):
    with pytest.raises(InputError, match="is searched for scans"):
        auricle.survey(root / "scans", root / "scans")
    with pytest.raises(InputError, match="is searched for scans"):
        auricle.survey(root, root / "scans")
    with pytest.raises(InputError, match=r"frozen at a share of 0\.95"):
        auricle.survey(root / "scans", again, share=0.8)
    (again / "sizes.csv").write_text("my own")
    with pytest.raises(InputError, match=r"sizes\.csv was changed since"):
        auricle.survey(root / "scans", again)
