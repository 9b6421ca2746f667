"""Laying a warped template on a surface.

The nearest point is a poor guide: where a thin wall is off by more than half its thickness, the nearest point of one
face is on the other, and over a hollow, neighbours land apart or in the wrong order. So a vertex looks only at
triangles that face its own way, and the template approaches in steps that are smoothed along it, widely at first.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auricle.core import Floats, Ints, Surface
from auricle.kernels.boxes import curve_order
from auricle.kernels.compiled import serial
from auricle.kernels.triangles import Feet, Triangles
from auricle.mesh.diffusion import Diffusion
from auricle.mesh.measures import vertex_normals
from auricle.mesh.rings import rings_of

# Each step's sweeps of smoothing, and the stride through the vertices that look for the target: a wide mean needs few.
STEPS = ((40, 20), (20, 12), (8, 6))
FEWEST_LOOKING = 400
UNFOLDINGS = (1, 2, 2, 1, 1, 1)  # how many rings of vertices around each fold are relaxed, in each round
RELAXING_SWEEPS = 2
NORMAL_SWEEPS = 10
FACING = 0.1  # the least cosine between a vertex's normal and that of the triangle it lands on
FOLDED = -0.3  # the cosine between neighbouring triangles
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
    normals, rings = vertex_normals(template), rings_of(template)
    diffusion, creases = Diffusion(rings), _Creases(template, rings.face_pairs)
    ground = _Ground(target, SLACK * np.sqrt(2 * template.area / len(template.faces)))
    points = np.array(template.vertices)
    for sweeps, stride in STEPS:
        looking = slice(None, None, min(stride, 1 + len(points) // FEWEST_LOOKING))
        gaps, weights = np.zeros_like(points), np.zeros(len(points))
        feet, weights[looking] = ground.under(points[looking].copy(), normals[looking].copy())
        gaps[looking] = feet - points[looking]
        points += diffusion.mean(gaps, weights, sweeps)
    feet, covered = ground.under(points, normals)
    np.copyto(points, feet, where=covered[:, None])
    # What is still folded is pulled taut, with its normals, and laid down again.
    for width in UNFOLDINGS:
        rows = creases.folded_in(points)
        for _ in range(width):
            rows = diffusion.around(rows)
        if not len(rows):
            break
        diffusion.relax(points, rows, RELAXING_SWEEPS * width**2)
        diffusion.relax(normals, rows, NORMAL_SWEEPS)
        normals[rows] /= np.maximum(np.linalg.norm(normals[rows], axis=1, keepdims=True), 1e-9)
        feet, covered[rows] = ground.under(points[rows], normals[rows])
        points[rows] = np.where(covered[rows, None], feet, points[rows])
    back = np.argsort(order)
    return Projection(points[back], covered[back], np.linalg.norm(points[back] - warped.vertices, axis=1))


class _Creases:
    """The pairs of neighbouring faces that meet smoothly in the template, and so should stay that way."""

    def __init__(self, template: Surface, pairs: Ints) -> None:
        self._faces, self._pairs = template.faces, pairs[~_opposed(np.array(template.vertices), template.faces, pairs)]

    def folded_in(self, points: Floats) -> Ints:
        """The vertices of the pairs that now face apart."""
        return self._faces[self._pairs[np.flatnonzero(_opposed(points, self._faces, self._pairs))]].ravel()


@serial
def _opposed(points: Floats, faces: Ints, pairs: Ints) -> NDArray[np.bool_]:
    normals, opposed = np.empty((len(faces), 3)), np.empty(len(pairs), np.bool_)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        x, y, z = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]
        u, v, w = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1], points[c, 2] - points[a, 2]
        x, y, z = y * w - z * v, z * u - x * w, x * v - y * u
        scale = 1 / np.sqrt(max(x * x + y * y + z * z, 1e-100))
        normals[face, 0], normals[face, 1], normals[face, 2] = x * scale, y * scale, z * scale
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        cosine = normals[a, 0] * normals[b, 0] + normals[a, 1] * normals[b, 1] + normals[a, 2] * normals[b, 2]
        opposed[pair] = cosine < FOLDED
    return opposed


class _Ground:
    """The target, and where it ends."""

    def __init__(self, surface: Surface, slack: float) -> None:
        self._surface, self._slack, self._triangles = surface, slack, Triangles(surface)
        self._on_rim = np.zeros(len(surface.vertices), dtype=bool)
        self._on_rim[rings_of(surface).rim] = True
        self._by_rim: NDArray[np.bool_] = np.logical_or.reduce(self._on_rim[surface.faces.T])

    def under(self, points: Floats, normals: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        """Each point's foot, and whether the point lies over the surface."""
        feet = self._triangles.feet(points, normals, FACING)
        return feet.points, (feet.faces >= 0) & ~self._beyond_rim(points, feet)

    def _beyond_rim(self, points: Floats, feet: Feet) -> NDArray[np.bool_]:
        near, beyond = np.flatnonzero(self._by_rim[feet.faces]), np.zeros(len(points), dtype=bool)
        corners = self._surface.faces[feet.faces[near]]
        on_rim = (feet.weights[near] * ~self._on_rim[corners]).sum(axis=1) < 1e-9
        a, b, c = self._surface.vertices[corners.T]
        normals = np.cross(b - a, c - a)
        sideways = np.linalg.norm(np.cross(points[near] - feet.points[near], normals), axis=1)
        beyond[near] = on_rim & (sideways > self._slack * np.linalg.norm(normals, axis=1))
        return beyond
