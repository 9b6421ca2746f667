"""Normals, rims and quadrature points of a surface."""

import numpy as np

from auricle.core import Floats, Ints, Surface
from auricle.mesh.parts import component_labels
from auricle.mesh.topology import boundary_edges, face_neighbours


def vertex_normals(surface: Surface) -> Floats:
    """Unit normals, averaged over the faces by area; zero at an unused vertex."""
    corners = surface.faces.ravel()
    sums = np.column_stack(
        [np.bincount(corners, np.repeat(axis, 3), len(surface.vertices)) for axis in surface.area_vectors.T]
    )
    return sums / np.maximum(np.linalg.norm(sums, axis=1), np.finfo(float).tiny)[:, None]


def vertex_areas(surface: Surface) -> Floats:
    """A third of the area of each vertex's faces."""
    return np.bincount(surface.faces.ravel(), np.repeat(surface.face_areas, 3), len(surface.vertices)) / 3


def sample_faces(surface: Surface, longest: float) -> tuple[Floats, Floats, Ints]:
    """Centres, areas and faces of pieces of the surface, halved until no edge is over `longest`."""
    face = np.flatnonzero(surface.face_areas > 0)
    # As (axis, corner, face), NumPy's loops run along the faces.
    corners, areas = surface.vertices.T.take(surface.faces[face].T, axis=1), surface.face_areas[face]
    pieces = []
    while len(face):
        squared = np.square(corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]]).sum(axis=0)
        large = squared.max(axis=0) > longest**2
        small, rows = np.flatnonzero(~large), np.flatnonzero(large)
        pieces.append((corners.sum(axis=1).take(small, axis=1).T / 3, areas[small], face[small]))
        apex = squared.take(rows, axis=1).argmax(axis=0)
        a, b, c = (corners.reshape(3, -1).take((apex + turn) % 3 * len(face) + rows, axis=1) for turn in range(3))
        middle = (b + c) / 2
        corners = np.concatenate([a, a, b, middle, middle, c], axis=1).reshape(3, 3, -1)
        areas, face = np.tile(areas[rows] / 2, 2), np.tile(face[rows], 2)
    centres, areas, face = (np.concatenate(part) for part in zip(*pieces, strict=True))
    return centres, areas, face


def sample_rims(surface: Surface, longest: float, pinhole: float) -> tuple[Floats, Floats]:
    """Points at most `longest` apart along the rims, with normals. Holes shorter round than `pinhole` are left out."""
    edges = boundary_edges(surface.faces)
    lengths = np.linalg.norm(surface.vertices[edges[:, 0]] - surface.vertices[edges[:, 1]], axis=1)
    loop = component_labels(len(surface.vertices), edges)[edges[:, 0]]
    counts = np.ceil(lengths / longest).astype(int) * (np.bincount(loop, lengths)[loop] >= pinhole)
    edge = np.repeat(np.arange(len(edges)), counts)
    along = ((np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge] + 0.5) / counts[edge])[:, None]
    tail, head = edges[edge].T
    normals = vertex_normals(surface)
    return (
        surface.vertices[tail] + along * (surface.vertices[head] - surface.vertices[tail]),
        normals[tail] + along * (normals[head] - normals[tail]),
    )


def fold_count(before: Surface, after: Surface) -> int:
    """How many edges were smooth `before` and have their two triangles folded onto each other `after`."""
    first, second = face_neighbours(before.faces).T
    was, now = (
        np.einsum("nd,nd->n", shape.face_normals[first], shape.face_normals[second]) for shape in (before, after)
    )
    return int(np.count_nonzero((was > 0) & (now < -0.5)))
