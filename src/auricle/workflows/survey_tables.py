"""A survey's tables, written a row at a time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from auricle.core import Floats
from auricle.impressions.census import Census
from auricle.impressions.ledger import MEASURES, SECTION
from auricle.io.tables import write_table
from auricle.model.results import TRANSFORM_COLUMNS, readable, score_columns
from auricle.workflows.survey_population import Population

TABLES = ("scans.csv", "scores.csv", "transforms.csv", "measurements.csv", "sections.csv")
COLUMNS = (
    *("id", "side", "status", "reason", "cluster", "confidence", "coverage", "misfit", "distance", "outlier"),
    *("person", "unit", "remarks"),
)


def write_tables(folder: Path, census: Census, population: Population) -> None:
    arrays = census.ledger.arrays
    write_table(folder / "scans.csv", COLUMNS, _scan_rows(census, population))
    scores = ([census.ids[row], *population.scores[row]] for row in np.flatnonzero(census.described))
    write_table(folder / "scores.csv", score_columns(population.model.mode_count), scores)
    transforms = ([name, *matrix.ravel().tolist()] for name, matrix in arrays("matrix"))
    write_table(folder / "transforms.csv", TRANSFORM_COLUMNS, transforms)
    measures = ([name, *_cells(values)] for name, values in arrays("measures") if not np.isnan(values).all())
    write_table(folder / "measurements.csv", ("id", *MEASURES), measures)
    sections = ([name, *section] for name, values in arrays("sections") for section in _rounded(values))
    write_table(folder / "sections.csv", ("id", *SECTION), sections)


def _scan_rows(census: Census, population: Population) -> Iterator[dict[str, object]]:
    for row, each in enumerate(census.standings()):
        cells: dict[str, object] = {"id": each.file.id, "status": each.status, "reason": "; ".join(each.reasons)}
        cells["person"] = census.labels.person(each.file)
        if each.found:
            cells |= vars(each.found) | {"remarks": "; ".join(each.found.remarks)}
        if census.described[row]:
            cells |= population.place_of(row)
        yield dict(zip(COLUMNS, readable([cells.get(column) for column in COLUMNS]), strict=True))


def _rounded(values: Floats) -> list:
    return values.astype(float).round(2).tolist()


def _cells(values: Floats) -> list[float | None]:
    return [None if np.isnan(value) else value for value in _rounded(values)]
