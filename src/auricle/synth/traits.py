"""The ways in which made-up ears differ, as smooth flows of space, which cannot fold the skin through itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from auricle.core import Floats, InputError, SpatialMap
from auricle.synth.pinna import scalp_height

_STEPS = 4


def _ramp(values: Floats, start: float, end: float) -> Floats:
    """A smooth step from 0 at `start` to 1 at `end`."""
    t = np.clip((values - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def _near(points: Floats, centre: tuple[float, ...], widths: tuple[float, ...]) -> Floats:
    offsets = (points - centre) / widths
    return np.exp(-np.einsum("ij,ij->i", offsets, offsets) / 2)


def _above_scalp(points: Floats) -> Floats:
    return points[:, 1] - scalp_height(points[:, 0], points[:, 2])


def _protrusion(points: Floats) -> Floats:
    """The flap swings out about its front attachment."""
    return np.outer(_ramp(_above_scalp(points), -4, 22) * _ramp(points[:, 0], 20, -25), (0.9, 2.7, 0))


def _width(points: Floats) -> Floats:
    return np.outer(_ramp(points[:, 0], 6, -32) * _near(points, (-22, 15, 6), (22, 25, 24)), (-1.8, 0, -0.3))


def _upper_height(points: Floats) -> Floats:
    return np.outer(_ramp(points[:, 2], 4, 34) * _near(points, (-12, 20, 28), (20, 18, 18)), (-0.4, 0, 1.6))


def _lobe_length(points: Floats) -> Floats:
    return np.outer(_ramp(points[:, 2], -9, -30) * _near(points, (0, 9, -27), (15, 10, 14)), (0.3, 0, -2))


def _concha_depth(points: Floats) -> Floats:
    return np.outer(_near(points, (-6, 0, 1), (9, 8, 10)), (0, -1.3, 0))


def _tragus_size(points: Floats) -> Floats:
    return np.outer(_near(points, (2, 11, -2), (6, 5, 7)), (-0.9, 0.9, 0))


# Velocities, in millimetres for each standard deviation.
_VELOCITIES: dict[str, Callable[[Floats], Floats]] = {
    "protrusion": _protrusion,
    "width": _width,
    "upper_height": _upper_height,
    "lobe_length": _lobe_length,
    "concha_depth": _concha_depth,
    "tragus_size": _tragus_size,
}
TRAITS = tuple(_VELOCITIES)


@dataclass(frozen=True)
class TraitWarp(SpatialMap):
    """Takes the typical ear to one with these traits, in standard deviations. Negating them gives the inverse."""

    traits: Mapping[str, float]

    def __post_init__(self) -> None:
        for name, value in self.traits.items():
            if name not in TRAITS:
                raise InputError(f"there is no trait {name!r}; choose from {', '.join(TRAITS)}")
            if not np.isfinite(value):
                raise InputError(f"trait {name!r} must be a finite number, not {value}")

    def _velocity(self, points: Floats) -> Floats:
        return sum((sd * _VELOCITIES[name](points) for name, sd in self.traits.items()), np.zeros_like(points))

    def _move(self, points: Floats) -> Floats:
        for _ in range(_STEPS):
            points = points + self._velocity(points + self._velocity(points) / (2 * _STEPS)) / _STEPS
        return points
