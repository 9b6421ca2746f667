"""What users say of their scans' sides and people, and whether the shapes bear that out."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from auricle.anatomy.names import Side, person_in_name, side_in_name
from auricle.core import InputError
from auricle.impressions.ledger import Examined, File
from auricle.io.table_ids import respelt
from auricle.io.tables import read_table

LEAST_NAMED = 3  # in fewer names, an L or R may be someone's initial
LEAST_JUDGED = 12  # names, before they are found to mean nothing
AGREEMENT = 0.75

log = logging.getLogger(__name__)


class Labels:
    """From the user's table, or else from a file's name."""

    def __init__(self, table: str | Path | None) -> None:
        self._table, self._names_tell_sides = table, True
        self._rows = {} if table is None else read_table(table)

    def side(self, file: File) -> Side | None:
        return self._stated_side(file) or (side_in_name(file.id) if self._names_tell_sides else None)

    def person(self, file: File) -> str:
        return self._row(file).get("person") or person_in_name(file.id)

    def can_settle_hand(self, labelled: Iterable[File]) -> bool:
        return any(self._stated_side(file) or count >= LEAST_NAMED for count, file in enumerate(labelled, 1))

    def weigh(self, records: Iterable[tuple[File, Examined | None]]) -> tuple[int, int]:
        """How many labels agree with the sides that were found, and how many do not.

        Sides in names are dropped from here on if they have nothing to do with shape, like the R of a folder `R&D`.
        """
        stated, named = Counter[bool](), Counter[bool]()
        for file, found in records:
            if found and not found.doubts and (side := self.side(file)):
                (stated if self._stated_side(file) else named)[side == found.side] += 1
        if named.total() >= LEAST_JUDGED and max(named.values()) < AGREEMENT * named.total():
            log.warning("the L and R in the scans' names do not follow their shapes, so they are not taken for sides")
            self._names_tell_sides = False
        votes = stated + named if self._names_tell_sides and named.total() >= LEAST_NAMED else stated
        return votes[True], votes[False]

    def match_ids(self, files: Iterable[File]) -> None:
        """Find the scan that each row means. A table need not name every scan."""
        if self._table is None:
            return
        known = {file.id for file in files}
        self._rows = respelt(self._table, self._rows, known)
        if known.isdisjoint(self._rows):
            raise InputError(f"{self._table}: none of its ids names a scan; the scans have ids such as {min(known)!r}")
        if unknown := self._rows.keys() - known:
            log.warning("%s has %d ids that name no scan, such as %s", self._table, len(unknown), min(unknown))

    def _stated_side(self, file: File) -> Side | None:
        return side_in_name(self._row(file).get("side", ""))

    def _row(self, file: File) -> Mapping[str, str]:
        return self._rows.get(file.id, {})
