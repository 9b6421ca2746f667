"""The directions to simulate, from a SOFA file or a table."""

import re
from pathlib import Path

from auricle.acoustics.directions import fault_of, in_right_units
from auricle.core import Floats, InputError, read_only
from auricle.io.sofa import read_sofa_directions
from auricle.io.tables import read_rows

COLUMNS = ("azimuth", "elevation", "distance")


def read_directions(path: str | Path) -> Floats:
    """(n, 3) azimuth and elevation in degrees, and distance in metres, in the file's order."""
    directions = read_sofa_directions(path) if Path(path).suffix.lower() == ".sofa" else _from_table(path)
    try:
        return in_right_units(directions)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _from_table(path: str | Path) -> Floats:
    directions = []
    for line, row in read_rows(path, COLUMNS):
        try:
            direction = [_number(row[name], name) for name in COLUMNS]
            if fault := fault_of(*direction):
                raise InputError(fault)
        except InputError as error:
            raise InputError(f"{path}: line {line}: {error}") from None
        directions.append(direction)
    if not directions:
        raise InputError(f"{path}: it has no directions below its header")
    return read_only(directions)


def _number(cell: str, column: str) -> float:
    # No angle or distance runs to thousands, so a comma is a decimal one.
    text = re.sub(r"\s*m$" if column == "distance" else r"\s*°$", "", cell).replace(",", ".").replace("−", "-")
    try:
        return float(text)
    except ValueError:
        raise InputError(f"the {column} must be a number, not {cell!r}") from None
