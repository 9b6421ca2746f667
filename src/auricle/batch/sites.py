"""Where calls are made: on this machine, or on a cluster."""

from importlib.util import find_spec
from typing import Protocol

from auricle.batch.dispatch import Pool
from auricle.batch.memory import workers_that_fit
from auricle.batch.workers import LocalWorkers, worker_count
from auricle.core import AuricleError, InputError


class Site(Protocol):
    def pool(self) -> Pool: ...

    def worker_count(self) -> int: ...

    def threads_each(self, calls: int) -> int:
        """How many threads Numba may use in each of so many calls."""

    def keeps_in_process(self, calls: int) -> bool:
        """Whether so many calls are not worth starting a worker for."""

    def fit_in_memory(self, bytes_each: float, job: str) -> int:
        """Limit later pools to the workers that memory allows, and count them."""

    def close(self) -> None: ...


def site_for(workers: int | None, scheduler: str | None) -> Site:
    if workers is not None and workers < 1:
        raise InputError(f"workers must be at least 1, not {workers}")
    if scheduler is None:
        return ThisMachine(workers)
    if find_spec("distributed") is None:
        raise AuricleError("a scheduler needs Dask; install it with: pip install 'auricle[dask]'")
    from auricle.batch.cluster import Cluster  # here, since Dask is an extra, and slow to load

    return Cluster(scheduler, workers)


class ThisMachine:
    def __init__(self, workers: int | None) -> None:
        self._serial = workers == 1
        self._cores = 1 if self._serial else worker_count(None)
        self._workers = worker_count(workers)

    def pool(self) -> Pool:
        return LocalWorkers(self._workers)

    def worker_count(self) -> int:
        return self._workers

    def threads_each(self, calls: int) -> int:
        return self._cores // min(self._workers, calls or 1)

    def keeps_in_process(self, calls: int) -> bool:
        return self._serial or calls == 1

    def fit_in_memory(self, bytes_each: float, job: str) -> int:
        self._workers = workers_that_fit(self._workers, bytes_each, job)
        return self._workers

    def close(self) -> None:
        pass
