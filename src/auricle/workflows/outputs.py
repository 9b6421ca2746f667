"""The output folder of `fit` and `project`."""

from collections.abc import Sequence
from pathlib import Path

from auricle.core import InputError
from auricle.io.meshes import write_surface
from auricle.model.results import MODEL_OUTPUTS, ScanResult, write_scans
from auricle.workflows.file_set import FileSet
from auricle.workflows.inputs import Entry
from auricle.workflows.statistics_files import STATISTICS_OUTPUTS

MESH_FOLDERS = ("fitted", "aligned")
OF_SCANS = ("scans.csv", "scores.csv", "transforms.csv", *(f"{name}/**/*.ply" for name in MESH_FOLDERS))
OUTPUTS = {"project": OF_SCANS, "fit": (*OF_SCANS, *MODEL_OUTPUTS, "template.ply", *STATISTICS_OUTPUTS)}


def scan_files(folder: Path, command: str, entries: Sequence[Entry], *inputs: object) -> FileSet:
    """`inputs` are what the command reads besides the scans."""
    resolved = folder.resolve()
    for entry in entries:
        if isinstance(path := entry.source.place, Path):
            # The search skips a sub-folder that holds results, so the next run would lose the scans below it.
            above = path.resolve().parents
            if resolved in above[: max(1, entry.id.count("/"))] or any(resolved / n in above for n in MESH_FOLDERS):
                raise InputError(f"{path} is a scan, and lies where the results would go; choose another output folder")
    return FileSet(folder, command, OUTPUTS[command], [*inputs, *(entry.source.place for entry in entries)])


def write_results(folder: Path, entries: Sequence[Entry], scans: Sequence[ScanResult], mode_count: int) -> None:
    """The tables and meshes of each scan."""
    write_scans(folder, scans, mode_count)
    for entry, scan in zip(entries, scans, strict=True):
        if scan.fitted and scan.transform:
            write_surface(folder / "fitted" / f"{scan.id}.ply", scan.fitted)
            write_surface(folder / "aligned" / f"{scan.id}.ply", scan.transform.apply(entry.source.as_stored()))
