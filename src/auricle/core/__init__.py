"""The values that every layer shares. Lengths are in millimetres."""

from auricle.core.arrays import Complexes, Floats, Ints, read_only, summed_by
from auricle.core.errors import AuricleError, InputError
from auricle.core.landmarks import Landmarks
from auricle.core.outline import Outline
from auricle.core.surface import Surface
from auricle.core.transform import SpatialMap, Transform

__all__ = [
    "AuricleError",
    "Complexes",
    "Floats",
    "InputError",
    "Ints",
    "Landmarks",
    "Outline",
    "SpatialMap",
    "Surface",
    "Transform",
    "read_only",
    "summed_by",
]
