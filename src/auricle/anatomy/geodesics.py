"""Shortest paths over a surface."""

import igl
import numpy as np
from scipy.linalg import solveh_banded
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from auricle.anatomy.polyline import Polyline
from auricle.core import Floats, InputError, Ints, Surface
from auricle.mesh.topology import half_edges

LEAST_POINTS = 48
REACH = 1.4  # of the path along edges: faces on no path this short are left out of the search
MOST_STEPS = 200
LEAST_STRIDE = 0.02  # of the first
LEAST_GAIN = 1e-5  # of the length: after a step that gains less, strides shorten
STIFFNESS = 1e3  # of a point against leaving its face's plane


class Geodesics:
    """A surface, made ready for any number of paths."""

    def __init__(self, surface: Surface) -> None:
        self._surface, self._search = surface, _Search(surface)
        tail, head = half_edges(surface.faces).T
        graph = csr_array((np.ones(len(tail), bool), (tail, head)), shape=(len(surface.vertices),) * 2)
        self._edges = np.column_stack((graph + graph.T).nonzero())
        self._lengths = np.linalg.norm(np.subtract(*surface.vertices[self._edges.T]), axis=1)

    def points_between(self, start: Floats, end: Floats, count: int) -> Floats:
        """Evenly along the shortest path between the places nearest to two points, without its ends."""
        return self._search.nearest(self._path(start, end).evenly(count + 2)[1:-1])[1]

    def _path(self, start: Floats, end: Floats) -> Polyline:
        """Along edges, then pulled taut across the faces."""
        surface, (faces, ends) = self._surface, self._search.nearest(np.array([start, end]))
        if np.array_equal(*ends):
            raise InputError("they lie at one place on the surface")
        if faces[0] == faces[1]:
            return Polyline.of(ends)
        count = len(surface.vertices)
        points = np.vstack([surface.vertices, ends])
        links = np.column_stack([np.repeat([count, count + 1], 3), surface.faces[faces].ravel()])
        lengths = np.append(self._lengths, np.linalg.norm(np.subtract(*points[links.T]), axis=1))
        lengths += np.finfo(float).tiny  # zero would be no edge
        graph = csr_array((lengths, tuple(np.vstack([self._edges, links]).T)), shape=(len(points),) * 2)
        distances, previous = dijkstra(graph, indices=[count, count + 1], return_predecessors=True)
        last = links[3:, 1]
        totals = distances[0, last] + lengths[-3:]
        if np.isinf(totals.min()):
            raise InputError("they lie on parts of the surface that are not joined")
        route = [count + 1, last[totals.argmin()]]
        while route[-1] != count:
            route.append(previous[0, route[-1]])
        near = (distances.sum(axis=0) <= REACH * totals.min())[surface.faces].any(axis=1)
        return _taut(Polyline.of(points[route[::-1]]), surface.subset(near))


class _Search:
    def __init__(self, surface: Surface) -> None:
        self._mesh, self._tree = (np.array(surface.vertices), np.array(surface.faces)), igl.AABB()
        self._tree.init(*self._mesh)

    def nearest(self, points: Floats) -> tuple[Ints, Floats]:
        """The nearest faces, and their nearest points."""
        return self._tree.squared_distance(*self._mesh, np.array(points))[1:]


def _taut(path: Polyline, surface: Surface) -> Polyline:
    """Each step straightens the path within its faces' planes, by at most one edge, so that none jumps a thin wall."""
    search, count = _Search(surface), max(LEAST_POINTS, 4 * len(path.points))
    longest = stride = float(np.median(np.diff(path.places)))
    for _ in range(MOST_STEPS):
        points = path.evenly(count)
        under, points[1:-1] = search.nearest(points[1:-1])
        moves = _straightening(points, surface.face_normals[under])
        moves *= stride / max(stride, np.linalg.norm(moves, axis=1).max())
        points[1:-1] = search.nearest(points[1:-1] + moves)[1]
        before, path = path, Polyline.of(points)
        if path.length > (1 - LEAST_GAIN) * before.length:
            stride *= 0.7
        if stride < LEAST_STRIDE * longest:
            break
    return path


def _straightening(points: Floats, normals: Floats) -> Floats:
    """The moves of the inner points at which springs between neighbours balance stiff ones along the normals."""
    bands = np.zeros((4, len(normals), 3))  # the diagonal, and the three below it
    for below in range(3):
        bands[below, :, : 3 - below] = STIFFNESS * normals[:, below:] * normals[:, : 3 - below]
    bands[0] += 2
    bands[3] = -1
    return solveh_banded(bands.reshape(4, -1), np.diff(points, 2, axis=0).ravel(), lower=True).reshape(-1, 3)
