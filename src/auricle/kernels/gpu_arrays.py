"""Arrays that stay on the GPU between sums, with the arithmetic that a Runge-Kutta step needs."""

from functools import lru_cache
from typing import Any

import numpy as np
from numba import cuda

from auricle.core import Floats
from auricle.kernels.compiled import Real
from auricle.kernels.gpu import Array, kernel, launch


class _Memory:
    """An array that is handed on once it is dropped, since getting and freeing one takes longer than most sums."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._spare = _spare(shape)
        try:
            self.array = self._spare.pop()
        except IndexError:
            self.array = cuda.device_array(shape, np.float32)

    def __del__(self) -> None:
        if hasattr(self, "array"):
            self._spare.append(self.array)


@lru_cache(maxsize=4)
def _spare(shape: tuple[int, ...]) -> list[Array]:
    return []


class Resident:
    """`factor` times a float32 `array`. A product is put off until the next sum of two, so that both are one launch."""

    def __init__(self, memory: _Memory, factor: float = 1.0) -> None:
        self._memory, self._factor = memory, factor

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> Resident:
        return cls(_Memory(shape))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._memory.array.shape

    @property
    def array(self) -> Array:
        """It is this one's only for as long as this one lives."""
        if self._factor != 1:
            self._memory, self._factor = (self + 0 * self)._memory, 1.0
        return self._memory.array

    def __rmul__(self, factor: float) -> Resident:
        return Resident(self._memory, factor * self._factor)

    def __add__(self, other: Resident) -> Resident:
        out, factors = Resident.empty(self.shape), (np.float32(self._factor), np.float32(other._factor))
        launch(_combine, out.array.size, self._memory.array, other._memory.array, *factors, out.array)
        return out

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.asarray(self.array.copy_to_host(), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (np.asarray(self),)


def placed(values: Floats | Resident) -> Resident:
    if isinstance(values, Resident):
        return values
    out = Resident.empty(values.shape)
    out.array.copy_to_device(np.ascontiguousarray(values, np.float32))
    return out


@kernel
def _combine(first: Array, second: Array, first_factor: Real, second_factor: Real, out: Array) -> None:
    at = cuda.grid(1)
    if at < out.size:
        out.flat[at] = first_factor * first.flat[at] + second_factor * second.flat[at]
