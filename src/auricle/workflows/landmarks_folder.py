"""The output folders of `landmarks` and `outlines`."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from auricle.core import Floats, InputError, Landmarks
from auricle.io.folders import Paths, as_list
from auricle.io.landmarks import landmark_files, write_landmark_table
from auricle.io.tables import write_table
from auricle.model.results import readable, write_model, write_scores
from auricle.model.shape_model import MODEL_FILE, ShapeModel
from auricle.model.statistics import Statistics
from auricle.report.landmark_report import write_landmark_report
from auricle.stats.validation import Validation
from auricle.workflows.file_set import FileSet
from auricle.workflows.landmarks_specimens import Specimen
from auricle.workflows.statistics import CLUSTER_FILE, STATISTICS_OUTPUTS, write_statistics

OUTPUTS = (MODEL_FILE, "scans.csv", "scores.csv", "modes.csv", "validation.csv", "report.html")
ALIGNED = {"landmarks": "procrustes.csv", "outlines": "outlines.csv"}  # the table of each command's aligned shapes
COLUMNS = ("id", "side", "status", "reason", "person", "size", "distance", "outlier", "remarks")
CLUSTERS = "clusters"


def claim_landmark_folder(folder: Path, paths: Paths, *others: object) -> None:
    given = as_list(paths)
    claim_folder(folder, "landmarks", given, landmark_files(given) if given else [], *others)


def claim_folder(folder: Path, command: str, given: Sequence[Path], files: Sequence[Path], *others: object) -> None:
    """Make sure that writing can lose nothing but an earlier run's results.

    `files` are those found in the paths `given`, and `others` may name further inputs.
    """
    resolved = folder.resolve()
    # A search skips a sub-folder that holds results, and would take those at its top for specimens.
    for searched in (path.resolve() for path in given if path.is_dir()):
        holds_inputs = any(file.resolve().is_relative_to(resolved) for file in files)
        if resolved == searched or (resolved.is_relative_to(searched) and holds_inputs):
            raise InputError(f"{folder} is searched for {command[:-1]} files; choose another output folder")
    results = {(folder / name).resolve() for name in _names(folder, command)}
    for path in (*files, *(Path(other) for other in others if isinstance(other, str | Path))):
        if path.resolve() in results:
            raise InputError(f"{path} is an input, and the results would replace it; choose another output folder")
    FileSet(folder, command, _names(folder, command))


def write_landmark_folder(
    folder: Path,
    model: ShapeModel[Landmarks],
    specimens: Sequence[Specimen],
    aligned: Floats,
    validation: Sequence[Validation],
    statistics: Statistics,
) -> None:
    ids = [each.id for each in specimens if each.scores is not None]
    with staged_folder(folder, "landmarks", model, specimens, validation, statistics) as stage:
        shapes = dict(zip(ids, map(model.template.with_points, aligned), strict=True))
        write_landmark_table(stage / ALIGNED["landmarks"], shapes)
        write_landmark_report(stage)


@contextmanager
def staged_folder(
    folder: Path,
    command: str,
    model: ShapeModel[Any],
    specimens: Sequence[Specimen],
    validation: Sequence[Validation],
    statistics: Statistics,
) -> Iterator[Path]:
    """Yield a temporary folder with these results, for the command to add its own; then copy them all to `folder`.

    So a run that fails leaves the last one's results whole.
    """
    with TemporaryDirectory() as temporary:
        stage = Path(temporary)
        _write_specimens(stage, specimens, model.mode_count)
        write_model(stage, model, validation)
        write_statistics(stage, model, statistics)
        yield stage

        names = [path.relative_to(stage).as_posix() for path in sorted(stage.rglob("*")) if path.is_file()]
        files = FileSet(folder, command, [*_names(folder, command), *names])
        for name in names:
            with files.adding(name) as path:
                shutil.copyfile(stage / name, path)
    with suppress(OSError):  # it goes only if it is empty
        (folder / CLUSTERS).rmdir()


def _names(folder: Path, command: str) -> list[str]:
    """What a run may write or remove there. The user's own files in clusters/ are not among it."""
    names, clusters = [*OUTPUTS, ALIGNED[command], *STATISTICS_OUTPUTS], folder / CLUSTERS
    if clusters.is_dir():
        names.remove(CLUSTERS)
        names += [f"{CLUSTERS}/{path.name}" for path in clusters.iterdir() if CLUSTER_FILE.fullmatch(path.name)]
    return names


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
