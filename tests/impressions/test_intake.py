import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from auricle.core import AuricleError, InputError
from auricle.impressions.intake import take_in
from auricle.impressions.ledger import LEDGER_FILE, Examined, open_ledger
from auricle.io.files import file_digest


def archive(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(os.fsencode(folder / name))
    return folder


def examined(ledger, *paths, unit=None):
    """Take these in, and stand in for the examination. Returns the ids that needed one."""
    take_in(ledger, paths, unit)
    files = [ledger.file(number) for number in ledger.unexamined()]
    for file in files:
        arrays = np.eye(4)[:3], np.zeros(8), np.zeros(11), np.zeros((0, 7))
        ledger.record(file.number, Examined(file_digest(file.path), "L", "mm", 1, 1, 1, (), (), *arrays), np.ones(6))
    return [file.id for file in files]


def ids(ledger):
    return [file.id for file in ledger.files()]


@pytest.fixture
def ledger():
    with open_ledger(None) as opened:
        yield opened


def test_only_new_and_changed_files_are_examined(ledger, tmp_path):
    scans = archive(tmp_path, "a.stl", "b.stl", "deep/c.PLY", "._a.stl", "notes.txt")
    assert examined(ledger, scans) == ["a", "b", "deep/c"]
    archive(scans, "d.stl")
    os.utime(scans / "a.stl", (0, 0))
    before = (scans / "b.stl").stat()
    (scans / "b.stl").write_bytes(b"x" * before.st_size)
    os.utime(scans / "b.stl", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert examined(ledger, scans) == ["b", "d"]
    assert examined(ledger, scans) == []
    assert examined(ledger, scans, unit="mm") == ids(ledger)


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_an_archive_that_moved_is_not_examined_again(ledger, tmp_path, carry):
    examined(ledger, archive(tmp_path / "old", "a.stl", "b.stl"))
    carry(tmp_path / "old", tmp_path / "new")
    assert examined(ledger, tmp_path / "new") == []
    assert [file.path.parent.name for file in ledger.files()] == ["new", "new"]


def test_what_changed_during_a_move_is_followed(ledger, tmp_path):
    examined(ledger, archive(tmp_path / "old", *(f"{name}.stl" for name in "abcdefg")))
    (tmp_path / "top").mkdir()
    new = shutil.move(tmp_path / "old", tmp_path / "top" / "2024")
    (new / "a.stl").unlink()
    archive(new, "b.stl")
    (new / "c.stl").rename(new / "renamed.stl")
    assert examined(ledger, tmp_path / "top") == ["2024/b"]
    assert ids(ledger) == [f"2024/{name}" for name in (*"bdefg", "renamed")]


def test_a_converted_file_keeps_its_id(ledger, tmp_path):
    examined(ledger, archive(tmp_path, "a.stl", "b.stl"))
    (tmp_path / "a.stl").unlink()
    assert examined(ledger, archive(tmp_path, "a.xyz")) == ["a"]
    assert ids(ledger) == ["a", "b"]


def test_files_with_one_id_are_all_kept(ledger, tmp_path):
    first, second = archive(tmp_path / "may", "a.ply", "a.stl"), archive(tmp_path / "june", "a.stl")
    assert examined(ledger, first) == ["a", "a~2"]
    assert examined(ledger, second) == ["a~3"]
    assert examined(ledger, second, first, first / "a.stl") == []
    assert len(ids(ledger)) == 3


def test_a_deleted_scan_leaves_no_trace(tmp_path):
    scans = archive(tmp_path / "scans", "anna-andersson.stl", "b.stl")
    with open_ledger(tmp_path) as ledger:
        examined(ledger, scans)
    assert b"andersson" in (tmp_path / LEDGER_FILE).read_bytes()
    (scans / "anna-andersson.stl").unlink()
    with open_ledger(tmp_path) as ledger:
        examined(ledger, scans)
        assert ids(ledger) == ["b"]
    assert not any(b"andersson" in path.read_bytes() for path in tmp_path.glob(f"{LEDGER_FILE}*"))


def test_a_share_that_is_not_mounted_loses_nothing(ledger, tmp_path):
    share, disk = archive(tmp_path / "share", "a.stl", "c.stl", "d.stl"), archive(tmp_path / "disk", "b.stl")
    examined(ledger, share, disk)
    shutil.copy(share / "c.stl", disk)
    for path in share.iterdir():
        path.unlink()
    examined(ledger, share, disk)
    with pytest.raises(InputError, match="no scans"):
        examined(ledger, share)
    assert ids(ledger) == ["a", "b", "c", "d"]


def test_a_name_that_is_not_text_is_taken(ledger, tmp_path):
    assert examined(ledger, archive(tmp_path, os.fsdecode(b"\xe5.stl"), os.fsdecode(b"\xe6.stl"))) == ["?", "?~2"]


def test_two_runs_cannot_share_a_folder(tmp_path):
    with open_ledger(tmp_path), pytest.raises(AuricleError, match="in use by another run"), open_ledger(tmp_path):
        pass


def test_another_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / LEDGER_FILE)) as connection:
        connection.execute("CREATE TABLE patients (name)")
    before = (tmp_path / LEDGER_FILE).read_bytes()
    with pytest.raises(InputError, match="format version 0"), open_ledger(tmp_path):
        pass
    assert (tmp_path / LEDGER_FILE).read_bytes() == before
