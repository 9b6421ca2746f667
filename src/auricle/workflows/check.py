"""Looking mesh files over before any long work."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from auricle.core import InputError
from auricle.io.meshes import read_surface
from auricle.io.scans import Paths, candidate_files, no_scans_error
from auricle.io.units import require_known_unit, settle_anatomy
from auricle.mesh.clean import clean
from auricle.mesh.parts import extents, hole_count


@dataclass(frozen=True)
class MeshCheck:
    """What one file holds, and what is wrong with it.

    `vertices` and `faces` count the mesh as stored. `size` is the cleaned surface's length, width and depth in
    the file's own unit, which is `unit` if that could be settled. `reason` says why it is unusable, if it is.
    """

    path: Path
    vertices: int = 0
    faces: int = 0
    size: tuple[float, ...] = ()
    unit: str | None = None
    remarks: tuple[str, ...] = ()
    reason: str = ""

    @property
    def usable(self) -> bool:
        return not self.reason


def check(paths: Paths, unit: str | None = None) -> list[MeshCheck]:
    """Check each named file, and each mesh file in the named folders. A bad one does not stop the others."""
    require_known_unit(unit)
    checks = [_check_file(path, unit) for _, path in candidate_files(paths)]
    if not checks:
        raise no_scans_error(paths)
    return checks


def _check_file(path: Path, unit: str | None) -> MeshCheck:
    if not path.exists():
        return MeshCheck(path, reason="there is no such file or folder")
    try:
        stored = read_surface(path)
        cleaned = clean(stored)
    except InputError as error:
        return MeshCheck(path, reason=str(error).removeprefix(f"{path}: "))
    remarks, size = cleaned.remarks, extents(cleaned.surface)
    if holes := hole_count(cleaned.surface.faces):
        remarks += (f"{holes} {'hole' if holes == 1 else 'holes'} besides the rim",)
    try:
        unit, unit_remarks = settle_anatomy(cleaned.surface, float(np.linalg.norm(size)), unit)
    except InputError as error:
        unit_remarks = (str(error),)
    return MeshCheck(path, len(stored.vertices), len(stored.faces), tuple(size.tolist()), unit, remarks + unit_remarks)
