"""The one layer through which long work runs."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import is_dataclass
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any, Self, get_type_hints

from auricle.batch.calls import Call, Failure, Task, attempt
from auricle.batch.dispatch import Dispatcher
from auricle.batch.groups import Group, in_groups
from auricle.batch.keys import CallKeys
from auricle.batch.sites import site_for
from auricle.batch.store import Store
from auricle.core import AuricleError
from auricle.io.archives import Arrays, from_arrays, to_arrays

__all__ = ["Batch", "Failure", "Progress", "results_of"]

Progress = Callable[[str, int, int], None]
"""Takes a stage's label, the calls done and their total. Each starts with none done; stored calls do not count."""


class Batch:
    """Runs tasks on many cores, or on the workers of a Dask `scheduler`, and resumes them. Use it in a `with` block.

    `workers` is the most calls at a time; by default, one for each core that this process may use, or for each of the
    cluster's threads. With 1 and no scheduler, `map` runs its tasks in this process on one thread. Every call that
    `map` finishes is kept in the folder `store`, if given; a block that ends without an exception deletes the results
    there that it did not use. A full disk or a lost cluster is no call's fault, and raises.
    """

    def __init__(
        self,
        workers: int | None = None,
        store: Path | None = None,
        progress: Progress | None = None,
        scheduler: str | None = None,
    ):
        self._site = site_for(workers, scheduler)
        self._store = None if store is None else Store(store)
        self._progress: Progress = progress or (lambda stage, done, total: None)
        self._dispatcher = Dispatcher(self._site.pool)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with closing(self._site):
            self._dispatcher.stop(abandon_jobs=error_type is not None)
        if self._store and error_type is None:
            self._store.delete_unused()

    def fit_in_memory(self, bytes_each: float, job: str) -> int:
        """From now on, make only as many calls at a time as fit, and say how many. `job` words the error if none do."""
        self._dispatcher.stop(abandon_jobs=False)
        return self._site.fit_in_memory(bytes_each, job)

    def map[Result](
        self, stage: str, task: Callable[..., Result], calls: Sequence[Call], group: int = 1
    ) -> list[Result | Failure]:
        """`task(*call)` for each call, in order; a call that raises, or kills its worker, gives a Failure.

        `task` is a module-level function, annotated to return a dataclass that `auricle.io.archives` can store.
        It must depend only on its arguments: dataclasses, arrays, numbers, strings, None, tuples, lists and Paths.
        A Path stands for its file's name and bytes, whatever the folder. Quick calls go `group` at a time.
        """
        result_type = _result_type(task)
        hasher = CallKeys(task)
        keys = [hasher.of(call) if self._store else None for call in calls]
        results: dict[int, Result | Failure] = {}
        for number, key in enumerate(keys):
            if self._store and key and (stored := self._store.load(key, result_type)) is not None:
                results[number] = stored

        left = [(number, call) for number, call in enumerate(calls) if number not in results]
        self._progress(stage, 0, len(left))
        # The last call left of many still goes to a worker: it may be the one that crashed the run before.
        here = not left or self._site.keeps_in_process(len(calls))
        with closing(self._run(partial(_as_stored, task), left, len(left), group, here)) as outcomes:
            for done, (number, outcome) in enumerate(outcomes, 1):
                if isinstance(outcome, Failure):
                    results[number] = outcome
                else:
                    results[number] = from_arrays(result_type, outcome)
                    # A file that changed since it was hashed must not leave its result under the old key.
                    if self._store and (key := keys[number]) and key == hasher.of(calls[number]):
                        self._store.save(key, outcome)
                self._progress(stage, done, len(left))
        return [results[number] for number in range(len(calls))]

    def stream[Result](
        self, stage: str, task: Callable[..., Result], calls: Iterable[Call], total: int, group: int = 32
    ) -> Iterator[tuple[int, Result | Failure]]:
        """Each call's number, from 0, and its result or Failure, as they finish: for very many quick calls.

        `calls`, about `total` of them, are taken as workers need them, up to `group` at a time, and nothing is kept.
        Arguments and results need only be picklable. Calls never run in this process, so any of them may crash.
        """
        self._progress(stage, 0, total)
        with closing(self._run(task, enumerate(calls), total, group, here=False)) as outcomes:
            for done, numbered in enumerate(outcomes, 1):
                self._progress(stage, done, total)
                yield numbered

    def _run(
        self, task: Task, calls: Iterable[tuple[int, Call]], total: int, group: int, here: bool
    ) -> Generator[tuple[int, Any]]:
        """The calls' numbers and outcomes, as they finish. Closing it early ends them all."""
        threads = self._site.threads_each(total)
        if here:
            for some in in_groups(calls, group):
                yield from zip(some, attempt(task, some.values(), threads), strict=True)
            return
        size = max(1, min(group, ceil(total / (2 * self._site.worker_count()))))  # a short list is shared out too
        try:
            yield from self._dispatcher.run(Group.of(task, some, threads) for some in in_groups(calls, size))
        except BaseException:
            self._dispatcher.stop(abandon_jobs=True)
            raise


def results_of[Result](outcomes: Sequence[Result | Failure], names: Sequence[str]) -> list[Result]:
    """For work that needs every call: raises if any failed, with the name of each that did."""
    faults = [f"{name}: {each.reason}" for name, each in zip(names, outcomes, strict=True) if isinstance(each, Failure)]
    if faults:
        raise AuricleError("\n".join(faults))
    return [each for each in outcomes if not isinstance(each, Failure)]


def _as_stored(task: Task, *call: Any) -> Arrays:
    """So that a fresh result cannot differ from a resumed one."""
    return to_arrays(task(*call))


def _result_type[Result](task: Callable[..., Result]) -> type[Result]:
    annotation: Any = get_type_hints(task).get("return")
    if not is_dataclass(annotation):
        raise TypeError(f"{task.__name__} must be annotated to return a dataclass")
    return annotation  # type: ignore[return-value]
