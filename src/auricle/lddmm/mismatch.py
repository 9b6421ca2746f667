"""What a match makes small, as functions of how far a source's cells are displaced."""

from collections.abc import Callable

import numpy as np

from auricle.align.cells import Cells
from auricle.align.distance import KernelDistance
from auricle.align.pairs import PairedGap
from auricle.align.stretch import Stretch
from auricle.core import Floats
from auricle.correspondence.pins import Ties
from auricle.kernels.spread import nearest

# From displacements in mm to a mismatch in mm⁴, and its gradient.
Mismatch = Callable[[Floats], tuple[float, Floats]]

ANCHOR = 0.05  # what sliding from an anchor costs, beside a gap of the same length
TIE_AREA = 0.1  # in squared kernel widths: a landmark pulls as a gap over this much skin does


def kernel_mismatch(cells: Cells, stretch: Stretch, term: KernelDistance) -> Mismatch:
    def mismatch(displacements: Floats) -> tuple[float, Floats]:
        area_vectors, pull = stretch(displacements)
        value, in_centres, in_area_vectors = term(cells.centres + displacements, area_vectors)
        return value, in_centres + pull(in_area_vectors)

    return mismatch


def gap_mismatch(cells: Cells, gap: PairedGap) -> Mismatch:
    return gap.after_moving(cells.centres)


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


def summed(*terms: Mismatch) -> Mismatch:
    if len(terms) == 1:
        return terms[0]

    def mismatch(displacements: Floats) -> tuple[float, Floats]:
        values, gradients = zip(*(term(displacements) for term in terms), strict=True)
        return sum(values), sum(gradients[1:], gradients[0])

    return mismatch
