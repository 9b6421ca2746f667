"""Feeding groups of calls to workers, and finding the call to blame when a worker dies."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from itertools import islice
from typing import Any, Protocol

from auricle.batch.calls import Failure
from auricle.batch.groups import Group, Outcomes
from auricle.core import AuricleError

CRASH = Failure("the worker process crashed or ran out of memory")
LOOK_EVERY_SECONDS = 1.0  # at a pool that gives no results, since it may have grown or gone


class Pool(Protocol):
    def window(self) -> int:
        """How many groups to keep submitted just now: at least one."""

    def submit(self, group: Group) -> Future[Any]: ...

    def outcomes(self, done: Future[Any]) -> Outcomes:
        """Raises BrokenExecutor if a worker's death took the group with it."""

    def stop(self, *, abandon_jobs: bool) -> None: ...


class Dispatcher:
    """Keeps one Pool, made when first needed and made again after a crash."""

    def __init__(self, make_pool: Callable[[], Pool]) -> None:
        self._make_pool = make_pool
        self._pool: Pool | None = None

    def run(self, groups: Iterable[Group]) -> Iterator[tuple[int, Any]]:
        """Each call's number and outcome, as they finish."""
        waiting = iter(groups)
        # One dead worker can end every group in flight.
        while lost := (yield from self._run_until_crash(waiting)):
            suspects = [group.only(number) for group in lost for number in group.numbers]
            if len(suspects) > len(lost):
                yield from self.run(suspects)
            else:
                for suspect in suspects:
                    yield from self._run_alone(suspect)

    def stop(self, *, abandon_jobs: bool) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.stop(abandon_jobs=abandon_jobs)

    def _run_alone(self, suspect: Group) -> Iterator[tuple[int, Any]]:
        """The call has all the memory and, once a group of no calls has come back, only itself to blame."""
        if (yield from self._run_until_crash(iter([suspect.only()]))):
            raise AuricleError("worker processes die before they are given any work; memory may be short")
        if (yield from self._run_until_crash(iter([suspect]))):
            yield suspect.numbers[0], CRASH

    def _run_until_crash(self, waiting: Iterator[Group]) -> Generator[tuple[int, Any], None, list[Group]]:
        """Returns the groups that were lost."""
        running: dict[Future[Any], Group] = {}
        lost: list[Group] = []
        pool = self._pool = self._pool or self._make_pool()
        while True:
            room = max(pool.window() - len(running), 0)
            for group in islice(waiting, 0 if lost else room):
                running[pool.submit(group)] = group
            if not running:
                break
            for future in wait(running, LOOK_EVERY_SECONDS, FIRST_COMPLETED).done:
                group = running.pop(future)
                try:
                    outcomes = pool.outcomes(future)
                except BrokenExecutor:
                    lost.append(group)
                else:
                    yield from outcomes
        if lost:
            self.stop(abandon_jobs=True)
        return lost
