import os
import sys

import pytest
from scan_shapes import crown

from auricle import Transform, write_surface


def test_a_line_for_each_mesh_and_exit_1_only_for_an_unusable_one(run, tmp_path):
    write_surface(tmp_path / "a.ply", crown(pit=0))
    write_surface(tmp_path / "b.ply", Transform.of(1e-3).apply(crown(pit=0)))
    good = run("check", tmp_path)
    in_mm, in_metres = good.out.splitlines()
    assert (good.code, good.err) == (0, "")
    assert in_mm.startswith(f"{tmp_path / 'a.ply'}: 225 vertices, 392 faces, 60 x 40.1 x 15 mm")
    assert "taken to be in m" in in_metres
    assert "taken to be" not in run("check", tmp_path, "--unit", "m").out

    (tmp_path / "c.stl").touch()
    bad = run("check", tmp_path)
    assert bad == (
        1,
        f"{good.out}{tmp_path / 'c.stl'}: unusable: the file is empty\n",
        "1 of 3 files cannot be used.\n",
    )


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse these names")
@pytest.mark.parametrize(
    ("name", "encoding", "shown"),
    [
        ("[red]<script>é :smile:", "utf-8", "[red]<script>é :smile:"),
        ("é耳", "ascii", r"\xe9\u8033"),
        (os.fsdecode(b"caf\xe9"), "utf-8", r"caf\xe9"),
        ("two\nlines\x1b[2J", "utf-8", r"two\x0alines\x1b[2J"),
    ],
    ids=["markup", "unencodable", "undecodable", "control codes"],
)
def test_names_are_printed_as_text(run, tmp_path, name, encoding, shown):
    write_surface(tmp_path / f"{name}.ply", crown())
    ran = run("check", tmp_path, encoding=encoding)
    assert ran.code == 0
    assert ran.out.startswith(f"{tmp_path}/{shown}.ply: 225 vertices")
