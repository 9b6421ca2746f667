"""Arrays as short text for a page. `unpack` in `static/common.js` reads them."""

import base64

import numpy as np
from numpy.typing import ArrayLike

from auricle.core import Floats


def packed(values: ArrayLike, dtype: str, step: float = 1) -> dict[str, object]:
    """Whole numbers, flattened, that count in `step`s. `dtype` is "int8", "int16" or "uint16"."""
    raw = np.asarray(values).astype(np.dtype(dtype).newbyteorder("<")).tobytes()
    return {"type": dtype, "step": step, "bytes": base64.b64encode(raw).decode()}


def quantised(values: Floats, dtype: str) -> dict[str, object]:
    """In the finest steps that let the largest value fit."""
    step = float(np.abs(values).max()) / np.iinfo(dtype).max or 1.0
    return packed(np.round(values / step), dtype, step)
