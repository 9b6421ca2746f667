"""What runs on a Dask worker: each of its threads hands groups of calls to a process of its own.

In Dask's threads a crash would take the worker down, and then three more as the scheduler tried again. Compiled loops
would hold the interpreter's lock and silence its heartbeat, and Numba's threads, the limits on BLAS and the working
folder would be shared by calls that each need their own.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from threading import Lock, Semaphore, Timer

import cloudpickle  # type: ignore[import-untyped]
from distributed import get_worker

from auricle.batch.dispatch import Dispatcher
from auricle.batch.groups import Group, Outcomes
from auricle.batch.keys import PACKAGE, code_digest
from auricle.batch.memory import available_bytes, calls_that_fit
from auricle.batch.shared_files import Sighting, require_same
from auricle.batch.workers import LocalWorkers
from auricle.core import AuricleError

IDLE_SECONDS = 120  # after which a run's processes end, since a command that was killed cannot say so

_relays: dict[str, _Relay] = {}
_lock = Lock()


@dataclass(frozen=True)
class Run:
    """What a command tells the workers with each group."""

    name: str
    release: str
    folder: str
    bytes_each: float
    job: str


def this_release() -> str:
    """The code as it is on disk now, which is what a new process will load."""
    return f"{version('auricle')} (code {code_digest.__wrapped__(PACKAGE).hex()[:8]})"


def greet(release: str) -> int:
    """The memory that is free here, if this is the same auricle."""
    _require_release(release)
    return available_bytes()


def calls_at_once(threads: int, memory_limit: int | None, free: int, bytes_each: float, job: str) -> int:
    """Dask does not count our processes towards a worker's limit, so it is kept to here."""
    return min(threads, calls_that_fit(min(memory_limit or free, free), bytes_each, job))


def serve(run: Run, group: Group, files: tuple[Sighting, ...]) -> bytes:
    """The group's outcomes, as bytes that Dask need not look into."""
    with _lock:
        relay = _relays[run.name] = _relays.get(run.name) or _Relay(run)
    with relay.turn() as dispatcher:
        require_same(files)
        outcomes: Outcomes = list(dispatcher.run([group]))
    return cloudpickle.dumps(outcomes)


def end(name: str) -> None:
    """Dask cannot stop a task that is running, but ending its process does."""
    with _lock:
        relay = _relays.get(name)
    if relay:
        relay.end()


def _require_release(release: str) -> None:
    if (own := this_release()) != release:
        raise AuricleError(f"it has auricle {own}, and the command has {release}; install the same, and restart it")


class _Relay:
    """One run's processes on this worker."""

    def __init__(self, run: Run) -> None:
        _require_release(run.release)
        worker = get_worker()
        limit = worker.memory_manager.memory_limit
        self._turns = Semaphore(calls_at_once(worker.state.nthreads, limit, available_bytes(), run.bytes_each, run.job))
        self._make_pool = partial(LocalWorkers, 1, run.folder if Path(run.folder).is_dir() else None)
        self._name, self._ended = run.name, False
        self._free: list[Dispatcher] = []
        self._busy: set[Dispatcher] = set()
        self._expiry: Timer | None = None

    @contextmanager
    def turn(self) -> Iterator[Dispatcher]:
        with self._turns:
            with _lock:
                if self._ended:
                    raise AuricleError("the run has ended")
                dispatcher = self._free.pop() if self._free else Dispatcher(self._make_pool)
                self._busy.add(dispatcher)
            try:
                yield dispatcher
            finally:
                with _lock:
                    self._busy.remove(dispatcher)
                    self._free.append(dispatcher)
                    self._postpone_expiry()
                if self._ended:  # a process may have been started since
                    dispatcher.stop(abandon_jobs=True)

    def end(self) -> None:
        """It stays known until it expires, so that groups which are still on their way start nothing."""
        with _lock:
            self._ended, dispatchers = True, [*self._free, *self._busy]
        for dispatcher in dispatchers:
            dispatcher.stop(abandon_jobs=True)

    def _postpone_expiry(self) -> None:
        if self._expiry:
            self._expiry.cancel()
        self._expiry = Timer(IDLE_SECONDS, self._expire)
        self._expiry.daemon = True
        self._expiry.start()

    def _expire(self) -> None:
        with _lock:
            if self._busy:
                return
            idle, self._free = self._free, []
            if _relays.get(self._name) is self:
                del _relays[self._name]
        for dispatcher in idle:
            dispatcher.stop(abandon_jobs=True)
