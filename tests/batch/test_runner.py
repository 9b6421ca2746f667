import os
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import active_children

import loky
import numba
import pytest
from batch_tasks import Threads, act, count_threads, echo
from threadpoolctl import threadpool_info, threadpool_limits

from auricle.batch.dispatch import CRASH, Dispatcher
from auricle.batch.runner import Batch, Failure
from auricle.core import InputError

CORES = loky.cpu_count()
ALL_THREADS = min(CORES, numba.config.NUMBA_NUM_THREADS)


@pytest.fixture(scope="module")
def pool():
    with Batch(workers=2) as batch:
        yield batch


def texts(results):
    return [result if isinstance(result, Failure) else result.text for result in results]


def test_results_come_in_order_from_workers_that_are_kept(pool):
    actions = ["slow", *"abcdefgh"]
    results = pool.map("first", act, [(action,) for action in actions])
    assert texts(results) == actions
    workers = {child.pid for child in active_children()}
    assert {result.pid for result in results + pool.map("second", echo, [()] * 4)} <= workers


@pytest.mark.parametrize("serial", [True, False])
def test_an_exception_fails_alone(pool, serial):
    batch = Batch(workers=1) if serial else pool
    results = batch.map("", act, [("refuse",), ("a",), ("bug",), ("quit",)])
    assert texts(results) == [Failure("no ear here"), "a", Failure("KeyError: 'oops'"), Failure("SystemExit: 3")]


def test_a_crash_fails_alone(pool):
    actions = ["slow", "exit", "a", "b", "c", "d", "e", "kill"]
    results = pool.map("", act, [(action,) for action in actions])
    assert texts(results) == ["slow", CRASH, "a", "b", "c", "d", "e", CRASH]


def test_a_worker_that_dies_while_idle_fails_nothing(pool):
    victim = pool.map("", echo, [()] * 2)[0].pid
    os.kill(victim, 9)
    assert texts(pool.map("", echo, [(1,), (2,)])) == ["1", "2"]


def test_workers_share_out_the_cores(pool):
    assert set(pool.map("", count_threads, [()] * 4)) == {Threads(min(max(CORES // 2, 1), ALL_THREADS), 1)}


def test_more_workers_than_cores_are_not_started(monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 1)
    before = set(active_children())
    with Batch(workers=3) as batch:
        assert set(batch.map("", count_threads, [()] * 3)) == {Threads(1, 1)}
        (worker,) = set(active_children()) - before
    assert not worker.is_alive()


@pytest.mark.parametrize(("workers", "threads"), [(1, 1), (None, ALL_THREADS)])
def test_thread_limits_in_this_process_are_restored(workers, threads):
    numba_before = numba.get_num_threads()
    with threadpool_limits(2), Batch(workers) as batch:
        before = threadpool_info()
        assert batch.map("", count_threads, [()]) == [Threads(threads, 1)]
        assert batch.map("", echo, [()])[0].pid == os.getpid()
        assert (numba.get_num_threads(), threadpool_info()) == (numba_before, before)


def test_progress_counts_stored_and_failed_calls(tmp_path):
    seen = []
    with Batch(1, tmp_path, lambda *report: seen.append(report)) as batch:
        batch.map("fresh", act, [("a",), ("b",)])
        batch.map("resumed", act, [("a",), ("b",), ("refuse",)])
        assert batch.map("empty", act, []) == []
    fresh, resumed = [("fresh", done, 2) for done in (0, 1, 2)], [("resumed", done, 3) for done in (0, 2, 3)]
    assert seen == [*fresh, *resumed, ("empty", 0, 0)]


def test_only_a_window_of_calls_is_submitted():
    submitted = []

    class Counting(ThreadPoolExecutor):
        def submit(self, job):
            submitted.append(job)
            return super().submit(job)

    dispatcher = Dispatcher(Counting, window=3)
    ahead = [len(submitted) - done for done, _ in enumerate(dispatcher.run(dict.fromkeys(range(50), dict)))]
    dispatcher.stop(abandon_jobs=False)
    assert (len(ahead), max(ahead)) == (50, 3)


def test_wrong_use_is_refused():
    with pytest.raises(InputError, match="at least 1"):
        Batch(workers=0)
    with pytest.raises(TypeError, match="return a dataclass"):
        Batch(workers=1).map("", lambda: 1, [()])
