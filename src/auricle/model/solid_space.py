"""Shapes as the Fourier series of what they enclose. A mean in these spaces is nearer the median shape."""

from collections.abc import Sequence
from dataclasses import dataclass

from auricle.core import Complexes, Floats, Outline, Surface
from auricle.descriptors.expansion import require_shapes
from auricle.descriptors.phase_field import outline_of, surface_of
from auricle.descriptors.series import Series
from auricle.model.field_space import FieldSpace, Solid, mean_vector

AREA_ORDER = 20  # 1,313 numbers
SOLID_ORDER = 7  # 1,791 numbers


@dataclass(frozen=True, eq=False)
class AreaSpace(FieldSpace):
    """A squared distance is about the area that only one of two outlines encloses."""

    template: Outline
    expansion: Series
    guides: Complexes | None = None

    @classmethod
    def around(cls, shapes: Sequence[Outline], order: int | None = None) -> AreaSpace:
        require_shapes(shapes, Outline, "outlines")
        series = Series.around(shapes, AREA_ORDER if order is None else order)
        return cls(outline_of(series.field(mean_vector(series, shapes)), *series.grid[:2]), series)

    def decode(self, vector: Floats) -> Outline:
        return outline_of(self.expansion.field(vector), *self.expansion.grid[:2])


@dataclass(frozen=True, eq=False)
class SolidSpace(FieldSpace):
    """A squared distance is about the volume that only one of two solids fills."""

    template: Surface
    expansion: Series

    @classmethod
    def around(cls, shapes: Sequence[Surface], order: int | None = None) -> SolidSpace:
        require_shapes(shapes, Surface, "meshes")
        series = Series.around(shapes, SOLID_ORDER if order is None else order)
        return cls(surface_of(series.field(mean_vector(series, shapes)), *series.grid[:2]), series)

    def decode(self, vector: Floats) -> Solid:
        return Solid(surface_of(self.expansion.field(vector), *self.expansion.grid[:2]))
