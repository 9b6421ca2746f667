"""A copy of a surface with few enough vertices to store dozens of times in a page."""

import numpy as np
from scipy.sparse import csr_array

from auricle.align.cells import oriented
from auricle.core import Floats, Ints, Surface, Transform
from auricle.impressions.summary import ShownScan
from auricle.kernels.spread import spread
from auricle.mesh.measures import vertex_normals
from auricle.mesh.topology import boundary_edges

AREA_PER_VERTEX = 1.7  # in squared spacings, as farthest-point sampling leaves them
SCAN_VERTICES, CLOUD_POINTS = 2500, 6000


def shown_scan(scan_id: str, reason: str, shape: Surface | Floats, transform: Transform | None = None) -> ShownScan:
    """A whole mesh or cloud, in mm, as a survey's summary keeps it. `transform` leads to the reference, if known."""
    if isinstance(shape, Surface):
        light = lightened(transform.apply(shape) if transform else shape, SCAN_VERTICES)
        return ShownScan(scan_id, reason, transform is not None, light.vertices, light.faces)
    points = np.random.default_rng(0).permutation(shape)[:CLOUD_POINTS]
    return ShownScan(scan_id, reason, transform is not None, transform.apply(points) if transform else points, None)


def lightened(surface: Surface, vertex_count: int) -> Surface:
    return lightening(surface, vertex_count)[0]


def lightening(surface: Surface, vertex_count: int) -> tuple[Surface, csr_array]:
    """Merge vertices into about this many even clusters. Unlike edge collapse, that takes any mesh.

    The matrix averages values at the surface's vertices onto those of the light copy.
    """
    used, faces = np.unique(surface.faces[surface.face_areas > 0], return_inverse=True)
    solid = Surface(surface.vertices[used], faces.reshape(-1, 3))
    cluster: Ints = np.arange(len(used))
    if len(used) > vertex_count:
        spacing = np.sqrt(solid.area / vertex_count / AREA_PER_VERTEX)
        _, cluster = spread(oriented(solid.vertices, vertex_normals(solid), spacing), spacing)
    weights = np.ones(len(cluster))
    weights[boundary_edges(solid.faces)] = 1e6  # a cluster at the rim stays on it, or the rim would be ragged
    weights /= np.bincount(cluster, weights)[cluster]
    merged = cluster[solid.faces]
    kept, faces = np.unique(merged[(merged != np.roll(merged, 1, axis=1)).all(axis=1)], return_inverse=True)
    mixing = csr_array((weights, (cluster, used)), shape=(cluster.max() + 1, len(surface.vertices)))[kept]
    return Surface(mixing @ surface.vertices, faces.reshape(-1, 3)), mixing
