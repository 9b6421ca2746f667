"""Local worker processes that leave Ctrl-C to their parent and never outlive it."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any

import loky

from auricle.core import InputError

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


def worker_count(wanted: int | None) -> int:
    """At most, and by default, the cores that this process may use."""
    if wanted is not None and wanted < 1:
        raise InputError(f"workers must be at least 1, not {wanted}")
    cores: int = loky.cpu_count()
    return min(wanted or cores, cores)


class LocalWorkers(Executor):
    """Processes that start at the first `submit`. Only Numba may use more than one thread in them."""

    def __init__(self, count: int) -> None:
        # Nothing is sent down this pipe. The system closes our end when we die, however that happens.
        self._their_end, self._our_end = Pipe(duplex=False)
        environment = dict.fromkeys(THREAD_VARIABLES, "1")
        environment["PYTHONFAULTHANDLER"] = os.environ.get("PYTHONFAULTHANDLER", "")  # or loky prints every crash
        environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = str(sys.maxsize)  # or it takes one large scan for a leak, and warns
        self._pool = loky.ProcessPoolExecutor(count, initializer=_prepare, initargs=(self._their_end,), env=environment)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        with _interrupts_held():
            return self._pool.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stop the processes. `cancel_futures` also ends the calls that are running."""
        self._pool.shutdown(wait, kill_workers=cancel_futures)
        if wait:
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


def _prepare(parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: Connection) -> None:
    wait([parent])
    os._exit(1)
