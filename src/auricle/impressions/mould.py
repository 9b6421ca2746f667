"""A surface made ready to be laid on scans: the ways in which it may bend, and how readily."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpstrf
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from auricle.core import Floats, Ints, Surface
from auricle.kernels.spread import spread
from auricle.mesh.measures import vertex_areas, vertex_normals
from auricle.mesh.parts import component_labels
from auricle.mesh.topology import boundary_edges, half_edges

RIGID = 6
MODES = 90
FEWEST_EXAMPLES = 12  # fewer tell how much ears differ, but their ways are mostly their own mistakes
FAINTEST = 0.1  # the least share of its variance that a belief keeps, however alike the examples are


class Belief(NamedTuple):
    """How any two ears differ: by an even strain, by bends, and by bumps along the normals.

    The last two are Gaussian processes, each with a width and a standard deviation in mm.
    """

    strain: float
    bends: tuple[tuple[float, float], ...]
    bumps: tuple[float, float]


# A stiff mould meets a bulge by sliding and twisting, which turns the pose. A supple one slides less, but can bend
# into its own mirror image, so it tells the hands apart only once examples have taught it.
STIFF = Belief(0.04, ((14.0, 1.2),), (4.0, 0.36))
SUPPLE = Belief(0.06, ((8.0, 0.8), (20.0, 2.5)), (4.0, 1.3))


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
    def centre(self) -> Floats:
        return self.surface.vertices.mean(axis=0)

    @cached_property
    def ordered_motions(self) -> Floats:
        return self.motions[self.order]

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

    @cached_property
    def rim_shares(self) -> Floats:
        """For a vertex on a rim, its share of that rim's vertices; else zero."""
        rims = component_labels(len(self.on_rim), boundary_edges(self.surface.faces))
        return self.on_rim / np.bincount(rims)[rims]

    @cached_property
    def lengths(self) -> Floats:
        return np.linalg.norm(np.subtract(*self.surface.vertices[self.edges.T]), axis=1)

    @cached_property
    def graph(self) -> csr_array:
        return csr_array((self.lengths, tuple(self.edges.T)))

    @property
    def spacing(self) -> float:
        """The length of an edge, if all were equal."""
        return float(np.sqrt(self.areas.mean() * 2 / np.sqrt(3)))

    def around(self, values: Floats) -> Floats:
        """For each vertex, the mean of its neighbours' values."""
        tails, heads = self.edges.T
        return np.bincount(tails, values[heads]) / np.bincount(tails)


def mould_of(surface: Surface, scan_centre: Floats, examples: Floats | None = None, belief: Belief = STIFF) -> Mould:
    """`examples` (n, V, 3) are the surface's vertices on scans, which teach it the ways in which they differ.

    They repeat the mistakes of the mould that was laid on them, so the belief keeps as much variance as they have.
    """
    vertices = surface.vertices
    arms = vertices - vertices.mean(axis=0)
    turns = np.cross(np.eye(3), arms[:, None]).mT
    rigid = np.concatenate([turns, np.broadcast_to(np.eye(3), turns.shape)], axis=2).reshape(-1, RIGID)

    def unmoved(fields: Floats) -> Floats:
        return fields - rigid @ np.linalg.solve(rigid.T @ rigid, rigid.T @ fields)  # the rest belongs to the pose

    fields = unmoved(_any_ear(surface, arms, belief))
    if examples is not None and len(examples) > 1:
        seen = unmoved((examples - vertices).reshape(len(examples), -1).T) / np.sqrt(len(examples))
        fields *= np.sqrt(np.clip(np.vdot(seen, seen) / np.vdot(fields, fields), FAINTEST, 1))
        if len(examples) >= FEWEST_EXAMPLES:
            fields = np.column_stack([seen, fields])
    modes = fields @ np.linalg.eigh(fields.T @ fields).eigenvectors[:, : -MODES - 1 : -1]
    motions = np.column_stack([rigid, modes]).reshape(len(arms), 3, -1).astype(np.float32)
    return Mould(surface, motions, spread(vertices, 0.0)[0], scan_centre)


def _any_ear(surface: Surface, arms: Floats, belief: Belief) -> Floats:
    """(3V, k) displacements, whose sum with independent standard normal weights has the believed covariance."""
    linear = np.kron(arms, np.eye(3)).reshape(-1, 3, 3)
    strains = belief.strain * (linear + linear.mT).reshape(-1, 9) / 2
    squared = cdist(arms, arms, "sqeuclidean")
    bends = np.kron(
        _factor(np.sum([_gaussian(squared, *each) for each in belief.bends], axis=0), MODES // 2), np.eye(3)
    )
    bumps = vertex_normals(surface)[:, :, None] * _factor(_gaussian(squared, *belief.bumps), MODES)[:, None]
    return np.column_stack([strains, bends, bumps.reshape(len(bends), -1)])


def _gaussian(squared: Floats, width: float, deviation: float) -> Floats:
    return deviation**2 * np.exp(-squared / (2 * width**2))


def _factor(covariance: Floats, rank: int) -> Floats:
    """The leading columns of a pivoted Cholesky factor: nearly as good as eigenvectors, at a tenth of the cost."""
    factor, pivots, found, _ = dpstrf(covariance, tol=1e-6, lower=True)
    return np.tril(factor[:, : min(rank, found)])[np.argsort(pivots)]
