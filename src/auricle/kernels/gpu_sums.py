"""The pairwise sums of `sums` on the GPU, in single precision. They take arrays from either side."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda

from auricle.core import Floats
from auricle.kernels.formulas import adjoint_terms, field_terms, hamilton_terms, velocity_terms
from auricle.kernels.gpu import Array, device, kernel, launch, real_total, sum_pairs, threads_for
from auricle.kernels.gpu_arrays import Resident, placed

Given = Floats | Resident
ONE = np.float32(1)
# The rows that a warp takes at once: as many as its registers hold.
VELOCITY_ROWS, HAMILTON_ROWS, ADJOINT_ROWS, FIELD_ROWS = 8, 4, 4, 4


def velocity(x: Given, q: Floats, p: Floats, gaussian: bool) -> Resident:
    return carried(x, np.array([q, p]), gaussian)


def carried(x: Given, state: Given, gaussian: bool) -> Resident:
    return _summed(_velocity, VELOCITY_ROWS, x.shape, gaussian, x, state)


def hamilton(state: Given, gaussian: bool) -> Resident:
    return _summed(_hamilton, HAMILTON_ROWS, state.shape, gaussian, state)


def hamilton_adjoint(state: Given, cotangent: Given, gaussian: bool) -> Resident:
    return _summed(_adjoint, ADJOINT_ROWS, state.shape, gaussian, state, cotangent)


def field(x: Given, u: Given, y: Given, w: Given, gaussian: bool) -> Resident:
    return _summed(_field, FIELD_ROWS, (7, x.shape[1]), gaussian, x, u, y, w)


def _summed(compiled: Any, rows_at_once: int, shape: tuple[int, ...], gaussian: bool, *given: Given) -> Resident:
    held, out = [placed(each) for each in given], Resident.empty(shape)
    launch(compiled, threads_for(shape[-1], rows_at_once), *(each.array for each in held), gaussian, out.array)
    return out


@device
def _sum(formula: Callable[..., Any], arrays: Any, gaussian: bool, others: int, sums: Array, out: Array) -> None:
    """With a loop for each kernel, so that neither tests for it at every pair."""
    if gaussian:
        sum_pairs(formula, arrays + (True, ONE), others, sums, real_total, out)  # noqa: RUF005 (Numba)
    else:
        sum_pairs(formula, arrays + (False, ONE), others, sums, real_total, out)  # noqa: RUF005


@kernel
def _velocity(x: Array, state: Array, gaussian: bool, out: Array) -> None:
    sums = cuda.local.array((VELOCITY_ROWS, 3), np.float32)
    _sum(velocity_terms, (x, state[0], state[1]), gaussian, state.shape[2], sums, out)


@kernel
def _hamilton(state: Array, gaussian: bool, out: Array) -> None:
    sums = cuda.local.array((HAMILTON_ROWS, 6), np.float32)
    _sum(hamilton_terms, (state[0], state[1]), gaussian, state.shape[2], sums, out)


@kernel
def _adjoint(state: Array, cotangent: Array, gaussian: bool, out: Array) -> None:
    sums = cuda.local.array((ADJOINT_ROWS, 6), np.float32)
    _sum(adjoint_terms, (state[0], state[1], cotangent[0], cotangent[1]), gaussian, state.shape[2], sums, out)


@kernel
def _field(x: Array, u: Array, y: Array, w: Array, gaussian: bool, out: Array) -> None:
    _sum(field_terms, (x, u, y, w), gaussian, y.shape[1], cuda.local.array((FIELD_ROWS, 7), np.float32), out)
