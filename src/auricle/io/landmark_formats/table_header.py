"""Finding a table's header, and the coordinates' columns in it."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from auricle.core import InputError
from auricle.io.tables import split_rows

DELIMITERS = ";\t,| "
MOST_TITLE_ROWS = 100
UNIT = r"(mm|cm|m|[uμµ]m|px|pixels?)"
UNIT_AFTER = re.compile(rf"\s?[(\[]{UNIT}[)\]]$|[ _.](mm|cm|px)\.?$", re.IGNORECASE)
# The ways to name a coordinate: x, x1 or X.1; then nasion_x, 1.X, LM1x or nasionX; then x_nasion.
SPELLINGS = (
    re.compile(r"(?P<axis>[xyzXYZ])[ _.-]?(?P<name>\d*)"),
    re.compile(r"(?P<name>.+?)([ _.:-]{1,3}|(?<=\d)|(?<=[a-z])(?=[XYZ]))(?P<axis>[xyzXYZ])"),
    re.compile(r"(?P<axis>[xyzXYZ])[ _.:-]{1,3}(?P<name>.+)"),
)

Axes = dict[str, int]


@dataclass(frozen=True)
class Header:
    """`landmarks` holds the column of each axis of each landmark. A long table has one entry."""

    line: int
    delimiter: str
    cells: list[str]
    landmarks: dict[str, Axes]
    system: str = "LPS"

    def coordinate_columns(self) -> list[list[int]]:
        needed = "xyz" if any("z" in axes for axes in self.landmarks.values()) else "xy"
        for axes in self.landmarks.values():
            if lacking := [axis for axis in needed if axis not in axes]:
                column = self.cells[min(axes.values())]
                raise InputError(f"line {self.line}: the column {column!r} has no {lacking[0]} column to go with it")
        return [[axes[axis] for axis in needed] for axes in self.landmarks.values()]


def find_header(text: str) -> Header | None:
    """The first row that names coordinates, under whichever delimiter makes it do so."""
    best: Header | None = None
    for delimiter in DELIMITERS:
        if delimiter == " " and best:  # or a title with the words x and y would win
            break
        with suppress(InputError):  # under the wrong delimiter, a wide row is one overlong cell
            for line, cells in islice(split_rows(text, delimiter), MOST_TITLE_ROWS if delimiter in text else 0):
                if best and line >= best.line:
                    break
                if len(cells) > 1 and (header := _header(line, delimiter, cells)):
                    best = header
    return best


def _header(line: int, delimiter: str, cells: list[str]) -> Header | None:
    names = [UNIT_AFTER.sub("", unicodedata.normalize("NFKC", cell[:200])).strip() for cell in cells]
    lower = [name.lower() for name in names]
    for system in ("lps", "ras"):  # Slicer's table of control points
        if {"label", *system} <= set(lower):
            return Header(line, delimiter, cells, {"": dict(zip("xyz", map(lower.index, system), strict=True))}, system)
    landmarks = max((_landmarks(names, spelling) for spelling in SPELLINGS), key=_complete)
    if not _complete(landmarks):
        return None
    # Prose such as "the x and y of each" is no header.
    if delimiter == " " and any(abs(axes.get("x", 0) - axes.get("y", 0)) > 1 for axes in landmarks.values()):
        return None
    return Header(line, delimiter, cells, landmarks)


def _landmarks(names: list[str], spelling: re.Pattern[str]) -> dict[str, Axes]:
    found: dict[tuple[str, int], Axes] = {}
    repeats: dict[tuple[str, str], int] = {}
    for column, text in enumerate(names):
        if match := spelling.fullmatch(text):
            name, axis = match["name"], match["axis"].lower()
            repeats[name, axis] = repeat = repeats.get((name, axis), 0) + 1
            found.setdefault((name, repeat), {})[axis] = column
    if ("", 1) in found:  # x,y,x,y, which R and pandas save as x,y,x.1,y.1
        return {str(number): axes for number, axes in enumerate(found.values(), 1)}
    return {name if repeat == 1 else f"{name} ({repeat})": axes for (name, repeat), axes in found.items()}


def _complete(landmarks: dict[str, Axes]) -> int:
    return sum("x" in axes and "y" in axes for axes in landmarks.values())
