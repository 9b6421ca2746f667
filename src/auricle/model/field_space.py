"""What the spaces of solids share: a vector is a grey field, and its shape is where that passes a half."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from auricle.core import Floats, InputError, Outline, Surface, summed_by
from auricle.descriptors.expansion import Expansion, interpolation
from auricle.descriptors.phase_field import boundary_level
from auricle.mesh.measures import vertex_normals

REACH = 0.2  # of the box's longest side: how far a point of the template may move
STEPS = 12  # samples within that reach
SMOOTHING = 3  # rounds: marching cubes make slivers, and points that followed their normals would cross


@dataclass(frozen=True, eq=False)
class Solid:
    """A watertight shape, with a mesh of its own and not the template's."""

    surface: Surface


@dataclass(frozen=True, eq=False)
class FieldSpace:
    """`template` is the shape of the mean vector of the shapes that the space was made around."""

    template: Outline | Surface
    expansion: Expansion

    def __post_init__(self) -> None:
        if len(self.expansion.grid[0]) != (2 if isinstance(self.template, Outline) else 3):
            raise InputError("its template and its box differ in dimension")

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        # Workers get none of the cached arrays, which are large.
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @property
    def size(self) -> int:
        return self.expansion.size

    def encode(self, shape: Outline | Surface) -> Floats:
        """The vector of a shape that is already aligned. An open mesh is closed by `mesh.closing.closed`."""
        return self.expansion.encode(shape)

    def metric(self, vectors: Floats) -> Floats:
        return vectors

    def points(self, vector: Floats) -> Floats:
        """The template's points, each moved along its normal to the nearest place where it leaves that shape.

        One that finds no such place stops where the field is nearest to doing so.
        """
        starts, normals, offsets, reading = self._rays
        field = self.expansion.field(vector)
        heights = (reading @ field.ravel()).reshape(len(starts), -1) - boundary_level(field)
        leaves = (heights[:, :-1] > 0) & (heights[:, 1:] <= 0)
        rays, step = np.arange(len(starts)), np.where(leaves, np.abs(offsets[:-1] + offsets[1:]), np.inf).argmin(axis=1)
        found, before, after = leaves[rays, step], heights[rays, step], heights[rays, step + 1]
        crossings = offsets[step] + np.diff(offsets)[step] * before / np.where(found, before - after, 1)
        return starts + normals * np.where(found, crossings, offsets[np.abs(heights).argmin(axis=1)])[:, None]

    @cached_property
    def _rays(self) -> tuple[Floats, Floats, Floats, csr_array]:
        """The template's points and normals, offsets along those, and the matrix that reads a field there."""
        corner, spacing, nodes = self.expansion.grid
        starts, normals = _points_and_normals(self.template)
        # The samples are densest near the template, where most crossings are.
        even = np.linspace(-1, 1, 2 * STEPS + 1)
        offsets = REACH * nodes * spacing.max() * even * (0.4 + 0.6 * np.abs(even))
        places = (starts[:, None] + offsets[:, None] * normals[:, None] - corner) / spacing
        return starts, normals, offsets, interpolation(places.reshape(-1, len(corner)), (nodes,) * len(corner))


def mean_vector(expansion: Expansion, shapes: Sequence[Outline] | Sequence[Surface]) -> Floats:
    return sum(map(expansion.encode, shapes), np.zeros(expansion.size)) / len(shapes)


def _points_and_normals(shape: Outline | Surface) -> tuple[Floats, Floats]:
    if isinstance(shape, Surface):
        normals = vertex_normals(shape)
        for _ in range(SMOOTHING):
            normals = summed_by(shape.faces.ravel(), normals[shape.faces].sum(axis=1).repeat(3, axis=0))
            normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        return shape.vertices, normals
    along = np.roll(shape.points, -1, axis=0) - np.roll(shape.points, 1, axis=0)
    return shape.points, along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
