"""Finding scans, and reading them clean and in millimetres."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from auricle.core import InputError, Surface
from auricle.core.arguments import checked_fields
from auricle.io.folders import ARCHIVES, Paths, as_list, files_below, in_words, require_there, warn_of_unread
from auricle.io.meshes import MESH_SUFFIXES, read_surface
from auricle.io.units import MM_PER_UNIT, require_known_unit, settle_anatomy
from auricle.mesh.clean import clean
from auricle.mesh.parts import diagonal

# Other formats that scans come in.
UNREAD = (
    *(".3mf", ".amf", ".glb", ".gltf", ".fbx", ".dae", ".3ds", ".wrl", ".x3d", ".usdz", ".blend", ".vtu", ".dcm"),
    *(".step", ".stp", ".iges", ".igs", ".xyz", ".asc", ".pcd", ".e57", *ARCHIVES),
)


@checked_fields
@dataclass(frozen=True)
class Scan:
    """A cleaned surface in millimetres, with the unit of its file and what was done to it."""

    id: str
    surface: Surface
    unit: str = "mm"
    remarks: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.id, str):
            raise InputError(f"a scan's id must be text, not this {type(self.id).__name__}")
        require_known_unit(self.unit or "")

    @property
    def mm_per_unit(self) -> float:
        return MM_PER_UNIT[self.unit]

    def taken_in(self, unit: str, remarks: tuple[str, ...]) -> Scan:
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
    for scan_id, path in (candidates := candidate_files(paths)):
        require_there(path)
        if _is_mesh_name(path.name) and found.setdefault(scan_id, path) != path:
            raise InputError(f"{found[scan_id]} and {path} would both have the id {scan_id!r}; rename or move one")
    warn_of_unread((path for _, path in candidates if path.name.lower().endswith(UNREAD)), MESH_SUFFIXES)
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
    if not given.is_dir():
        yield given.stem, given
        return
    unread = []
    for path in files_below(given, suffixes + UNREAD):
        if path.name.lower().endswith(suffixes):
            yield path.relative_to(given).with_suffix("").as_posix(), path
        else:
            unread.append(path)
    warn_of_unread(unread, suffixes)


def no_scans_error(paths: Paths) -> InputError:
    return InputError(f"no scans ({', '.join(MESH_SUFFIXES)}) found in {in_words(paths)}")


def read_scan(path: str | Path, unit: str | None = None, id: str | None = None) -> Scan:
    """Read and clean one file. Without `unit` ("mm", "cm" or "m"), take the one that suits an ear, head or tooth."""
    require_known_unit(unit)
    stored = read_surface(path)
    try:
        cleaned = clean(stored)
        unit, unit_remarks = settle_anatomy(cleaned.surface, diagonal(cleaned.surface), unit)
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
