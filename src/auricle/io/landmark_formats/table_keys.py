"""Which of a table's other columns name the specimen and the landmark."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from auricle.core import InputError
from auricle.io.tables import cell_number

ENDING = "(id|name|label|no|nr|num|number|index|code)?"
SPECIMEN = re.compile(f"(specimen|spec|individual|indiv|ind|subject|sample|scan|file|image|shape){ENDING}")
LANDMARK = re.compile(f"(landmark|lm|lmk|point|pt|marker|vertex){ENDING}")
EITHER = ("name", "label")

Column = tuple[str, Sequence[str]]  # its title and its cells
Cells = Sequence[str] | None


def wide_ids(columns: list[Column]) -> Cells:
    """A column named for it, or else one that is different in every row and is text or comes first."""
    columns = _plain(columns)
    if named := _specimen_columns(columns):
        return next((cells for cells in named if _distinct(cells)), named[0]) if columns[0][0] != "id" else named[0]
    distinct = [cells for _, cells in columns if all(cells) and _distinct(cells)]
    text = [cells for cells in distinct if any(cell_number(cell) is None for cell in cells)]
    first = [cells for cells in distinct if cells is columns[0][1] and all(map(str.isdecimal, cells))]
    return next(iter(text + first), None)


def long_keys(titled: list[Column]) -> tuple[Cells, Cells]:
    """The specimen and the landmark of each row. Without the first there is one specimen."""
    columns = _plain(titled)
    landmarks = next((cells for title, cells in columns if LANDMARK.fullmatch(title)), None)
    candidates: list[Sequence[str]] = [_filled_down(cells) for cells in _specimen_columns(columns) if any(cells)]
    candidates = [cells for cells in candidates if not _distinct(cells)]
    if landmarks is not None:
        if not candidates and not _distinct(landmarks):
            candidates = [cells for _, cells in columns if not _distinct(cells) and _distinct(cells, landmarks)]
        fitting = [cells for cells in candidates if _distinct(cells, landmarks)]
        return next(iter(fitting + candidates), None), landmarks
    if not candidates:
        return None, _only_specimens_labels(titled)
    specimens = min(candidates, key=lambda cells: len(list(groupby(cells))) != len(set(cells)))
    most = max(Counter(specimens).values())
    for title, cells in columns:
        if (title in EITHER or len(set(cells)) == most) and _distinct(specimens, cells):
            return specimens, cells
    return specimens, None


def _only_specimens_labels(columns: list[Column]) -> Cells:
    for title in (*EITHER, "id", ""):
        for cells in (cells for name, cells in _plain(columns) if name == title and _distinct(cells)):
            if title or not all(map(str.isdecimal, cells)):  # R's row numbers say nothing
                return cells
    for title, cells in columns:
        sizes = Counter(cells).values()
        if len(sizes) > 1 and min(sizes) >= 3 and all(cells):
            raise InputError(f"if the column {title!r} names the specimens, call it 'id'; if not, add one, 'landmark'")
    return None


def _plain(columns: list[Column]) -> list[Column]:
    """With simplified titles, and `id` first."""
    plain = [(re.sub(r"[\W_]", "", title.lower()), cells) for title, cells in columns]
    return sorted(plain, key=lambda column: column[0] != "id")


def _specimen_columns(columns: list[Column]) -> list[Sequence[str]]:
    named = [cells for title, cells in columns if title == "id" or SPECIMEN.fullmatch(title)]
    return named + [cells for title, cells in columns if title in EITHER]


def _distinct(*columns: Sequence[str]) -> bool:
    return len(set(zip(*columns, strict=True))) == len(columns[0])


def _filled_down(cells: Sequence[str]) -> list[str]:
    """A spreadsheet saves a merged cell in its first row only."""
    filled, last = [], ""
    for cell in cells:
        last = cell or last
        filled.append(last)
    return filled
