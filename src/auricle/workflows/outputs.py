"""The output folder of `fit` and `project`."""

from collections.abc import Sequence
from pathlib import Path

from auricle.core import InputError
from auricle.io.meshes import write_surface
from auricle.io.tables import read_table
from auricle.model.results import ScanResult, write_scans
from auricle.model.statistics import STATISTICS_FILE
from auricle.workflows.inputs import Entry
from auricle.workflows.sources import Shape
from auricle.workflows.statistics import STATISTICS_OUTPUTS

WORK = ".auricle"
MESH_FOLDERS = ("fitted", "aligned")
OUTPUTS = (
    *MESH_FOLDERS,
    "model.npz",
    "template.ply",
    "scans.csv",
    "scores.csv",
    "modes.csv",
    "validation.csv",
    "transforms.csv",
    "report.html",
)


def claim_folder(out: str | Path | None, command: str, entries: Sequence[Entry], *inputs: Shape | None) -> Path | None:
    """Make sure that writing to `out` can lose nothing but this command's own results. Returns its work folder.

    `inputs` are what the command reads besides the scans.
    """
    if out is None:
        return None
    folder = Path(out)
    work, resolved = folder / WORK / command, folder.resolve()
    statistics = STATISTICS_OUTPUTS if command == "fit" else ()
    names = (*OUTPUTS, *statistics)
    for entry in entries:
        if isinstance(path := entry.source.place, Path):
            # The search skips a sub-folder that holds results, so the next run would lose the scans below it.
            holders = path.resolve().parents[: max(1, entry.id.count("/"))]
            if resolved in holders or _is_output(path, resolved, names):
                raise InputError(f"{path} is a scan, and lies where the results would go; choose another output folder")
    for given in inputs:
        if isinstance(given, str | Path) and _is_output(Path(given), resolved, names):
            raise InputError(f"{given} is an input, and the results would replace it; give a copy from elsewhere")
    # A model's folder may have no statistics, and then those names are the user's.
    foreign = names if not work.is_dir() else () if (folder / STATISTICS_FILE).is_file() else statistics
    if taken := [name for name in foreign if (folder / name).exists()]:
        raise InputError(f"{folder} holds a {taken[0]} that `auricle {command}` did not write; choose another folder")
    try:
        work.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder} cannot be made into a folder ({error.strerror})") from error
    return work


def _is_output(path: Path, folder: Path, names: Sequence[str]) -> bool:
    return any(path.resolve().is_relative_to(folder / name) for name in names)


def write_results(folder: Path, entries: Sequence[Entry], scans: Sequence[ScanResult], mode_count: int) -> None:
    """The tables and meshes of each scan. Meshes of scans that an earlier run had, and this one has not, go."""
    earlier = read_table(folder / "transforms.csv") if (folder / "transforms.csv").is_file() else {}
    for scan_id in earlier.keys() - {scan.id for scan in scans if scan.fitted}:
        for name in MESH_FOLDERS:
            if ".." not in Path(scan_id).parts and not Path(scan_id).is_absolute():
                (folder / name / f"{scan_id}.ply").unlink(missing_ok=True)
    write_scans(folder, scans, mode_count)
    for entry, scan in zip(entries, scans, strict=True):
        if scan.fitted and scan.transform:
            write_surface(folder / "fitted" / f"{scan.id}.ply", scan.fitted)
            write_surface(folder / "aligned" / f"{scan.id}.ply", scan.transform.apply(entry.source.as_stored()))
