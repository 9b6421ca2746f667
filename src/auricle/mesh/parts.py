"""The connected pieces of a surface, and how large a surface is."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from auricle.core import Floats, Ints, Surface
from auricle.mesh.topology import boundary_edges, face_neighbours


def component_labels(node_count: int, links: Ints) -> Ints:
    """For each node of the graph with these (k, 2) links, the number of its connected component."""
    graph = coo_array((np.ones(len(links)), (links[:, 0], links[:, 1])), shape=(node_count, node_count))
    return connected_components(graph, directed=False)[1]


def part_labels(faces: Ints) -> Ints:
    """For each face, the number of its part, from 0. Faces that share a vertex are in one part."""
    # A node for each vertex, then one for each face: the faces are this graph's rows already, and need no sorting.
    count = int(faces.max()) + 1
    starts = np.concatenate([np.zeros(count, np.int32), np.arange(0, faces.size + 1, 3, dtype=np.int32)])
    graph = csr_array((np.ones(faces.size), faces.astype(np.int32).ravel(), starts), shape=(count + len(faces),) * 2)
    labels = connected_components(graph, directed=False)[1][count:]
    return np.cumsum(np.bincount(labels) > 0)[labels] - 1


def largest_sheet(surface: Surface) -> Surface:
    """The largest set of faces that are joined by their edges."""
    sheets = component_labels(len(surface.faces), face_neighbours(surface.faces))
    return surface.subset(sheets == np.bincount(sheets, surface.face_areas).argmax())


def hole_count(faces: Ints) -> int:
    """The number of boundaries, not counting one rim for each open part. Boundaries that touch count once."""
    edges = boundary_edges(faces)
    boundaries = component_labels(faces.max() + 1, edges)[edges[:, 0]]
    open_parts = part_labels(faces)[np.isin(faces, edges).any(axis=1)]
    return len(np.unique(boundaries)) - len(np.unique(open_parts))


def extents(shape: Surface | Floats) -> Floats:
    """The sides of the box along the principal axes of area, longest first. Unlike x, y and z, these turn with it.

    The (n, 3) points of a cloud count equally.
    """
    if isinstance(shape, Surface):
        points, centres, weights = shape.vertices, shape.face_centres, shape.face_areas
    else:
        points, centres, weights = shape, shape, np.ones(len(shape))
    centroid = weights @ centres / weights.sum()
    offsets = np.ascontiguousarray(centres.T) - centroid[:, None]
    axes = np.linalg.eigh((offsets * weights) @ offsets.T).eigenvectors
    return np.sort(np.ptp(axes.T @ points.T, axis=1))[::-1]


def diagonal(shape: Surface | Floats) -> float:
    """The diagonal of the box of `extents`."""
    return float(np.linalg.norm(extents(shape)))
