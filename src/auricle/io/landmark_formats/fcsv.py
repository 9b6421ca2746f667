"""3D Slicer's older files of points, .fcsv."""

import csv
import io

import numpy as np

from auricle.core import InputError, Landmarks
from auricle.io.landmark_formats import numbers
from auricle.io.landmark_formats.markups import to_lps
from auricle.io.landmark_formats.specimen import Specimen, numbered_by_slicer, own_names
from auricle.io.tables import DELIMITERS, split_rows, to_cell

COLUMNS = ["id", "x", "y", "z", "ow", "ox", "oy", "oz", "vis", "sel", "lock", "label", "desc", "associatedNodeID"]
# Slicer 5 adds two cells that its header does not name. The first is 2 for a point that was placed.
STATUS = len(COLUMNS)
UNPLACED = ("0", "1", "3")


def read(text: str) -> list[Specimen]:
    delimiter = next((mark for mark in DELIMITERS if mark.join("xyz") in text), ",")
    header: dict[str, list[str]] = {}
    rows = []
    for line, cells in split_rows(text, delimiter, strict=True):
        if cells[0].startswith("#"):
            key, _, value = cells[0].lstrip("#").partition("=")
            header[key.strip().lower()] = [value.strip(), *cells[1:]]
        else:
            rows.append((line, cells))
    columns = [name.lower() for name in header.get("columns", COLUMNS)]
    if not set("xyz") <= set(columns):
        raise InputError("its '# columns' line must name x, y and z")
    axes = [columns.index(axis) for axis in "xyz"]
    coordinates, labels = [], []
    for line, cells in rows:
        placed = len(cells) <= STATUS or cells[STATUS] not in UNPLACED
        coordinates.append((line, [cells[axis] if placed else "" for axis in axes if axis < len(cells)]))
        labels.append(dict(zip(columns, cells, strict=False)).get("label", ""))
    system = header.get("coordinatesystem", ["RAS"])[0]
    points = to_lps(numbers.points(coordinates, 3), {"0": "RAS", "1": "LPS", "2": "IJK"}.get(system, system))
    return [Specimen(points, () if numbered_by_slicer(labels) else own_names(labels))]


def write(landmarks: Landmarks) -> str:
    text = io.StringIO()
    text.write(f"# Markups fiducial file version = 5.0\n# CoordinateSystem = LPS\n# columns = {','.join(COLUMNS)}\n")
    writer = csv.writer(text, lineterminator="\n")
    for number, (name, point) in enumerate(zip(landmarks.names, landmarks.points, strict=True), 1):
        status = 0 if np.isnan(point[0]) else 2
        writer.writerow([number, *np.nan_to_num(point).tolist(), 0, 0, 0, 1, 1, 1, 0, to_cell(name), "", "", status, 0])
    return text.getvalue()
