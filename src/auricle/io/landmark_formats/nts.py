"""NTSYS matrices: a row for each specimen, or a row for each landmark of one specimen."""

import re

import numpy as np

from auricle.core import InputError
from auricle.io.landmark_formats import numbers
from auricle.io.landmark_formats.numbers import Line
from auricle.io.landmark_formats.specimen import Specimen, own_names
from auricle.io.limits import MOST_LANDMARKS, MOST_SPECIMENS

# Labels are listed first (L), or stand at the beginning (B) or the end (E) of each row.
HEADER = re.compile(
    r"1\s+(?P<rows>\d+)(?P<labels>[LBE]?)\s+(?P<columns>\d+)(?P<headed>L?)"
    r"\s+(0(\s+\S+)??|1\s+(?P<missing>\S+))(\s+DIM\s*=\s*(?P<dimension>[23]))?",
    re.IGNORECASE,
)


def recognises(text: str) -> bool:
    return any(HEADER.fullmatch(content) for _, content in _lines(text)[:1])


def read(text: str) -> list[Specimen]:
    lines = _lines(text)
    if not lines:
        return []
    (line, first), *body = lines
    if not (header := HEADER.fullmatch(first)):
        raise InputError(f"line {line}: expected a header such as '1 30L 24 0 DIM=3', not {first[:40]!r}")
    rows = numbers.count(header["rows"], line, "rows", MOST_SPECIMENS)
    columns = numbers.count(header["columns"], line, "columns", 3 * MOST_LANDMARKS)
    if not rows or not columns:
        return []
    labels, cells = _split(body, rows, columns, header["labels"].upper(), bool(header["headed"]), line)
    missing = header["missing"]
    matrix = numbers.values(["" if cell == missing else cell for _, cell in cells], [number for number, _ in cells])
    if missing and missing[-1].isdecimal():
        matrix[matrix == numbers.values([missing], [line])] = np.nan
    if columns in (2, 3):
        return [Specimen(numbers.without_codes(matrix.reshape(rows, columns)), own_names(labels))]
    dimension = _dimension(header["dimension"], columns, line)
    shapes = numbers.without_codes(matrix.reshape(rows, -1, dimension))
    return [
        Specimen(points, (), labels[row] if labels else "", cells[row * columns][0])
        for row, points in enumerate(shapes)
    ]


def _lines(text: str) -> list[Line]:
    return [line for line in numbers.filled_lines(text) if not line[1].startswith(('"', "'"))]


def _words(lines: list[Line]) -> list[Line]:
    return [(line, word) for line, content in lines for word in content.split()]


def _split(
    body: list[Line], rows: int, columns: int, placing: str, headed: bool, line: int
) -> tuple[list[str], list[Line]]:
    """The rows' labels, and the matrix's cells with their lines."""
    words = _words(body)
    expected = rows * (columns + bool(placing)) + columns * headed
    if len(words) != expected and placing == "L":  # labels with spaces, one on each line
        words = min(words, body[:rows] + _words(body[rows:]), key=lambda found: len(found) != expected)
    if len(words) != expected:
        raise InputError(
            f"line {line}: {rows} rows of {columns} need {expected} labels and numbers, but {len(words)} follow"
        )
    listed = rows if placing == "L" else 0
    labels, cells = words[:listed], words[listed + columns * headed :]
    if placing in ("B", "E"):
        among = slice(0 if placing == "B" else columns, None, columns + 1)
        labels = cells[among]
        del cells[among]
    return [label for _, label in labels], cells


def _dimension(stated: str | None, columns: int, line: int) -> int:
    possible = [dimension for dimension in ([int(stated)] if stated else [2, 3]) if columns % dimension == 0]
    if not possible:
        raise InputError(f"line {line}: {columns} columns are no whole number of landmarks")
    if len(possible) > 1:
        raise InputError(f"line {line}: {columns} columns could be 2D or 3D; add DIM=2 or DIM=3 to this line")
    return possible[0]
