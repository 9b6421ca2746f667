"""The output folder of `landmarks`."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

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

OUTPUTS = (MODEL_FILE, "scans.csv", "scores.csv", "modes.csv", "validation.csv", "procrustes.csv", "report.html")
COLUMNS = ("id", "side", "status", "reason", "person", "size", "distance", "outlier", "remarks")
CLUSTERS = "clusters"


def claim_landmark_folder(folder: Path, paths: Paths, *others: object) -> None:
    """Make sure that writing can lose nothing but an earlier run's results. `others` may name further inputs."""
    given, resolved = as_list(paths), folder.resolve()
    files = landmark_files(given) if given else []
    # A search skips a sub-folder that holds results, and would take those at its top for specimens.
    for searched in (path.resolve() for path in given if path.is_dir()):
        holds_inputs = any(file.resolve().is_relative_to(resolved) for file in files)
        if resolved == searched or (resolved.is_relative_to(searched) and holds_inputs):
            raise InputError(f"{folder} is searched for landmark files; choose another output folder")
    results = {(folder / name).resolve() for name in _names(folder)}
    for path in (*files, *(Path(other) for other in others if isinstance(other, str | Path))):
        if path.resolve() in results:
            raise InputError(f"{path} is an input, and the results would replace it; choose another output folder")
    FileSet(folder, "landmarks", _names(folder))


def write_landmark_folder(
    folder: Path,
    model: ShapeModel[Landmarks],
    specimens: Sequence[Specimen],
    aligned: Floats,
    validation: Sequence[Validation],
    statistics: Statistics,
) -> None:
    """Everything is made elsewhere first, so that a run which fails leaves the last one's results whole."""
    with TemporaryDirectory() as temporary:
        stage = Path(temporary)
        _write_specimens(stage, model, specimens, aligned)
        write_model(stage, model, validation)
        write_statistics(stage, model, statistics)
        write_landmark_report(stage)

        names = [path.relative_to(stage).as_posix() for path in sorted(stage.rglob("*")) if path.is_file()]
        files = FileSet(folder, "landmarks", [*_names(folder), *names])
        for name in names:
            with files.adding(name) as path:
                shutil.copyfile(stage / name, path)
    with suppress(OSError):  # it goes only if it is empty
        (folder / CLUSTERS).rmdir()


def _names(folder: Path) -> list[str]:
    """What a run may write or remove there. The user's own files in clusters/ are not among it."""
    names, clusters = [*OUTPUTS, *STATISTICS_OUTPUTS], folder / CLUSTERS
    if clusters.is_dir():
        names.remove(CLUSTERS)
        names += [f"{CLUSTERS}/{path.name}" for path in clusters.iterdir() if CLUSTER_FILE.fullmatch(path.name)]
    return names


def _write_specimens(
    folder: Path, model: ShapeModel[Landmarks], specimens: Sequence[Specimen], aligned: Floats
) -> None:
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
    write_scores(folder / "scores.csv", scores, model.mode_count)
    write_landmark_table(
        folder / "procrustes.csv", dict(zip(scores, map(model.template.with_points, aligned), strict=True))
    )
