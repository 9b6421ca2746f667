"""Finding the holes of a surface, and the triangles that close them."""

import igl
import numpy as np

from auricle.core import Floats, Ints, Surface
from auricle.kernels.compiled import cached
from auricle.mesh.topology import boundary_edges, half_edges

MOST_RIM_VERTICES = 1500  # the work grows as the cube
EVENNESS = 0.05  # how much short edges count beside a small area


def rims(faces: Ints) -> list[Ints]:
    """Each hole's vertices, in the order of the faces that would close it. No two rims may touch."""
    following = {head: tail for tail, head in boundary_edges(faces).tolist()}
    loops = []
    while following:
        loop = [next(iter(following))]
        while (vertex := following.pop(loop[-1])) != loop[0]:
            loop.append(vertex)
        loops.append(np.array(loop))
    return loops


def closed(surface: Surface, loops: list[Ints]) -> Surface:
    """The surface with these holes spanned by triangles about as large as those at their rims."""
    vertices, faces = [surface.vertices], [surface.faces]
    count = len(surface.vertices)
    edges = half_edges(surface.faces)
    edges = edges[np.isin(edges, np.concatenate(loops)).all(axis=1)]
    for loop in loops:
        # An edge that the surface has already would get four faces.
        joined = np.zeros((len(loop), len(loop)), dtype=bool)
        order = np.argsort(loop)
        tails, heads = order[np.searchsorted(loop[order], edges[np.isin(edges, loop).all(axis=1)])].T
        joined[tails, heads] = joined[heads, tails] = True
        points = surface.vertices[loop]
        cap = _filled_in(Surface(points, _triangles(_best_apexes(points, joined))), len(loop))
        numbers = np.concatenate([loop, count + np.arange(len(cap.vertices) - len(loop))])
        vertices.append(cap.vertices[len(loop) :])
        faces.append(numbers[cap.faces])
        count += len(vertices[-1])
    return Surface(np.vstack(vertices), np.vstack(faces))


@cached()
def _best_apexes(points: Floats, joined: np.ndarray) -> Ints:
    """For each chord (i, j) of a polygon, the third corner of its triangle in the least triangulation from i to j."""
    count = len(points)
    squared = np.zeros((count, count))
    for i in range(count):
        for j in range(count):
            for axis in range(3):
                squared[i, j] += (points[i, axis] - points[j, axis]) ** 2
    costs, apexes = np.zeros((count, count)), np.zeros((count, count), np.int64)
    for span in range(2, count):
        for i in range(count - span):
            j, least = i + span, np.inf
            for k in range(i + 1, j):
                a, b, c = squared[i, j], squared[i, k], squared[j, k]
                area = np.sqrt(max(4 * a * b - (a + b - c) ** 2, 0.0)) / 4
                cost = costs[i, k] + costs[j, k] + area + (a + b + c) * (EVENNESS if area > 0.004 * (a + b + c) else 1)
                if cost < least:
                    least, apexes[i, j] = cost, k
            costs[i, j] = costs[j, i] = least + (1e9 if joined[i, j] and span < count - 1 else 0)
    return apexes


def _triangles(apexes: Ints) -> Ints:
    faces, chords = [], [(0, len(apexes) - 1)]
    while chords:
        i, j = chords.pop()
        if j - i > 1:
            k = apexes[i, j]
            faces.append((i, k, j))
            chords += [(i, k), (k, j)]
    return np.array(faces)


def _filled_in(cap: Surface, rim_count: int) -> Surface:
    """Add vertices in the middles of large triangles, and flip edges to keep them shapely (Liepa, 2003)."""
    rim = cap.vertices[:rim_count]
    edge = np.linalg.norm(rim - np.roll(rim, 1, axis=0), axis=1).mean()
    while (large := cap.face_areas > 2 * edge**2).any():
        middles = np.repeat(len(cap.vertices) + np.arange(large.sum()), 3)
        vertices = np.vstack([cap.vertices, cap.face_centres[large]])
        faces = np.vstack([cap.faces[~large], np.column_stack([half_edges(cap.faces[large]), middles])])
        cap = Surface(vertices, igl.intrinsic_delaunay_triangulation(igl.edge_lengths(vertices, faces), faces)[1])
    return cap
