"""Telling a file's unit from the size and shape of what it holds."""

from typing import NamedTuple

from auricle.core import InputError, Surface
from auricle.mesh.folding import folded_areas

MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0}


class SizeRange(NamedTuple):
    """The diagonals, in millimetres, that one kind of object can have."""

    name: str
    smallest: float
    largest: float

    def holds(self, diagonal_mm: float) -> bool:
        return self.smallest <= diagonal_mm <= self.largest

    def units_for(self, diagonal: float) -> list[str]:
        return [unit for unit, scale in MM_PER_UNIT.items() if self.holds(diagonal * scale)]

    def __str__(self) -> str:
        return f"{self.name} ({self.smallest:g} to {self.largest:g} mm)"


EAR = SizeRange("an ear", 20, 190)
HEAD = SizeRange("a head", 200, 1200)

# The share of the skin that doubles back within a tenth of the diagonal: real ears have 0.23 and more, heads 0.08.
FOLDED_EAR, SMOOTH_HEAD = 0.21, 0.14
FOLDED_TOOTH = 0.09  # made-up crowns have up to 0.06, and the smoothest drawn ears 0.15
LARGEST_IMPRESSION = 80.0  # mm; a larger ear has a pinna
PINNA_THICKNESS = 10.0  # mm
PINNA_FOLDS = 1500.0  # mm² that double back within that; a pinna has 2,000 and more


def require_known_unit(unit: str | None) -> None:
    if unit is not None and unit not in MM_PER_UNIT:
        raise InputError(f"--unit must be one of {', '.join(MM_PER_UNIT)}, not {unit!r}")


def settle_unit(diagonal: float, stated: str | None, expected: SizeRange = EAR) -> tuple[str, tuple[str, ...]]:
    """The stated unit, or else the only one in which `diagonal` has the expected size; and any remarks on it."""
    require_known_unit(stated)
    fitting = expected.units_for(diagonal)
    if stated is not None:
        odd = f"its diagonal of {diagonal * MM_PER_UNIT[stated]:.4g} mm is odd for {expected}"
        return stated, () if stated in fitting else (odd,)
    if len(fitting) != 1:
        verdict = f"suits {expected} in {' and '.join(fitting)}" if fitting else f"is odd for {expected} in any unit"
        raise InputError(f"its diagonal of {diagonal:.4g} {verdict}; state the unit with --unit")
    (unit,) = fitting
    return unit, () if unit == "mm" else (f"taken to be in {unit}, from its size",)


def settle_anatomy(surface: Surface, diagonal: float, stated: str | None) -> tuple[str, tuple[str, ...]]:
    """As `settle_ear_or_head`, for what may also be as small as a tooth, which a pinna in cm is too."""
    if stated is None and EAR.units_for(diagonal) == ["cm"] and _folded_share(surface, diagonal) < FOLDED_TOOTH:
        if diagonal * MM_PER_UNIT["cm"] > LARGEST_IMPRESSION:
            return "mm", ("taken to be in mm, since it is too smooth for a pinna in cm",)
        return "cm", ("taken to be in cm, from its size", "if it is not part of an ear, state the unit with --unit")
    return settle_ear_or_head(surface, diagonal, stated)


def settle_ear_or_head(surface: Surface, diagonal: float, stated: str | None) -> tuple[str, tuple[str, ...]]:
    """As `settle_unit`, for what may be either. Where the size suits both, in two units, the shape decides."""
    as_ear, as_head = EAR.units_for(diagonal), HEAD.units_for(diagonal)
    if stated is not None:
        is_head = diagonal * MM_PER_UNIT[stated] >= HEAD.smallest
    elif as_ear and as_head:
        is_head = _is_head(surface, diagonal, as_ear[0], as_head[0])
    elif as_ear or as_head:
        is_head = bool(as_head)
    else:
        raise InputError(
            f"its diagonal of {diagonal:.4g} is odd for {EAR} or {HEAD} in any unit; state the unit with --unit"
        )
    return settle_unit(diagonal, stated, HEAD if is_head else EAR)


def _folded_share(surface: Surface, diagonal: float) -> float:
    return float(folded_areas(surface, diagonal / 10)[1].sum() / surface.area)


def _is_head(surface: Surface, diagonal: float, ear_unit: str, head_unit: str) -> bool:
    """A pinna is folded all over. A head is smooth, but for thin folds that are as large as a pinna."""
    share = _folded_share(surface, diagonal)
    if share > FOLDED_EAR:
        return False
    scale = MM_PER_UNIT[head_unit]
    areas, folded = folded_areas(surface, PINNA_THICKNESS / scale)
    if areas[folded > areas / 3].sum() * scale**2 < PINNA_FOLDS:
        return False
    if share > SMOOTH_HEAD:
        raise InputError(
            f"its diagonal of {diagonal:.4g} suits an ear in {ear_unit} and a head in {head_unit}, "
            "and its shape is plainly neither; state the unit with --unit"
        )
    return True
