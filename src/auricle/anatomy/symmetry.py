"""A head's plane of symmetry, which leads from one ear to the other."""

import igl
import numpy as np
from scipy.optimize import approx_fprime, least_squares

from auricle.anatomy.pinnae import REACH
from auricle.core import Floats, InputError, Surface, Transform
from auricle.mesh.measures import sample_faces

HALF_WIDTH = 68.0  # mm, a first guess


def find_symmetry(head: Surface, ear: Transform) -> Transform:
    """The reflection that best lays the head above the jaw on itself, starting from one ear's pose."""
    front, out, up = ear.linear.T / ear.scale
    centre = ear.shift - HALF_WIDTH * out
    points, areas, _ = sample_faces(head, 10.0)
    offsets = points - centre
    kept = (np.linalg.norm(offsets, axis=1) < 170) & (offsets @ up > -60) & (np.abs(offsets @ out) < REACH)
    if not kept.any():
        raise InputError("an ear was found, but no head around it")
    points = np.random.default_rng(0).choice(points[kept], 600, p=areas[kept] / areas[kept].sum())

    vertices, all_faces, tree = np.array(head.vertices), np.array(head.faces), igl.AABB()
    tree.init(vertices, all_faces)

    def reflection(plane: Floats) -> Transform:
        normal = out + (plane[0] * front + plane[1] * up) / 100
        normal /= np.linalg.norm(normal)
        return Transform.of(np.eye(3) - 2 * np.outer(normal, normal), 2 * (centre @ normal + plane[2]) * normal)

    def gaps(plane: Floats) -> Floats:
        mirrored = reflection(plane).apply(points)
        _, faces, feet = tree.squared_distance(vertices, all_faces, mirrored)
        return np.einsum("nd,nd->n", mirrored - feet, head.face_normals[faces])

    def slopes(plane: Floats) -> Floats:
        return approx_fprime(plane, gaps, 0.3)  # a tiny step would measure the jumps from face to face

    return reflection(least_squares(gaps, (5.0, 0.0, 0.0), slopes, loss="soft_l1", ftol=1e-3).x)
