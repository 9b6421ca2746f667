"""Burton and Miller's equation for the pressure u on a rigid surface, a patch of which vibrates.

    (½ − K + β·W) u = −V q − β·(½ + K′) q,    β = i·coupling,

where q = ∂u/∂n is one on the patch. V, K and W are the single-layer, double-layer and hypersingular operators.
The second equation's share β removes the interior resonances of the first.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, triu

from auricle.acoustics.boundary import CLOSE, Boundary
from auricle.acoustics.incident import incident_load
from auricle.acoustics.pairs import FacePairs, Integrand
from auricle.acoustics.products import Multiply, Multipole, Product
from auricle.acoustics.quadrature import THREE_POINTS
from auricle.core import Complexes, Ints
from auricle.kernels.compiled import serial

LOWEST_COUPLED_K = 0.03  # per mm; below it, 1/k would let W swamp the rest


def coupling_at(k: float) -> float:
    return 1 / max(k, LOWEST_COUPLED_K)


class BurtonMiller:
    """Holds what does not depend on the frequency. `product` says how faces that are not close are summed."""

    def __init__(self, boundary: Boundary, product: Callable[[Boundary], Product] = Multipole) -> None:
        self.boundary, self._product = boundary, product(boundary)
        once = triu(boundary.close, format="csr")
        self._close = FacePairs(boundary, *once.nonzero())
        self._pattern = (boundary.faces_by_vertex @ once @ boundary.faces_by_vertex.T).tocsr()
        self._pattern.sort_indices()

    def operator(self, k: float) -> Multiply:
        coupling, starts, columns = coupling_at(k), self._pattern.indptr, self._pattern.indices
        # W is integrated by parts (Maue's formula), which leaves only G's own weak singularity.
        integrand = Integrand(aligned=-coupling * k**2, curl=coupling)
        entries = np.zeros((len(columns), 2), complex)
        for part in self._close.integrals(k, integrand):
            _add_blocks(starts, columns, entries, *part)
        ahead, back = (csr_array((each, columns, starts), shape=self._pattern.shape) for each in entries.T)
        close = ahead + back.T + self.boundary.mass / 2
        rest = self._product.at(k, coupling)
        return lambda values: close @ values + rest(values.astype(np.complex64))

    def load(self, patch: Ints, k: float) -> Complexes:
        """The right-hand side."""
        mesh, beta = self.boundary, 1j * coupling_at(k)
        # To all but the faces around it, the patch is a few point sources.
        centre = mesh.centres[patch].mean(axis=0)
        radius = np.linalg.norm(mesh.corners[patch] - centre, axis=2).max()
        apart = np.linalg.norm(mesh.centres - centre, axis=1) > 2 * CLOSE * (radius + mesh.radii)
        near, (places, weights) = np.flatnonzero(~apart), THREE_POINTS
        sources, strengths = (places @ mesh.corners[patch]).reshape(-1, 3), -np.outer(mesh.areas[patch], weights) + 0j
        out = incident_load(mesh, np.flatnonzero(apart), sources, strengths.ravel(), k, coupling_at(k))
        np.add.at(out, mesh.faces[patch], -beta / 6 * mesh.areas[patch, None])
        pairs = FacePairs(mesh, np.repeat(near, len(patch)), np.tile(patch, len(near)))
        for rows, _, values in pairs.integrals(k, Integrand(plain=1 / coupling_at(k))):
            np.add.at(out, rows, beta * values[..., 1].sum(axis=2, dtype=complex))
        return out


@serial
def _add_blocks(starts: Ints, indices: Ints, entries: Complexes, rows: Ints, columns: Ints, blocks: Complexes) -> None:
    """Pairs come in runs with one test face, so the places of its three rows' entries are tabled once a run."""
    places, tabled = np.empty((3, len(starts)), np.int64), np.full(3, -1)
    for pair in range(len(rows)):
        share = 0.5 if rows[pair, 2] == columns[pair, 2] else 1.0  # for a face with itself, both ways are one
        for a in range(3):
            row = rows[pair, a]
            if row != tabled[0] and row != tabled[1] and row != tabled[2]:
                for slot in range(3):
                    tabled[slot] = rows[pair, slot]
                    for place in range(starts[tabled[slot]], starts[tabled[slot] + 1]):
                        places[slot, indices[place]] = place
            slot = (row == tabled[1]) + 2 * (row == tabled[2])
            for b in range(3):
                for way in range(2):
                    entries[places[slot, columns[pair, b]], way] += share * blocks[pair, a, b, way]
