"""Finding and reading outlines: tables, TPS files and silhouettes."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np

from auricle.core import InputError, Outline
from auricle.descriptors.contours_faults import gap_share, tangled_share
from auricle.io import landmarks
from auricle.io.folders import Paths, as_list, files_below, in_words, is_output
from auricle.io.landmark_formats import table, tps
from auricle.io.landmark_formats.specimen import Specimen
from auricle.io.limits import LARGEST_LANDMARK_FILE
from auricle.io.outlines_text import Tracing, table_tracings, tps_tracings
from auricle.io.outlines_writing import write_outline, write_outline_table
from auricle.io.tables import naming, read_users_text

__all__ = ["Reading", "outline_files", "read_each_outline", "read_outlines", "write_outline", "write_outline_table"]

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tps")
OUTLINE_SUFFIXES = (*TEXT_SUFFIXES, *landmarks.IMAGE_SUFFIXES)
ALIGNED_TABLE = "outlines.csv"
FAILING_TANGLE, DOUBTFUL_TANGLE = 0.05, 0.005
DOUBTFUL_GAP = 0.15

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    """An outline, or the `fault` for which there is none, which names the file."""

    outline: Outline | None
    fault: str = ""
    doubts: tuple[str, ...] = ()


def read_outlines(paths: Paths) -> dict[str, Outline]:
    """The outlines in these files and folders, by id and in the files' order. The `InputError` names every fault."""
    readings = read_each_outline(paths)
    if faults := [reading.fault for reading in readings.values() if reading.fault]:
        raise InputError("\n".join(faults))
    for name, reading in readings.items():
        for doubt in reading.doubts:
            log.warning("%s: %s", name, doubt)
    return {name: reading.outline for name, reading in readings.items() if reading.outline}


def read_each_outline(paths: Paths) -> dict[str, Reading]:
    """As `read_outlines`, but a fault stops nothing. A file that cannot be read has one entry, under its own name."""
    files, others = _find(paths)
    suffixes = {file.path.suffix.lower() for file in files}
    for path in others:
        if path.suffix.lower() in suffixes:  # it could be a damaged specimen
            log.warning("%s is left out, since no outline was found in it", path)
    found = landmarks.specimens_by_id(_contents(files))
    units = {tracing.unit: name for name, (_, tracing) in found.items() if tracing.unit}
    if len(units) > 1:
        log.warning("Sizes cannot be compared: %s", ", and ".join(f"{key} is in {unit}" for unit, key in units.items()))
    return {name: _reading(name, file, cast(Tracing, tracing)) for name, (file, tracing) in found.items()}


def outline_files(paths: Paths) -> list[Path]:
    """The files that `read_outlines` would read."""
    return [file.path for file in _find(paths)[0]]


def _find(paths: Paths) -> tuple[list[landmarks.LandmarkFile], list[Path]]:
    """The files of outlines, and the folders' other text files. A file that is named is always read."""
    files: dict[Path, landmarks.LandmarkFile] = {}
    others = []
    for given in as_list(paths):
        if not os.path.lexists(given):
            raise InputError(f"{given}: there is no such file or folder")
        if is_output(given) and (given / ALIGNED_TABLE).is_file():  # its other tables are not specimens
            given /= ALIGNED_TABLE
        is_folder = given.is_dir()
        for path in files_below(given, OUTLINE_SUFFIXES) if is_folder else [given]:
            module = landmarks.format_of(path)
            if is_folder and module not in (table, tps) and not _is_image(path):
                others.append(path)
            else:
                name = path.relative_to(given if is_folder else given.parent).with_suffix("").as_posix()
                files.setdefault(path.resolve(), landmarks.LandmarkFile(path, name, module))
    if not files:
        raise InputError(f"no files of outlines ({', '.join(OUTLINE_SUFFIXES)}) found in {in_words(paths)}")
    return list(files.values()), [path for path in others if path.resolve() not in files]


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in landmarks.IMAGE_SUFFIXES


def _tracings(file: landmarks.LandmarkFile) -> list[Tracing]:
    try:
        with naming(file.path):
            if _is_image(file.path):
                from auricle.io.outlines_images import image_tracing  # its libraries are slow to load

                return [image_tracing(file.path)]
            if file.path.suffix.lower() not in TEXT_SUFFIXES:
                raise InputError(f"the name of a file of outlines must end in one of {', '.join(OUTLINE_SUFFIXES)}")
            text = read_users_text(file.path, LARGEST_LANDMARK_FILE)
            if not (tracings := tps_tracings(text) if file.format is tps else table_tracings(text)):
                raise InputError("it holds no outline")
            return tracings
    except InputError as error:
        return [Tracing(np.empty((0, 2)), fault=str(error).removeprefix(f"{file.path}: "))]


def _contents(files: list[landmarks.LandmarkFile]) -> dict[landmarks.LandmarkFile, list[Specimen]]:
    """The photographs that a TPS file was traced from usually lie beside it, and are not further specimens."""
    texts = {file: _tracings(file) for file in files if not _is_image(file.path)}
    traced = {(file.path.parent, tracing.image.lower()) for file, own in texts.items() for tracing in own}
    kept = (file for file in files if (file.path.parent, file.path.name.lower()) not in traced)
    return {file: list(texts.get(file) or _tracings(file)) for file in kept}


def _reading(name: str, file: landmarks.LandmarkFile, tracing: Tracing) -> Reading:
    try:
        if tracing.fault:
            raise InputError(tracing.fault)
        if len(tracing.points) < 3:  # as when a slip in one row's id parts it from the rest
            raise InputError(f"an outline needs three points, and it has {len(tracing.points)}; check its id")
        outline = Outline(tracing.points)
        if (tangle := tangled_share(outline)) > FAILING_TANGLE:
            raise InputError("it crosses itself; the points must go once round one shape, in order")
    except InputError as error:
        return Reading(
            None, f"{landmarks.place_of(file, tracing)}: {f'outline {name!r}: ' if tracing.line else ''}{error}"
        )
    doubts = {
        "it crosses itself": tangle > DOUBTFUL_TANGLE,
        "it looks like an open curve, and was closed with a straight line": gap_share(outline) > DOUBTFUL_GAP,
    }
    return Reading(outline, doubts=(*tracing.doubts, *(doubt for doubt, holds in doubts.items() if holds)))
