"""The workers of a Dask scheduler, as a place to make calls."""

import asyncio
import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import distributed
from distributed.utils import silence_logging_cmgr

from auricle.batch import relay
from auricle.batch.connecting import connected
from auricle.batch.dispatch import Pool
from auricle.batch.groups import Group, Outcomes
from auricle.batch.shared_files import sightings
from auricle.core import AuricleError

CONNECT_SECONDS = 10.0
PATIENCE_SECONDS = 60.0  # with a scheduler that is silent, or has no workers
RECOUNT_SECONDS = 1.0

log = logging.getLogger(__name__)


class Cluster:
    """Connects at once, so that a cluster which cannot do the work is refused before any is begun."""

    def __init__(self, address: str, most_workers: int | None) -> None:
        self._address, self._most = address, most_workers
        self._release, self._need = relay.this_release(), (0.0, "")
        self._threads, self._counted_at = 0, -float("inf")
        self.client = connected(address, CONNECT_SECONDS)
        try:
            self.worker_count()
            self._greet_workers()
        except BaseException:
            self.close()
            raise

    def pool(self) -> Pool:
        return _ClusterPool(self, relay.Run(uuid4().hex, self._release, str(Path.cwd()), *self._need))

    def worker_count(self) -> int:
        """Workers come and go, so it is asked again now and then. That also shows that the scheduler is alive."""
        if time.monotonic() - self._counted_at > RECOUNT_SECONDS:
            self._threads = self._running_threads() or self._awaited_threads()
            self._counted_at = time.monotonic()
        return min(self._most or self._threads, self._threads)

    def window(self) -> int:
        """Dask starts whatever it is given, so only without a limit are groups queued behind the running ones."""
        count = self.worker_count()
        return min(self._most or 2 * count, 2 * count)

    def threads_each(self, calls: int) -> int:
        return 1

    def keeps_in_process(self, calls: int) -> bool:
        return False

    def fit_in_memory(self, bytes_each: float, job: str) -> int:
        self._need, count = (bytes_each, job), 0
        free = self._greet_workers()
        with self.in_touch():
            workers = self.client.scheduler_info(n_workers=-1)["workers"]
        for address in free.keys() & workers.keys():
            threads, limit = workers[address]["nthreads"], workers[address]["memory_limit"]
            try:
                count += relay.calls_at_once(threads, limit, free[address], bytes_each, job)
            except AuricleError as error:
                raise _unfit(address, error) from None
        return max(1, min(self._most or count, count))

    def close(self) -> None:
        # A client that is closed while it looks for a lost scheduler logs a traceback.
        with suppress(OSError), silence_logging_cmgr(logging.CRITICAL):
            self.client.close(timeout=CONNECT_SECONDS)

    def on_every_worker(self, call: _Remote, seconds: float) -> dict[str, Any]:
        """What each gave or raised."""
        packed = pickle.dumps(call)

        async def run() -> Any:
            return await self.client.run(pickle.loads, packed, on_error="return")

        with self.in_touch():
            return self.client.sync(run, callback_timeout=seconds)

    @contextmanager
    def in_touch(self) -> Iterator[None]:
        if self.client.status != "running":
            raise self.lost()
        try:
            yield
        except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
            raise self.lost() from error

    def lost(self) -> AuricleError:
        return AuricleError(f"the Dask scheduler at {self._address} was lost; the same command resumes the run")

    def _greet_workers(self) -> dict[str, int]:
        """Each one's free memory. One that has just died is left out."""
        answers = self.on_every_worker(_Remote(relay.greet, (self._release,)), PATIENCE_SECONDS)
        for address, answer in sorted(answers.items()):
            if isinstance(answer, Exception) and not isinstance(answer, OSError):
                raise _unfit(address, answer)
        return {address: answer for address, answer in answers.items() if isinstance(answer, int)}

    def _running_threads(self) -> int:
        with self.in_touch():
            threads = self.client.sync(self.client.scheduler.ncores_running, callback_timeout=PATIENCE_SECONDS)
        return sum(threads.values())

    def _awaited_threads(self) -> int:
        fault = f"the Dask scheduler at {self._address} has no running workers"
        log.warning("%s; waiting up to %g s for one", fault, PATIENCE_SECONDS)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (threads := self._running_threads()):
            if time.monotonic() > deadline:
                raise AuricleError(f"{fault}; start some with `dask worker {self._address}`, and run the command again")
            time.sleep(RECOUNT_SECONDS / 5)
        return threads


class _ClusterPool:
    def __init__(self, cluster: Cluster, run: relay.Run) -> None:
        self._cluster, self._run = cluster, run
        self._unanswered: set[Future[bytes]] = set()

    def window(self) -> int:
        return self._cluster.window()

    def submit(self, group: Group) -> Future[bytes]:
        client, call = self._cluster.client, _Remote(relay.serve, (self._run, group, sightings(group.paths)))
        with self._cluster.in_touch(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # a mesh has to travel somehow
            task = client.submit(pickle.loads, pickle.dumps(call), key=f"auricle-{uuid4().hex}")
        future = asyncio.run_coroutine_threadsafe(_fetched(task), client.loop.asyncio_loop)
        self._unanswered.add(future)
        return future

    def outcomes(self, done: Future[bytes]) -> Outcomes:
        self._unanswered.discard(done)
        try:
            return pickle.loads(done.result())
        except distributed.KilledWorker as error:
            raise BrokenExecutor from error
        except (CancelledError, distributed.comm.CommClosedError) as error:
            raise self._cluster.lost() from error
        except Exception as error:  # what a call itself raises is among the outcomes, so this is the worker's fault
            raise _unfit(None, error) from error

    def stop(self, *, abandon_jobs: bool) -> None:
        for future in self._unanswered:
            future.cancel()
        with suppress(AuricleError):  # workers that are out of reach end their processes by themselves
            self._cluster.on_every_worker(_Remote(relay.end, (self._run.name,)), CONNECT_SECONDS)


@dataclass(frozen=True)
class _Remote:
    """A call that is made by unpickling it. To Dask it is only bytes, so the scheduler's machine needs no auricle."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


async def _fetched(task: distributed.Future) -> bytes:
    """Not Dask's own Executor, which takes a result for an error if its worker dies just after handing it over."""
    try:
        return await task
    finally:
        task.release()


def _unfit(address: str | None, error: Exception) -> AuricleError:
    if isinstance(error, ImportError) and (error.name or "").partition(".")[0] == "auricle":
        fault = "it does not have this version of auricle; install it where `dask worker` runs"
    else:
        fault = str(error) if isinstance(error, AuricleError | OSError) else f"{type(error).__name__}: {error}"
    return AuricleError(
        f"{f'the Dask worker at {address}' if address else 'a Dask worker'} cannot do the work: {fault}"
    )
