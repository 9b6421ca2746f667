"""What a match makes small, as functions of how far a source's cells are displaced."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from auricle.align.cells import Cells
from auricle.align.distance import KernelDistance
from auricle.align.stretch import Stretch
from auricle.core import Floats, Ints
from auricle.correspondence.pins import Ties
from auricle.kernels.spread import nearest

# From displacements in mm to a mismatch in mm⁴, and its gradient.
Mismatch = Callable[[Floats], tuple[float, Floats]]

ANCHOR = 0.05  # what sliding from an anchor costs, beside a gap of the same length
TIE_AREA = 0.1  # in squared kernel widths: a landmark pulls as a gap over this much skin does
CRUSHED = 0.55  # the share of their distance, below which neighbouring cells push back
WATCHED = 0.65  # those that are farther apart than this share will not be crushed before they are next looked at
CRUSH = 10.0  # what that costs, beside a gap of the same length


def kernel_mismatch(cells: Cells, stretch: Stretch, term: KernelDistance) -> Mismatch:
    def mismatch(displacements: Floats) -> tuple[float, Floats]:
        area_vectors, pull = stretch(displacements)
        value, in_centres, in_area_vectors = term(cells.centres + displacements, area_vectors)
        return value, in_centres + pull(in_area_vectors)

    return mismatch


def anchor_mismatch(cells: Cells, wanted: Floats) -> Mismatch:
    weights = ANCHOR * cells.areas[:, None]

    def mismatch(displacements: Floats) -> tuple[float, Floats]:
        pulls = weights * (displacements - wanted)
        return float(np.vdot(pulls, displacements - wanted)), 2 * pulls

    return mismatch


def tie_mismatch(cells: Cells, ties: Ties, width: float) -> Mismatch:
    """Each tied point moves with the cell that it lies in."""
    owners, area = nearest(ties.points, cells.centres), TIE_AREA * width**2

    def mismatch(displacements: Floats) -> tuple[float, Floats]:
        offsets, gradient = displacements[owners] - ties.displacements, np.zeros_like(displacements)
        np.add.at(gradient, owners, 2 * area * offsets)
        return float(area * np.vdot(offsets, offsets)), gradient

    return mismatch


def crush_mismatches(cells: Cells, neighbours: Ints, displaced: Floats) -> list[Mismatch]:
    """Resists a flow that all but flattens some skin, which folds its creases. Empty if none is near that."""

    def squared_spans(points: Floats) -> Floats:
        spans = points.take(neighbours, axis=0) - points[:, None]
        return np.einsum("nkd,nkd->nk", spans, spans)

    at_rest = squared_spans(cells.centres)
    first, rank = np.nonzero(squared_spans(cells.centres + displaced) < WATCHED**2 * at_rest)
    if not len(first):
        return []
    least, weights = CRUSHED * np.sqrt(at_rest[first, rank]), CRUSH * cells.areas[first]
    ends, starts = np.column_stack([first, neighbours[first, rank]]).ravel(), 2 * np.arange(len(first) + 1)
    across = csr_array((np.tile([-1.0, 1.0], len(first)), ends, starts), shape=(len(first), len(cells)))
    adjoint = across.T

    def mismatch(displacements: Floats) -> tuple[float, Floats]:
        spans = across @ (cells.centres + displacements)
        lengths = np.sqrt(np.einsum("nd,nd->n", spans, spans))
        lacking = np.maximum(least - lengths, 0)
        return float(weights @ lacking**2), adjoint @ (spans * (-2 * weights * lacking / lengths)[:, None])

    return [mismatch]


def summed(*terms: Mismatch) -> Mismatch:
    if len(terms) == 1:
        return terms[0]

    def mismatch(displacements: Floats) -> tuple[float, Floats]:
        values, gradients = zip(*(term(displacements) for term in terms), strict=True)
        return sum(values), sum(gradients[1:], gradients[0])

    return mismatch
