"""Shapes as a template's vertices, compared only across the surface."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from auricle.core import Floats
from auricle.mesh.measures import vertex_normals
from auricle.model.vertex_space import VertexSpace


@dataclass(frozen=True, eq=False)
class AcrossSpace(VertexSpace):
    """A length is the root mean square offset along the template's normals, in mm.

    Where no landmark pins it, a template slides along a smooth scan, and that is noise which can hide real families.
    A mode still moves vertices along the surface, as far as that goes with its offsets across.
    """

    @cached_property
    def _weighted_normals(self) -> Floats:
        return vertex_normals(self.template) * np.sqrt(self.weights)[:, None]

    def metric(self, vectors: Floats) -> Floats:
        normals = self._weighted_normals
        across = np.einsum("nvd,vd->nv", vectors.reshape(-1, *normals.shape), normals)
        return (across.repeat(3, axis=1) * normals.ravel()).reshape(vectors.shape)
