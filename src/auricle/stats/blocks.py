"""Rows in blocks, so that the memory used does not grow with their number."""

from collections.abc import Iterable, Iterator

import numpy as np

from auricle.core import Floats

BLOCK_NUMBERS = 1 << 19


def spans(count: int, width: int) -> list[slice]:
    """Slices of `count` rows, for work that takes `width` numbers for each."""
    step = max(1, BLOCK_NUMBERS // max(width, 1))
    return [slice(start, start + step) for start in range(0, count, step)]


def reblocked(blocks: Iterable[Floats], spare: int) -> Iterator[Floats]:
    """The same rows as new float64 blocks, each but the last with `spare` more rows than columns.

    Sums over these round alike however the rows came.
    """
    pieces: list[Floats] = []
    filled = 0
    for block in blocks:
        while len(block):
            room = block.shape[1] + spare - filled
            pieces.append(np.array(block[:room]))  # a copy, since a reader may fill the same array again
            filled, block = filled + len(pieces[-1]), block[room:]
            if len(pieces[-1]) == room:
                yield np.concatenate(pieces, dtype=float)
                pieces, filled = [], 0
    if pieces:
        yield np.concatenate(pieces, dtype=float)
