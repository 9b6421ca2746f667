"""A surface made ready to be laid on scans: the ways in which it may bend, and how readily."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist

from auricle.core import Floats, Ints, Surface
from auricle.kernels.spread import spread
from auricle.mesh.measures import vertex_areas, vertex_normals
from auricle.mesh.topology import boundary_edges, half_edges

RIGID = 6
MODES = 90
# How two ears differ, as Gaussian covariances: the width and the standard deviation of each, in mm.
BENDS = ((18.0, 1.6), (9.0, 0.9), (4.5, 0.4))
SIZE_SPREAD = 0.07


@dataclass(frozen=True, eq=False)
class Mould:
    """`motions` (V, 3, RIGID + MODES) move the vertices: three turns about their mean, three shifts, then the modes
    of bending, largest first and each one standard deviation long. Any run from the start of `order` is an even
    sample of the vertices. `scan_centre` is where the centre of a whole scan usually lies.
    """

    surface: Surface
    motions: Floats
    order: Ints
    scan_centre: Floats

    @cached_property
    def normals(self) -> Floats:
        return vertex_normals(self.surface)

    @cached_property
    def areas(self) -> Floats:
        return vertex_areas(self.surface)

    @cached_property
    def edges(self) -> Ints:
        """Every edge, once in each direction."""
        rims = boundary_edges(self.surface.faces)
        return np.vstack([half_edges(self.surface.faces), rims[:, ::-1]])

    @cached_property
    def on_rim(self) -> np.ndarray:
        return np.isin(np.arange(len(self.surface.vertices)), boundary_edges(self.surface.faces))


def mould_of(surface: Surface, scan_centre: Floats) -> Mould:
    vertices = surface.vertices
    arms = vertices - vertices.mean(axis=0)
    turns = np.cross(np.eye(3), arms[:, None]).mT
    rigid = np.concatenate([turns, np.broadcast_to(np.eye(3), turns.shape)], axis=2).reshape(-1, RIGID)

    squared = cdist(vertices, vertices, "sqeuclidean")
    covariance = sum(spread**2 * np.exp(-squared / (2 * width**2)) for width, spread in BENDS)
    variances, shapes = eigh(covariance, subset_by_index=(max(0, len(arms) - MODES // 2), len(arms) - 1))
    bends = np.column_stack(
        [np.kron(shapes * np.sqrt(np.maximum(variances, 0)), np.eye(3)), SIZE_SPREAD * arms.ravel()]
    )
    # What is rigid in a bend belongs to the pose.
    bends -= rigid @ np.linalg.lstsq(rigid, bends)[0]
    modes = bends @ np.linalg.eigh(bends.T @ bends).eigenvectors[:, : -MODES - 1 : -1]
    motions = np.column_stack([rigid, modes]).reshape(len(arms), 3, -1).astype(np.float32)
    return Mould(surface, motions, spread(vertices, 0.0)[0], scan_centre)
