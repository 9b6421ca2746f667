"""The scans of a run, and what their names and the table say of each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from auricle.anatomy.crops import Crop
from auricle.anatomy.names import Side, person_in_name, side_in_name
from auricle.core import InputError, Landmarks
from auricle.io.scans import Paths, Scan, find_scans
from auricle.io.units import require_known_unit
from auricle.workflows.sources import Source
from auricle.workflows.table_rows import ear_ids, rows_by_id

Scans = Paths | Sequence[Scan]
Row = Mapping[str, str]


@dataclass(frozen=True)
class Marks:
    """A scan's usable landmarks, in mm, and what checking them against its surface found."""

    landmarks: Landmarks | None = None
    remarks: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Entry:
    """A scan, and what its name and the table say of it. `ear_rows` are for its ears, should it be a head."""

    id: str
    source: Source
    side: Side | None
    person: str
    groups: Row = field(default_factory=dict)
    ear_rows: Mapping[Side, Row] = field(default_factory=dict)
    marks: Marks = field(default_factory=Marks)

    def ear(self, ear_id: str, crop: Crop) -> Entry:
        """One ear of this head. It takes over all but the side."""
        ear = Entry(ear_id, replace(self.source, crop=crop), crop.side, self.person, self.groups)
        return _described(ear, self.ear_rows.get(crop.side, {}))


def list_entries(scans: Scans, table: str | Path | None, unit: str | None) -> list[Entry]:
    """An entry for each file or `Scan`. Nothing but the table is read."""
    require_known_unit(unit)
    places = _places(scans)
    rows = rows_by_id(table, places) if table is not None else {}
    entries = []
    for scan_id, place in places.items():
        ear_rows = {side: rows[name] for side, name in ear_ids(scan_id, places).items() if name in rows}
        entry = Entry(scan_id, Source(place, unit), side_in_name(scan_id), person_in_name(scan_id), {}, ear_rows)
        entries.append(_described(entry, rows.get(scan_id, {})))
    return entries


def _described(entry: Entry, row: Row) -> Entry:
    """The entry with what a row of the table adds. An empty cell takes nothing away."""
    cells = dict(row)
    side, person = side_in_name(cells.pop("side", "")), cells.pop("person", "")
    groups = {**entry.groups, **{name: cell or entry.groups.get(name, "") for name, cell in cells.items()}}
    return replace(entry, side=side or entry.side, person=person or entry.person, groups=groups)


def _places(scans: Scans) -> Mapping[str, Path | Scan]:
    given = list(scans) if isinstance(scans, Iterable) and not isinstance(scans, str) else [scans]
    paths = [path for path in given if isinstance(path, str | Path)]
    if len(paths) == len(given):
        return find_scans(paths)
    by_id = {scan.id: scan for scan in given if isinstance(scan, Scan)}
    if len(by_id) != len(given):
        raise InputError("scans must be all paths, or all Scan objects with different ids")
    if unsafe := [name for name in by_id if {"", ".", ".."} & set(name.replace("\\", "/").split("/"))]:
        raise InputError(f"the id {unsafe[0]!r} cannot serve as a file's name")
    return dict(sorted(by_id.items()))
