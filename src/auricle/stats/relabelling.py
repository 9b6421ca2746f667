"""The ways to deal a column's values out anew that are as likely as the real one, if the column means nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from auricle.core import Floats, Ints

BATCH_NUMBERS = 1 << 20  # bounds the memory of one batch of relabellings


@dataclass(frozen=True, eq=False)
class People:
    """Whose each row is, numbered from 0. The rows of one person are alike, so they are not independent."""

    of_row: Ints

    @classmethod
    def named(cls, names: ArrayLike) -> People:
        return cls(np.unique(np.asarray(names), return_inverse=True)[1])

    @cached_property
    def row_counts(self) -> Ints:
        return np.bincount(self.of_row)

    @property
    def count(self) -> int:
        return len(self.row_counts)

    @property
    def independent(self) -> bool:
        return self.count == len(self.of_row)

    def among(self, rows: NDArray[Any]) -> People:
        return People.named(self.of_row[rows])

    def one_row_each(self, most: int) -> Ints:
        """The first row of each of the first `most` people to appear."""
        return np.sort(self._first_rows)[:most]

    def one_value_each(self, values: NDArray[Any]) -> bool:
        return bool((values == values[self._first_rows][self.of_row]).all())

    def sums(self, rows: Floats) -> Floats:
        return self._members @ rows

    def variances(self, centred: Floats) -> tuple[Floats, Floats]:
        """Each column's variance between people and within them, by the method of moments."""
        rows, total = len(centred), np.einsum("nr,nr->r", centred, centred)
        if self.independent or self.count == 1:
            return np.zeros_like(total), total / (rows - 1)
        between = (1 / self.row_counts) @ self.sums(centred) ** 2
        within = (total - between).clip(0) / (rows - self.count)
        typical_rows = (rows - (self.row_counts**2).sum() / rows) / (self.count - 1)
        return (between / (self.count - 1) - within).clip(0) / typical_rows, within

    def scheme(self, values: NDArray[Any]) -> str:
        """What `relabellings` moves, in words."""
        if self.independent:
            return "shapes"
        if self.one_value_each(values):
            return "people"
        alike = all((np.ptp(np.sort(values[rows]), axis=0) == 0).all() for rows in self._blocks)
        return "within people" if alike else "people and within them"

    def relabellings(self, values: NDArray[Any], count: int, seed: int, width: int = 0) -> Iterator[NDArray[Any]]:
        """Batches with a relabelling in each row: the real one, then `count` random ones.

        A value that belongs to a person goes to any other person. Values that vary within people go together to a
        person with as many rows, in any order. `width` is how many numbers the caller makes of each relabelling.
        """
        random, per_batch = np.random.default_rng(seed), max(1, BATCH_NUMBERS // max(len(values), width))
        personal = self.one_value_each(values)
        yield values[None]
        for start in range(0, count, per_batch):
            size = min(per_batch, count - start)
            if self.independent:
                yield _shuffled(values, size, random)
            elif personal:
                yield _shuffled(values[self._first_rows], size, random)[:, self.of_row]
            else:
                batch = np.empty((size, len(values)), values.dtype)
                for rows in self._blocks:
                    dealt = values[rows][_shuffled(np.arange(len(rows)), size, random)]
                    batch[:, rows] = random.permuted(dealt, axis=2, out=dealt)
                yield batch

    @cached_property
    def _members(self) -> csr_array:
        return csr_array((np.ones(len(self.of_row)), (self.of_row, np.arange(len(self.of_row)))))

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.of_row, kind="stable")

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum(self.row_counts) - self.row_counts

    @cached_property
    def _first_rows(self) -> Ints:
        return self._order[self._starts]

    @cached_property
    def _blocks(self) -> list[Ints]:
        """For each number m of rows that people have, those people's rows, (people, m)."""
        return [
            self._order[self._starts[self.row_counts == count, None] + np.arange(count)]
            for count in np.unique(self.row_counts)
        ]


def _shuffled(values: NDArray[Any], times: int, random: np.random.Generator) -> NDArray[Any]:
    copies = np.tile(values, (times, 1))
    return random.permuted(copies, axis=1, out=copies)
