"""Making one call, in whichever process, on a set number of threads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numba
import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which can be limited only once it is loaded.
from threadpoolctl import threadpool_limits

from auricle.core import AuricleError
from auricle.io.archives import Arrays, to_arrays


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a call that failed."""

    reason: str


Outcome = Arrays | Failure


def attempt(task: Callable[..., Any], call: tuple[Any, ...], threads: int) -> Outcome:
    """The result in the form in which it is stored, so that a fresh one cannot differ from a resumed one."""
    with _thread_limits(threads):
        try:
            return to_arrays(task(*call))
        except AuricleError as error:
            return Failure(str(error))
        except (Exception, SystemExit) as error:
            return Failure(f"{type(error).__name__}: {error}")


@contextmanager
def _thread_limits(threads: int) -> Iterator[None]:
    """Give Numba `threads`, and BLAS and other users of OpenMP one."""
    before = numba.get_num_threads()  # comes first: it starts Numba's threads, which resets OpenMP's limit
    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    try:
        with threadpool_limits(1):
            yield
    finally:
        numba.set_num_threads(before)
