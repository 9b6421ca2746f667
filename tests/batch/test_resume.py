import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from batch_tasks import act, echo, overwrite_then_read, read, strided

from auricle.batch import keys
from auricle.batch.dispatch import CRASH
from auricle.batch.keys import CallKeys
from auricle.batch.runner import Batch
from auricle.batch.workers import LocalWorkers
from auricle.core import Surface


@dataclass(frozen=True)
class Options:
    width: float


@pytest.fixture
def store(tmp_path):
    return tmp_path / ".auricle"


def run(store, task, *calls, workers=1):
    with Batch(workers, store) as batch:
        return batch.map("", task, calls)


def test_stored_calls_start_no_workers(store, monkeypatch):
    first = run(store, echo, (1,), (2,))
    monkeypatch.setattr(LocalWorkers, "submit", lambda *_: pytest.fail("workers were started"))
    assert run(store, echo, (2,), (1,), workers=2) == first[::-1]


def test_stored_and_fresh_results_are_identical_and_hold_no_pickle(store):
    (fresh,), (stored,) = run(store, strided, ()), run(store, strided, ())
    np.testing.assert_array_equal(fresh.values, stored.values, strict=True)
    assert (fresh.values.strides, repr(fresh.total)) == (stored.values.strides, repr(stored.total))
    (file,) = store.iterdir()
    with np.load(file, allow_pickle=False) as archive:
        assert set(dict(archive)) == {"values", "total"}


def test_a_file_counts_by_its_bytes_not_its_time(store, tmp_path):
    path = tmp_path / "ear.ply"
    path.write_text("old")
    first = run(store, read, (path,))
    os.utime(path, (1, 1))
    assert run(store, read, (path,)) == first
    path.write_text("new")
    os.utime(path, (1, 1))
    assert run(store, read, (path,))[0].text == "new"


def test_a_file_that_changes_during_the_run_is_not_stored(store, tmp_path):
    path = tmp_path / "ear.ply"
    path.write_text("old")
    assert run(store, overwrite_then_read, (path, "newer"))[0].text == "newer"
    assert not store.exists()


def test_a_changed_option_is_recomputed(store):
    same, _ = run(store, echo, (Options(1.0),), (Options(2.0),))
    again, changed = run(store, echo, (Options(1.0),), (Options(3.0),))
    assert (again, changed.text) == (same, "Options(width=3.0)")


def test_keys_follow_content(tmp_path):
    names = ["a.ply", "a.stl", "b.ply"]
    for name in names:
        (tmp_path / name).write_text("same")

    def values():
        plain = [None, "None", 1, 1.0, True, "1", (), [], ("a", "b"), ("ab",), (("a",), "b"), Options(1.0), (1.0,)]
        arrays = [np.zeros(2), np.zeros((1, 2)), np.zeros(2, int), np.ones(2), np.float32(1)]
        surfaces = [Surface(np.eye(3), [[0, 1, 2]]), Surface(np.eye(3), [[0, 2, 1]])]
        return plain + arrays + surfaces + [tmp_path / name for name in names]

    hasher = CallKeys(echo)
    found = [hasher.of((value,)) for value in values()]
    assert len(set(found)) == len(found)
    assert found == [CallKeys(echo).of((value,)) for value in values()]
    assert CallKeys(act).of((None,)) not in found
    for opaque in (object(), np.array([{}])):
        with pytest.raises(TypeError, match="cannot be hashed"):
            hasher.of((opaque,))


def test_shared_arguments_are_read_once(store, tmp_path, monkeypatch):
    reads = []
    monkeypatch.setattr(keys, "_array_digest", lambda array: reads.append("array") or b"")
    monkeypatch.setattr(hashlib, "file_digest", lambda *_: reads.append("file") or hashlib.sha256())
    template = Surface(np.eye(3), [[0, 1, 2]])
    run(store, echo, *[(template, Path(__file__), number) for number in range(5)])
    assert reads == ["array", "array", "file"]


def test_changed_code_is_recomputed(store, tmp_path, monkeypatch):
    stamps = []
    for install, code in enumerate(["a = 1", "a = 1", "a = 2"]):
        source = tmp_path / str(install) / "inner" / "module.py"
        source.parent.mkdir(parents=True)
        source.write_text(code)
        monkeypatch.setattr(keys, "PACKAGE", source.parents[1])
        stamps.append(run(store, echo, ())[0].stamp)
    assert stamps[0] == stamps[1] != stamps[2]


def test_an_unreadable_path_reaches_the_task_and_no_failure_is_stored(store, tmp_path):
    assert "FileNotFoundError" in run(store, read, (tmp_path / "gone.ply",))[0].reason
    assert run(store, echo, (tmp_path,))[0].text == str(tmp_path)
    run(store, act, ("refuse",))
    assert not store.exists()


def test_the_one_call_left_may_crash_without_ending_the_run(store):
    (done,) = run(store, act, ("a",))
    assert run(store, act, ("a",), ("exit",), workers=2) == [done, CRASH]


def test_a_damaged_result_is_recomputed(store):
    first = run(store, echo, ())
    (file,) = store.iterdir()
    file.write_bytes(file.read_bytes()[:-30])
    second = run(store, echo, ())
    assert first != second == run(store, echo, ())


def test_only_a_finished_run_tidies_and_only_its_own_kinds_of_file(store):
    run(store, echo, ("old",))
    (old,) = store.iterdir()
    leftover, foreign = store / ".partial-0123.npz", store / "model.npz"
    leftover.touch()
    foreign.touch()
    with pytest.raises(KeyboardInterrupt), Batch(1, store) as batch:
        batch.map("", echo, [("new",)])
        raise KeyboardInterrupt
    (new,) = set(store.iterdir()) - {old, leftover, foreign}
    assert old.exists() and leftover.exists()
    run(store, echo, ("new",))
    assert set(store.iterdir()) == {new, foreign}
