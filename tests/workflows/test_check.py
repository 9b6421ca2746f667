import numpy as np
import pytest
from scan_shapes import crown, cube, joined

from auricle.core import InputError, Transform
from auricle.io.meshes import write_surface
from auricle.workflows.check import check


def test_bad_files_do_not_stop_the_others(tmp_path):
    write_surface(tmp_path / "ear.stl", crown(pit=0))
    (tmp_path / "ear.ply").touch()
    (tmp_path / "notes.txt").write_text("not a mesh")
    empty, good, notes, absent = check([tmp_path, tmp_path / "notes.txt", tmp_path / "absent"])
    assert (good.usable, good.vertices, good.faces, good.unit, good.remarks) == (True, 225, 392, "mm", ())
    assert good.size == pytest.approx((60, 40, 15), rel=0.02)
    assert (empty.path.name, empty.usable, empty.reason) == ("ear.ply", False, "the file is empty")
    assert "must end in" in notes.reason
    assert "no such file" in absent.reason


def test_oddities_are_only_remarks(tmp_path):
    holed = crown().subset(np.arange(392) != 100)
    write_surface(tmp_path / "odd.ply", Transform.of(20).apply(joined(holed, cube(15, 20).flipped())))
    (result,) = check(tmp_path)
    assert result.usable
    assert result.unit is None
    assert result.remarks[:3] == ("2 separate parts", "12 flipped faces turned outward", "1 hole besides the rim")
    assert "--unit" in result.remarks[3]
    assert check(tmp_path, unit="mm")[0].unit == "mm"


def test_a_mesh_without_area_is_unusable(tmp_path):
    write_surface(tmp_path / "dot.ply", cube(0))
    assert "area" in check(tmp_path)[0].reason


def test_an_empty_folder_is_not_a_pass(tmp_path):
    with pytest.raises(InputError, match="no scans"):
        check(tmp_path)
