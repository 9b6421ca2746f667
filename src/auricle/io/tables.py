"""CSV tables, as spreadsheets open and save them."""

import csv
import heapq
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Number
from operator import itemgetter
from pathlib import Path

from auricle.core import InputError
from auricle.io.files import atomic
from auricle.io.limits import LARGEST_TABLE, MOST_LINES, require_file_size

SIDES = {"": "", "l": "L", "left": "L", "r": "R", "right": "R"}
DELIMITERS = ",;\t"
WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_SIGNED = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[.,'’\s])\d{3}((?P=mark)\d{3})*(?P<fraction>(?!(?P=mark))[.,]\d*)?")


def write_table(
    path: str | Path, columns: Sequence[str], rows: Iterable[Sequence[object] | Mapping[str, object]]
) -> None:
    """Write a UTF-8 CSV file whole or not at all. A row is in the order of `columns`, or maps them to values.

    None is an empty cell. Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(to_cell, columns))
        for row in rows:
            values = [row.get(column) for column in columns] if isinstance(row, Mapping) else row
            if len(values) != len(columns):
                raise ValueError(f"a row has {len(values)} values for {len(columns)} columns")
            writer.writerow([value if type(value) in (int, float) else to_cell(value) for value in values])


def read_table(path: str | Path) -> dict[str, dict[str, str]]:
    """For each id, its other cells by lower-case column name. A `side` is "L", "R" or ""."""
    table: dict[str, dict[str, str]] = {}
    with naming(path):
        for line, row in _parse(read_users_text(path, LARGEST_TABLE), ["id"]):
            if not (row_id := row.pop("id")):
                raise InputError(f"line {line}: the id is empty")
            if row_id in table:
                raise InputError(f"line {line}: the id {row_id!r} appears twice")
            if "side" in row:
                if (side := SIDES.get(row["side"].lower())) is None:
                    raise InputError(f"line {line}: side must be L, R, left, right or empty, not {row['side']!r}")
                row["side"] = side
            table[row_id] = row
    return table


def read_rows(path: str | Path, required: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """The line number of each row below the header, and its cells by lower-case column name."""
    with naming(path):
        return list(_parse(read_users_text(path, LARGEST_TABLE), required))


def each_own_row(path: Path) -> Iterator[dict[str, str]]:
    """The rows of a table that `write_table` wrote, one at a time, for one too long to hold."""
    with naming(path), path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file, restval=""):
            yield {column: from_cell(cell) for column, cell in row.items() if column}


def read_text(path: str | Path) -> str:
    return Path(path).read_bytes().decode("utf-8-sig")


def read_users_text(path: str | Path, largest: int) -> str:
    """As `read_text`, for a file that may be anything."""
    require_file_size(Path(path), largest, "split it into several files")
    if Path(path).suffix.lower() in WORKBOOKS:
        raise InputError("it is a workbook; save it as 'CSV UTF-8'")
    text = read_text(path)
    if (lines := max(text.count("\n"), text.count("\r"))) > MOST_LINES:
        raise InputError(f"it has {lines:,} lines, and the limit is {MOST_LINES:,}; split it into several files")
    if not text or text.isspace():
        raise InputError("the file is empty")
    return text


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Tell any failure to read this text file in the user's terms, with its name."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: it cannot be opened ({error.strerror})") from error
    except UnicodeDecodeError:
        raise InputError(f"{path}: it is not UTF-8 text; save it as UTF-8 ('CSV UTF-8' in a spreadsheet)") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def cell_number(text: str) -> float | None:
    """The finite number in a cell, or None. A lone comma or point is the decimal mark: 1,5 and 1.5 are equal.

    Thousands may be grouped where that leaves no doubt, as in 1,234.5, 1.234,5 and 1 234.
    """
    text = text.strip().replace("−", "-")
    if grouped := _GROUPED.fullmatch(text):
        mark = grouped["mark"]
        if mark not in ",." or grouped["fraction"] or text.count(mark) > 1:
            text = text.replace(mark, "")
    if not _NUMBER.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return number if math.isfinite(number) else None


def _parse(text: str, required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    header_line, delimiter, columns = _find_header(text, required[0])
    if repeated := [name for name, count in Counter(columns).items() if name and count > 1]:
        raise InputError(f"line {header_line}: there are two columns named {repeated[0]!r}")
    if missing := [name for name in required if name not in columns]:
        raise InputError(f"it has no column named {missing[0]!r}")
    for line, cells in split_rows(text, delimiter, strict=True):
        if line <= header_line:
            continue
        if len(cells) != len(columns):
            if any(cells[len(columns) :]):
                raise InputError(
                    f"line {line}: it has more cells than the header; put text with {delimiter!r} in quotes"
                )
            cells += [""] * len(columns)
        row = dict(zip(columns, cells, strict=False))
        row.pop("", None)
        yield line, row


def _find_header(text: str, column: str) -> tuple[int, str, list[str]]:
    """The line, delimiter and column names of the first row that has `column` as a cell."""
    for line, delimiter, cells in heapq.merge(*(_rows_under(text, each) for each in DELIMITERS), key=itemgetter(0)):
        if column in (names := [cell.lower() for cell in cells]):
            return line, delimiter, names
    raise InputError(f"it has no column named {column!r}")


def _rows_under(text: str, delimiter: str) -> Iterator[tuple[int, str, list[str]]]:
    return ((line, delimiter, cells) for line, cells in split_rows(text, delimiter))


def split_rows(text: str, delimiter: str, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that is not empty."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line, read_cell = 1, from_cell if "'" in text else str.strip  # the same, and far quicker
    try:
        for row in reader:
            cells = list(map(read_cell, row))
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a quote is misplaced or never closed ({error})") from None


def to_cell(value: object) -> str:
    text = "" if value is None else str(value)
    return f"'{text}" if _needs_apostrophe(text) and not isinstance(value, Number) else text


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_apostrophe(cell[1:]) else cell.strip()


def _needs_apostrophe(text: str) -> bool:
    """Whether the text would be run, or trimmed on reading; or would read back as such text, once marked."""
    bare = text.lstrip("'")
    return bare != bare.strip() or (bare.startswith(("=", "+", "-", "@")) and not _SIGNED.fullmatch(bare))
