"""Telling a file's unit from the size of what it holds."""

from typing import NamedTuple

from auricle.core import InputError

MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0}


class SizeRange(NamedTuple):
    """The diagonals, in millimetres, that one kind of object can have."""

    name: str
    smallest: float
    largest: float

    def holds(self, diagonal_mm: float) -> bool:
        return self.smallest <= diagonal_mm <= self.largest

    def __str__(self) -> str:
        return f"{self.name} ({self.smallest:g} to {self.largest:g} mm)"


EAR = SizeRange("an ear", 20, 190)


def require_known_unit(unit: str | None) -> None:
    if unit is not None and unit not in MM_PER_UNIT:
        raise InputError(f"--unit must be one of {', '.join(MM_PER_UNIT)}, not {unit!r}")


def settle_unit(diagonal: float, stated: str | None, expected: SizeRange = EAR) -> tuple[str, tuple[str, ...]]:
    """The stated unit, or else the only one in which `diagonal` has the expected size; and any remarks on it."""
    require_known_unit(stated)
    fitting = [unit for unit, scale in MM_PER_UNIT.items() if expected.holds(diagonal * scale)]
    if stated is not None:
        odd = f"its diagonal of {diagonal * MM_PER_UNIT[stated]:.4g} mm is odd for {expected}"
        return stated, () if stated in fitting else (odd,)
    if len(fitting) != 1:
        verdict = f"suits {expected} in {' and '.join(fitting)}" if fitting else f"is odd for {expected} in any unit"
        raise InputError(f"its diagonal of {diagonal:.4g} {verdict}; state the unit with --unit")
    (unit,) = fitting
    return unit, () if unit == "mm" else (f"taken to be in {unit}, from its size",)
