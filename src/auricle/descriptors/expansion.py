"""What the expansions of a solid share."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Protocol

import numpy as np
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


def require_shapes(shapes: Sequence[Outline] | Sequence[Surface], kind: type, name: str) -> None:
    if len(shapes) == 0 or not all(isinstance(shape, kind) for shape in shapes):
        raise InputError(f"this descriptor needs one or more {name}, and nothing else")


def boundary_points(shape: Outline | Surface) -> Floats:
    """Without a mesh's unused vertices, which may lie anywhere."""
    if isinstance(shape, Outline):
        return shape.points
    used = np.zeros(len(shape.vertices), bool)
    used[shape.faces.ravel()] = True
    return shape.vertices if used.all() else shape.vertices[used]


def require_within(region: str, shape: Outline | Surface, reach_of: Callable[[Floats], float]) -> None:
    """`reach_of` gives 1 for points that just fit. Unused vertices take long to find, and seldom matter."""
    points = shape.points if isinstance(shape, Outline) else shape.vertices
    if reach_of(points) > 1 + 1e-9 and (reach := reach_of(boundary_points(shape))) > 1 + 1e-9:
        raise InputError(
            f"it leaves the model's {region}, reaching {reach:.2f} times as far from the centre: "
            "it is much larger than the model's shapes, or is not aligned with them"
        )


def interpolation(places: Floats, nodes: tuple[int, ...]) -> csr_array:
    """The matrix that reads a flattened grid at (n, d) places, in cells. Beyond the grid it reads the edge."""
    from scipy.interpolate import NdBSpline  # slow to load, and contours do without it

    knots = tuple(np.arange(-1.0, count + 1) for count in nodes)
    matrix = NdBSpline.design_matrix(np.ascontiguousarray(places.clip(0, np.array(nodes) - 1)), knots, 1)
    return csr_array((matrix.data, matrix.indices, matrix.indptr), shape=(len(places), np.prod(nodes)))
