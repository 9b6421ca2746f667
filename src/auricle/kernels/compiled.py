"""How the hot loops are compiled, and the memory layout that lets them vectorise."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numpy.typing import DTypeLike

from auricle.core import Floats

Function = TypeVar("Function", bound=Callable[..., Any])

# Rows are padded to whole unrolled vectors: a scalar remainder loop can cost as much as the rest.
LANES = 64


def threaded(function: Function) -> Function:
    """Compile a loop whose `prange` is shared among threads."""
    return numba.njit(function, cache=True, fastmath=True, error_model="numpy", parallel=True)


def serial(function: Function) -> Function:
    return numba.njit(function, cache=True, fastmath=True, error_model="numpy")


def columns(rows: Floats, dtype: DTypeLike = np.float32) -> Floats:
    """(n, d) values as one contiguous array per coordinate, padded with zeros."""
    padded = np.zeros((rows.shape[1], -(-len(rows) // LANES) * LANES), dtype)
    padded[:, : len(rows)] = rows.T
    return padded
