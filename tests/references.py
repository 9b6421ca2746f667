"""Plain formulas and exact shapes, to check the numerical code against. They share no code with it."""

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from auricle.core import Surface

KERNELS = ["cauchy", "gaussian"]


def kernel_matrix(first, second, name="cauchy", width=1.0):
    squared = cdist(first, second, "sqeuclidean") / width**2
    return np.exp(-squared) if name == "gaussian" else 1 / (1 + squared)


def kernel_pull(first, second, strengths, name="cauchy", width=1.0):
    """The gradient of Σ strengthsᵢⱼ k(firstᵢ, secondⱼ) in `first`."""
    slopes = strengths * kernel_matrix(first, second, name, width) ** (1 if name == "gaussian" else 2)
    return -2 / width**2 * np.einsum("ij,ijd->id", slopes, first[:, None] - second)


def assert_gradient(function, point, gradient, step=1e-5, tolerance=1e-6):
    """Central differences along the gradient and random directions; `tolerance` is a share of a typical slope."""
    assert gradient.shape == point.shape
    typical = np.linalg.norm(gradient) / np.sqrt(gradient.size)
    assert typical > 0
    for direction in [gradient, *np.random.default_rng(0).normal(size=(3, *point.shape))]:
        direction = direction / np.linalg.norm(direction)
        slope = (function(point + step * direction) - function(point - step * direction)) / (2 * step)
        np.testing.assert_allclose(np.vdot(gradient, direction), slope, rtol=tolerance, atol=tolerance * typical)


def sphere(radius=20.0, count=2000):
    steps = np.arange(count) + 0.5
    height, angle = 1 - 2 * steps / count, np.pi * (1 + np.sqrt(5)) * steps
    points = np.column_stack([np.sqrt(1 - height**2) * np.cos(angle), np.sqrt(1 - height**2) * np.sin(angle), height])
    faces = ConvexHull(points).simplices
    return Surface(radius * points, np.where(np.linalg.det(points[faces])[:, None] > 0, faces, faces[:, ::-1]))


def plate(side=40.0, count=21):
    """A square about the origin that faces +z, with `count` vertices along each side."""
    x, y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-side / 2, side / 2, count)] * 2, indexing="ij"))
    corner = np.arange(count**2).reshape(count, count)[:-1, :-1].reshape(-1, 1)
    faces = corner + np.array([0, count, count + 1, 0, count + 1, 1])
    return Surface(np.column_stack([x, y, 0 * x]), faces.reshape(-1, 3))
