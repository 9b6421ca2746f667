"""Making calls, in whichever process, on a set number of threads."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which can be limited only once it is loaded.
from threadpoolctl import threadpool_limits

from auricle.batch.causes import full_disk, interrupted
from auricle.batch.collector import collect_young
from auricle.core import AuricleError
from auricle.kernels.compiled import numba_threads

Task = Callable[..., Any]
Call = tuple[Any, ...]


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a call that failed."""

    reason: str


def attempt(task: Task, calls: Iterable[Call], threads: int) -> list[Any]:
    """Each call's result or Failure."""
    # Numba comes first: starting its threads resets OpenMP's limit.
    with numba_threads(threads), threadpool_limits(1):
        return [_outcome(task, call) for call in calls]


def _outcome(task: Task, call: Call) -> Any:
    try:
        return task(*call)
    except (Exception, SystemExit) as error:
        if interrupted(error):
            raise KeyboardInterrupt from None
        if full := full_disk(error):  # every other call would fail too, so the run ends
            raise full from None
        if isinstance(error, MemoryError):
            return Failure("there is not enough memory")
        return Failure(str(error) if isinstance(error, AuricleError) else f"{type(error).__name__}: {error}")
    finally:
        collect_young()
