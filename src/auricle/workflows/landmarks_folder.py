"""The output folders of `landmarks` and `outlines`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from auricle.core import InputError
from auricle.io.tables import write_table
from auricle.model.results import MODEL_OUTPUTS, readable, write_model, write_scores
from auricle.model.shape_model import ShapeModel
from auricle.model.statistics import Statistics
from auricle.stats.validation import Validation
from auricle.workflows.file_set import FileSet
from auricle.workflows.landmarks_specimens import Specimen
from auricle.workflows.statistics_files import STATISTICS_OUTPUTS, write_statistics

OUTPUTS = (*MODEL_OUTPUTS, "scans.csv", "scores.csv", *STATISTICS_OUTPUTS)
ALIGNED = {"landmarks": "procrustes.csv", "outlines": "outlines.csv"}  # the table of each command's aligned shapes
COLUMNS = ("id", "side", "status", "reason", "person", "size", "distance", "outlier", "remarks")


def specimen_files(
    folder: Path, command: str, given: Iterable[Path], files: Sequence[Path], *others: object
) -> FileSet:
    """`files` are those found in the paths `given`, and `others` may name further inputs."""
    resolved = folder.resolve()
    # A search skips a sub-folder that holds results, and would take those at its top for specimens.
    for searched in (path.resolve() for path in given if path.is_dir()):
        within = resolved.is_relative_to(searched)
        if resolved == searched or (within and any(file.resolve().is_relative_to(resolved) for file in files)):
            raise InputError(f"{folder} is searched for {command[:-1]} files; choose another output folder")
    return FileSet(folder, command, (*OUTPUTS, ALIGNED[command]), (*files, *others))


def write_analysis(
    folder: Path,
    model: ShapeModel[Any],
    specimens: Sequence[Specimen],
    validation: Sequence[Validation],
    statistics: Statistics,
) -> None:
    """All but the aligned shapes and the report."""
    _write_specimens(folder, specimens, model.mode_count)
    write_model(folder, model, validation)
    write_statistics(folder, model, statistics)


def _write_specimens(folder: Path, specimens: Sequence[Specimen], mode_count: int) -> None:
    groups = list(dict.fromkeys(name for specimen in specimens for name in specimen.groups))
    rows = (
        [
            *(each.id, each.side, each.status, each.reason, each.person, each.size, each.distance),
            *readable([each.outlier, "; ".join(each.remarks), *map(each.groups.get, groups)]),
        ]
        for each in specimens
    )
    write_table(folder / "scans.csv", [*COLUMNS, *(f"table {n}" if n in COLUMNS else n for n in groups)], rows)
    scores = {each.id: each.scores for each in specimens if each.scores is not None}
    write_scores(folder / "scores.csv", scores, mode_count)
