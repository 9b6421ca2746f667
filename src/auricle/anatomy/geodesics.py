"""Shortest paths over a surface."""

import igl
import numpy as np
from scipy.sparse import bsr_array, coo_array, diags_array, eye_array, kron
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import spsolve

from auricle.anatomy.polyline import Polyline
from auricle.core import Floats, InputError, Surface
from auricle.mesh.places import nearest
from auricle.mesh.topology import half_edges

LEAST_POINTS = 48
REACH = 1.4  # of the path along edges: faces on no path this short are left out of the search
MOST_STEPS = 200
LEAST_STRIDE = 0.02  # of the first
LEAST_GAIN = 1e-5  # of the length: after a step that gains less, strides shorten
STIFFNESS = 1e3  # of a point against leaving its face's plane


def geodesic(surface: Surface, start: Floats, end: Floats) -> Polyline:
    """The shortest path along edges between the places nearest to two points, then pulled taut across the faces."""
    _, faces, ends = nearest(np.array([start, end]), surface)
    if np.array_equal(*ends):
        raise InputError("they lie at one place on the surface")
    if faces[0] == faces[1]:
        return Polyline.of(ends)
    count = len(surface.vertices)
    points = np.vstack([surface.vertices, ends])
    links = np.column_stack([np.repeat([count, count + 1], 3), surface.faces[faces].ravel()])
    tail, head = np.vstack([half_edges(surface.faces), links]).T
    tail, head = np.divmod(np.unique(tail * len(points) + head), len(points))
    lengths = np.linalg.norm(points[tail] - points[head], axis=1) + np.finfo(float).tiny  # zero would be no edge
    graph = coo_array((lengths, (tail, head)), shape=(len(points),) * 2)
    distances, previous = dijkstra(graph, directed=False, indices=[count, count + 1], return_predecessors=True)
    if np.isinf(distances[0, -1]):
        raise InputError("they lie on parts of the surface that are not joined")
    route = [count]
    while route[-1] != count + 1:
        route.append(previous[1, route[-1]])
    near = (distances.sum(axis=0) <= REACH * distances[0, -1])[surface.faces].any(axis=1)
    return _taut(Polyline.of(points[route]), surface.subset(near))


def _taut(path: Polyline, surface: Surface) -> Polyline:
    """Each step straightens the path within its faces' planes, by at most one edge, so that none jumps a thin wall."""
    vertices, faces, tree = np.array(surface.vertices), np.array(surface.faces), igl.AABB()
    tree.init(vertices, faces)
    count = max(LEAST_POINTS, 4 * len(path.points))
    springs = kron(diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(count - 2,) * 2), eye_array(3))
    longest = stride = float(np.median(np.diff(path.places)))
    for _ in range(MOST_STEPS):
        points = path.evenly(count)
        _, under, points[1:-1] = tree.squared_distance(vertices, faces, points[1:-1])
        normals = surface.face_normals[under]
        planes = bsr_array((normals[:, :, None] * normals[:, None], np.arange(count - 2), np.arange(count - 1)))
        moves = spsolve((springs + STIFFNESS * planes).tocsc(), np.diff(points, 2, axis=0).ravel()).reshape(-1, 3)
        moves *= stride / max(stride, np.linalg.norm(moves, axis=1).max())
        points[1:-1] = tree.squared_distance(vertices, faces, points[1:-1] + moves)[2]
        before, path = path, Polyline.of(points)
        if path.length > (1 - LEAST_GAIN) * before.length:
            stride *= 0.7
        if stride < LEAST_STRIDE * longest:
            break
    return path
