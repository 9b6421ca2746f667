"""The standing of every scan in a survey: a small row each, which also says whether it may shape the statistics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.anatomy.names import SIDE_WORDS, Side
from auricle.core import Floats, Ints
from auricle.impressions.duplicates import SIGNATURE_SIZE, originals
from auricle.impressions.labels import Labels
from auricle.impressions.ledger import Examined, File, Ledger
from auricle.model.results import Status
from auricle.stats.relabelling import People

DUPLICATE = "a duplicate of "
LEAST_MODELLED = 3


class Standing(NamedTuple):
    file: File
    found: Examined | None
    reasons: tuple[str, ...]

    @property
    def status(self) -> Status:
        return "failed" if self.found is None else "doubtful" if self.reasons else "ok"


@dataclass(frozen=True, eq=False)
class Census:
    """Each array has an entry for every file, in order of id.

    `originals` is the row of the first scan that is the same. Those that are `described` get scores, and those that are
    `sound` raised no doubt. A file that failed has an empty side.
    """

    ledger: Ledger
    labels: Labels
    ids: list[str]
    numbers: Ints
    people: People
    originals: Ints
    sides: NDArray[np.str_]
    described: NDArray[np.bool_]
    sound: NDArray[np.bool_]

    @classmethod
    def of(cls, ledger: Ledger, labels: Labels) -> Census:
        count, ids = ledger.file_count(), []
        numbers, people = np.zeros((2, count), int)
        sides, (described, sound) = np.full(count, ""), np.zeros((2, count), bool)
        signatures = np.full((count, SIGNATURE_SIZE), np.nan)
        for row, (file, found) in enumerate(ledger.records()):
            ids.append(file.id)
            numbers[row], people[row] = file.number, lot_of(labels.person(file))
            if found:
                signatures[row], sides[row], described[row] = found.signature, found.side, not file.failure
                sound[row] = not _doubts(file, found, labels.side(file))
        by_arrival, first = np.argsort(numbers), np.empty(count, int)  # so that an addition displaces no scan
        first[by_arrival] = by_arrival[originals(signatures[by_arrival])]
        sound &= first == np.arange(count)
        return cls(ledger, labels, ids, numbers, People.named(people), first, sides, described, sound)

    @cached_property
    def modelled(self) -> Ints:
        """The rows that shape the statistics: the sound ones, unless they are too few for any."""
        distinct = self.described & (self.originals == np.arange(len(self.ids)))
        return np.flatnonzero(self.sound if self.sound.sum() >= LEAST_MODELLED else distinct)

    def standings(self) -> Iterator[Standing]:
        for row, (file, found) in enumerate(self.ledger.records()):
            yield self._standing(row, file, found)

    def standing(self, row: int) -> Standing:
        number = self.numbers[row]
        return self._standing(row, self.ledger.file(number), self.ledger.record_of(number) if self.sides[row] else None)

    def offsets(self, rows: Ints) -> Floats:
        return np.concatenate(list(self.ledger.blocks("offsets", self.numbers[rows])))

    def drawn(self, rows: Ints, most: int) -> Ints:
        """At most so many of these rows, in their order. The same scans are drawn in every run."""
        return np.sort(rows[np.argsort(self._lots[rows])[:most]])

    @cached_property
    def _lots(self) -> Ints:
        return np.fromiter(map(lot_of, self.ids), int)

    def _standing(self, row: int, file: File, found: Examined | None) -> Standing:
        if found is None:
            return Standing(file, None, (file.failure,))
        copied = [DUPLICATE + self.ids[self.originals[row]]] if self.originals[row] != row else []
        return Standing(file, found, (*copied, *_doubts(file, found, self.labels.side(file))))


def lot_of(name: str) -> int:
    """A number that looks random, and depends on the name alone."""
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), signed=True)


def _doubts(file: File, found: Examined, label: Side | None) -> Sequence[str]:
    doubts = [*found.doubts, *([file.failure] if file.failure else [])]
    if label not in (None, found.side):
        doubts.append(f"it is labelled {SIDE_WORDS[label]}, and has the shape of the other side")
    return doubts
