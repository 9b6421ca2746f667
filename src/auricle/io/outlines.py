"""Finding and reading outlines: tables, TPS files and silhouettes."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from auricle.core import InputError, Outline
from auricle.descriptors.contours_faults import gap_share, tangled_share
from auricle.io.folders import ARCHIVES, Paths
from auricle.io.landmark_formats import table, tps
from auricle.io.limits import LARGEST_LANDMARK_FILE
from auricle.io.outlines_text import Tracing, table_tracings, tps_tracings
from auricle.io.outlines_writing import write_outline, write_outline_table
from auricle.io.specimen_files import IMAGE_SUFFIXES, Search, SpecimenFile, place_of, specimens_by_id
from auricle.io.tables import WORKBOOKS, naming, read_users_text

__all__ = ["Reading", "outline_files", "read_each_outline", "read_outlines", "write_outline", "write_outline_table"]

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".tps")
OUTLINE_SUFFIXES = (*TEXT_SUFFIXES, *IMAGE_SUFFIXES)
ALIGNED_TABLE = "outlines.csv"
FAILING_TANGLE, DOUBTFUL_TANGLE = 0.05, 0.005
DOUBTFUL_GAP = 0.15

_PICTURES = (".heic", ".heif", ".avif", ".jfif", ".jp2", ".jxl", ".pbm", ".pgm", ".ppm", ".psd", ".dng", ".cr2", ".nef")
_DRAWINGS = (".svg", ".eps", ".ai", ".dxf", ".roi")
_SEARCH = Search(
    "outline",
    OUTLINE_SUFFIXES,
    lambda file: file.format in (table, tps) or _is_image(file.path),
    ALIGNED_TABLE,
    unread=(*_PICTURES, *_DRAWINGS, *WORKBOOKS, *ARCHIVES),
)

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
    found = specimens_by_id(_contents(_SEARCH.files(paths)))
    return {name: _reading(name, file, tracing) for name, (file, tracing) in found.items()}


def outline_files(paths: Paths) -> list[Path]:
    """The files that `read_outlines` would read."""
    return [file.path for file in _SEARCH.files(paths, warn=False)]


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def _tracings(file: SpecimenFile) -> list[Tracing]:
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


def _contents(files: list[SpecimenFile]) -> dict[SpecimenFile, list[Tracing]]:
    """The photographs that a TPS file was traced from usually lie beside it, and are not further specimens."""
    texts = {file: _tracings(file) for file in files if not _is_image(file.path)}
    traced = {(file.path.parent, tracing.image.lower()) for file, own in texts.items() for tracing in own}
    kept = (file for file in files if (file.path.parent, file.path.name.lower()) not in traced)
    return {file: texts.get(file) or _tracings(file) for file in kept}


def _reading(name: str, file: SpecimenFile, tracing: Tracing) -> Reading:
    try:
        if tracing.fault:
            raise InputError(tracing.fault)
        if len(tracing.points) < 3:  # as when a slip in one row's id parts it from the rest
            raise InputError(f"an outline needs three points, and it has {len(tracing.points)}; check its id")
        outline = Outline(tracing.points)
        if (tangle := tangled_share(outline)) > FAILING_TANGLE:
            raise InputError("it crosses itself; the points must go once round one shape, in order")
    except InputError as error:
        return Reading(None, f"{place_of(file, tracing)}: {f'outline {name!r}: ' if tracing.line else ''}{error}")
    doubts = {
        "it crosses itself": tangle > DOUBTFUL_TANGLE,
        "it looks like an open curve, and was closed with a straight line": gap_share(outline) > DOUBTFUL_GAP,
    }
    return Reading(outline, doubts=(*tracing.doubts, *(doubt for doubt, holds in doubts.items() if holds)))
