"""Which row of the user's table belongs to which scan or specimen."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

from auricle.anatomy.names import Side
from auricle.core import InputError
from auricle.io.table_ids import respelt
from auricle.io.tables import read_table

log = logging.getLogger("auricle")


def rows_by_id(table: str | Path, places: Mapping[str, object]) -> dict[str, dict[str, str]]:
    """The table's rows. An id there may carry its file's suffix, name one ear of a head, or be spelt loosely."""
    names_of = {scan_id: {scan_id, *ear_ids(scan_id, places).values()} for scan_id in places}
    known: set[str] = set().union(*names_of.values())
    rows = respelt(table, read_table(table), known)
    unknown = sorted(rows.keys() - known)
    missing = sorted(scan_id for scan_id, own in names_of.items() if not own & rows.keys())
    if len(missing) == len(places):
        raise InputError(f"{table}: none of its ids names a scan; the scans have ids such as {missing[0]!r}")
    for names, what in ((unknown, "ids that name no scan"), (missing, "no row for")):
        if names:
            log.warning("%s has %s: %s", table, what, first_few(names))
    return rows


def ear_ids(scan_id: str, places: Mapping[str, object]) -> dict[Side, str]:
    return {side: name for side in get_args(Side) if (name := f"{scan_id}_{side}") not in places}


def first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (", ..." if names[5:] else "")
