"""An octree over the vertices, and which of its boxes act on each other directly and which through expansions.

It is the same at every frequency. A pair of boxes is split only while that saves work, so a graded mesh is split
deeply where it is fine and not elsewhere.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.acoustics.boundary import CLOSE, Boundary
from auricle.acoustics.translation import Family, families
from auricle.core import Floats, Ints

DEPTH = 20
SEPARATION = 0.85  # the sum of two boxes' radii over their distance, up to which expansions converge well
WIDEST = 1.3  # a box's radius in sides: large faces can reach far out of a small box
# In entries of the matrix between two boxes:
WORTH_EXPANDING = 200
WORTH_SPLITTING = 4000
MOST_ROWS = 200  # of a leaf


class Leaf(NamedTuple):
    """A box that is not split, its vertices, and the vertices that act on them directly."""

    level: int
    box: int
    vertices: Ints
    near: Ints


@dataclass
class Level:
    """Boxes of one `side`. `radii` bound the faces at their vertices. `up` leads to the level above, `down` from it."""

    side: float
    centres: Floats
    radii: Floats
    across: list[Family] = field(default_factory=list)
    up: list[Family] = field(default_factory=list)
    down: list[Family] = field(default_factory=list)


class Tree:
    """`angles` are the polar angles of all its offsets."""

    def __init__(self, boundary: Boundary) -> None:
        self._boundary, vertices = boundary, boundary.surface.vertices
        self._side = 1.0001 * np.ptp(vertices, axis=0).max()
        self._corner = vertices.min(axis=0) - 1e-5 * self._side
        self._places = ((vertices - self._corner) / self._side * 2**DEPTH).astype(np.int64)
        self.levels: list[Level] = []
        self.leaves: list[Leaf] = []
        self._angles: dict[float, int] = {}
        self._grow()
        self.angles = np.array(list(self._angles))

    def _grow(self) -> None:
        box_of, cells = np.zeros(self._boundary.count, np.int64), np.zeros((1, 3), np.int64)
        pairs: Ints = np.zeros((1, 2), np.int64)
        inherited = [[np.empty(0, np.int64)]]  # for each box, the vertices that act directly on it or its forebears
        parents = None
        for depth in range(DEPTH + 1):
            order = np.argsort(box_of, kind="stable")[(box_of < 0).sum() :]
            counts = np.bincount(box_of[order])
            members = np.split(order, np.cumsum(counts)[:-1])
            level, far, direct = self._sort_pairs(depth, cells, box_of, counts, pairs)
            if parents is not None:
                boxes, offsets = np.arange(len(cells)), 2 * (cells % 2) - 1
                level.up = families(boxes, parents, -offsets, level.side / 2, self._angles)
                level.down = families(parents, boxes, offsets, level.side / 2, self._angles)
            self.levels.append(level)
            for target, source in pairs[direct].tolist():
                inherited[target].append(members[source])

            pairs = pairs[~far & ~direct]
            split = (np.isin(np.arange(len(cells)), pairs) | (counts > MOST_ROWS)) & (depth < DEPTH)
            for box in np.flatnonzero(~split).tolist():
                self.leaves.append(Leaf(depth, box, members[box], np.sort(np.concatenate(inherited[box]))))
            if not split.any():
                return
            going = (box_of >= 0) & split[box_of]
            children = np.c_[box_of[going], self._places[going] >> (DEPTH - depth - 1)]
            children, box_of[going] = np.unique(children, axis=0, return_inverse=True)
            box_of[~going] = -1
            parents, cells = children[:, 0], children[:, 1:]
            inherited = [list(inherited[parent]) for parent in parents]
            pairs = _pairs_of_children(pairs, np.bincount(parents, minlength=len(counts)))

    def _sort_pairs(
        self, depth: int, cells: Ints, box_of: Ints, counts: Ints, pairs: Ints
    ) -> tuple[Level, NDArray[np.bool_], NDArray[np.bool_]]:
        """The level, which of its pairs go through expansions, and which are direct. The rest are to be split."""
        mesh, side = self._boundary, self._side / 2**depth
        centres = self._corner + (cells + 0.5) * side
        face, corner = np.nonzero(box_of[mesh.faces] >= 0)
        box = box_of[mesh.faces[face, corner]]
        radii, reaches = np.zeros((2, len(cells)))
        np.maximum.at(radii, box, np.linalg.norm(mesh.corners[face] - centres[box, None], axis=2).max(axis=1))
        np.maximum.at(
            reaches, box, np.linalg.norm(mesh.centres[face] - centres[box], axis=1) + CLOSE * mesh.radii[face]
        )

        targets, sources = pairs.T
        offsets, entries = cells[targets] - cells[sources], counts[targets] * counts[sources]
        distances = side * np.linalg.norm(offsets, axis=1)
        # Close faces are integrated on their own, and must not be counted again.
        apart = (radii[pairs].sum(axis=1) <= SEPARATION * distances) & (reaches[pairs].sum(axis=1) < distances)
        far = apart & (radii[pairs].max(axis=1) <= WIDEST * side) & (entries >= WORTH_EXPANDING)
        direct = ~far & ((entries < WORTH_SPLITTING) | (depth == DEPTH))
        return (
            Level(side, centres, radii, families(sources[far], targets[far], offsets[far], side, self._angles)),
            far,
            direct,
        )


def _pairs_of_children(pairs: Ints, child_counts: Ints) -> Ints:
    firsts, counts = (np.cumsum(child_counts) - child_counts)[pairs], child_counts[pairs]
    sizes = counts.prod(axis=1)
    pair = np.repeat(np.arange(len(pairs)), sizes)
    within = np.arange(len(pair)) - (np.cumsum(sizes) - sizes)[pair]
    return firsts[pair] + np.column_stack(np.divmod(within, counts[pair, 1]))
