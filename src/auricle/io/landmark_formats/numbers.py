"""Counts and coordinates in text, with the line of any that is wrong."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from auricle.core import Floats, InputError
from auricle.io.limits import LARGEST_COORDINATE
from auricle.io.tables import cell_number

MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "missing", "?", ".", "-"})
MISSING_CODES = (9999, -9999, -999)

Line = tuple[int, str]
Row = tuple[int, list[str]]


def filled_lines(text: str) -> list[Line]:
    """The number and text of each line that is not blank. DOS programs end a file with Ctrl-Z."""
    lines = text.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return [(number, line) for number, line in enumerate(map(str.strip, lines), 1) if line]


def count(text: str, line: int, what: str, most: int) -> int:
    if not re.fullmatch(r"[0-9]+", text):
        raise InputError(f"line {line}: the number of {what} must be a whole number, not {text[:40]!r}")
    if len(text) > 20 or int(text) > most:
        raise InputError(f"line {line}: it claims {text[:40]} {what}, and at most {most:,} are read")
    return int(text)


def fields(text: str) -> list[str]:
    """The numbers on a line. A comma between digits is a decimal mark, unless nothing else parts them."""
    parts = text.replace(", ", " ").replace(";", " ").split()
    return parts if len(parts) > 1 else text.split(",")


def values(cells: Sequence[str], lines: Sequence[int]) -> Floats:
    """The numbers in cells that are shared evenly among these lines. NaN stands for a missing one."""
    with suppress(ValueError):  # most tables hold nothing but plain numbers
        plain = np.fromiter(map(float, cells), float, len(cells))
        if not (np.abs(plain) > LARGEST_COORDINATE).any() and "_" not in "".join(cells):
            return plain
    numbers = []
    for index, cell in enumerate(cells):
        try:
            number: float | None = float(cell.replace(",", "."))  # ten times as fast, and nearly always enough
        except ValueError:
            number = np.nan if cell.lower() in MISSING_WORDS else cell_number(cell)
        if number is None or abs(number) > LARGEST_COORDINATE or "_" in cell:
            line = lines[index * len(lines) // len(cells)]
            raise InputError(f"line {line}: {cell[:40]!r} is not a coordinate; write a number, or NA if it is missing")
        numbers.append(number)
    return np.array(numbers)


def points(rows: Sequence[Row], dimension: int) -> Floats:
    """(len(rows), dimension), from one row for each point."""
    for line, cells in rows:
        if len(cells) != dimension:
            raise InputError(f"line {line}: expected {dimension} coordinates, not {' '.join(cells)[:60]!r}")
    numbers = values([cell for _, cells in rows for cell in cells], [line for line, _ in rows])
    return without_codes(numbers.reshape(-1, dimension))


def without_codes(coordinates: Floats, codes: Sequence[float] = MISSING_CODES) -> Floats:
    """With NaN for each point whose coordinates all equal one of the codes."""
    coded = (coordinates[..., None] == codes).all(axis=-2).any(axis=-1)
    return np.where(coded[..., None], np.nan, coordinates)
