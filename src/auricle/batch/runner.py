"""The one layer through which long work runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import is_dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar, get_type_hints

import loky

from auricle.batch.calls import Failure, Outcome, attempt
from auricle.batch.dispatch import Dispatcher
from auricle.batch.keys import CallKeys
from auricle.batch.store import Store
from auricle.batch.workers import LocalWorkers, worker_count
from auricle.core import AuricleError
from auricle.io.archives import from_arrays

__all__ = ["Batch", "Failure", "Progress", "results_of"]

Progress = Callable[[str, int, int], None]
"""Takes a stage's label, the calls done and their total. Each stage starts with none done."""

Result = TypeVar("Result")


class Batch:
    """Runs tasks on many cores, and resumes them. Use it in a `with` block.

    `workers` is at most, and by default, the cores that this process may use. With 1, tasks run in this process on
    one thread. Every finished call is kept in the folder `store`, if given; a block that ends without an exception
    deletes the results there that it did not use.
    """

    def __init__(self, workers: int | None = None, store: Path | None = None, progress: Progress | None = None):
        self._serial = workers == 1
        self._cores: int = 1 if self._serial else loky.cpu_count()
        self._workers = worker_count(workers)
        self._store = None if store is None else Store(store)
        self._progress: Progress = progress or (lambda stage, done, total: None)
        self._dispatcher = _dispatcher(self._workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._dispatcher.stop(abandon_jobs=error_type is not None)
        if self._store and error_type is None:
            self._store.delete_unused()

    def limit_workers(self, most: int) -> None:
        """From now on, as when the next tasks turn out to need much memory."""
        if most < self._workers:
            self._dispatcher.stop(abandon_jobs=False)
            self._workers, self._dispatcher = most, _dispatcher(most)

    def map(self, stage: str, task: Callable[..., Result], calls: Sequence[tuple[Any, ...]]) -> list[Result | Failure]:
        """`task(*call)` for each call, in order; a call that raises, or kills its worker, gives a Failure.

        `task` is a module-level function, annotated to return a dataclass that `auricle.io.archives` can store.
        It must depend only on its arguments: dataclasses, arrays, numbers, strings, None, tuples, lists and Paths.
        A Path stands for its file's name and bytes, whatever the folder.
        """
        result_type = _result_type(task)
        self._progress(stage, 0, len(calls))
        hasher = CallKeys(task)
        keys = [hasher.of(call) if self._store else None for call in calls]
        results: dict[int, Result | Failure] = {}
        for number, key in enumerate(keys):
            if self._store and key and (stored := self._store.load(key, result_type)) is not None:
                results[number] = stored
        if results:
            self._progress(stage, len(results), len(calls))

        left = {number: call for number, call in enumerate(calls) if number not in results}
        # The last call left of many still goes to a worker: it may be the one that crashed the run before.
        with self._running(task, left, here=self._serial or len(calls) == 1) as outcomes:
            for number, outcome in outcomes:
                if isinstance(outcome, Failure):
                    results[number] = outcome
                else:
                    results[number] = from_arrays(result_type, outcome)
                    # A file that changed since it was hashed must not leave its result under the old key.
                    if self._store and (key := keys[number]) and key == hasher.of(calls[number]):
                        self._store.save(key, outcome)
                self._progress(stage, len(results), len(calls))
        return [results[number] for number in range(len(calls))]

    @contextmanager
    def _running(
        self, task: Callable[..., Any], calls: Mapping[int, tuple[Any, ...]], here: bool
    ) -> Iterator[Iterator[tuple[int, Outcome]]]:
        """The calls' numbers and outcomes, as they finish. An exception in the block ends them all."""
        threads = self._cores // min(self._workers, len(calls) or 1)
        jobs = {number: partial(attempt, task, call, threads) for number, call in calls.items()}
        if here:
            yield ((number, job()) for number, job in jobs.items())
            return
        try:
            yield self._dispatcher.run(jobs)
        except BaseException:
            self._dispatcher.stop(abandon_jobs=True)
            raise


def results_of(outcomes: Sequence[Result | Failure], names: Sequence[str]) -> list[Result]:
    """For work that needs every call: raises if any failed, with the name of each that did."""
    faults = [f"{name}: {each.reason}" for name, each in zip(names, outcomes, strict=True) if isinstance(each, Failure)]
    if faults:
        raise AuricleError("\n".join(faults))
    return [each for each in outcomes if not isinstance(each, Failure)]


def _dispatcher(workers: int) -> Dispatcher:
    # One call queued behind each running one keeps the workers busy while results are saved.
    return Dispatcher(partial(LocalWorkers, workers), window=2 * workers)


def _result_type(task: Callable[..., Result]) -> type[Result]:
    annotation: Any = get_type_hints(task).get("return")
    if not is_dataclass(annotation):
        raise TypeError(f"{task.__name__} must be annotated to return a dataclass")
    return annotation  # type: ignore[return-value]
