"""The edges around each vertex of a consistently wound surface, found without the sort that `topology` needs."""

from typing import NamedTuple

import numpy as np

from auricle.core import Ints, Surface
from auricle.kernels.compiled import serial


class Rings(NamedTuple):
    """Vertex v's neighbours are `neighbours[starts[v]:starts[v + 1]]`."""

    starts: Ints
    neighbours: Ints
    face_pairs: Ints  # (k, 2): the faces on either side of each inner edge
    rim: Ints  # (k, 2): the vertices of the other edges


def rings_of(surface: Surface) -> Rings:
    tails, heads = surface.faces.flatten(), np.roll(surface.faces, -1, axis=1).ravel()
    starts, edges = _grouped(tails, len(surface.vertices))
    twins = _twins(tails, heads, starts, edges)
    free, first = np.flatnonzero(twins < 0), np.flatnonzero(twins > np.arange(len(twins)))
    # A rim edge runs one way only, so its head has yet to learn of its tail.
    starts, edges = _grouped(np.concatenate([tails, heads[free]]), len(surface.vertices))
    neighbours = np.concatenate([heads, tails[free]]).astype(np.uint32)[edges]
    pairs, rim = np.column_stack([first, twins[first]]) // 3, np.column_stack([tails[free], heads[free]])
    return Rings(starts, neighbours, pairs, rim)


@serial
def _grouped(labels: Ints, count: int) -> tuple[Ints, Ints]:
    """A counting sort: where each label's run starts, and the order."""
    starts, order = np.zeros(count + 2, np.int64), np.empty(len(labels), np.int64)
    for label in labels:
        starts[label + 2] += 1
    for label in range(count):
        starts[label + 2] += starts[label + 1]
    for place in range(len(labels)):
        order[starts[labels[place] + 1]] = place
        starts[labels[place] + 1] += 1
    return starts[:-1], order


@serial
def _twins(tails: Ints, heads: Ints, starts: Ints, edges: Ints) -> Ints:
    """For each half-edge, the one that runs back, or −1."""
    twins = np.empty(len(tails), np.int64)
    for edge in range(len(tails)):
        twin = -1
        for place in range(starts[heads[edge]], starts[heads[edge] + 1]):
            twin = edges[place] if heads[edges[place]] == tails[edge] else twin
        twins[edge] = twin
    return twins
