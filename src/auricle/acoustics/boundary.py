"""A closed surface as linear boundary elements: what the integrals need of it at every frequency."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from scipy.spatial import KDTree

from auricle.core import Floats, Ints, Surface
from auricle.kernels.compiled import serial

CLOSE = 1.75  # two faces are close within this many times the sum of their radii, and then need a finer rule


class Boundary:
    """Each vertex has a hat function. `curls` (faces, 3, 3) are the surface curls of a face's three."""

    def __init__(self, surface: Surface) -> None:
        self.surface, self.faces, self.count = surface, np.array(surface.faces), len(surface.vertices)
        self.corners, self.centres = surface.vertices[surface.faces], np.array(surface.face_centres)
        self.areas, self.normals = np.array(surface.face_areas), np.array(surface.face_normals)
        self.curls = (self.corners[:, [1, 2, 0]] - self.corners[:, [2, 0, 1]]) / (2 * self.areas[:, None, None])
        self.radii = np.linalg.norm(self.corners - self.centres[:, None], axis=2).max(axis=1)

    @cached_property
    def close(self) -> csr_array:
        """Which faces are close to which. Those that touch always are."""
        found = KDTree(self.centres).query_ball_point(self.centres, 2 * CLOSE * self.radii, return_sorted=False)
        first, second = np.repeat(np.arange(len(found)), [len(each) for each in found]), np.concatenate(found)
        kept = self.nearness(first, second) < CLOSE
        pairs = csr_array((kept[kept], (first[kept], second[kept])), shape=(len(found),) * 2)
        return (pairs + pairs.T).tocsr()

    def nearness(self, first: Ints, second: Ints) -> Floats:
        """The distance between faces' centres, over the sum of their radii."""
        offsets = self.centres[first] - self.centres[second]
        return np.sqrt(np.einsum("nd,nd->n", offsets, offsets)) / (self.radii[first] + self.radii[second])

    @cached_property
    def mass(self) -> csr_array:
        return self._assembled(self.areas[:, None, None] * (1 + np.eye(3)) / 12)

    @cached_property
    def stiffness(self) -> csr_array:
        return self._assembled(self.areas[:, None, None] * self.curls @ self.curls.transpose(0, 2, 1))

    def faces_at(self, vertices: Ints) -> Ints:
        """The faces that touch any of the vertices."""
        found = np.zeros(len(self.faces), bool)
        _mark_rows(self.faces_by_vertex.indptr, self.faces_by_vertex.indices, vertices, found)
        return np.flatnonzero(found)

    @cached_property
    def faces_by_vertex(self) -> csr_array:
        return csr_array((np.ones(self.faces.size, bool), (self.faces.ravel(), np.arange(self.faces.size) // 3)))

    def _assembled(self, blocks: Floats) -> csr_array:
        places = np.repeat(self.faces, 3, axis=1).ravel(), np.tile(self.faces, 3).ravel()
        return coo_array((blocks.ravel(), places), shape=(self.count,) * 2).tocsr()


@serial
def _mark_rows(starts: Ints, indices: Ints, rows: Ints, found: NDArray[np.bool_]) -> None:
    for row in rows:
        for index in indices[starts[row] : starts[row + 1]]:
            found[index] = True
