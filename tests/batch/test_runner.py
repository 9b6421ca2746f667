import os
from multiprocessing import active_children

import loky
import numba
import pytest
from batch_tasks import Threads, act, count_threads, echo, fail_with, grow
from threadpoolctl import threadpool_info, threadpool_limits

from auricle.batch.dispatch import CRASH
from auricle.batch.runner import Batch, Failure
from auricle.core import AuricleError, InputError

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
    assert texts(results) == [
        Failure("no ear here"),
        "a",
        Failure("KeyError: 'oops'"),
        Failure("SystemExit: 3"),
    ]


def test_ctrl_c_in_a_compiled_loop_ends_the_run_and_fails_no_call():
    with pytest.raises(KeyboardInterrupt):
        Batch(workers=1).map("", act, [("interrupted",), ("a",)])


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


def test_progress_counts_failed_calls_and_not_stored_ones(tmp_path):
    seen = []
    with Batch(1, tmp_path, lambda *report: seen.append(report)) as batch:
        batch.map("fresh", act, [("a",), ("b",)])
        batch.map("resumed", act, [("a",), ("b",), ("refuse",)])
        assert batch.map("empty", act, []) == []
    fresh, resumed = [("fresh", done, 2) for done in (0, 1, 2)], [("resumed", done, 1) for done in (0, 1)]
    assert seen == [*fresh, *resumed, ("empty", 0, 0)]


def test_calls_that_go_in_groups_keep_their_order_and_fail_alone(pool):
    for batch in Batch(1), pool:
        found = batch.map("", act, [(action,) for action in ("a", "refuse", *"bcde")], group=2)
        assert texts(found) == ["a", Failure("no ear here"), *"bcde"]


def test_a_stream_takes_calls_only_as_it_needs_them(pool):
    taken = []

    def calls():
        for number in range(500):
            taken.append(number)
            yield (number,)

    found, ahead = {}, []
    for number, result in pool.stream("", echo, calls(), 500, group=5):
        ahead.append(len(taken) - len(found))
        found[number] = result.text
    assert found == {number: str(number) for number in range(500)}
    assert max(ahead) == 2 * min(CORES, 2) * 5


def test_an_argument_that_a_group_shares_travels_once(pool):
    shared = []
    lengths = dict(pool.stream("", grow, [(shared,)] * 40, 40, group=4))
    assert [lengths[number] for number in range(40)] == [1, 2, 3, 4] * 10


def test_in_a_stream_a_crash_fails_alone_even_with_one_worker():
    actions, seen = [*"abcde", "exit", *"fghijk", "refuse"], []
    with Batch(1, progress=lambda *report: seen.append(report)) as batch:
        found = sorted(batch.stream("Acting", act, ((action,) for action in actions), 13, group=4))
    assert texts(result for _, result in found) == [*"abcde", CRASH, *"fghijk", Failure("no ear here")]
    assert seen == [("Acting", done, 13) for done in range(14)]


def test_workers_that_cannot_start_are_not_blamed_on_the_calls(monkeypatch):
    monkeypatch.setattr("auricle.batch.workers._prepare", lambda *_: os._exit(1))
    with pytest.raises(AuricleError, match="die before they are given any work"), Batch(1) as batch:
        list(batch.stream("", echo, [()], 1))


@pytest.mark.parametrize("reworded", [True, False])
def test_a_lack_of_memory_fails_one_call(reworded):
    (failure,) = Batch(1).map("", fail_with, [(MemoryError(), reworded)])
    assert failure == Failure("it cannot be used" if reworded else "there is not enough memory")


@pytest.mark.parametrize("reworded", [True, False])
def test_a_full_disk_ends_the_run_and_keeps_what_was_done(tmp_path, reworded):
    with pytest.raises(OSError, match="No space left"), Batch(1, tmp_path) as batch:
        batch.map("", echo, [()])
        batch.map("", act, [("full, reworded" if reworded else "full",)])
    assert len(list(tmp_path.iterdir())) == 1


def test_wrong_use_is_refused():
    with pytest.raises(InputError, match="at least 1"):
        Batch(workers=0)
    with pytest.raises(TypeError, match="return a dataclass"):
        Batch(workers=1).map("", lambda: 1, [()])
