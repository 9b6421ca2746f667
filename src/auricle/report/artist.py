"""What the sections that suit every kind of model need to have drawn."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

import numpy as np

from auricle.core import Floats
from auricle.model.statistics import DifferenceMap, Statistics

VISIBLE_OFFSET = 0.1  # of the shape's length: a map's longest offset is enlarged to about this
ENLARGEMENTS = np.array([1, 2, 3, 5, 10, 20, 50, 100])
ASTRAY = 4  # times a landmark's median distance from the mean

# An image's data URL, what `static/sketch.js` draws, an outline's `paths`, or None for a shape that cannot be made.
Picture = str | Mapping[str, object] | None


class Key(NamedTuple):
    """How to read the pictures, which `key` in `templates/parts.html` tells."""

    kind: Literal["mesh", "offset", "outline", "2D", "3D"]
    solid: bool = False  # whether the vectors describe solids, whose average is not that of their surfaces
    limit: float = 1  # where the colours of offsets end, in mm


class Painter(Protocol):
    @property
    def key(self) -> Key: ...

    def pictures(self, vectors: list[Floats], against: Floats) -> list[Picture]:
        """The shapes of the model's vectors, showing how each differs from that of `against`."""


class Artist(Painter, Protocol):
    def difference(self, statistics: Statistics, found: DifferenceMap) -> Mapping[str, object]:
        """What `templates/maps.html` shows of one map, with its `pictures`."""


class Portraitist(Artist, Protocol):
    """Also draws single specimens, each given as its aligned points."""

    @property
    def point_count(self) -> int:
        """About how many points it draws for each."""

    def for_page(self) -> dict[str, object]:
        """What `static/sketch.js` needs; nothing, if the pictures need no script."""

    def crowd(self, specimens: Mapping[str, Floats], suspect: int) -> Picture:
        """All about the mean. The first `suspect` stand out."""

    def portraits(self, specimens: Sequence[Floats], population: Sequence[Floats]) -> list[Picture]:
        """Each against the mean."""


def enlargement(offsets: Floats, length: float) -> int:
    """A round factor that makes a map's offsets visible on a shape this long."""
    longest = np.linalg.norm(offsets, axis=1).max() / length
    return int(ENLARGEMENTS[ENLARGEMENTS * longest <= VISIBLE_OFFSET].max(initial=1))
