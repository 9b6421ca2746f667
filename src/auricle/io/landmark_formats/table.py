"""Landmarks in a spreadsheet's table: long, with a row for each landmark, or wide, with one for each specimen."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from statistics import mode

import numpy as np

from auricle.core import Floats, InputError
from auricle.io.landmark_formats import numbers
from auricle.io.landmark_formats.markups import to_lps
from auricle.io.landmark_formats.numbers import Row
from auricle.io.landmark_formats.specimen import Specimen, numbered_by_slicer
from auricle.io.landmark_formats.table_header import DELIMITERS, UNIT, Header, find_header
from auricle.io.landmark_formats.table_keys import Column, long_keys, wide_ids
from auricle.io.landmark_formats.table_numbers import table_values
from auricle.io.tables import cell_number, split_rows

SUMMARIES = ("total", "totals", "sum", "mean", "average")

log = logging.getLogger(__name__)


def recognises(text: str) -> bool:
    return find_header(text) is not None or bool(_bare_rows(text))


def read(text: str) -> list[Specimen]:
    header = find_header(text)
    if header is None:
        if rows := _bare_rows(text):
            return [Specimen(numbers.points(rows, len(rows[0][1])))]
        raise InputError("no columns are named as coordinates: use id,landmark,x,y,z or id,x1,y1,z1,x2,...")
    columns = np.array(header.coordinate_columns())
    axes: list[int] = columns.ravel().tolist()
    rows = _body(text, header, axes)
    if not rows:
        return []
    titles = header.cells
    if _has_row_names(rows, len(titles)):
        titles, axes = ["", *titles], [axis + 1 for axis in axes]
    _require_width(rows, max(axes) + 1, len(titles), header.delimiter)
    lines = [line for line, _ in rows]
    points = table_values([cells[axis] for _, cells in rows for axis in axes], lines, header.delimiter)
    points = points.reshape(len(rows), *columns.shape)
    if np.isnan(points[..., 2:]).all():  # a z column that was never filled in
        points = points[..., :2]
    points = numbers.without_codes(to_lps(points, header.system) if points.shape[2] == 3 else points)
    others: list[Column] = [
        (titles[column], [cells[column] if column < len(cells) else "" for _, cells in rows])
        for column in sorted(set(range(len(titles))) - set(axes))
    ]
    others = [(title, cells) for title, cells in others if any(cells)]
    if len(columns) == 1:
        return _long(points[:, 0], others, lines)
    ids = wide_ids(others)
    if ids and "" in ids:
        raise InputError(f"line {lines[ids.index('')]}: the id is empty")
    ids = ids or [""] * len(rows)
    names = tuple(header.landmarks)
    return [Specimen(shape, names, name, line) for shape, name, line in zip(points, ids, lines, strict=True)]


def _long(points: Floats, others: list[Column], lines: list[int]) -> list[Specimen]:
    for title, cells in others:
        if title.lower() == "defined":  # Slicer's mark for a point that was placed
            points[np.array(cells) == "0"] = np.nan
    ids, labels = long_keys(others)
    members: dict[str, list[int]] = {}
    for row, name in enumerate(ids or [""] * len(lines)):
        if labels is None or labels[row] or not np.isnan(points[row]).all():  # or it is a remark
            members.setdefault(unicodedata.normalize("NFC", name), []).append(row)
    # Labels that no two specimens share may be Slicer's counts; shared ones tell rows apart in any order.
    unshared = labels is not None and len(set(labels)) == len(labels)
    specimens = []
    for rows in members.values():
        name = mode(ids[row] for row in rows) if ids else ""  # not normalised, since a scan's name is not
        names = () if labels is None else tuple(labels[row] for row in rows)
        _require_names(names, name, [lines[row] for row in rows])
        automatic = unshared and numbered_by_slicer(names)
        specimens.append(Specimen(points[rows], () if automatic else names, name, lines[rows[0]]))
    return specimens


def _require_names(names: Sequence[str], specimen: str, lines: list[int]) -> None:
    seen: dict[str, int] = {}
    for name, line in zip(names, lines, strict=False):
        if not name:
            raise InputError(f"line {line}: the landmark has no name or number")
        if seen.setdefault(name, line) != line:
            whose = f"of {specimen!r}" if specimen else "(no column is called 'id')"
            raise InputError(f"line {line}: landmark {name!r} {whose} is also on line {seen[name]}")


def _body(text: str, header: Header, axes: list[int]) -> list[Row]:
    """The rows below the header, without its repeats, remarks, a row of units and a last row of totals."""
    rows = [
        (line, cells)
        for line, cells in split_rows(text, header.delimiter, strict=True)
        if line > header.line and cells != header.cells and not (cells[0].startswith("#") and not any(cells[1:]))
    ]
    if rows and _holds_units(rows[0][1], axes):
        del rows[0]
    if len(rows) > 1:
        line, cells = rows[-1]
        label = next(filter(None, cells))
        if label.lower().rstrip(":") in SUMMARIES and not any(label in row for _, row in rows[:-1]):
            log.warning("The row %r on line %d is left out, as a summary of the table", label, line)
            del rows[-1]
    return rows


def _holds_units(cells: list[str], axes: list[int]) -> bool:
    """Whether the row has a unit or a dash for each coordinate, and no id."""
    filled = [cell.strip("()[]").lower() for cell in cells]
    units = [column for column, cell in enumerate(filled) if re.fullmatch(UNIT, cell)]
    return set(axes) <= set(units) or all(column in units or cell in ("", "-") for column, cell in enumerate(filled))


def _has_row_names(rows: list[Row], width: int) -> bool:
    """R's write.table gives its row names no title, so that each row is one cell longer than the header."""
    return (
        all(len(cells) == width + 1 for _, cells in rows)
        and any(cells[-1] for _, cells in rows)
        and len({cells[0] for _, cells in rows}) == len(rows)
    )


def _require_width(rows: list[Row], least: int, most: int, delimiter: str) -> None:
    for line, cells in rows:
        if len(cells) < least:
            raise InputError(f"line {line}: it has fewer cells than the header; write NA for a missing coordinate")
        if len(cells) > most and any(cells[most:]):
            raise InputError(f"line {line}: it has more cells than the header; put cells with {delimiter!r} in quotes")


def _bare_rows(text: str) -> list[Row]:
    """The rows of a table of nothing but two or three columns of coordinates, perhaps after a count."""
    for delimiter in sorted(DELIMITERS, key=",".__eq__):  # the comma last, since it may mark decimals
        rows: list[Row] = []
        for line, cells in split_rows(text, delimiter):
            cells = cells[:-1] if delimiter == " " and not cells[-1] else cells
            if not 2 <= len(cells) <= 4 or (rows and len(cells) != len(rows[0][1])) or not all(map(_is_value, cells)):
                break
            rows.append((line, cells))
        else:
            firsts = [cells[0] for _, cells in rows]
            if any(firsts == [str(start + row) for row in range(len(rows))] for start in (0, 1)):
                rows = [(line, cells[1:]) for line, cells in rows]
            return rows if len(rows) >= 3 and len(rows[0][1]) in (2, 3) else []
    return []


def _is_value(cell: str) -> bool:
    return cell_number(cell) is not None or cell.lower() in numbers.MISSING_WORDS
