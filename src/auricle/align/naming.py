"""Which landmark of one set is which of another."""

from auricle.core import InputError, Landmarks


def rows_in(given: Landmarks, wanted: Landmarks, whose: tuple[str, str] = ("it", "the model")) -> dict[str, int]:
    """The row of `given` for each wanted name that it has: by name, or by position if either set is only numbered.

    Two sets that only count must be as long as each other, since nothing tells which landmarks the shorter one lacks.
    """
    rows, names = {name: row for row, name in enumerate(given.names)}, set(wanted.names)
    one_holds_the_other = rows.keys() <= names or names <= rows.keys()
    if (given.numbered and wanted.numbered) or ((given.numbered or wanted.numbered) and not one_holds_the_other):
        if len(rows) != len(names):
            raise InputError(
                f"{whose[0]} has {len(rows)} landmarks and {whose[1]} {len(names)}; "
                "those without names are paired in order, so a missing one must be marked in its place"
            )
        return {name: row for row, name in enumerate(wanted.names)}
    return {name: rows[name] for name in wanted.names if name in rows}
