"""How the hot loops are compiled, and the memory layout that lets them vectorise.

Every new install waits for these to compile. Numba takes from half a second to three over each sort, `sum(axis=...)`,
index by an array, or copy into a slice, so those stay outside a compiled function or are written as loops.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from time import perf_counter
from types import FunctionType
from typing import Any, cast

import numba
import numpy as np
from numba.extending import is_jitted
from numpy.typing import DTypeLike

from auricle.core import Floats
from auricle.kernels.threads import THREADS

Real = Any  # a float32 or float64 inside a compiled loop

# Rows are padded to whole unrolled vectors: a scalar remainder loop can cost as much as the rest.
LANES = 32
# On a busy machine, threads wait milliseconds for each other: a hundred times what a small sum takes.
# So after a call that was slower than this, a loop keeps to one thread for a while.
STALL_SECONDS = 3e-3
SLOWEST_PAIR_SECONDS = 3e-9
REST_SECONDS = 0.5

_OPTIONS = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}  # none is a callback


def threaded[Function: Callable[..., Any]](pairs: Callable[..., int]) -> Callable[[Function], Function]:
    """Compile a loop whose `prange` is shared among threads. `pairs` tells its work from its arguments."""

    def compile_loop(function: Function) -> Function:
        compiled, rests_until = _compiled(function, parallel=True), 0.0

        @wraps(function)
        def run(*arguments: Any) -> Any:
            if not THREADS.usable:
                return _unthreaded(function)(*arguments)
            with THREADS.turn:
                return run_threaded(*arguments)

        def run_threaded(*arguments: Any) -> Any:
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


@cache
def _unthreaded(function: FunctionType) -> Callable[..., Any]:
    """Under another name, since Numba's cache does not tell the options apart."""
    copy = FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
    copy.__qualname__ = f"{function.__qualname__}_unthreaded"
    return serial(copy)


@contextmanager
def numba_threads(count: int) -> Iterator[None]:
    before = numba.get_num_threads()
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))
    try:
        yield
    finally:
        numba.set_num_threads(before)


def serial[Function: Callable[..., Any]](function: Function) -> Function:
    return _compiled(function)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a formula into the loops that use it, since a call would keep them from vectorising."""
    return _compiled(function, forceinline=True)


def cached[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """`numba.njit` with its cache, or without if no folder can be written, as in a container with no home."""

    def compile_function(function: Function) -> Function:
        try:
            return numba.njit(function, cache=True, **options)
        except RuntimeError:
            _warn_of_no_cache()
            return numba.njit(function, **options)

    return compile_function


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger(__name__).warning("no folder can keep compiled code, so every run is slow; set NUMBA_CACHE_DIR")


def _compiled(function: Any, **options: bool) -> Any:
    """Numba renews its cache when a loop's own file changes, but not when that of a formula compiled into it does."""
    compiled = cached(**options, **_OPTIONS)(function)
    with suppress(AttributeError):  # the stamp is not public, and there is none with NUMBA_DISABLE_JIT
        used = (each for each in function.__globals__.values() if is_jitted(each))
        if stamps := [each._cache._cache_file._source_stamp for each in used if each.__module__ != function.__module__]:
            compiled._cache._cache_file._source_stamp = compiled._cache._cache_file._source_stamp, *stamps
    return compiled


def columns(rows: Floats, dtype: DTypeLike = np.float32) -> Floats:
    """(n, d) values as one contiguous array per coordinate, padded with zeros."""
    padded = np.zeros((rows.shape[1], -(-len(rows) // LANES) * LANES), dtype)
    padded[:, : len(rows)] = rows.T
    return padded
