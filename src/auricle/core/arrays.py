"""Array types, and three small things done to arrays everywhere."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from auricle.core.errors import InputError

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]
Ints = NDArray[np.integer[Any]]


def read_only(values: ArrayLike, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """A contiguous copy that cannot be written to."""
    try:
        if values is None:  # which NumPy would take for NaN
            raise TypeError
        array = np.array(values, dtype=dtype, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"expected an array of numbers, not this {type(values).__name__}") from error
    array.flags.writeable = False
    return array


def chosen_rows(rows: NDArray[Any], chosen: ArrayLike) -> NDArray[Any]:
    """By a mask or by their numbers."""
    try:
        return rows[chosen if isinstance(chosen, slice) else np.atleast_1d(chosen)]
    except (IndexError, ValueError) as error:
        raise InputError(f"expected a mask of {len(rows)}, or whole numbers below that") from error


def summed_by(labels: Ints, rows: Floats) -> Floats:
    """For each label from 0 to the largest, the sum of its rows."""
    return np.array([np.bincount(labels, column) for column in rows.T], dtype=float).T.copy()
