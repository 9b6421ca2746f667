"""Finding scans, and reading them clean and in millimetres."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from auricle.core import InputError, Surface
from auricle.io.folders import Paths, as_list, files_below, in_words
from auricle.io.meshes import MESH_SUFFIXES, read_surface
from auricle.io.units import MM_PER_UNIT, SizeRange, require_known_unit, settle_ear_or_head, settle_unit
from auricle.mesh.clean import clean
from auricle.mesh.parts import diagonal


@dataclass(frozen=True)
class Scan:
    """A cleaned surface in millimetres, with the unit of its file and what was done to it."""

    id: str
    surface: Surface
    unit: str = "mm"
    remarks: tuple[str, ...] = ()

    @property
    def mm_per_unit(self) -> float:
        return MM_PER_UNIT[self.unit]

    def taken_in(self, unit: str, remarks: tuple[str, ...]) -> "Scan":
        """In millimetres, from a surface that still has its file's numbers, which are in `unit`."""
        surface = self.surface
        if unit != "mm":
            surface = surface.with_vertices(surface.vertices * MM_PER_UNIT[unit])
        return Scan(self.id, surface, unit, self.remarks + remarks)


def find_scans(paths: Paths) -> dict[str, Path]:
    """The mesh files among these files and folders, by id and sorted by it.

    An id is the file's name without its suffix, after any sub-folders, with forward slashes.
    """
    found: dict[str, Path] = {}
    for scan_id, path in candidate_files(paths):
        if not os.path.lexists(path):
            raise InputError(f"{path}: there is no such file or folder")
        if _is_mesh_name(path.name) and found.setdefault(scan_id, path) != path:
            raise InputError(f"{found[scan_id]} and {path} would both have the id {scan_id!r}; rename or move one")
    if not found:
        raise no_scans_error(paths)
    return dict(sorted(found.items()))


def candidate_files(paths: Paths) -> list[tuple[str, Path]]:
    """The id and path of each mesh file in the named folders and of everything else named, once each."""
    found: dict[Path, tuple[str, Path]] = {}
    for given in as_list(paths):
        for scan_id, path in each_candidate(given):
            found.setdefault(path.absolute(), (scan_id, path))
    return list(found.values())


def each_candidate(given: Path, suffixes: tuple[str, ...] = MESH_SUFFIXES) -> Iterator[tuple[str, Path]]:
    root, files = (given, files_below(given, suffixes)) if given.is_dir() else (given.parent, iter([given]))
    return ((path.relative_to(root).with_suffix("").as_posix(), path) for path in files)


def no_scans_error(paths: Paths) -> InputError:
    return InputError(f"no scans ({', '.join(MESH_SUFFIXES)}) found in {in_words(paths)}")


def read_scan(
    path: str | Path, unit: str | None = None, id: str | None = None, *, expected: SizeRange | None = None
) -> Scan:
    """Read and clean one file. Without `unit` ("mm", "cm" or "m"), take the one that gives it the expected size.

    By default that is the size of an ear or of a head.
    """
    require_known_unit(unit)
    stored = read_surface(path)
    try:
        cleaned = clean(stored)
        size = diagonal(cleaned.surface)
        unit, unit_remarks = (
            settle_unit(size, unit, expected) if expected else settle_ear_or_head(cleaned.surface, size, unit)
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    scan = Scan(Path(path).stem if id is None else id, cleaned.surface, remarks=cleaned.remarks)
    return scan.taken_in(unit, unit_remarks)


def read_scans(paths: Paths, unit: str | None = None) -> list[Scan]:
    """Read all that `find_scans` finds. If any cannot be read, the `InputError` names every one of those."""
    require_known_unit(unit)
    scans, faults = [], []
    for scan_id, path in find_scans(paths).items():
        try:
            scans.append(read_scan(path, unit, scan_id))
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))
    return scans


def _is_mesh_name(name: str) -> bool:
    return name.lower().endswith(MESH_SUFFIXES) and not name.startswith("._")
