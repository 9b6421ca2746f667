"""Making one call, in whichever process, on a set number of threads."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which can be limited only once it is loaded.
from threadpoolctl import threadpool_limits

from auricle.core import AuricleError
from auricle.io.archives import Arrays, to_arrays
from auricle.kernels.compiled import numba_threads


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a call that failed."""

    reason: str


Outcome = Arrays | Failure


def attempt(task: Callable[..., Any], call: tuple[Any, ...], threads: int) -> Outcome:
    """The result in the form in which it is stored, so that a fresh one cannot differ from a resumed one."""
    # Numba comes first: starting its threads resets OpenMP's limit.
    with numba_threads(threads), threadpool_limits(1):
        try:
            return to_arrays(task(*call))
        except AuricleError as error:
            return Failure(str(error))
        except (Exception, SystemExit) as error:
            return Failure(f"{type(error).__name__}: {error}")
