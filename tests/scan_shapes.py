"""Small surfaces for the tests of reading and cleaning."""

import numpy as np
from scipy.spatial import Delaunay

from auricle.core import Surface

CUBE_CORNERS = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)], dtype=float)
CUBE_QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


def cube(side=30.0, shift=0.0):
    return Surface(CUBE_CORNERS * side + shift, CUBE_QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def crown(count=15, pit=10.0):
    """An open cap, 60 by 40 mm and facing +z, with a pit in its top."""
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, count)] * 2, indexing="ij"))
    z = 15 * (1 - x**4) * (1 - y**4) - pit * np.exp(-8 * (x**2 + y**2))
    corner = np.arange(count**2).reshape(count, count)[:-1, :-1].reshape(-1, 1)
    faces = corner + np.array([0, count, count + 1, 0, count + 1, 1])
    return Surface(np.column_stack([30 * x, 20 * y, z]), faces.reshape(-1, 3))


def molar(seed, edge=0.35):
    """A made-up crown, 8 to 12 mm wide and open at its neck, with five cusps of different heights and a pit."""
    rng, count, on_rim = np.random.default_rng(seed), int(150 / edge**2), int(30 / edge)
    radii = np.append(np.sqrt(np.arange(count) / count) * (1 - edge / 12), np.ones(on_rim))
    turns = np.pi * np.append((1 + 5**0.5) * np.arange(count), 2 * np.arange(on_rim) / on_rim)
    around = np.column_stack([np.cos(turns), np.sin(turns)])
    girth = np.sin(1.9 * radii) ** 0.8 * (around**4).sum(axis=1) ** (-radii / 6)
    across, disc = girth[:, None] * around * [1, rng.uniform(0.8, 0.95)], radii[:, None] * around
    z = 0.9 * np.tanh(1.8 * np.cos(1.9 * radii)) * rng.uniform(0.85, 1.1) + 0.06 * radii**4 * np.cos(2 * turns)
    cusps = [[30, 22, 34], [27, -25, 20], [-20, 27, 24], [-15, -27, 16], [-40, 0, 12], [0, 0, -15]]
    for *place, height in rng.normal(cusps, [2.5, 2.5, 4]) / 100:
        z += height * np.exp(-((disc - place) ** 2).sum(axis=1) / 0.15**2)
    return Surface(np.column_stack([across, z]) * rng.uniform(4, 6), Delaunay(disc).simplices)


def joined(*surfaces):
    starts = np.cumsum([0, *(len(surface.vertices) for surface in surfaces)])
    faces = [surface.faces + start for surface, start in zip(surfaces, starts, strict=False)]
    return Surface(np.vstack([surface.vertices for surface in surfaces]), np.vstack(faces))


def assert_same(found, expected, tolerance=0.0):
    np.testing.assert_array_equal(found.faces, expected.faces)
    np.testing.assert_allclose(found.vertices, expected.vertices, rtol=0, atol=tolerance)


def assert_same_triangles(found, expected, tolerance=1e-5):
    """The same corners face by face, whatever their numbers."""
    np.testing.assert_allclose(found.vertices[found.faces], expected.vertices[expected.faces], rtol=0, atol=tolerance)
