"""The files that hold specimens, as landmarks or outlines: finding them, and giving each specimen its id."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from auricle.core import InputError
from auricle.io.folders import Paths, as_list, files_below, in_words, is_output, require_there, warn_of_unread
from auricle.io.landmark_formats import fcsv, idav, markups, meshlab, morphologika, nts, table, tps
from auricle.io.landmark_formats.specimen import Specimen
from auricle.io.meshes import MESH_SUFFIXES
from auricle.io.tables import naming

# A file with one of these suffixes is landmarks, and a fault in it is reported.
OWN_SUFFIXES = {".tps": tps, ".nts": nts, ".fcsv": fcsv, ".pp": meshlab}
# Other things have these suffixes too, so the content decides.
SHARED_SUFFIXES: dict[str, tuple[ModuleType, ...]] = {
    ".csv": (table,),
    ".tsv": (table,),
    ".txt": (morphologika, tps, nts, table),
    ".dta": (nts,),
    ".json": (markups,),
    ".pts": (idav,),
}
LANDMARK_SUFFIXES = (*OWN_SUFFIXES, *SHARED_SUFFIXES)
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp")
_START = 1_000_000  # the bytes that tell what a file is


log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SpecimenFile:
    path: Path
    id: str
    format: ModuleType | None


@dataclass(frozen=True)
class Search:
    """What to look for. A file that is named is always read, and one in a folder if it `holds` specimens."""

    what: str  # as a singular noun
    suffixes: tuple[str, ...]
    holds: Callable[[SpecimenFile], bool]
    own_table: str  # in a folder of results, the one file to read
    unread: tuple[str, ...]  # formats that users bring for the same purpose
    endings: tuple[str, ...] = ()  # that programs add to a specimen's name

    def files(self, paths: Paths, *, warn: bool = True) -> list[SpecimenFile]:
        found: dict[Path, SpecimenFile] = {}
        others = []
        for given in as_list(paths):
            require_there(given)
            if is_output(given) and (given / self.own_table).is_file():
                given /= self.own_table
            is_folder = given.is_dir()
            for path in files_below(given, self.suffixes + self.unread) if is_folder else [given]:
                name = path.relative_to(given if is_folder else given.parent).with_suffix("").as_posix()
                file = SpecimenFile(path, _bare(name, self.endings) if self.endings else name, _format_of(path))
                if not is_folder or self.holds(file):
                    found.setdefault(path.resolve(), file)
                else:
                    others.append(path)
        if warn or not found:
            self._warn_of([path for path in others if path.resolve() not in found], list(found.values()))
        if not found:
            raise InputError(f"no {self.what} files ({', '.join(self.suffixes)}) found in {in_words(paths)}")
        return list(found.values())

    def _warn_of(self, others: list[Path], files: list[SpecimenFile]) -> None:
        warn_of_unread([path for path in others if path.name.lower().endswith(self.unread)], self.suffixes)
        suffixes = {file.path.suffix.lower() for file in files}
        for path in others:
            if path.suffix.lower() in suffixes:  # it could be a damaged specimen
                log.warning("%s is left out, since no %ss were found in it", path, self.what)


def specimens_by_id[Held: Specimen](
    contents: Mapping[SpecimenFile, Sequence[Held]],
) -> dict[str, tuple[SpecimenFile, Held]]:
    """Each specimen under its own id, or else under its file's with its position."""
    numbers = Counter(key for specimens in contents.values() for key in {item.id for item in specimens})
    counts_restart = any(key.isdecimal() and files > 1 for key, files in numbers.items())
    if counts_restart:
        log.warning("Several files number their specimens alike, so each number follows its file's name")
    found: dict[str, tuple[SpecimenFile, Held]] = {}
    for file, specimens in contents.items():
        for position, specimen in enumerate(specimens, 1):
            key = _bare(specimen.id)
            if not key or (counts_restart and specimen.id.isdecimal()):
                key = file.id if len(specimens) == 1 else f"{file.id}_{key or position}"
            if key in found:
                raise InputError(
                    f"{place_of(file, specimen)}: the id {key!r} is also that of {place_of(*found[key])}; "
                    "rename or remove one"
                )
            found[key] = file, specimen
    units = {specimen.unit: key for key, (_, specimen) in found.items() if specimen.unit}
    if len(units) > 1:
        log.warning("Sizes cannot be compared: %s", ", and ".join(f"{key} is in {unit}" for unit, key in units.items()))
    return found


def place_of(file: SpecimenFile, specimen: Specimen) -> str:
    return f"{file.path}: line {specimen.line}" if specimen.line else str(file.path)


def _format_of(path: Path) -> ModuleType | None:
    suffix = path.suffix.lower()
    if suffix not in SHARED_SUFFIXES:
        return OWN_SUFFIXES.get(suffix)
    with naming(path), path.open("rb") as file:
        # Leniently, so that a stray file stops nothing, and a table in another encoding is reported when it is read.
        start = (file.read(_START) + file.readline(_START)).decode("utf-8-sig", errors="replace")
    try:
        return next((module for module in SHARED_SUFFIXES[suffix] if module.recognises(start)), None)
    except InputError:  # not even a table
        return None


def _bare(name: str, endings: tuple[str, ...] = ()) -> str:
    """Without one of the endings, and then without the suffix of the mesh or image that it was named after."""
    for choices in (endings, MESH_SUFFIXES + IMAGE_SUFFIXES):
        name = next((name[: -len(ending)] for ending in choices if name[1:].lower().endswith(ending)), name)
    return name
