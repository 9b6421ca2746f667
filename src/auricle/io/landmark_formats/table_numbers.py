"""A table's coordinates, whose commas and points may mark decimals or thousands."""

import re
from collections.abc import Sequence

from auricle.core import Floats, InputError
from auricle.io.landmark_formats import numbers


def table_values(cells: list[str], lines: Sequence[int], delimiter: str) -> Floats:
    """As `numbers.values`. The other cells settle what 1,234 or 1.234 means; if they do not, it is refused."""
    text = "\n".join(cell.replace("\n", " ") for cell in cells)
    usual = "," if delimiter == ";" else "."
    for mark, other in (",.", ".,"):
        doubtful = _search(text, mark, rf"^{_doubtful(mark)}")
        if not doubtful or _is_decimal(text, mark):
            continue
        if _search(text, mark, rf"\d[{mark}]\d{{3}}[.,]\d"):
            cells = [cell.replace(mark, "") for cell in cells]
        elif _is_decimal(text, other) or (mark != usual and _search(text, mark, r"^[+−-]?[1-9]\d{0,2}$")):
            line = lines[text.count("\n", 0, doubtful.start()) * len(lines) // len(cells)]
            raise InputError(
                f"line {line}: the {mark!r} in {doubtful[0]} could mark decimals or thousands; "
                "save the numbers with one decimal mark and no thousands separator"
            )
    return numbers.values(cells, lines)


def _doubtful(mark: str) -> str:
    return rf"[+−-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"


def _is_decimal(text: str, mark: str) -> bool:
    """Whether some cell has this mark once and last, where no thousands separator could stand."""
    return bool(_search(text, mark, rf"^(?!{_doubtful(mark)})[^\n{mark}]*[{mark}]\d+([eE][+-]?\d+)?$"))


def _search(text: str, mark: str, pattern: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.MULTILINE) if mark in text else None
