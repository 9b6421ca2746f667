"""Reading one scan of an archive, mesh or cloud, clean and in millimetres."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from auricle.core import Floats, InputError, Surface, read_only
from auricle.impressions.duplicates import signature_of
from auricle.io.meshes import read_shape
from auricle.io.units import EAR, MM_PER_UNIT, require_known_unit, settle_unit
from auricle.mesh.clean import counted, first_equal, tidied
from auricle.mesh.parts import diagonal

FEWEST_POINTS = 200  # of a cloud; an ear needs one every few millimetres
STRAY_RADII = 2.0  # of the radius that holds nine tenths of a cloud
SIZE_LEEWAY = 2.0  # how far a stated unit may take a scan outside the sizes of an ear


@dataclass(frozen=True, eq=False)
class Impression:
    """A surface, whose faces are wound as in its file, or (n, 3) points; in millimetres either way.

    `remarks` say what was mended, and `doubts` why the scan may be unfit. Copies of a scan have the same `signature`.
    """

    shape: Surface | Floats
    unit: str
    remarks: tuple[str, ...]
    doubts: tuple[str, ...]
    signature: Floats

    @property
    def mm_per_unit(self) -> float:
        return MM_PER_UNIT[self.unit]


def read_impression(path: str | Path, unit: str | None = None) -> Impression:
    """Without `unit`, take the one that gives it the size of an ear. An `InputError` names the file and the cause."""
    require_known_unit(unit)
    stored = read_shape(path)
    try:
        return impression_of(stored, unit)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def impression_of(shape: Surface | Floats, unit: str | None = None) -> Impression:
    """The same, for a mesh or cloud that is already in memory."""
    if isinstance(shape, Surface):
        cleaned = tidied(shape)
        shape, remarks = cleaned.surface, cleaned.remarks
    else:
        shape, remarks = _tidied_cloud(shape)
    size, stated = diagonal(shape), unit is not None
    unit, on_unit = settle_unit(size, unit)
    scale = MM_PER_UNIT[unit]
    if not EAR.smallest / SIZE_LEEWAY <= size * scale <= EAR.largest * SIZE_LEEWAY:
        raise InputError(f"it is not an ear impression, or not in {unit}: {on_unit[0]}")
    if scale != 1:
        shape = shape.with_vertices(shape.vertices * scale) if isinstance(shape, Surface) else read_only(shape * scale)
    signature = signature_of(shape.vertices if isinstance(shape, Surface) else shape)
    return Impression(shape, unit, remarks if stated else remarks + on_unit, on_unit if stated else (), signature)


def _tidied_cloud(points: Floats) -> tuple[Floats, tuple[str, ...]]:
    """Without repeated points, and those so far away that they would change its size."""
    points = np.ascontiguousarray(points, dtype=float) + 0.0
    distinct = points[first_equal(points) == np.arange(len(points))]
    if len(distinct) < FEWEST_POINTS:
        raise InputError(f"it has no faces, and a cloud needs {FEWEST_POINTS} points, not {len(distinct)}")
    centre = np.median(distinct, axis=0)
    for _ in range(2):  # the median depends on the pose, and the mean of what it keeps does not
        radii = np.linalg.norm(distinct - centre, axis=1)
        near = radii <= STRAY_RADII * np.quantile(radii, 0.9)
        centre = distinct[near].mean(axis=0)
    remarks = (
        "a point cloud",
        *counted(len(points) - len(distinct), "repeated point dropped", "repeated points dropped"),
        *counted((~near).sum(), "stray point dropped", "stray points dropped"),
    )
    return read_only(distinct[near]), remarks
