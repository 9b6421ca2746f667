"""Connected components straight from rows of indices, several times quicker than by a sparse graph."""

import numpy as np

from auricle.core import Ints
from auricle.kernels.compiled import inlined, serial


@serial
def row_components(rows: Ints, node_count: int) -> Ints:
    """For each edge or face, given by its nodes, the number of its component, from 0 in order of appearance."""
    parents, numbers = np.empty(node_count, np.int32), np.zeros(node_count, np.int32)
    for node in range(node_count):
        parents[node] = node
    for row in range(len(rows)):
        root = _root(parents, rows[row, 0])
        for column in range(1, rows.shape[1]):
            other = _root(parents, rows[row, column])
            parents[max(root, other)] = root = min(root, other)
    for node in range(node_count):  # a parent is the lower, so it already points to its root
        parents[node] = parents[parents[node]]
    labels, count = np.empty(len(rows), np.int64), 0
    for row in range(len(rows)):
        root = parents[rows[row, 0]]
        if numbers[root] == 0:
            numbers[root] = count = count + 1
        labels[row] = numbers[root] - 1
    return labels


@inlined
def _root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
