"""Made-up shapes whose integrals are known."""

import numpy as np
import trimesh

from auricle.core import Outline, Surface


def circle(radius, centre=(0, 0), count=720):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return Outline(centre + np.column_stack([np.cos(angles), np.sin(angles)]) * radius)


def ellipsoid(radii, centre=(0, 0, 0), subdivisions=3):
    mesh = trimesh.creation.icosphere(subdivisions)
    return Surface(centre + mesh.vertices * radii, mesh.faces)


def box(half_sides, centre=(0, 0, 0), subdivisions=0):
    mesh = trimesh.creation.box((2, 2, 2))
    for _ in range(subdivisions):
        mesh = mesh.subdivide()
    return Surface(centre + mesh.vertices * half_sides, mesh.faces)


def banana(bend=1.0, length=14.0, taper=0.3, subdivisions=3):
    """It has no symmetry."""
    ball = ellipsoid(1, subdivisions=subdivisions)
    x, y, z = ball.vertices.T
    girth = 1 + taper * x
    return ball.with_vertices(np.column_stack([length * x, 6 * (girth * y + bend * x**2), 4 * girth * z + 3 * x**3]))
