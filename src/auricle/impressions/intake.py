"""Bringing a survey's list of files up to date with the archive, without holding that list in memory."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from auricle.core import InputError
from auricle.impressions.ledger import File, Ledger
from auricle.io.files import file_digest
from auricle.io.meshes import require_mesh_name
from auricle.io.scans import each_candidate, no_scans_error


def take_in(ledger: Ledger, paths: Sequence[Path], unit: str | None) -> None:
    """Add the new files, forget what was found of the changed ones, and drop those that left a searched folder.

    Files from other folders stay, so an archive can be given a part at a time.
    """
    for path in paths:
        if not os.path.lexists(path):
            raise InputError(f"{path}: there is no such file or folder")
        if not path.is_dir():
            require_mesh_name(path)
    emptied: set[Path] = set()  # a share that is not mounted looks like an emptied folder, and must cost nothing
    seen: set[int] = set()
    for given in (path.parent.resolve() / path.name if path.is_file() else path.resolve() for path in paths):
        emptied.add(given)
        for scan_id, path in each_candidate(given):
            emptied.discard(given)
            seen.add(
                _take(ledger, File(scan_id.encode(errors="replace").decode(), path, _stamp(path), unit or ""), seen)
            )
    if not seen:
        raise no_scans_error(paths)
    searched = {path.resolve() for path in paths} - emptied
    for number in [file.number for file in ledger.files() if file.number not in seen and _gone(file.path, searched)]:
        ledger.drop(number)
    ledger.commit()


def _take(ledger: Ledger, file: File, seen: set[int]) -> int:
    known = ledger.file_at(file.path)
    if known is None:
        for scan_id in _ids(file):
            if (known := ledger.file_named(scan_id)) is None:
                return ledger.put(file._replace(id=scan_id))
            if known.number not in seen and _moved(ledger, known, file.path):
                break
    assert known is not None
    if known[1:4] == file[1:4]:
        return known.number
    if file.unit != known.unit or not _unchanged(ledger, known, file.path):
        ledger.forget(known.number)
    return ledger.put(file._replace(id=known.id, number=known.number))


def _ids(file: File) -> Iterator[str]:
    """Two files may have one id, as a.ply and a.stl do, and that must not hold up a million others."""
    return chain([file.id], (f"{file.id}~{number}" for number in count(2)))


def _moved(ledger: Ledger, known: File, path: Path) -> bool:
    """Whether the file at a new path is the known one of its id, as when the archive was moved or copied."""
    if ledger.digest(known.number) is None:
        return not os.path.lexists(known.path)
    return path.name == known.path.name and _unchanged(ledger, known, path)


def _unchanged(ledger: Ledger, known: File, path: Path) -> bool:
    with suppress(OSError):
        return (digest := ledger.digest(known.number)) is not None and path.is_file() and digest == file_digest(path)
    return False


def _gone(path: Path, searched: set[Path]) -> bool:
    return not searched.isdisjoint(path.parents) and not os.path.lexists(path)


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:  # examining it will say why
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
