"""A surface as a measure: small oriented cells that do not depend on how it was meshed."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from auricle.core import Floats, InputError, Ints, SpatialMap, Surface, Transform, summed_by
from auricle.kernels.spread import nearest, spread
from auricle.mesh.measures import sample_faces, sample_rims, vertex_normals

# How far apart two unit normals count, in cell spacings: opposite ones never share a cell.
NORMAL_WEIGHT = 0.6
# A hole shorter round than this many spacings is a flaw in the skin, not an end of it.
PINHOLE = 6
EXTRA = 1.2  # curved skin needs more cells than its area says
MOST_CELLS = 200_000
PIECE = 1.5  # the longest edge, in spacings, of the triangles that are merged into cells


@dataclass(frozen=True, eq=False)
class Cells:
    """Patches of a surface, about `spacing` mm apart.

    They run from coarse to fine: any first few are well spread. Coarser cells grow around those, so that they
    change only a little when the surface does.
    """

    spacing: float
    centres: Floats  # (n, 3)
    area_vectors: Floats  # (n, 3), normal times area
    depths: Floats  # (n,), distance from the surface's rim; infinite if it is closed

    @classmethod
    def of(cls, surface: Surface, spacing: float) -> Cells:
        if surface.area > MOST_CELLS * spacing**2:
            raise InputError(
                f"a surface of {surface.area:,.0f} mm² is too large to compare in cells of {spacing:.2g} mm; "
                "check --unit, or raise --kernel-width or --cell-spacing"
            )
        points, areas, face = sample_faces(surface, PIECE * spacing)
        area_vectors = surface.face_normals[face] * areas[:, None]
        pieces = cls(0.0, points, area_vectors, np.full(len(face), np.inf))
        cells = pieces.respread(spacing)
        rim = oriented(*sample_rims(surface, spacing, pinhole=PINHOLE * spacing), spacing)
        if len(rim) == 0:
            return cells
        inner = oriented(cells.centres, cells.normals, spacing)
        return replace(cells, depths=np.linalg.norm(inner - rim[nearest(inner, rim)], axis=1))

    def respread(self, spacing: float) -> Cells:
        """Coarser cells, chosen afresh: a little more even than `coarsened`, but not as steady."""
        return self._merged(spread(oriented(self.centres, self.normals, spacing), spacing)[1], spacing)

    def coarsened(self, spacing: float) -> Cells:
        if spacing <= self.spacing:
            return self
        points = oriented(self.centres, self.normals, spacing)
        seeds = points[: math.ceil(EXTRA * len(self) * (self.spacing / spacing) ** 2)]
        return self._merged(np.unique(nearest(points, seeds), return_inverse=True)[1], spacing)

    def _merged(self, owner: Ints, spacing: float) -> Cells:
        """Each owner's cells as one, with their centre of area and their total area vector."""
        masses = np.bincount(owner, self.areas)

        def mean(values: Floats) -> Floats:
            return np.bincount(owner, values * self.areas) / masses

        centres = summed_by(owner, self.centres * self.areas[:, None]) / masses[:, None]
        area_vectors = summed_by(owner, self.area_vectors)
        # A curved cell's centre of area lies off the surface; this puts it back, exactly so on a quadric.
        lift = mean(np.einsum("nd,nd->n", self.normals, self.centres - centres[owner])) / 2
        centres += area_vectors * (lift / np.linalg.norm(area_vectors, axis=1))[:, None]
        return Cells(spacing, centres, area_vectors, mean(self.depths))

    def within(self, part: Surface) -> Cells:
        """The cells that lie on a part of their surface, with depths from that part's rim."""
        inner = Cells.of(part, self.spacing)
        near = self.nearest_in(inner)
        kept = np.linalg.norm(inner.centres[near] - self.centres, axis=1) < 1.2 * self.spacing
        return Cells(self.spacing, self.centres[kept], self.area_vectors[kept], inner.depths[near[kept]])

    def __len__(self) -> int:
        return len(self.centres)

    @cached_property
    def areas(self) -> Floats:
        return np.linalg.norm(self.area_vectors, axis=1)

    @cached_property
    def normals(self) -> Floats:
        return self.area_vectors / self.areas[:, None]

    @cached_property
    def tangents(self) -> Floats:
        """(2, n, 3): unit vectors whose cross product is the normal."""
        first = np.cross(self.normals, np.eye(3)[np.abs(self.normals).argmin(axis=1)])
        first /= np.linalg.norm(first, axis=1)[:, None]
        return np.stack([first, np.cross(self.normals, first)])

    def moved(self, transform: Transform) -> Cells:
        scale, linear = transform.scale, transform.linear
        return Cells(
            self.spacing * scale,
            transform.apply(self.centres),
            self.area_vectors @ np.linalg.inv(linear) * abs(np.linalg.det(linear)),
            self.depths * scale,
        )

    def flowed(self, flow: SpatialMap) -> Cells:
        first, second = np.sqrt(self.areas)[:, None] * self.tangents / 2
        centres, a, b, c, d = flow.apply(self.centres + np.stack([0 * first, first, -first, second, -second]))
        return self.bent(centres, np.cross(a - b, c - d))

    def bent(self, centres: Floats, area_vectors: Floats) -> Cells:
        """The cells after a deformation; each keeps its depth as a label."""
        return replace(self, centres=centres, area_vectors=area_vectors)

    def flipped(self) -> Cells:
        return replace(self, area_vectors=-self.area_vectors)

    def nearest_in(self, other: Cells, reach: float = 0.0) -> Ints:
        """For each cell, the nearest of `other` that faces the same way, looking about `reach` mm or a cell for it."""
        reach = max(reach, self.spacing)
        return nearest(oriented(self.centres, self.normals, reach), oriented(other.centres, other.normals, reach))

    def owners_of(self, surface: Surface) -> Ints:
        """For each vertex of the surface that these cells came from, the cell that it lies in."""
        vertices = oriented(surface.vertices, vertex_normals(surface), self.spacing)
        return nearest(vertices, oriented(self.centres, self.normals, self.spacing))

    def nearest_vertices(self, surface: Surface) -> Ints:
        """For each cell, the nearest vertex of a surface that faces the same way."""
        vertices = oriented(surface.vertices, vertex_normals(surface), self.spacing)
        return nearest(oriented(self.centres, self.normals, self.spacing), vertices)

    def shared_with(self, other: Cells, fade: float) -> Floats:
        """Weights from 1 where both surfaces have skin to 0 at the rim of either, and beyond it."""
        depths = np.minimum(self.depths, other.depths[self.nearest_in(other)])
        return np.clip((depths - self.spacing / 2) / fade, 0, 1)

    def covered_by(self, other: Cells) -> Floats:
        """1 where `other` has skin, and 0 at its rim and beyond."""
        return (other.depths[self.nearest_in(other)] > 1.5 * other.spacing).astype(float)

    def reached_by(self, other: Cells) -> Floats:
        """As `covered_by`, but 1 at the rim too."""
        gaps = np.linalg.norm(other.centres[self.nearest_in(other)] - self.centres, axis=1)
        return np.maximum(self.covered_by(other), gaps < 1.5 * other.spacing)


def oriented(points: Floats, normals: Floats, spacing: float) -> Floats:
    return np.hstack([points, NORMAL_WEIGHT * spacing * normals])
