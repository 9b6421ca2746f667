"""The tables of a model folder, as the report needs them."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from auricle.core import InputError, Transform
from auricle.io.tables import read_table
from auricle.model.results import read_scores
from auricle.stats.validation import Validation

WORST_FIRST = ("failed", "doubtful", "ok")
LAST_OWN_COLUMN = "remarks"  # those after it come from the user's table


@dataclass(frozen=True, eq=False)
class SavedScan:
    """`cells` is its row of `scans.csv`. A failed scan has no scores."""

    id: str
    cells: Mapping[str, str]
    scores: list[float]

    @property
    def status(self) -> str:
        return self.cells["status"]

    @property
    def outlier(self) -> bool:
        return self.cells["outlier"] == "yes"

    @property
    def suspect(self) -> bool:
        return self.status != "ok" or self.outlier

    @property
    def groups(self) -> dict[str, str]:
        names = list(self.cells)
        return {name: self.cells[name] for name in names[names.index(LAST_OWN_COLUMN) + 1 :]}

    def number(self, column: str) -> float:
        """Zero for an empty cell."""
        return float(self.cells[column] or 0)


def read_saved_scans(folder: Path, modes: int, worst_by: str) -> list[SavedScan]:
    """Every scan with its scores on all `modes`, worst first: by status, then by the column `worst_by`."""
    ids, table = read_scores(folder / "scores.csv", modes)
    scores = dict(zip(ids, table.tolist(), strict=True))
    rows = read_table(folder / "scans.csv")
    scans = [SavedScan(scan_id, cells, scores.get(scan_id, [])) for scan_id, cells in rows.items()]
    return sorted(scans, key=lambda scan: (WORST_FIRST.index(scan.status), -scan.number(worst_by)))


def read_transforms(folder: Path) -> dict[str, Transform]:
    return {
        scan_id: Transform(np.array([*row.values(), 0, 0, 0, 1], dtype=float).reshape(4, 4))
        for scan_id, row in read_table(folder / "transforms.csv").items()
    }


def read_validation(folder: Path) -> list[Validation]:
    path = folder / "validation.csv"
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"{path}: it cannot be opened ({error.strerror})") from error
    return [
        Validation(
            int(row["modes"]),
            float(row["compactness"]),
            float(row["generalisation"]) if row["generalisation"] else None,
            float(row["specificity"]),
        )
        for row in csv.DictReader(lines)
    ]
