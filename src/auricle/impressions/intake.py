"""Bringing a survey's list of files up to date with the archive."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from auricle.core import InputError
from auricle.impressions.ledger import File, Ledger
from auricle.io.files import file_digest
from auricle.io.meshes import SHAPE_SUFFIXES
from auricle.io.scans import each_candidate, no_scans_error

Arrival = tuple[str, str]  # an id and a path; a million Path objects would take half a gigabyte


def take_in(ledger: Ledger, paths: Sequence[Path], unit: str | None) -> None:
    """Add the new files, follow those that moved, forget what was found of the changed, and drop those that left.

    Files from other folders stay, so an archive can be given a part at a time.
    """
    seen, arrivals, searched = _search(ledger, paths, unit or "")
    absent = [file.number for file in ledger.files() if file.number not in seen and not os.path.lexists(file.path)]
    moves = _moves(ledger, arrivals, seen, absent)
    searched |= _vacated(ledger, moves)
    for number in set(absent) - set(moves.values()):
        if not searched.isdisjoint(ledger.file(number).path.parents):
            ledger.drop(number)
    for scan_id, path in sorted(arrivals, key=lambda arrival: arrival not in moves):
        known = ledger.file(moves[scan_id, path]) if (scan_id, path) in moves else None
        # Two files may have one id, as a.ply and a.stl do, and that must not hold up a million others.
        names = chain([scan_id], (f"{scan_id}~{number}" for number in count(2)))
        free = next(name for name in names if ledger.file_named(name) in (None, known))
        file = File(free, Path(path), stamp_of(Path(path)), unit or "", known.number if known else 0)
        ledger.put(file)
        if known and known.unit != file.unit:
            ledger.forget(known.number)
    ledger.commit()


def _search(ledger: Ledger, paths: Sequence[Path], unit: str) -> tuple[set[int], list[Arrival], set[Path]]:
    """The numbers of the known files that are there, the files at new paths, and the folders that hold any."""
    for path in paths:
        if not os.path.lexists(path):
            raise InputError(f"{path}: there is no such file or folder")
        if not path.is_dir() and path.suffix.lower() not in SHAPE_SUFFIXES:
            raise InputError(f"{path}: a scan's name must end in one of {', '.join(SHAPE_SUFFIXES)}")
    seen: set[int] = set()
    arrivals: dict[str, str] = {}
    searched: set[Path] = set()  # a share that is not mounted looks like an emptied folder, and must cost nothing
    for given in (path.resolve() if path.is_dir() else path.parent.resolve() / path.name for path in paths):
        for scan_id, path in each_candidate(given, SHAPE_SUFFIXES):
            searched.add(given)
            if (known := ledger.file_at(path)) is None:
                arrivals.setdefault(str(path), scan_id.encode(errors="replace").decode())
                continue
            seen.add(known.number)
            if (now := known._replace(stamp=stamp_of(path), unit=unit)) != known:
                if unit != known.unit or _digest(path) != ledger.digest(known.number):
                    ledger.forget(known.number)
                ledger.put(now)
    if not searched:
        raise no_scans_error(paths)
    return seen, [(scan_id, path) for path, scan_id in arrivals.items()], searched


def _moves(ledger: Ledger, arrivals: Sequence[Arrival], seen: set[int], absent: Sequence[int]) -> dict[Arrival, int]:
    """For files that are known under another path, their numbers: the same bytes, under the same id or gone from there.

    Sizes are compared first, so that new files are not read.
    """
    absent_by_size: dict[str, dict[str | None, list[int]]] = defaultdict(dict)
    for number in absent:
        absent_by_size[_size(ledger.file(number).stamp)].setdefault(ledger.digest(number), []).append(number)
    moves, taken = {}, set(seen)

    def matches(scan_id: str, path: Path) -> Iterator[int]:
        size, namesake = _size(stamp_of(path)), ledger.file_named(scan_id)
        if namesake and namesake.number not in taken and _size(namesake.stamp) == size:
            stored = ledger.digest(namesake.number)  # a file that failed has none, and will be examined again anyway
            if stored is None or stored == _digest(path):
                yield namesake.number
        if size in absent_by_size and (digest := _digest(path)):
            yield from (number for number in absent_by_size[size].get(digest, ()) if number not in taken)

    for scan_id, path in arrivals if ledger.file_count() > len(seen) else ():
        if (match := next(matches(scan_id, Path(path)), None)) is not None:
            moves[scan_id, path] = match
            taken.add(match)
    return moves


def _vacated(ledger: Ledger, moves: dict[Arrival, int]) -> set[Path]:
    """The folders that most of their files have moved from. What is missing there was left behind on purpose."""
    if not moves:
        return set()
    departures: Counter[Path] = Counter()
    for (_, path), number in moves.items():
        old, new = ledger.file(number).path.parent, Path(path).parent
        while old.name and old.name == new.name:
            old, new = old.parent, new.parent
        departures[old] += 1
    held = Counter(folder for file in ledger.files() for folder in file.path.parents if folder in departures)
    return {folder for folder, moved in departures.items() if moved > held[folder] / 2}


def _digest(path: Path) -> str:
    with suppress(OSError):
        return file_digest(path) if path.is_file() else ""  # reading a pipe would never end
    return ""


def stamp_of(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:  # examining it will say why
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _size(stamp: str) -> str:
    return stamp.partition(" ")[0]
