"""Made-up ear impressions, as an archive would hold them, with the truth about each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from auricle.align.procrustes import fit_points
from auricle.core import Floats, InputError, Ints, Surface, Transform
from auricle.core.arguments import checked
from auricle.synth.impression_canal import ANGLES, POSITIONS, TrueCanal, canal_with
from auricle.synth.impression_concha import concha_with, heights
from auricle.synth.impression_faults import (
    BAD,
    DUPLICATES,
    FAULTS,
    draw_fault,
    roughened,
    spoiled,
    stray_object,
    unreadable,
)
from auricle.synth.impression_sheets import between, capped, last_rows_below, meshed, takes_cap
from auricle.synth.impression_traits import MOST_FAMILIES, draw_traits, typical_traits
from auricle.synth.poses import random_pose

FEWEST_FACES, MOST_FACES = 500, 1_000_000
_DEPTHS_MM = (13.0, 22.0)  # of the canal that the technician leaves
_COMMON_DEPTH_MM = 14.0  # what 95 % of scans reach, on any one side of their slanting cut
_TOO_SHORT_MM = (1.5, 4.0)
_RIMS_MM = (10.5, 14.0)  # how far out the concha is trimmed
_NOISE_MM = (0.01, 0.04)
_TRUTH_POINTS = 1000
_FILE_SCALES = {"cm": 0.1, "m": 0.001}


@dataclass(frozen=True, eq=False)
class MadeUp:
    """A made-up scan and the truth about it.

    `surface` is what the file `id + suffix` holds, or its bytes if it cannot be read. `transform` maps the common
    left frame, in mm, to the file's: it mirrors a right ear, and scales only for the faults "cm" and "m".
    `canal` and `points` are in the common frame, so `transform.apply(canal.centreline)` lies in `surface`.
    `points` are the same places on every impression, spread evenly over the part that nearly all of them have.
    The canal's wall is whole down to `depth` mm, and the concha is trimmed about `rim` mm out from the entrance.
    `fault` is empty or one of `FAULTS`; a duplicate has the truth of the scan whose id is `original`.
    """

    id: str
    suffix: str
    surface: Surface | bytes
    side: Literal["L", "R"]
    family: int
    transform: Transform
    depth: float
    rim: float
    tip_closed: bool
    base_closed: bool
    canal: TrueCanal
    points: Floats
    traits: Mapping[str, float]
    fault: str = ""
    original: str = ""

    @property
    def closed(self) -> bool:
        return self.tip_closed and self.base_closed

    @property
    def bad(self) -> bool:
        """Whether a survey should keep it out of the statistics."""
        return self.fault in BAD


@cache
def typical_impression(faces: int = 20_000) -> Surface:
    """The mean left impression, uncut, clean and open at both ends, with its normals pointing at the skin.

    x is to the front, y to the left and z up, in millimetres from the centre of the canal's entrance.
    """
    return meshed(_anatomy(typical_traits(), None)[1], faces, np.random.default_rng(0))


def typical_canal() -> TrueCanal:
    """The canal of `typical_impression`."""
    return canal_with(typical_traits(), None)[0]


@checked
def draw_impression(
    number: int, seed: int = 0, *, faces: int = 20_000, families: int = 3, faults: bool | str = True
) -> MadeUp:
    """One scan of an endless archive, with about `faces` triangles. `faults` may name the one fault to plant.

    A number is the same ear in the same pose whatever `faces` and `faults` are, unless it becomes a duplicate.
    """
    require_valid(faces, families)
    if number < 0:
        raise InputError("an impression's number cannot be negative")
    if isinstance(faults, str) and faults not in FAULTS:
        raise InputError(f"the fault must be one of {', '.join(FAULTS)}, not {faults!r}")
    fault = faults if isinstance(faults, str) else _fault_of(number, seed) if faults else ""
    if fault not in DUPLICATES:
        return _scan(number, seed, faces, families, fault)

    random = np.random.default_rng([seed, number, 1])
    for earlier in random.integers(number, size=50).tolist() if number else ():
        if not _fault_of(earlier, seed):
            return _duplicate(_scan(earlier, seed, faces, families, ""), number, fault, random)
    if isinstance(faults, str):
        raise InputError(f"impression {number} has no sound one before it to duplicate")
    return _scan(number, seed, faces, families, "")


def require_valid(faces: int, families: int) -> None:
    if not FEWEST_FACES <= faces <= MOST_FACES:
        raise InputError(f"an impression must have {FEWEST_FACES} to {MOST_FACES:,} faces, not {faces:,}")
    if not 1 <= families <= MOST_FAMILIES:
        raise InputError(f"there can be 1 to {MOST_FAMILIES} families, not {families}")


def _fault_of(number: int, seed: int) -> str:
    return draw_fault(np.random.default_rng([seed, number, 2]))


def _id(number: int) -> str:
    return f"scan{number:07d}"


def _scan(number: int, seed: int, faces: int, families: int, fault: str) -> MadeUp:
    nature, technician, scanner = np.random.default_rng([seed, number, 3]).spawn(3)
    family = int(nature.integers(families))
    traits = draw_traits(family, families, nature)
    canal, sheet = _anatomy(traits, nature)
    places, typical_points = _common_part()
    points = sheet.reshape(-1, 3)[places]
    to_common = Transform.of(*fit_points(points, typical_points, scale=False))

    side: Literal["L", "R"] = "L" if nature.random() < 0.5 else "R"
    mirror = Transform.mirror() if side == "R" else Transform()
    to_file = Transform.of(_FILE_SCALES.get(fault, 1.0)) @ random_pose(scanner) @ mirror
    suffix = ".stl" if scanner.random() < 0.8 else ".ply"

    depth, rim = (
        technician.uniform(*(_TOO_SHORT_MM if fault == "too_short" else _DEPTHS_MM)),
        technician.uniform(*_RIMS_MM),
    )
    tip_closed, base_closed = ((False, False), (True, False), (True, True))[technician.integers(3)]
    trimmed = _trimmed(sheet, traits, depth, rim, technician)
    if tip_closed:
        trimmed = capped(trimmed[::-1], technician.uniform(0, 1.5))[::-1]
    if base_closed := base_closed and takes_cap(trimmed):
        trimmed = capped(trimmed, 0)

    count = faces * scanner.uniform(0.85, 1.15)
    mesh = stray_object(count, scanner) if fault == "not_an_ear" else meshed(trimmed, count, scanner)
    bowl = points[places >= len(POSITIONS) * len(ANGLES)]
    mesh = spoiled(roughened(mesh, scanner.uniform(*_NOISE_MM), scanner), fault, bowl, scanner)
    mesh = _renumbered(to_file.apply(mesh), scanner)
    stored = unreadable(mesh, fault, scanner) if fault in ("broken", "empty", "nan") else mesh
    return MadeUp(
        id=_id(number),
        suffix=".stl" if isinstance(stored, bytes) else suffix,
        surface=stored,
        side=side,
        family=family,
        transform=to_file @ to_common.inverse(),
        depth=depth,
        rim=rim,
        tip_closed=tip_closed,
        base_closed=base_closed,
        canal=canal.cut(depth, to_common),
        points=to_common.apply(points),
        traits=traits,
        fault=fault,
    )


def _duplicate(original: MadeUp, number: int, fault: str, random: np.random.Generator) -> MadeUp:
    assert isinstance(original.surface, Surface)
    copy = replace(original, id=_id(number), fault=fault, original=original.id)
    if fault == "resaved":
        other_format = ".ply" if original.suffix == ".stl" else ".stl"
        return replace(copy, suffix=other_format, surface=_renumbered(original.surface, random))
    if fault == "moved":
        pose = random_pose(random)
        return replace(copy, surface=pose.apply(original.surface), transform=pose @ original.transform)
    return copy


def _anatomy(traits: Mapping[str, float], random: np.random.Generator | None) -> tuple[TrueCanal, Floats]:
    """The canal, and the whole skin as a sheet from the canal's far end out to beyond the concha's rim."""
    canal, wall = canal_with(traits, random)
    return canal, np.concatenate([wall[::-1], concha_with(traits, wall, random)[1:]])


def _trimmed(
    sheet: Floats, traits: Mapping[str, float], depth: float, rim: float, random: np.random.Generator
) -> Floats:
    """Cut askew at both ends."""
    reach = depth + random.uniform(0, 1) * (1 + np.cos(ANGLES - random.uniform(0, 2 * np.pi)))
    first = (POSITIONS[-1] - reach) / POSITIONS[1]
    return between(sheet, first, last_rows_below(heights(sheet, traits, random.uniform(-0.07, 0.07, 2)), rim))


@cache
def _common_part() -> tuple[Ints, Floats]:
    """Numbers of a sheet's points, even by area over the part that nearly all scans have, and their typical places."""
    traits = typical_traits()
    sheet = _anatomy(traits, None)[1]
    common = heights(sheet, traits, np.zeros(2)) < _RIMS_MM[0]
    common[: len(POSITIONS)] = POSITIONS[::-1, None] <= _COMMON_DEPTH_MM
    around = np.roll(sheet, -1, axis=1) - np.roll(sheet, 1, axis=1)
    areas = np.linalg.norm(np.cross(np.gradient(sheet, axis=0), around), axis=2)
    running = np.cumsum(areas * common)
    places = np.searchsorted(running, running[-1] * (np.arange(_TRUTH_POINTS) + 0.5) / _TRUTH_POINTS)
    return places, sheet.reshape(-1, 3)[places]


def _renumbered(surface: Surface, random: np.random.Generator) -> Surface:
    """Shuffled, with any corner of a face first: the order of corners would tell which scans were mirrored."""
    corners = (np.arange(3) + random.integers(3, size=(len(surface.faces), 1))) % 3
    return Surface(surface.vertices, np.take_along_axis(surface.faces, corners, axis=1)).shuffled(random)
