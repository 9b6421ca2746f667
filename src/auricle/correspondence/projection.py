"""Laying a warped template on a surface.

The nearest point is a poor guide: where a thin wall is off by more than half its thickness, the nearest point of one
face is on the other, and over a hollow, neighbours land apart or in the wrong order. So a vertex looks only at
triangles that face its own way, and the template approaches in steps that are smoothed along it, widely at first.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auricle.core import Floats, Surface
from auricle.kernels.boxes import curve_order
from auricle.kernels.triangles import Feet, Triangles
from auricle.mesh.diffusion import Diffusion
from auricle.mesh.measures import vertex_normals
from auricle.mesh.topology import boundary_edges

SWEEPS = (32, 16, 8, 4, 2, 1)  # of smoothing, in each step
FACING = 0.0  # the least cosine between a vertex's normal and that of the triangle it lands on
SLACK = 0.25  # how far beyond a rim a vertex still lands on it, in the template's edges


@dataclass(frozen=True, eq=False)
class Projection:
    """For each vertex: where it lands, whether that is on the target, and how far it moved.

    A vertex beyond the target's rim or over a hole is not `covered`, and only moves along with its neighbours.
    """

    points: Floats
    covered: NDArray[np.bool_]
    distances: Floats


def project_onto(warped: Surface, target: Surface) -> Projection:
    """Move each vertex of `warped` onto the side of `target` that faces its way. Both must be wound outward."""
    order = curve_order(warped.vertices)
    template = Surface(warped.vertices[order], np.argsort(order)[warped.faces])
    normals, diffusion = vertex_normals(template), Diffusion(template)
    ground = _Ground(target, SLACK * np.sqrt(2 * template.area / len(template.faces)))
    points = np.array(template.vertices)
    for sweeps in SWEEPS:
        feet, covered = ground.under(points, normals)
        points += diffusion.mean(feet - points, covered.astype(float), sweeps)
    feet, covered = ground.under(points, normals)
    points[covered] = feet[covered]
    back = np.argsort(order)
    return Projection(points[back], covered[back], np.linalg.norm(points[back] - warped.vertices, axis=1))


class _Ground:
    """The target, and where it ends."""

    def __init__(self, surface: Surface, slack: float) -> None:
        self._surface, self._slack, self._triangles = surface, slack, Triangles(surface)
        self._on_rim = np.zeros(len(surface.vertices), dtype=bool)
        self._on_rim[boundary_edges(surface.faces)] = True
        self._by_rim = self._on_rim[surface.faces].any(axis=1)

    def under(self, points: Floats, normals: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        """Each point's foot, and whether the point lies over the surface."""
        feet = self._triangles.feet(points, normals, FACING)
        return feet.points, (feet.faces >= 0) & ~self._beyond_rim(points, feet)

    def _beyond_rim(self, points: Floats, feet: Feet) -> NDArray[np.bool_]:
        near, beyond = np.flatnonzero(self._by_rim[feet.faces]), np.zeros(len(points), dtype=bool)
        faces = feet.faces[near]
        on_rim = (feet.weights[near] * ~self._on_rim[self._surface.faces[faces]]).sum(axis=1) < 1e-9
        sideways = np.cross(points[near] - feet.points[near], self._surface.face_normals[faces])
        beyond[near] = on_rim & (np.linalg.norm(sideways, axis=1) > self._slack)
        return beyond
