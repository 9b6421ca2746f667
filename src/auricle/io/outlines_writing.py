"""Outlines as tables and drawings."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from auricle.core import InputError, Outline
from auricle.io.files import writing
from auricle.io.tables import write_table

DRAWN_SIZE, MARGIN = 500, 10  # pixels


def write_outline(path: str | Path, outline: Outline) -> None:
    """Write a .csv with the columns id,point,x,y, or an .svg drawing with y up."""
    require_outline_name(path)
    with writing(path) as temporary:
        if temporary.suffix.lower() == ".csv":
            write_outline_table(temporary, {Path(path).stem: outline})
        else:
            temporary.write_text(_drawing(outline), encoding="utf-8")


def write_outline_table(path: str | Path, outlines: Mapping[str, Outline]) -> None:
    rows = (
        [name, number, *point]
        for name, outline in outlines.items()
        for number, point in enumerate(outline.points.tolist(), 1)
    )
    write_table(path, ("id", "point", "x", "y"), rows)


def require_outline_name(path: str | Path) -> None:
    if Path(path).suffix.lower() not in (".csv", ".svg"):
        raise InputError(f"{path}: the name of an outline's file must end in .csv or .svg")


def _drawing(outline: Outline) -> str:
    points = outline.points * [1, -1]
    points = (points - points.min(axis=0)) * DRAWN_SIZE / np.ptp(points, axis=0).max() + MARGIN
    width, height = points.max(axis=0) + MARGIN
    corners = " ".join(f"{x:.3f},{y:.3f}" for x, y in points)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}">\n<polygon points="{corners}" fill="none" stroke="black"/>\n</svg>\n'
    )
