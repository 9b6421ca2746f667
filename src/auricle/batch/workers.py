"""Local worker processes that leave Ctrl-C to their parent and never outlive it."""

import os
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from multiprocessing import Pipe, current_process, resource_tracker
from multiprocessing.connection import Connection, wait
from threading import Thread

import loky

from auricle.batch.collector import collect_rarely
from auricle.batch.groups import Group, Outcomes

# These also reach libraries that a task loads late, and keep idle threads from being made at all.
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "IGL_NUM_THREADS",
    "VTK_SMP_MAX_THREADS",
)
# The most that glibc would settle on by itself. With less, as Dask sets, each temporary array is paged in afresh.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}


def worker_count(wanted: int | None) -> int:
    """At most, and by default, the cores that this process may use."""
    cores: int = loky.cpu_count()
    return min(wanted or cores, cores)


class LocalWorkers:
    """Processes that start at the first `submit`, in `folder` if given. Only Numba may use many threads in them."""

    def __init__(self, count: int, folder: str | None = None) -> None:
        self._count = count
        # A daemon, such as a Dask worker or one of a caller's pool, may have no children, lest they be orphaned.
        # These end with their parent.
        current_process().daemon = False
        # Nothing is sent down this pipe. The system closes our end when we die, however that happens.
        self._their_end, self._our_end = Pipe(duplex=False)
        environment = dict.fromkeys(THREAD_VARIABLES, "1") | ALLOCATOR
        environment["PYTHONFAULTHANDLER"] = os.environ.get("PYTHONFAULTHANDLER", "")  # or loky prints every crash
        environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = str(sys.maxsize)  # or it takes one large scan for a leak, and warns
        self._pool = loky.ProcessPoolExecutor(
            count, initializer=_prepare, initargs=(self._their_end, folder), env=environment
        )

    def window(self) -> int:
        """One group queued behind each running one keeps the workers busy while results are saved."""
        return 2 * self._count

    def submit(self, group: Group) -> Future[Outcomes]:
        try:
            with _interrupts_held():
                return self._pool.submit(group.run)
        except BrokenExecutor as error:  # a worker died since the last wait
            refused: Future[Outcomes] = Future()
            refused.set_exception(error)
            return refused

    def outcomes(self, done: Future[Outcomes]) -> Outcomes:
        return done.result()

    def stop(self, *, abandon_jobs: bool) -> None:
        self._pool.shutdown(kill_workers=abandon_jobs)
        self._our_end.close()
        self._their_end.close()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process started in here inherits the block, and so is deaf to Ctrl-C even before `_prepare` has run."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # its first start would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _prepare(parent: Connection, folder: str | None) -> None:
    collect_rarely()
    if folder:
        os.chdir(folder)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: Connection) -> None:
    wait([parent])
    os._exit(1)
