"""How cells turn and stretch, from the motion of their centres alone.

A deformation is smooth on the scale of a cell, so its derivative follows from the neighbours' motion. That
spares flowing three corners for each cell.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from auricle.align.cells import Cells
from auricle.core import Floats

NEIGHBOURS = 10
RIDGE = 1e-3  # on flat skin the neighbours say nothing of the normal direction


class Stretch:
    """Carries the area vectors of `cells` along with a displacement of their centres."""

    def __init__(self, cells: Cells) -> None:
        self._cells, count = cells, len(cells)
        # Two edges whose cross product is the area vector.
        self._edges = cells.tangents * np.sqrt(cells.areas)[:, None]

        near = KDTree(cells.centres, balanced_tree=False).query(cells.centres, np.arange(min(NEIGHBOURS, count)) + 1)[1]
        self.neighbours = near[:, 1:]
        offsets = cells.centres.take(near, axis=0) - cells.centres[:, None]
        weights = 1 / (1 + np.einsum("nkd,nkd->nk", offsets, offsets) / cells.spacing**2)
        offsets -= (weights / weights.sum(axis=1, keepdims=True))[:, None] @ offsets
        weighted = weights[..., None] * offsets
        moments = offsets.mT @ weighted + RIDGE * cells.spacing**2 * np.eye(3)
        slopes = weighted @ np.linalg.solve(moments, self._edges.transpose(1, 2, 0))
        starts = np.arange(2 * count + 1) * near.shape[1]
        self._along_edges = csr_array(
            (slopes.transpose(2, 0, 1).ravel(), np.tile(near.ravel(), 2), starts), shape=(2 * count, count)
        )
        self._adjoint = self._along_edges.T

    def __call__(self, displacements: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        """The new area vectors, and the map from a gradient in those to one in the displacements."""
        first, second = self._edges + (self._along_edges @ displacements).reshape(self._edges.shape)
        return (
            _cross(first, second),
            lambda gradient: self._adjoint @ np.vstack([_cross(second, gradient), _cross(gradient, first)]),
        )

    def displaced(self, displacements: Floats) -> Cells:
        return self._cells.bent(self._cells.centres + displacements, self(displacements)[0])


def _cross(first: Floats, second: Floats) -> Floats:
    """As `np.cross` for (n, 3) arrays, in half its time."""
    (a0, a1, a2), (b0, b1, b2) = first.T, second.T
    return np.array([a1 * b2 - a2 * b1, a2 * b0 - a0 * b2, a0 * b1 - a1 * b0]).T
