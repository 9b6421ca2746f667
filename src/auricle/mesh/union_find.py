"""Connected components straight from rows of indices, several times quicker than by a sparse graph."""

import numpy as np

from auricle.core import Ints
from auricle.kernels.compiled import serial


def row_components(rows: Ints, node_count: int) -> Ints:
    """For each edge or face, given by its nodes, the number of its component, from 0."""
    lowest = lowest_joined(rows, node_count)[rows[:, 0]]
    return (np.cumsum(np.bincount(lowest) > 0) - 1)[lowest]


@serial
def lowest_joined(rows: Ints, node_count: int) -> np.ndarray:
    """For each node, the lowest that these edges or faces join it to.

    Each pass points a row's labels at the lowest among them. It seeks no roots, whose branches a processor cannot
    predict, and one or two passes are usually enough.
    """
    labels = np.empty(node_count, np.uint32)
    for node in range(node_count):
        labels[node] = node
    while True:
        unequal = highest = np.uint32(0)
        for row in range(len(rows)):
            # An unsigned index spares the test for a negative one.
            a, b, c = labels[np.uint64(rows[row, 0])], labels[np.uint64(rows[row, 1])], labels[np.uint64(rows[row, -1])]
            labels[a] = labels[b] = labels[c] = min(labels[a], labels[b], labels[c])
            unequal |= (a ^ b) | (a ^ c)
        for node in range(node_count):  # a label is the lower, so it already points to its root
            labels[node] = labels[labels[node]]
            highest |= labels[node]
        if not unequal or not highest:
            return labels
