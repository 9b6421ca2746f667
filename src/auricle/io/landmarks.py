"""Finding, reading and writing landmark files."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from auricle.core import InputError, Landmarks
from auricle.io.files import writing
from auricle.io.folders import ARCHIVES, Paths
from auricle.io.landmark_formats import fcsv, markups
from auricle.io.landmark_formats.matching import matched
from auricle.io.landmark_formats.specimen import Specimen
from auricle.io.limits import LARGEST_LANDMARK_FILE, MOST_LANDMARKS
from auricle.io.specimen_files import (
    LANDMARK_SUFFIXES,
    SHARED_SUFFIXES,
    Search,
    SpecimenFile,
    place_of,
    specimens_by_id,
)
from auricle.io.tables import WORKBOOKS, naming, read_users_text, write_table

CARRIED_TABLE = "landmarks.csv"
_SEARCH = Search(
    "landmark",
    LANDMARK_SUFFIXES,
    lambda file: file.format is not None,
    CARRIED_TABLE,
    unread=(*WORKBOOKS, *ARCHIVES, ".landmarkascii", ".lnd", ".mps", ".mrb", ".morphoj", ".rds", ".rdata"),
    endings=(".mrk", "_picked_points"),
)


def read_landmarks(paths: Paths) -> dict[str, Landmarks]:
    """The specimens in these files and folders, by id and in the files' order, all with the same landmarks.

    Coordinates keep their file's unit, and Slicer's come in LPS. The `InputError` names every file that is at fault.
    """
    contents, faults = {}, []
    for file in _SEARCH.files(paths):
        try:
            contents[file] = _read(file)
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))
    found = specimens_by_id(contents)
    specimens = {key: specimen for key, (_, specimen) in found.items()}
    return matched(specimens, lambda key: f"{place_of(*found[key])}: specimen {key!r}")


def landmark_files(paths: Paths) -> list[Path]:
    """The files that `read_landmarks` would read."""
    return [file.path for file in _SEARCH.files(paths, warn=False)]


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


def _read(file: SpecimenFile) -> list[Specimen]:
    with naming(file.path):
        suffix = file.path.suffix.lower()
        if suffix not in LANDMARK_SUFFIXES:
            raise InputError(f"a landmark file's name must end in one of {', '.join(LANDMARK_SUFFIXES)}")
        text = read_users_text(file.path, LARGEST_LANDMARK_FILE)
        specimens: list[Specimen] = (file.format or SHARED_SUFFIXES[suffix][-1]).read(text)
        if not any(len(specimen.points) for specimen in specimens):
            raise InputError("it holds no landmarks")
        if max(len(specimen.points) for specimen in specimens) > MOST_LANDMARKS:
            raise InputError(f"a specimen has more than {MOST_LANDMARKS:,} landmarks")
        return specimens
