"""Feeding calls to an Executor, and finding the one to blame when a worker dies."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait

from auricle.batch.calls import Failure, Outcome

Job = Callable[[], Outcome]
CRASH = Failure("the worker process crashed or ran out of memory")


class Dispatcher:
    """Keeps one Executor, made when first needed and made again after a crash."""

    def __init__(self, make_executor: Callable[[], Executor], window: int) -> None:
        self._make_executor = make_executor
        self._window = window
        self._executor: Executor | None = None

    def run(self, jobs: Mapping[int, Job]) -> Iterator[tuple[int, Outcome]]:
        """Each job's number and outcome, as they finish."""
        waiting = deque(jobs)
        while waiting:
            suspects: list[int] = []
            for number, outcome in self._run_until_crash(jobs, waiting):
                if outcome is CRASH:
                    suspects.append(number)
                else:
                    yield number, outcome
            # One dead worker ends every call in flight. Run alone, each has all the memory and only itself to blame.
            for number in suspects:
                yield from self._run_until_crash(jobs, deque([number]))

    def stop(self, *, abandon_jobs: bool) -> None:
        executor, self._executor = self._executor, None
        if executor is not None:
            executor.shutdown(cancel_futures=abandon_jobs)

    def _run_until_crash(self, jobs: Mapping[int, Job], waiting: deque[int]) -> Iterator[tuple[int, Outcome]]:
        executor = self._executor = self._executor or self._make_executor()
        running: dict[Future[Outcome], int] = {}
        crashed = False
        while running or (waiting and not crashed):
            while waiting and not crashed and len(running) < self._window:
                number = waiting.popleft()
                running[_submit(executor, jobs[number])] = number
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                lost = isinstance(future.exception(), BrokenExecutor)
                crashed |= lost
                yield running.pop(future), CRASH if lost else future.result()
        if crashed:
            self.stop(abandon_jobs=True)


def _submit(executor: Executor, job: Job) -> Future[Outcome]:
    try:
        return executor.submit(job)
    except BrokenExecutor as error:  # a worker died since the last wait
        refused: Future[Outcome] = Future()
        refused.set_exception(error)
        return refused
