"""The scans of a run: what is known of each before it is fitted, and which cannot be used."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from auricle.anatomy.names import Side, person_in_name, side_in_name
from auricle.batch.runner import Batch, Failure
from auricle.core import InputError
from auricle.io.meshes import MESH_SUFFIXES
from auricle.io.scans import Paths, Scan, find_scans
from auricle.io.tables import read_table
from auricle.io.units import require_known_unit
from auricle.lddmm.matching import EAR_WIDTH
from auricle.lddmm.space import LARGEST_AREA
from auricle.mesh.parts import diagonal
from auricle.workflows.sources import Source

Scans = Paths | Sequence[Scan]

LARGEST_EAR = LARGEST_AREA * EAR_WIDTH**2  # mm²; any scan may become the template
SAME_SIZE = 1e-7  # relative: the rounding of single precision

log = logging.getLogger("auricle")


@dataclass(frozen=True)
class Entry:
    """A scan, and what its name and the table say of it."""

    id: str
    source: Source
    side: Side | None
    person: str
    groups: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Size:
    area: float
    diagonal: float


def list_entries(scans: Scans, table: str | Path | None, unit: str | None) -> list[Entry]:
    require_known_unit(unit)
    places = _places(scans)
    rows = _rows_by_id(table, places) if table is not None else {}
    entries = []
    for scan_id, place in places.items():
        row = dict(rows.get(scan_id, {}))
        side, person = row.pop("side", ""), row.pop("person", "")
        stated = side_in_name(side or scan_id)
        entries.append(Entry(scan_id, Source(place, unit), stated, person or person_in_name(scan_id), row))
    return entries


def screen(entries: Sequence[Entry], batch: Batch, ears: bool) -> tuple[dict[str, Size], dict[str, str]]:
    """Read every scan before the long work. Returns the sizes of the usable ones, and why the others are not."""
    sizes, faults = {}, {}
    for entry, size in zip(
        entries, batch.map("Reading", _measure, [(entry.source,) for entry in entries]), strict=True
    ):
        if isinstance(size, Failure):
            log.warning("%s", size.reason)
            faults[entry.id] = size.reason.removeprefix(f"{entry.source.place}: ")
        elif ears and size.area > LARGEST_EAR:
            faults[entry.id] = (
                f"its {size.area:,.0f} mm² of skin is far more than an ear has; "
                "crop it to one ear, check --unit, or use --no-mirror for other anatomy"
            )
            log.warning("%s: %s", entry.id, faults[entry.id])
        else:
            sizes[entry.id] = size
    return sizes, faults


def warn_of_copies(sizes: Mapping[str, Size]) -> None:
    """A copy, in any pose or unit, counts twice in a model and gives the answer away in its validation."""
    copies = [
        f"{first} and {second}"
        for (first, one), (second, other) in pairwise(sorted(sizes.items(), key=lambda item: item[1].area))
        if math.isclose(one.area, other.area, rel_tol=SAME_SIZE)
        and math.isclose(one.diagonal, other.diagonal, rel_tol=10 * SAME_SIZE)
    ]
    if copies:
        log.warning("these seem to be copies of one scan, and each counts in the model: %s", _first_few(copies))


def _first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (", ..." if names[5:] else "")


def _measure(source: Source) -> Size:
    surface = source.read().surface
    return Size(surface.area, diagonal(surface))


def _places(scans: Scans) -> Mapping[str, Path | Scan]:
    given = [scans] if isinstance(scans, str | Path) else list(scans)
    paths = [path for path in given if isinstance(path, str | Path)]
    if len(paths) == len(given):
        return find_scans(paths)
    by_id = {scan.id: scan for scan in given if isinstance(scan, Scan)}
    if len(by_id) != len(given):
        raise InputError("scans must be all paths, or all Scan objects with different ids")
    if unsafe := [name for name in by_id if {"", ".", ".."} & set(name.replace("\\", "/").split("/"))]:
        raise InputError(f"the id {unsafe[0]!r} cannot serve as a file's name")
    return dict(sorted(by_id.items()))


def _rows_by_id(table: str | Path, places: Mapping[str, object]) -> dict[str, dict[str, str]]:
    """The table's rows. An id there may carry its file's suffix."""
    rows = {
        name.rpartition(".")[0] if name not in places and name.lower().endswith(MESH_SUFFIXES) else name: row
        for name, row in read_table(table).items()
    }
    unknown, missing = sorted(rows.keys() - places.keys()), sorted(places.keys() - rows.keys())
    if len(missing) == len(places):
        raise InputError(f"{table}: none of its ids names a scan; the scans have ids such as {missing[0]!r}")
    for names, what in ((unknown, "ids that name no scan"), (missing, "no row for")):
        if names:
            log.warning("%s has %s: %s", table, what, _first_few(names))
    return rows
