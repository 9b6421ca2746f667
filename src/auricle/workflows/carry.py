"""Carrying landmarks from the template to every fitted scan."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from auricle.core import InputError, Landmarks, Surface, Transform
from auricle.correspondence.pins import Pins
from auricle.io.landmarks import CARRIED_TABLE, write_landmark_table, write_landmarks
from auricle.io.meshes import read_surface
from auricle.io.scans import Scan
from auricle.io.tables import read_table
from auricle.io.units import MM_PER_UNIT
from auricle.model.results import ScanResult
from auricle.model.shape_model import MODEL_FILE
from auricle.workflows.file_set import FileSet, folder_holding
from auricle.workflows.marks import GivenLandmarks, Specimens, files_of, on_template, specimens_of
from auricle.workflows.shapes import Model, opened

FOLDER, TABLE = "landmarks", CARRIED_TABLE
SUFFIX = ".mrk.json"

log = logging.getLogger("auricle")


def carry(
    folder: str | Path,
    landmarks: GivenLandmarks | Landmarks,
    out: str | Path | None = None,
    *,
    model: Model | None = None,
) -> dict[str, Landmarks]:
    """The places of the template's landmarks on each scan of a `fit` or `project` folder, in its own frame and unit.

    `landmarks` were placed on the model's template.ply, or on one of the scans if they have its id. A folder from
    `project` needs its `model`. With `out`, they are written there, in place of an earlier run's.
    """
    folder = Path(folder)
    if not (folder / "scans.csv").is_file() or not (folder / "fitted").is_dir():
        raise InputError(f"{folder} is not a folder of fitted scans, as `fit` and `project` write")
    if model is None and not (folder / MODEL_FILE).is_file():
        raise InputError(f"{folder} holds no model; for a folder from `project`, name its model with --model")
    template = opened(folder if model is None else model).template
    if not isinstance(template, Surface):
        raise InputError("a model of landmarks has no surface to carry landmarks on")
    given = {"template": landmarks} if isinstance(landmarks, Landmarks) else landmarks
    name, placed = _only(specimens_of(given))
    files = None if out is None else carried_files(Path(out), files_of(given))

    def fitted(scan_id: str) -> Surface:
        surface = read_surface(path := folder / "fitted" / f"{scan_id}.ply")
        if (surface.vertices.shape, surface.faces.shape) != (template.vertices.shape, template.faces.shape):
            raise InputError(f"{path} is not numbered as the model's template, so it was fitted with another model")
        return surface

    units = {key: row["unit"] for key, row in read_table(folder / "scans.csv").items() if row["status"] != "failed"}
    host, called = Scan(name, template), "the model's template.ply"
    if name in units and name != "template":
        host = Scan(name, Transform.of(MM_PER_UNIT[units[name]]).apply(fitted(name)), units[name])
        called = f"the fitted scan {name}"
    pins = Pins.of(on_template(placed, host, called), host.surface)
    carried = {scan_id: pins.on(fitted(scan_id)) for scan_id in units}
    if files:
        _write(files, carried, units)
    return carried


def carried_files(out: Path, inputs: Sequence[Path]) -> FileSet:
    """Where carried landmarks go. Files that the user placed or corrected there are refused, and never replaced."""
    return FileSet(out, "carry", (f"{FOLDER}/**/*{SUFFIX}", TABLE), inputs)


def write_carried(out: Path, files: FileSet | None, scans: Sequence[ScanResult]) -> None:
    carried = {scan.id: scan.landmarks for scan in scans if scan.landmarks}
    if files and carried:
        _write(files, carried, {scan.id: scan.unit for scan in scans})
    elif (out / TABLE).is_file() and folder_holding(out / TABLE):
        log.warning("%s and %s were carried by an earlier fit; `auricle carry` renews them", out / FOLDER, out / TABLE)


def _write(files: FileSet, carried: Mapping[str, Landmarks], units: Mapping[str, str]) -> None:
    with files.staged() as stage:
        for scan_id, landmarks in carried.items():
            write_landmarks(stage / FOLDER / f"{scan_id}{SUFFIX}", landmarks)
        if len({units[scan_id] for scan_id in carried}) > 1:  # or sizes could not be compared
            log.warning("the scans are in different units, so %s is in mm", TABLE)
            carried = {key: Transform.of(MM_PER_UNIT[units[key]]).apply(own) for key, own in carried.items()}
        write_landmark_table(stage / TABLE, carried)


def _only(specimens: Specimens) -> tuple[str, Landmarks]:
    if "template" in specimens:
        return "template", specimens["template"]
    if len(specimens) > 1:
        raise InputError(f"there are {len(specimens)} sets of landmarks; give one, or give it the id 'template'")
    return next(iter(specimens.items()))
