import numpy as np
import pytest
from scan_shapes import assert_same, crown, cube, joined, molar

import auricle
from auricle.core import InputError, Transform
from auricle.io.meshes import write_surface
from auricle.io.scans import find_scans, read_scan, read_scans
from auricle.io.units import SizeRange
from auricle.workflows.sources import Source


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_ids_are_relative_paths_and_strays_are_ignored(tmp_path):
    touch(tmp_path, "z.1.STL", "=née 1.ply", "<script>.obj", "site/day 2/a.vtp")
    touch(tmp_path, ".DS_Store", "._x.stl", ".old/b.stl", "__MACOSX/c.stl", "notes.txt")
    found = find_scans(str(tmp_path))
    assert list(found) == ["<script>", "=née 1", "site/day 2/a", "z.1"]
    assert found["site/day 2/a"] == tmp_path / "site/day 2/a.vtp"


def test_outputs_are_skipped_unless_asked_for(tmp_path):
    touch(tmp_path, "a.stl", "model/model.npz", "model/fitted/a.ply", "running/.auricle/x", "running/b.ply")
    assert list(find_scans(tmp_path)) == ["a"]
    assert list(find_scans(tmp_path / "model")) == ["fitted/a"]


def test_a_shell_wildcard_may_bring_other_files_and_repeats(tmp_path):
    touch(tmp_path, "b.stl", "a.ply", "notes.txt")
    assert list(find_scans([*tmp_path.iterdir(), tmp_path])) == ["a", "b"]


def test_a_link_back_up_the_tree_is_not_followed(tmp_path):
    touch(tmp_path, "site/a.stl")
    (tmp_path / "site" / "up").symlink_to(tmp_path)
    assert list(find_scans(tmp_path)) == ["site/a"]


def test_nothing_found_and_clashing_ids(tmp_path):
    with pytest.raises(InputError, match="no scans"):
        find_scans(tmp_path)
    with pytest.raises(InputError, match="typo: there is no such"):
        find_scans(tmp_path / "typo")
    touch(tmp_path, "a.ply", "a.stl")
    with pytest.raises(InputError, match=r"a\.ply and .*a\.stl"):
        find_scans(tmp_path)


@pytest.mark.parametrize(("unit", "mm_per_unit"), [("mm", 1), ("cm", 10), ("m", 1000)])
def test_unit_winding_and_far_debris_make_no_difference(tmp_path, unit, mm_per_unit):
    stored = Transform.of(1 / mm_per_unit).apply(joined(crown(), cube(2, 900))).flipped()
    write_surface(tmp_path / "ear.ply", stored)
    scan = read_scan(tmp_path / "ear.ply")
    assert (scan.id, scan.unit, scan.mm_per_unit) == ("ear", unit, mm_per_unit)
    assert_same(scan.surface, crown(), 1e-12)
    assert (f"taken to be in {unit}, from its size" in scan.remarks) == (unit != "mm")


def test_a_tooth_is_in_mm_and_a_pinna_of_the_same_numbers_in_cm(tmp_path):
    x, y, _ = crown(41).vertices.T
    folded = crown(41).with_vertices(np.column_stack([x / 5, y / 5, np.cos(np.pi * x / 3)]))
    write_surface(tmp_path / "a.ply", molar(0, edge=0.7))
    write_surface(tmp_path / "b.ply", folded)
    tooth, pinna = read_scans(tmp_path)
    assert 8 < np.ptp(tooth.surface.vertices[:, 0]) < 12
    assert [tooth.unit, pinna.unit] == [each.unit for each in auricle.check(tmp_path)] == ["mm", "cm"]
    assert Source(tmp_path / "a.ply").read(or_head=True).unit == "cm", "what is fitted as an ear is no tooth"


def test_scans_in_formats_that_are_not_read_are_named_unless_converted(tmp_path, caplog):
    touch(tmp_path, "a.STL", "a.STL.gz", "a.glb", "b.glb", "c.3MF", "d.stl.gz", "texture.png")
    for given in (tmp_path, sorted(tmp_path.iterdir())):
        caplog.clear()
        assert list(find_scans(given)) == ["a"]
        (message,) = caplog.messages
        assert message.startswith(f"{tmp_path / 'b.glb'} and 2 more are left out")


def test_an_odd_size_needs_a_stated_unit(tmp_path):
    path = tmp_path / "head.ply"
    write_surface(path, Transform.of(20).apply(crown()))
    with pytest.raises(InputError, match=r"head\.ply: .*--unit"):
        read_scan(path)
    assert "odd for a head" in read_scan(path, "mm").remarks[0]
    write_surface(path, Transform.of(5).apply(crown()))
    assert (read_scan(path).unit, read_scan(path).remarks) == ("mm", ())
    with pytest.raises(InputError, match=r"head\.ply: .*--unit"):
        Source(path).read()
    assert "odd for an ear" in Source(path, "mm").read().remarks[0]
    with pytest.raises(InputError, match="in mm and cm"):
        Source(path, expected=SizeRange("anything", 1, 1e4)).read()
    with pytest.raises(InputError, match="not 'inch'"):
        read_scan(path, "inch")


def test_every_faulty_file_is_named(tmp_path):
    write_surface(tmp_path / "site" / "good.stl", crown())
    assert [scan.id for scan in read_scans(tmp_path)] == ["site/good"]
    touch(tmp_path, "a.stl", "z.ply")
    with pytest.raises(InputError, match=r"a\.stl: .*empty\n.*z\.ply: .*empty"):
        read_scans(tmp_path)
