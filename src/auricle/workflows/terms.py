"""What a column of the table holds: groups, a covariate, or codes that could be either."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from auricle.anatomy.names import SIDE_WORDS, Side
from auricle.core import Floats, Ints
from auricle.io.tables import cell_number
from auricle.workflows.table_rows import first_few

NO_VALUE = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-", "."}
MOST_CODES = 10
LEAST_PER_CODE = 3  # shapes, on average


@dataclass(frozen=True, eq=False)
class Term:
    """The `rows` that have a value, with their `labels` (places in `groups`), their `numbers`, or both."""

    rows: Ints
    groups: tuple[str, ...]
    labels: Ints | None
    numbers: Floats | None
    notes: tuple[str, ...]


def read_term(column: str, cells: Sequence[str]) -> Term:
    texts = [cell.strip() for cell in cells]
    words = {text for text in set(texts) if text.lower() not in NO_VALUE}
    if words and all(len(word) == 2 and word.isalpha() and word.isupper() for word in words):
        words |= {"NA"} & set(texts)  # beside EU and AS, it is a place
    number_of = {word: number for word in words if (number := cell_number(word)) is not None}
    levels = sorted(set(number_of.values()))
    numeric = len(number_of) == len(words) or len(levels) > max(MOST_CODES, len(words) / 2)
    rows = np.flatnonzero([text in (number_of if numeric else words) for text in texts])

    notes = []
    if 0 < len(rows) < len(texts):
        odd = sorted(set(texts) - {"", *(number_of if numeric else words)})
        notes.append(
            f"The tests of {column} leave out {len(texts) - len(rows)} of the {len(texts)} shapes, which have no "
            + ("number" if numeric else "group")
            + (f" ({first_few(odd)})." if odd else ".")
        )
    if not numeric:
        groups, labels = np.unique([texts[row] for row in rows], return_inverse=True)
        if len({word.casefold() for word in words}) < len(words):
            notes.append(f"Some groups of {column} differ only in their capitals, and were kept apart.")
        return Term(rows, tuple(groups.tolist()), labels, None, tuple(notes))

    numbers = np.array([number_of[texts[row]] for row in rows])
    name_of = {number: word for word, number in sorted(number_of.items(), reverse=True)}
    names, labels = tuple(name_of[level] for level in levels), np.searchsorted(levels, numbers)
    if len(levels) <= 2:  # a line through two values is the same test
        return Term(rows, names, labels, None, tuple(notes))
    if len(levels) <= min(MOST_CODES, len(rows) / LEAST_PER_CODE) and all(level.is_integer() for level in levels):
        notes.append(
            f"The whole numbers in {column} may be codes or amounts, so they were tested both as groups and as a "
            "covariate. Use the test that suits their meaning."
        )
        return Term(rows, names, labels, numbers, tuple(notes))
    return Term(rows, (), None, numbers, tuple(notes))


def columns_of(rows: Sequence[Mapping[str, str]], sides: Sequence[Side | None]) -> dict[str, list[str]]:
    """The table's columns, from each shape's row; and its side, if the shapes are of both."""
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [row.get(name, "") for row in rows] for name in names}
    if {"L", "R"} <= set(sides):
        columns["side"] = [SIDE_WORDS[side] if side else "" for side in sides]
    return columns
