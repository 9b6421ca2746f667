"""What the sections that suit every kind of model need to have drawn."""

from collections.abc import Mapping
from typing import Protocol

from auricle.core import Floats
from auricle.model.statistics import DifferenceMap, Statistics

# An image's data URL, what `static/sketch.js` draws, or None for a shape that cannot be made.
Picture = str | Mapping[str, object] | None


class Artist(Protocol):
    @property
    def key(self) -> str:
        """How to read the pictures, as `key` in `templates/parts.html` knows them: "mesh", "2D" or "3D"."""

    def pictures(self, vectors: list[Floats], against: Floats) -> list[Picture]:
        """The shapes of the model's vectors, showing how each differs from that of `against`."""

    def difference(self, statistics: Statistics, found: DifferenceMap) -> Mapping[str, object]:
        """What `templates/maps.html` shows of one map, with its `pictures`."""
