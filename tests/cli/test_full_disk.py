import errno
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from auricle.acoustics.hrtf import Hrtf
from auricle.core import InputError
from auricle.io.sofa import write_sofa


def fill_up_after(patch, files):
    """Every file is written under a passing name, and then renamed."""
    rename, written = Path.replace, count()

    def replace(path, target):
        if next(written) >= files:
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(path, target)

    patch.setattr(Path, "replace", replace)


def test_a_full_disk_at_any_file_is_told_and_the_rerun_gives_the_same(run, model, scans, contents, tmp_path):
    def project(folder):
        return run("project", model, scans / "a_L.ply", "-o", tmp_path / folder, "--workers", 1)

    assert project("whole").code == 0
    whole = contents(tmp_path / "whole")
    for files in range(2 * len(whole)):  # each attempt keeps the calls that the last one stored
        with pytest.MonkeyPatch.context() as patch:
            fill_up_after(patch, files)
            ran = project("cut")
        if ran.code == 0:
            break
        assert ran.code == 1
        assert "cannot be written (No space left on device)\nMake room" in ran.err
    assert files > 2
    assert contents(tmp_path / "cut") == whole


@pytest.mark.parametrize("room", [0, 20_000])
def test_netcdf_does_not_hide_that_there_was_no_room(tmp_path, room):
    resource = pytest.importorskip("resource")
    hrtf = Hrtf(np.ones((1, 1, 2), complex), np.array([100.0, 200]), np.array([[0, 0, 1.5]]), ("left",), np.eye(3)[1:2])
    write_sofa(tmp_path / "fits.sofa", hrtf, None)
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        with pytest.raises(InputError, match=r"ear\.sofa: it cannot be written \(File too large\)"):
            write_sofa(tmp_path / "ear.sofa", hrtf, None)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert [path.name for path in tmp_path.iterdir()] == ["fits.sofa"]
