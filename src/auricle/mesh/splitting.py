"""Splitting edges, which changes the triangles and leaves the shape as it is."""

from collections.abc import Callable

import numpy as np

from auricle.core import Floats, Ints, Surface
from auricle.mesh.places import faces_around
from auricle.mesh.topology import half_edges, twin_half_edges

Sizes = Callable[[Floats], Floats]  # an edge length for each of (n, 3) points
SNAP = 0.3  # of an edge: a cut nearer than this to a vertex would leave a sliver


def edge_lengths(surface: Surface) -> Floats:
    """(m, 3): each face's edges, in the order of `half_edges`."""
    corners = surface.vertices[surface.faces]
    return np.linalg.norm(corners[:, [1, 2, 0]] - corners, axis=2)


def bisected(surface: Surface, longest: Sizes) -> Surface:
    """Halve edges, the longest first, until none is longer than is allowed at its middle. A rim stays as it is."""
    unsettled = np.arange(len(surface.faces))  # a face with no long edge never changes, and is not looked at again
    while True:
        faces = surface.faces[unsettled]
        twins = twin_half_edges(faces)
        start, end = surface.vertices[half_edges(faces)[twins[:, 0]].T]
        middles, lengths = (start + end) / 2, np.linalg.norm(end - start, axis=1)
        long = np.flatnonzero(lengths > longest(middles))
        if len(long) == 0:
            return surface
        long = long[np.argsort(-lengths[long], kind="stable")]
        face, corner = np.divmod(twins[long], 3)
        finer = _split(surface, 3 * unsettled[face] + corner, middles[long])
        unsettled = np.append(unsettled[np.unique(face)], np.arange(len(surface.faces), len(finer.faces)))
        surface = finer


def with_disc(surface: Surface, centre: Floats, radius: float) -> tuple[Surface, Ints]:
    """The surface with edges along the circle about one of its points, and the faces within that circle."""
    surface = bisected(
        surface, lambda points: np.maximum(0.8 * radius, np.linalg.norm(points - centre, axis=1) - radius)
    )
    on_circle = np.zeros(len(surface.vertices), dtype=bool)
    vertices = np.array(surface.vertices)
    _, ends, shares, cuts = _crossings(surface, centre, radius, on_circle)
    for edge in np.argsort(np.minimum(shares, 1 - shares)):
        if min(shares[edge], 1 - shares[edge]) < SNAP and not on_circle[ends[edge]].any():
            moved = ends[edge, round(shares[edge])]
            vertices[moved], on_circle[moved] = cuts[edge], True
    surface = surface.with_vertices(vertices)
    while True:
        twins, _, _, cuts = _crossings(surface, centre, radius, on_circle)
        if len(twins) == 0:
            break
        surface = _split(surface, twins, cuts)
        on_circle = np.pad(on_circle, (0, len(surface.vertices) - len(on_circle)), constant_values=True)
    inside = on_circle | (np.linalg.norm(surface.vertices - centre, axis=1) < radius)
    close = faces_around(surface, centre, radius)
    return surface, close[inside[surface.faces[close]].all(axis=1)]


def _crossings(
    surface: Surface, centre: Floats, radius: float, on_circle: np.ndarray
) -> tuple[Ints, Ints, Floats, Floats]:
    """The edges that cross the sphere: their half-edges, their ends (the inner first), how far along, and where."""
    twins = twin_half_edges(surface.faces)
    ends = half_edges(surface.faces)[twins[:, 0]]
    inside = (np.linalg.norm(surface.vertices - centre, axis=1) < radius)[ends]
    crossing = (inside[:, 0] != inside[:, 1]) & ~on_circle[ends].any(axis=1)
    ends = np.where(inside[:, :1], ends, ends[:, ::-1])[crossing]
    start, end = surface.vertices[ends.T] - centre
    step = end - start
    a, b, c = (step * step).sum(axis=1), (start * step).sum(axis=1), (start * start).sum(axis=1) - radius**2
    shares = (np.sqrt(b * b - a * c) - b) / a
    return twins[crossing], ends, shares, centre + start + shares[:, None] * step


def _split(surface: Surface, twins: Ints, points: Floats) -> Surface:
    """Put a new vertex on each edge that comes first in both of its faces."""
    ranks = np.arange(len(twins))
    first = np.full(len(surface.faces), len(twins))
    np.minimum.at(first, twins // 3, ranks[:, None])
    chosen = (first[twins // 3] == ranks[:, None]).all(axis=1)
    face, corner = np.divmod(twins[chosen].ravel(), 3)
    new = np.repeat(len(surface.vertices) + np.arange(chosen.sum()), 2)
    faces, added = np.array(surface.faces), surface.faces[face]
    faces[face, (corner + 1) % 3] = new
    added[np.arange(len(face)), corner] = new
    return Surface(np.vstack([surface.vertices, points[chosen]]), np.vstack([faces, added]))
