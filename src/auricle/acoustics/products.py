"""Two ways to multiply by the integrals between faces that are not close: dense, and by fast multipoles."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from auricle.acoustics.blocks import Block, add_product, blocks_of
from auricle.acoustics.boundary import Boundary
from auricle.acoustics.multipole import Expansions, FarField
from auricle.acoustics.tree import Tree
from auricle.core import Complexes

Multiply = Callable[[Complexes], Complexes]

DENSE_ROWS = 128


class Product(Protocol):
    def at(self, k: float, coupling: float) -> Multiply:
        """The product with −K + i·coupling·W, in single precision."""


class Dense:
    """The oracle: every entry is integrated, and kept."""

    def __init__(self, boundary: Boundary) -> None:
        everything = np.arange(boundary.count)
        groups = np.split(everything, everything[::DENSE_ROWS][1:])
        self._blocks = blocks_of(boundary, groups, [everything] * len(groups))

    def at(self, k: float, coupling: float) -> Multiply:
        return _by_blocks(self._blocks, k, coupling)


class Multipole:
    def __init__(self, boundary: Boundary) -> None:
        tree = Tree(boundary)
        self._blocks = blocks_of(boundary, [leaf.vertices for leaf in tree.leaves], (leaf.near for leaf in tree.leaves))
        self._expansions = Expansions(boundary, tree)

    def at(self, k: float, coupling: float) -> Multiply:
        near, far = _by_blocks(self._blocks, k, coupling), FarField(self._expansions, k, coupling)
        return lambda values: near(values) + far(values)


def _by_blocks(blocks: list[Block], k: float, coupling: float) -> Multiply:
    parts = [(block.entries(k, coupling), block.columns) for block in blocks]

    def multiply(values: Complexes) -> Complexes:
        out = np.zeros_like(values)
        for entries, columns in parts:
            add_product(entries, columns, values, out)
        return out

    return multiply
