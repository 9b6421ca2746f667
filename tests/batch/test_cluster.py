"""One real cluster serves these tests in order, since each process takes a second to start. The last ones ruin it."""

import os
import socket
import sys
from pathlib import Path
from threading import Thread

import numpy as np
import psutil
import pytest
from batch_tasks import Threads, act, count_threads, echo, hang_from, read, strided
from dask_cluster import DaskCluster, wait_until

from auricle.batch import cluster, relay, shared_files
from auricle.batch.dispatch import CRASH
from auricle.batch.runner import Batch, Failure
from auricle.core import AuricleError, InputError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    started = DaskCluster(tmp_path_factory.mktemp("dask"))
    try:
        started.add_worker("--nthreads", 2, "--memory-limit", "1GB")  # with a nanny, so a daemon process
        yield started
    finally:
        started.close()


def test_a_cluster_agrees_with_this_machine_and_a_crash_fails_alone(dask, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ear.txt").write_text("relative")
    files, actions = [(Path("ear.txt"),), (Path("gone.txt"),)], ["a", "exit", "refuse", "b"]
    workers = dask.client.run(os.getpid)
    with Batch(1, Path("store"), scheduler=dask.address) as batch:
        (numbers,), (found, missing) = batch.map("", strided, [()]), batch.map("", read, files)
        assert batch.map("", count_threads, [()]) == [Threads(1, 1)]
        streamed = dict(batch.stream("", act, [(action,) for action in actions], 4))
    assert (streamed[0].text, streamed[1], streamed[2], streamed[3].text) == ("a", CRASH, Failure("no ear here"), "b")
    assert dask.client.run(os.getpid) == workers
    assert not psutil.pid_exists(streamed[3].pid)

    np.testing.assert_array_equal(numbers.values, Batch(1).map("", strided, [()])[0].values, strict=True)
    assert found.text == "relative"
    assert found.pid != os.getpid()
    assert Batch(1, Path("store")).map("", read, files) == [found, missing]


def test_only_as_many_calls_run_as_fit_in_a_workers_memory(dask):
    with Batch(scheduler=dask.address) as batch:
        assert batch.fit_in_memory(1e8, "a solve") == 2
        with pytest.raises(AuricleError, match=r"worker at tcp.* a solve needs about 3\.0 GB of memory, and 1\.0 GB"):
            batch.fit_in_memory(3e9, "a solve")
        assert batch.fit_in_memory(6e8, "a solve") == 1
        assert len({answer.pid for answer in batch.map("", echo, [()] * 6)}) == 1


def test_the_processes_of_a_silent_command_end(dask):
    setting = "from auricle.batch import relay; relay.IDLE_SECONDS = {}"
    dask.client.run(exec, setting.format(0.1), {})
    try:
        with Batch(scheduler=dask.address) as batch:
            (answer,) = batch.map("", echo, [()])
            wait_until(lambda: not psutil.pid_exists(answer.pid))
    finally:
        dask.client.run(exec, setting.format(relay.IDLE_SECONDS), {})


def test_a_worker_of_another_version_is_refused(dask, monkeypatch):
    monkeypatch.setattr(relay, "this_release", lambda: "9.9")
    with pytest.raises(AuricleError, match=r"worker at tcp.* it has auricle .*, and the command has 9\.9"):
        Batch(scheduler=dask.address)


def test_a_worker_without_auricle_is_refused(dask):
    with Batch(scheduler=dask.address) as joined_later:
        hide = "import sys; sys.hidden = sys.modules['auricle.batch.relay']; sys.modules['auricle.batch.relay'] = None"
        dask.client.run(exec, hide, {})
        try:
            with pytest.raises(AuricleError, match=r"worker at tcp.* does not have this version of auricle"):
                Batch(scheduler=dask.address)
            with pytest.raises(AuricleError, match="does not have this version of auricle"):
                joined_later.map("", echo, [()])
        finally:
            dask.client.run(exec, "import sys; sys.modules['auricle.batch.relay'] = sys.hidden", {})


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (Path.unlink, "cannot read .*ear.txt"),
        (lambda path: path.write_text("longer"), "ear.txt has another size or date"),
        (lambda path: os.utime(path, (1, 1)), "ear.txt has another size or date"),
    ],
)
def test_a_worker_without_the_same_file_ends_the_run(dask, tmp_path, monkeypatch, change, fault):
    def seen_only_here(paths):
        seen = shared_files.sightings(paths)
        change(path)
        return seen

    (path := tmp_path / "ear.txt").write_text("ear")
    monkeypatch.setattr(cluster, "sightings", seen_only_here)
    with pytest.raises(AuricleError, match=fault), Batch(scheduler=dask.address) as batch:
        batch.map("", echo, [({"deep inside": [path]},)])


@pytest.mark.parametrize("address", ["", "127.0.0.1", "tcp://127.0.0.1:port", "carrier-pigeon://127.0.0.1:8786"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(InputError, match="not the address of a Dask scheduler"):
        Batch(scheduler=address)


def test_tls_without_certificates_is_refused(dask):
    with pytest.raises(InputError, match="needs certificates"):
        Batch(scheduler=dask.address.replace("tcp", "tls"))


def test_a_workers_address_is_refused(dask):
    with pytest.raises(InputError, match="address of a Dask worker"):
        Batch(scheduler=next(iter(dask.client.nthreads())))


@pytest.mark.parametrize("open_but_silent", [False, True])
def test_an_address_that_does_not_answer_is_refused(monkeypatch, open_but_silent):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours, pytest.raises(AuricleError, match=r"no Dask scheduler answers at 127\.0\.0\.1"):
        ours.bind(("127.0.0.1", 0))
        if open_but_silent:
            ours.listen()
        Batch(scheduler=f"127.0.0.1:{ours.getsockname()[1]}")


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(AuricleError, match=r"auricle\[dask\]"):
        Batch(scheduler="not looked at")


def once_started(folder, number, action):
    """Calls `action` with the process in which that call hangs."""

    def watch():
        (mark,) = wait_until(lambda: list(folder.glob(f"started-{number}-*")))
        action(psutil.Process(int(mark.name.rpartition("-")[2])))

    Thread(target=watch, daemon=True).start()


def test_a_killed_worker_loses_nothing_and_ctrl_c_ends_a_running_call(dask, tmp_path):
    killed = []

    def kill_its_worker(process):
        killed.append(process.parent())
        killed[0].kill()
        wait_until(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)
        (tmp_path / "go").touch()

    once_started(tmp_path, 2, kill_its_worker)
    with Batch(scheduler=dask.address) as batch:
        batch.fit_in_memory(6e8, "one at a time")
        answers = batch.map("", hang_from, [(number, 2, str(tmp_path)) for number in range(3)])
        assert [answer.text for answer in answers] == list("012")
        assert psutil.Process(answers[2].pid).parent() != killed[0]

        def interrupted():
            yield 5, 0, str(tmp_path)
            wait_until(lambda: list(tmp_path.glob("started-5-*")))
            raise KeyboardInterrupt

        (tmp_path / "go").unlink()
        with pytest.raises(KeyboardInterrupt):
            list(batch.stream("", hang_from, interrupted(), 2))
        assert not psutil.pid_exists(answers[2].pid)


def test_a_cluster_with_no_workers_is_waited_for_and_then_refused(dask, monkeypatch, caplog):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 1)
    os.killpg(dask.processes[-1].pid, 9)
    wait_until(lambda: not dask.client.nthreads())
    with pytest.raises(AuricleError, match="no running workers; start some"):
        Batch(scheduler=dask.address)
    assert "waiting up to 1 s" in caplog.text


def test_a_lost_scheduler_is_no_calls_fault_and_the_rerun_does_the_rest(dask, tmp_path):
    dask.add_worker("--nthreads", 1, "--no-nanny")
    dask.client.close()
    calls = [(number, 2, str(tmp_path)) for number in range(4)]
    once_started(tmp_path, 2, lambda _: dask.scheduler.kill())
    with pytest.raises(AuricleError, match="was lost"), Batch(1, tmp_path / "store", None, dask.address) as batch:
        batch.map("", hang_from, calls)
    (tmp_path / "go").touch()
    answers = Batch(1, tmp_path / "store").map("", hang_from, calls)
    assert [answer.pid == os.getpid() for answer in answers] == [False, False, True, True]
