"""Finding, reading and writing landmark files."""

import logging
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import numpy as np

from auricle.core import InputError, Landmarks
from auricle.io.files import writing
from auricle.io.folders import Paths, as_list, files_below, in_words, is_output
from auricle.io.landmark_formats import fcsv, idav, markups, meshlab, morphologika, nts, table, tps
from auricle.io.landmark_formats.matching import matched
from auricle.io.landmark_formats.specimen import Specimen
from auricle.io.limits import LARGEST_LANDMARK_FILE, MOST_LANDMARKS
from auricle.io.meshes import MESH_SUFFIXES
from auricle.io.tables import naming, read_users_text, write_table

# A file with one of these suffixes is landmarks, and a fault in it is reported.
_OWN_SUFFIXES = {".tps": tps, ".nts": nts, ".fcsv": fcsv, ".pp": meshlab}
# Other things have these suffixes too, so the content decides.
_SHARED_SUFFIXES: dict[str, tuple[ModuleType, ...]] = {
    ".csv": (table,),
    ".tsv": (table,),
    ".txt": (morphologika, tps, nts, table),
    ".dta": (nts,),
    ".json": (markups,),
    ".pts": (idav,),
}
LANDMARK_SUFFIXES = (*_OWN_SUFFIXES, *_SHARED_SUFFIXES)
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp")
CARRIED_TABLE = "landmarks.csv"
_START = 1_000_000  # the bytes that tell what a file is

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LandmarkFile:
    path: Path
    id: str
    format: ModuleType | None


def read_landmarks(paths: Paths) -> dict[str, Landmarks]:
    """The specimens in these files and folders, by id and in the files' order, all with the same landmarks.

    Coordinates keep their file's unit, and Slicer's come in LPS. The `InputError` names every file that is at fault.
    """
    files, others = _find(paths)
    suffixes = {file.path.suffix.lower() for file in files}
    for path in others:
        if path.suffix.lower() in suffixes:  # it could be a damaged specimen
            log.warning("%s is left out, since no landmarks were found in it", path)
    contents, faults = {}, []
    for file in files:
        try:
            contents[file] = _read(file)
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))
    found = specimens_by_id(contents)
    specimens = {key: specimen for key, (_, specimen) in found.items()}
    units = {specimen.unit: key for key, specimen in specimens.items() if specimen.unit}
    if len(units) > 1:
        log.warning("Sizes cannot be compared: %s", ", and ".join(f"{key} is in {unit}" for unit, key in units.items()))
    return matched(specimens, lambda key: f"{place_of(*found[key])}: specimen {key!r}")


def landmark_files(paths: Paths) -> list[Path]:
    """The files that `read_landmarks` would read."""
    return [file.path for file in _find(paths)[0]]


def write_landmarks(path: str | Path, landmarks: Landmarks) -> None:
    """Write a .mrk.json or .fcsv file for 3D Slicer, in LPS. A missing landmark is one that is not placed."""
    module = {".json": markups, ".fcsv": fcsv}.get(Path(path).suffix.lower())
    if module is None:
        raise InputError(f"{path}: a landmark file's name must end in .mrk.json or .fcsv")
    if landmarks.dimension != 3:
        raise InputError(f"{path}: Slicer's files hold 3D landmarks; write 2D ones as a table")
    with writing(path) as temporary:
        temporary.write_text(module.write(landmarks), encoding="utf-8", errors="replace", newline="")


def write_landmark_table(path: str | Path, specimens: Mapping[str, Landmarks]) -> None:
    """Write the columns id,landmark,x,y and, in 3D, z. A missing landmark has empty cells."""
    dimension, *others = {landmarks.dimension for landmarks in specimens.values()} or {3}
    if others:
        raise InputError(f"{path}: one table cannot hold both 2D and 3D landmarks")
    rows = (
        [key, name, *([None] * dimension if np.isnan(point[0]) else point)]
        for key, landmarks in specimens.items()
        for name, point in zip(landmarks.names, landmarks.points.tolist(), strict=True)
    )
    with writing(path) as temporary:
        write_table(temporary, ["id", "landmark", *"xyz"[:dimension]], rows)


def _find(paths: Paths) -> tuple[list[LandmarkFile], list[Path]]:
    """The landmark files, and the folders' other files with such a suffix. A file that is named is always read."""
    files: dict[Path, LandmarkFile] = {}
    others = []
    for given in as_list(paths):
        if not os.path.lexists(given):
            raise InputError(f"{given}: there is no such file or folder")
        is_folder = given.is_dir()
        inside = files_below(given, LANDMARK_SUFFIXES)
        if is_output(given) and (given / CARRIED_TABLE).is_file():  # the same specimens are in single files beside it
            inside = iter([given / CARRIED_TABLE])
        for path in inside if is_folder else [given]:
            module = format_of(path)
            if module is None and is_folder:
                others.append(path)
            else:
                name = path.relative_to(given if is_folder else given.parent).with_suffix("").as_posix()
                files.setdefault(
                    path.resolve(), LandmarkFile(path, _without_suffix(name, ".mrk", "_picked_points"), module)
                )
    if not files:
        raise InputError(f"no landmark files ({', '.join(LANDMARK_SUFFIXES)}) found in {in_words(paths)}")
    return list(files.values()), [path for path in others if path.resolve() not in files]


def format_of(path: Path) -> ModuleType | None:
    suffix = path.suffix.lower()
    if suffix not in _SHARED_SUFFIXES:
        return _OWN_SUFFIXES.get(suffix)
    with naming(path), path.open("rb") as file:
        # Leniently, so that a stray file stops nothing, and a table in another encoding is reported when it is read.
        start = (file.read(_START) + file.readline(_START)).decode("utf-8-sig", errors="replace")
    try:
        return next((module for module in _SHARED_SUFFIXES[suffix] if module.recognises(start)), None)
    except InputError:  # not even a table
        return None


def _read(file: LandmarkFile) -> list[Specimen]:
    with naming(file.path):
        suffix = file.path.suffix.lower()
        if suffix not in LANDMARK_SUFFIXES:
            raise InputError(f"a landmark file's name must end in one of {', '.join(LANDMARK_SUFFIXES)}")
        text = read_users_text(file.path, LARGEST_LANDMARK_FILE)
        specimens: list[Specimen] = (file.format or _SHARED_SUFFIXES[suffix][-1]).read(text)
        if not any(len(specimen.points) for specimen in specimens):
            raise InputError("it holds no landmarks")
        if max(len(specimen.points) for specimen in specimens) > MOST_LANDMARKS:
            raise InputError(f"a specimen has more than {MOST_LANDMARKS:,} landmarks")
        return specimens


def specimens_by_id(contents: dict[LandmarkFile, list[Specimen]]) -> dict[str, tuple[LandmarkFile, Specimen]]:
    """Each specimen under its own id, or else under its file's with its position."""
    numbers = Counter(key for specimens in contents.values() for key in {item.id for item in specimens})
    counts_restart = any(key.isdecimal() and files > 1 for key, files in numbers.items())
    if counts_restart:
        log.warning("Several files number their specimens alike, so each number follows its file's name")
    found: dict[str, tuple[LandmarkFile, Specimen]] = {}
    for file, specimens in contents.items():
        for position, specimen in enumerate(specimens, 1):
            key = _without_suffix(specimen.id)
            if not key or (counts_restart and specimen.id.isdecimal()):
                key = file.id if len(specimens) == 1 else f"{file.id}_{key or position}"
            if key in found:
                raise InputError(
                    f"{place_of(file, specimen)}: the id {key!r} is also that of {place_of(*found[key])}; "
                    "rename or remove one"
                )
            found[key] = file, specimen
    return found


def _without_suffix(name: str, *endings: str) -> str:
    for choices in (endings, MESH_SUFFIXES + IMAGE_SUFFIXES):
        name = next((name[: -len(ending)] for ending in choices if name[1:].lower().endswith(ending)), name)
    return name


def place_of(file: LandmarkFile, specimen: Specimen) -> str:
    return f"{file.path}: line {specimen.line}" if specimen.line else str(file.path)
