"""Summing a formula over pairs on an NVIDIA GPU, through numba-cuda.

A warp of 32 threads takes a few rows i, and its threads take the j in turn. Every sum runs in a fixed order.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda

from auricle.kernels.compiled import Real, cached, renewed_with_formulas

Array = Any  # in the GPU's memory
WARP = 32
THREADS = 128  # of a block
FEWEST_BLOCKS = 128  # numba-cuda warns of fewer

device = cuda.jit(device=True, fastmath=True, forceinline=True)


def kernel(function: Any) -> Any:
    return renewed_with_formulas(cached(cuda.jit, fastmath=True)(function), function)


def launch(compiled: Any, threads: int, *arguments: Any) -> None:
    """With at least so many threads. It returns before they have run."""
    compiled[max(FEWEST_BLOCKS, -(-threads // THREADS)), THREADS](*arguments)


def threads_for(rows: int, rows_at_once: int) -> int:
    return -(-rows // rows_at_once) * WARP


@device
def real_total(value: Real) -> Real:
    """Over the warp."""
    for step in (16, 8, 4, 2, 1):
        value += cuda.shfl_xor_sync(0xFFFFFFFF, value, step)
    return value


@device
def complex_total(value: Real) -> Real:
    return complex(real_total(value.real), real_total(value.imag))


@device
def sum_pairs(
    formula: Callable[..., Any], given: Any, others: int, sums: Array, total: Callable[[Real], Real], out: Array
) -> None:
    """Fill the last axis of `out`, i, with Σⱼ formula(given, i, j). `sums` is local, (rows at once, terms).

    The rows of a warp share what they load for each j.
    """
    thread, rows = cuda.grid(1), out.shape[-1]
    first, lane = thread // WARP * len(sums), thread % WARP
    if first >= rows:
        return
    for row in range(len(sums)):
        for term in range(sums.shape[1]):
            sums[row, term] = 0
    j = np.uint32(lane)  # unsigned, which spares a test for negative indices
    while j < np.uint32(others):
        for row in range(len(sums)):
            terms = formula(given, np.uint32(min(first + row, rows - 1)), j)
            for term in range(sums.shape[1]):
                sums[row, term] += terms[term]
        j = np.uint32(j + WARP)
    for row in range(len(sums)):
        for term in range(sums.shape[1]):
            value = total(sums[row, term])
            if lane == 0 and first + row < rows:
                out.flat[term * rows + first + row] = value
