"""Named points on one specimen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.core.arrays import Floats, read_only
from auricle.core.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Landmarks:
    """`points` is (n, 2) or (n, 3), and a missing one is all NaN. `names` differ, and by default count from 1."""

    points: Floats
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        points = read_only(self.points).copy()
        if points.shape[1:] not in ((2,), (3,)) or not len(points):
            raise InputError(f"landmarks must be an (n, 2) or (n, 3) array, not {points.shape}")
        if not np.iterable(self.names):
            raise InputError(f"the landmarks' names must be a list, not this {type(self.names).__name__}")
        names = tuple(map(str, self.names)) or _counting(len(points))
        if len(names) != len(points) or len(set(names)) < len(names):
            raise InputError(f"{len(points)} landmarks need as many different names")
        if np.isinf(points).any():
            raise InputError(f"landmark {names[np.argwhere(np.isinf(points))[0, 0]]} is infinite")
        points[np.isnan(points).any(axis=1)] = np.nan
        object.__setattr__(self, "points", read_only(points))
        object.__setattr__(self, "names", names)

    def __repr__(self) -> str:
        return f"Landmarks({len(self.points)} in {self.dimension}D, {self.missing.sum()} missing)"

    @property
    def dimension(self) -> int:
        return self.points.shape[1]

    @property
    def missing(self) -> NDArray[np.bool_]:
        return np.isnan(self.points[:, 0])

    @property
    def numbered(self) -> bool:
        """Whether the names only count, and so may be matched by position."""
        return self.names == _counting(len(self.names))

    def with_points(self, points: ArrayLike) -> Landmarks:
        return Landmarks(read_only(points), self.names)


def _counting(count: int) -> tuple[str, ...]:
    return tuple(str(number + 1) for number in range(count))
