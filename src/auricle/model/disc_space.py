"""Outlines as the Zernike moments of what they enclose. A mean in this space is nearer the median shape."""

from collections.abc import Sequence
from dataclasses import dataclass

from auricle.core import Complexes, Floats, Outline
from auricle.descriptors.disc import Disc
from auricle.descriptors.expansion import require_shapes
from auricle.descriptors.phase_field import outline_of
from auricle.model.field_space import FieldSpace, mean_vector

DISC_ORDER = 30  # 496 numbers


@dataclass(frozen=True, eq=False)
class DiscSpace(FieldSpace):
    """A squared distance is about the area that only one of two outlines encloses."""

    template: Outline
    expansion: Disc
    guides: Complexes | None = None  # for `pose_outlines`

    @classmethod
    def around(cls, shapes: Sequence[Outline], order: int | None = None) -> DiscSpace:
        require_shapes(shapes, Outline, "outlines")
        disc = Disc.around(shapes, DISC_ORDER if order is None else order)
        return cls(outline_of(disc.field(mean_vector(disc, shapes)), *disc.grid[:2]), disc)

    def decode(self, vector: Floats) -> Outline:
        return outline_of(self.expansion.field(vector), *self.expansion.grid[:2])

    def invariants(self, vectors: Floats) -> Floats:
        """Magnitudes that do not change when a shape is turned about the disc's centre, or mirrored through it."""
        return self.expansion.magnitudes(vectors)
