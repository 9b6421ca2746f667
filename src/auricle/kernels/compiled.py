"""How the hot loops are compiled, and the memory layout that lets them vectorise."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from time import perf_counter
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import DTypeLike

from auricle.core import Floats

Function = TypeVar("Function", bound=Callable[..., Any])
Real = Any  # a float32 or float64 inside a compiled loop

# Rows are padded to whole unrolled vectors: a scalar remainder loop can cost as much as the rest.
LANES = 32
# On a busy machine, threads wait milliseconds for each other: a hundred times what a small sum takes.
# So after a call that was slower than this, a loop keeps to one thread for a while.
STALL_SECONDS = 3e-3
SLOWEST_PAIR_SECONDS = 3e-9
REST_SECONDS = 0.5

_OPTIONS = {"cache": True, "fastmath": True, "error_model": "numpy"}


def threaded(pairs: Callable[..., int]) -> Callable[[Function], Function]:
    """Compile a loop whose `prange` is shared among threads. `pairs` tells its work from its arguments."""

    def compile_loop(function: Function) -> Function:
        compiled, rests_until = numba.njit(function, parallel=True, **_OPTIONS), 0.0

        @wraps(function)
        def run(*arguments: Any) -> Any:
            nonlocal rests_until
            start, longest = perf_counter(), STALL_SECONDS + SLOWEST_PAIR_SECONDS * pairs(*arguments)
            if start < rests_until and longest < 10 * STALL_SECONDS:
                with numba_threads(1):
                    return compiled(*arguments)
            loaded = bool(compiled.overloads)
            result = compiled(*arguments)
            if loaded and perf_counter() - start > longest:
                rests_until = perf_counter() + REST_SECONDS
            return result

        return cast(Function, run)

    return compile_loop


@contextmanager
def numba_threads(count: int) -> Iterator[None]:
    before = numba.get_num_threads()
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))
    try:
        yield
    finally:
        numba.set_num_threads(before)


def serial(function: Function) -> Function:
    return numba.njit(function, **_OPTIONS)


def inlined(function: Function) -> Function:
    """Compile a formula into the loops that use it, since a call would keep them from vectorising."""
    return numba.njit(function, forceinline=True, **_OPTIONS)


def columns(rows: Floats, dtype: DTypeLike = np.float32) -> Floats:
    """(n, d) values as one contiguous array per coordinate, padded with zeros."""
    padded = np.zeros((rows.shape[1], -(-len(rows) // LANES) * LANES), dtype)
    padded[:, : len(rows)] = rows.T
    return padded
