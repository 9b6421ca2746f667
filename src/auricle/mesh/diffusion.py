"""Smoothing values along a surface's edges, which never reaches across a gap or through a wall."""

import numpy as np
from numpy.typing import NDArray

from auricle.core import Floats, Ints
from auricle.kernels.compiled import serial
from auricle.mesh.rings import Rings


class Diffusion:
    """One sweep replaces the value at each vertex by the mean over itself and its neighbours."""

    def __init__(self, rings: Rings) -> None:
        self._starts, self._neighbours = rings.starts.astype(np.uint32), rings.neighbours

    def mean(self, vectors: Floats, weights: Floats, sweeps: int) -> Floats:
        """The weighted local mean of (n, 3) vectors. It fades to zero far from any weight."""
        sums = np.column_stack([vectors * weights[:, None], weights]).astype(np.float32)
        sums = _swept(sums, self._starts, self._neighbours, sweeps)
        return sums[:, :3] / np.maximum(sums[:, 3:], 0.01).astype(float)

    def around(self, rows: Ints) -> Ints:
        """The neighbours of those vertices, in order."""
        return np.flatnonzero(_beside(rows, self._starts, self._neighbours))

    def relax(self, vectors: Floats, rows: Ints, sweeps: int) -> None:
        """Move each of those rows of (n, 3) vectors in turn to its local mean, in place."""
        _relax(vectors, rows, self._starts, self._neighbours, sweeps)


@serial
def _beside(rows: Ints, starts: Ints, neighbours: Ints) -> NDArray[np.bool_]:
    beside = np.zeros(len(starts) - 1, np.bool_)
    for vertex in rows:
        for link in range(starts[vertex], starts[vertex + 1]):
            beside[neighbours[link]] = True
    return beside


@serial
def _relax(vectors: Floats, rows: Ints, starts: Ints, neighbours: Ints, sweeps: int) -> None:
    for _ in range(sweeps):
        for vertex in rows:
            for axis in range(3):
                total = vectors[vertex, axis]
                for link in range(starts[vertex], starts[vertex + 1]):
                    total += vectors[neighbours[link], axis]
                vectors[vertex, axis] = total / (1 + starts[vertex + 1] - starts[vertex])


@serial
def _swept(values: Floats, starts: Ints, neighbours: Ints, sweeps: int) -> Floats:
    old, new = values.ravel(), np.empty(values.size, np.float32)
    for _ in range(sweeps):
        for vertex in range(len(values)):
            at = 4 * vertex
            x, y, z, w = old[at], old[at + 1], old[at + 2], old[at + 3]
            for link in range(starts[vertex], starts[vertex + 1]):
                other = 4 * np.int64(neighbours[link])
                x, y, z, w = x + old[other], y + old[other + 1], z + old[other + 2], w + old[other + 3]
            share = np.float32(1) / np.float32(1 + starts[vertex + 1] - starts[vertex])
            new[at], new[at + 1], new[at + 2], new[at + 3] = x * share, y * share, z * share, w * share
        old, new = new, old
    return old.reshape(values.shape)
