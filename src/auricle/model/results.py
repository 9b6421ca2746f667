"""What a fit found for each scan, and the folder that holds it."""

import csv
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from auricle.core import Floats, InputError, Landmarks, Surface, Transform
from auricle.io.meshes import write_surface
from auricle.io.tables import from_cell, naming, write_table
from auricle.model.shape_model import MODEL_FILE, ShapeModel
from auricle.stats.validation import Validation

if TYPE_CHECKING:
    from auricle.lddmm.quality import FitQuality

Status = Literal["ok", "doubtful", "failed"]
MODEL_OUTPUTS = (MODEL_FILE, "modes.csv", "validation.csv", "report.html")
TRANSFORM_COLUMNS = ("id", *(f"m{row}{column}" for row in "123" for column in "1234"))


@dataclass(frozen=True, eq=False)
class ScanResult:
    """One row of `scans.csv`. A failed scan has only a reason.

    `transform` takes the scan's file coordinates to the template's frame. `fitted` lies in those coordinates, as do
    the template's `landmarks`, if it has any.
    `scale` is the scan's size over the template's; `distance` is from the mean shape, in the unit of the scores.
    """

    id: str
    status: Status
    reason: str = ""
    side: str = ""
    person: str = ""
    unit: str = ""
    remarks: tuple[str, ...] = ()
    groups: Mapping[str, str] = field(default_factory=dict)
    scale: float | None = None
    distance: float | None = None
    outlier: bool | None = None
    quality: FitQuality | None = None
    transform: Transform | None = field(default=None, repr=False)
    scores: Floats | None = field(default=None, repr=False)
    fitted: Surface | None = field(default=None, repr=False)
    landmarks: Landmarks | None = field(default=None, repr=False)


def write_model(folder: Path, model: ShapeModel[Any], validation: Sequence[Validation]) -> None:
    if isinstance(model.template, Surface):
        write_surface(folder / "template.ply", model.template)
    write_modes(folder, model)
    write_table(folder / "validation.csv", Validation._fields, [readable(row) for row in validation])
    model.save(folder / MODEL_FILE)


def write_modes(folder: Path, model: ShapeModel[Any]) -> None:
    modes = zip(range(1, model.mode_count + 1), model.variances.tolist(), model.pca.shares.tolist(), strict=True)
    write_table(folder / "modes.csv", ("mode", "variance", "share"), modes)


def write_scans(folder: Path, scans: Sequence[ScanResult], mode_count: int) -> None:
    """The three tables with a row for each scan."""
    from auricle.lddmm.quality import FitQuality  # it loads Numba, which landmarks do without

    quality = [entry.name for entry in fields(FitQuality)]
    own = ["id", "side", "status", "reason", "person", "unit", "scale", *quality, "distance", "outlier", "remarks"]
    groups = list(dict.fromkeys(name for scan in scans for name in scan.groups))
    rows = []
    for scan in scans:
        values = vars(scan) | (vars(scan.quality) if scan.quality else {}) | {"remarks": "; ".join(scan.remarks)}
        rows.append(readable([values.get(name) for name in own] + [scan.groups.get(name) for name in groups]))
    write_table(folder / "scans.csv", own + [f"table {name}" if name in own else name for name in groups], rows)
    write_scores(folder / "scores.csv", {scan.id: scan.scores for scan in scans if scan.scores is not None}, mode_count)
    transforms = [[scan.id, *scan.transform.matrix[:3].ravel().tolist()] for scan in scans if scan.transform]
    write_table(folder / "transforms.csv", TRANSFORM_COLUMNS, transforms)


def write_scores(path: Path, scores: Mapping[str, Floats], mode_count: int) -> None:
    write_table(path, score_columns(mode_count), ([name, *own.tolist()] for name, own in scores.items()))


def read_scores(path: Path, mode_count: int) -> tuple[list[str], Floats]:
    """The ids and scores that `write_scores` wrote. Unlike `read_table`, it is lean enough for a million rows."""
    with naming(path), path.open(encoding="utf-8-sig", newline="") as file:
        if next(csv.reader([file.readline()])) != score_columns(mode_count):
            raise InputError(f"its columns are not id and pc1 to pc{mode_count}, with commas, as its model's are")
        return named_numbers(file, mode_count, "scores")


def named_numbers(lines: Iterable[str], width: int, what: str) -> tuple[list[str], Floats]:
    """The ids and (n, width) numbers in rows that `write_table` wrote."""
    layout = np.dtype([("id", object), ("numbers", float, (width,))])
    try:
        with warnings.catch_warnings(action="ignore"):  # that it is empty, which is told below
            table = np.loadtxt(lines, layout, comments=None, delimiter=",", quotechar='"', ndmin=1)
    except ValueError as error:
        raise InputError(f"it is not a table of {what} ({str(error).split(';')[0]})") from None
    if not len(table) or not np.isfinite(table["numbers"]).all():
        raise InputError(f"its {what} are missing or not finite")
    return [from_cell(cell) for cell in table["id"]], table["numbers"]


def score_columns(mode_count: int) -> list[str]:
    return ["id", *(f"pc{number + 1}" for number in range(mode_count))]


def readable(values: Sequence[object]) -> list[object]:
    """Measurements to four figures, and flags as words."""
    return [
        ("yes" if value else "no")
        if isinstance(value, bool)
        else float(f"{value:.4g}")
        if isinstance(value, float)
        else value
        for value in values
    ]
