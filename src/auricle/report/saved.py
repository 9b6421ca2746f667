"""The tables of a model folder, as the report needs them."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from auricle.core import InputError, Transform
from auricle.io.tables import read_table
from auricle.stats.validation import Validation

WORST_FIRST = ("failed", "doubtful", "ok")
LAST_OWN_COLUMN = "remarks"  # those after it come from the user's table


@dataclass(frozen=True, eq=False)
class SavedScan:
    """`cells` is its row of `scans.csv`. A failed scan has neither scores nor a transform."""

    id: str
    cells: Mapping[str, str]
    scores: list[float]
    transform: Transform | None

    @property
    def status(self) -> str:
        return self.cells["status"]

    @property
    def error(self) -> float:
        return float(self.cells["error_mean"] or 0)

    @property
    def outlier(self) -> bool:
        return self.cells["outlier"] == "yes"

    @property
    def groups(self) -> dict[str, str]:
        names = list(self.cells)
        return {name: self.cells[name] for name in names[names.index(LAST_OWN_COLUMN) + 1 :]}


def read_saved_scans(folder: Path, modes: int) -> list[SavedScan]:
    """Every scan with its scores on the first `modes` modes, worst first: by status, then by mean error."""
    rows, scores, transforms = (read_table(folder / f"{name}.csv") for name in ("scans", "scores", "transforms"))
    scans = []
    for scan_id, cells in rows.items():
        if cells["status"] == "failed":
            scans.append(SavedScan(scan_id, cells, [], None))
            continue
        matrix = np.array([*transforms[scan_id].values(), 0, 0, 0, 1], dtype=float).reshape(4, 4)
        own_scores = [float(scores[scan_id][f"pc{number + 1}"]) for number in range(modes)]
        scans.append(SavedScan(scan_id, cells, own_scores, Transform(matrix)))
    return sorted(scans, key=lambda scan: (WORST_FIRST.index(scan.status), -scan.error))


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
