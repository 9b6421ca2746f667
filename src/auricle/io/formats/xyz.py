"""A cloud as text, with a point on each line. Normals or colours may follow it."""

import re
from pathlib import Path

import numpy as np

from auricle.core import Floats, InputError
from auricle.io.limits import require_mesh_counts

MOST_TITLE_LINES = 10
_POINT = re.compile(r"\s*[-+.\d]\S*\s+\S+\s+\S")
_PAIR = re.compile(r"\d\s+[-+.]*\d")


def read_points(path: Path) -> Floats:
    """A count, a title or a header may come first. A header that names x, y and z gives their order."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    require_mesh_counts(vertices=text.count("\n") - MOST_TITLE_LINES)
    if re.search(r"""\d,\d+"?[ \t;]+"?-?\d+,\d""", text):
        text = text.replace(",", ".")  # decimal commas
    lines = text.replace(",", " ").replace(";", " ").replace('"', " ").replace("−", "-").splitlines()
    filled = [number for number, line in enumerate(lines) if line.partition("#")[0].strip()]
    titles = next((count for count, number in enumerate(filled) if _POINT.match(lines[number])), len(filled))
    if not filled[(titles := min(titles, MOST_TITLE_LINES)) :]:
        return np.empty((0, 3))
    headers = (line.lower().lstrip("/# ").split() for line in lines[: filled[titles]])
    header, names = next((each for each in enumerate(headers) if _is_header(each[1])), (len(lines), [*"xyz"]))
    columns = [names.index(axis) for axis in "xyz"]
    # Below a header, two numbers are a damaged point and no title.
    filled[:titles] = [number for number in filled[:titles] if number > header and _PAIR.search(lines[number])]
    try:
        return np.loadtxt([lines[number] for number in filled], usecols=columns, ndmin=2)
    except ValueError:
        number = next((number for number in filled if not _has_numbers(lines[number].split(), columns)), None)
        if number is None:
            raise
        found = lines[number].strip()[:60]
        raise InputError(f"line {number + 1} is damaged: expected x, y and z, not {found!r}") from None


def _is_header(names: list[str]) -> bool:
    """Prose such as "the x y z of each point" is none."""
    return set(names[:3]) == set("xyz") or (set(names[1:4]) == set("xyz") and names[0] in ("id", "index", "point"))


def _has_numbers(words: list[str], columns: list[int]) -> bool:
    try:
        np.array([words[column] for column in columns], dtype=float)
    except ValueError, IndexError:
        return False
    return True
