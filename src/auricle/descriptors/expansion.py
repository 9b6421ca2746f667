"""What the expansions of a solid share."""

from numbers import Integral
from typing import Protocol

import numpy as np
from scipy.interpolate import NdBSpline
from scipy.sparse import csr_array

from auricle.core import Floats, InputError, Outline, Surface

ROOM = 0.25  # left for newcomers, as a share of the population's reach from the centre


class Expansion(Protocol):
    """Real, orthonormal functions, in which to expand the function that is 1 inside a shape and 0 outside."""

    @property
    def size(self) -> int: ...

    @property
    def grid(self) -> tuple[Floats, Floats, int]:
        """The corner, the spacings and the number of nodes along each axis, for `field`."""

    def encode(self, shape: Outline | Surface) -> Floats: ...

    def field(self, vector: Floats) -> Floats:
        """The sum of the functions with these coefficients, on the grid."""


def require_order(order: int, least: int, most: int, name: str) -> None:
    if not isinstance(order, Integral) or not least <= order <= most:
        raise InputError(f"the order of {name} must be a whole number from {least} to {most}, not {order}")


def boundary_points(shape: Outline | Surface) -> Floats:
    """Without a mesh's unused vertices, which may lie anywhere."""
    if isinstance(shape, Outline):
        return shape.points
    used = np.zeros(len(shape.vertices), bool)
    used[shape.faces.ravel()] = True
    return shape.vertices if used.all() else shape.vertices[used]


def outside(region: str, reach: float) -> InputError:
    return InputError(
        f"it leaves the model's {region}, reaching {reach:.2f} times as far from the centre: "
        "it is much larger than the model's shapes, or is not aligned with them"
    )


def interpolation(places: Floats, nodes: tuple[int, ...]) -> csr_array:
    """The matrix that reads a flattened grid at (n, d) places, in cells. Beyond the grid it reads the edge."""
    knots = tuple(np.arange(-1.0, count + 1) for count in nodes)
    matrix = NdBSpline.design_matrix(np.ascontiguousarray(places.clip(0, np.array(nodes) - 1)), knots, 1)
    return csr_array((matrix.data, matrix.indices, matrix.indptr), shape=(len(places), np.prod(nodes)))
