"""Settling where a template lies along a surface that it already fits, guided by how the population varies.

A surface can slide along itself at almost no cost, so a match to one scan alone ends in any of many shallow
minima. Here the displacement is a Gaussian process whose covariance is the kernel's plus that of the other
scans. It is linear in its coefficients, so each Gauss-Newton step solves for the sliding exactly.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve, cholesky, lapack
from scipy.sparse import csr_array

from auricle.align.cells import Cells
from auricle.align.distribution import GENERATORS
from auricle.align.pairs import PairedGap
from auricle.align.stretch import Stretch
from auricle.core import Floats, InputError, read_only
from auricle.correspondence.pins import Ties
from auricle.kernels import sums
from auricle.kernels.spread import nearest

# Lengths are in kernel widths. The gap that counts as noise falls step by step: at first only the pose and the
# population's main modes can move, and at last everything.
COARSE_NOISES = (1.5, 1.0, 0.7, 0.5, 0.3, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03, 0.02)
FINE_NOISES = (0.01, 0.007, 0.005, 0.004, 0.003)
COARSE_CELLS = 0.2
COARSE_PATCHES = 0.3
FINE_PATCHES = 0.18
TOLERANCES = (0.1, 0.4)  # pairs fade beyond ten noises, within these bounds
AREA_PER_OBSERVATION = 0.03
ROUGH = 2.5  # the least noise, in mean gaps: a rough or hairy scan stops the descent early
# Standard deviations of the prior.
KERNEL_SD = 0.1
SHIFT_SD = 1.0
LINEAR_SD = 0.3
KERNEL_SHARE = 0.5  # of its variance, that the kernel keeps beside many examples
STRAIN_SHARE = 0.05  # of their standard deviation, that stretch and shear keep beside examples
AFFINE = 4  # how many basis functions are affine
TIE_SD = 0.04  # how well a landmark is placed
TIE_SLACK = 0.3  # of what a tie still asks for, that counts as its error: a misplaced landmark then pulls little


@dataclass(frozen=True, eq=False)
class Guide:
    """How far `nodes` on a template, (c, 3) and coarse to fine, move for each of some `examples`, (n, c, 3)."""

    nodes: Floats
    examples: Floats

    def __post_init__(self) -> None:
        object.__setattr__(self, "nodes", read_only(self.nodes))
        object.__setattr__(self, "examples", read_only(self.examples))
        if self.nodes.shape[1:] != (3,) or self.examples.shape[1:] != self.nodes.shape:
            raise InputError(f"nodes {self.nodes.shape} and examples {self.examples.shape} do not match")

    @classmethod
    def without_examples(cls, nodes: Floats) -> Guide:
        return cls(nodes, np.empty((0, len(nodes), 3)))

    def near(self, points: Floats, reach: float) -> Guide:
        """Without the nodes that are farther than `reach` from all the points."""
        kept = np.linalg.norm(points[nearest(self.nodes, points)] - self.nodes, axis=1) < reach
        return Guide(self.nodes[kept], self.examples[:, kept])


class Slider:
    """Slides one template's cells over any number of targets. `kernel` gives the matrix between two sets of points."""

    def __init__(self, cells: Cells, guide: Guide, kernel: Callable[[Floats, Floats], Floats], width: float) -> None:
        self.nodes, self.kernel, self.width = guide.nodes, kernel, width
        factor = cholesky(kernel(self.nodes, self.nodes) + 1e-5 * np.eye(len(self.nodes)), lower=True)
        self._factor = factor.astype(np.float32)
        self._coarse = _Level(cells.coarsened(COARSE_CELLS * width), COARSE_PATCHES * width, self.basis_at)
        self._fine = _Level(cells, FINE_PATCHES * width, self.basis_at)
        basis = self.basis_at(self.nodes).astype(float)
        inner = cho_factor(basis @ basis.T + (1e-3 * width) ** 2 * np.eye(len(basis)))
        at_nodes = guide.examples.transpose(1, 0, 2).reshape(len(basis), -1)
        self._examples = (basis.T @ cho_solve(inner, at_nodes)).reshape(basis.shape[1], -1, 3).transpose(1, 0, 2)

    def basis_at(self, points: Floats) -> Floats:
        """(n, 4 + c): the affine functions, then the kernel's, each scaled to a coefficient of unit variance."""
        basis = np.empty((len(points), AFFINE + len(self.nodes)), np.float32)
        basis[:, 0], basis[:, 1:AFFINE] = SHIFT_SD * self.width, (points - self.nodes.mean(axis=0)) * LINEAR_SD
        values = self.kernel(points, self.nodes).astype(np.float32).T
        basis[:, AFFINE:] = blas.strsm(KERNEL_SD * self.width, self._factor, values, lower=True, overwrite_b=True).T
        return basis

    def slide(self, target: Cells, left_out: int | None, ties: Ties | None = None) -> Floats:
        """Coefficients (4 + c, 3) of the displacement in `basis_at`, guided by all examples but `left_out`.

        A patch of skin shows only its motion along the normal. Each of the `ties` is three more, one for each axis.
        """
        mean, modes, share = self._prior(np.delete(self._examples, [] if left_out is None else left_out, axis=0))
        coefficients = mean
        coarse = self._coarse, target.coarsened(COARSE_CELLS * self.width), COARSE_NOISES
        for level, goal, noises in (coarse, (self._fine, target, FINE_NOISES)):
            basis, covariance = level.patch_basis, level.covariance
            if ties is not None:
                tied = self.basis_at(ties.points)
                basis, covariance = level.extended(tied.repeat(3, axis=0))
            mode_moves = np.tensordot(basis, modes.astype(np.float32), (1, 1))
            for noise in noises:
                moved = level.stretch.displaced(_mixed(level.basis, coefficients))
                gap = PairedGap(moved, goal, self.width * np.clip(10 * noise, *TOLERANCES))
                normals, wanted = gap.planes(moved.centres, level.patch_of)
                wanted += np.einsum("nd,nd->n", normals, _mixed(level.patch_basis, coefficients - mean))
                sd = max(noise * self.width, ROUGH * gap.mean_gap if level is self._fine else 0)
                ridge = AREA_PER_OBSERVATION * (self.width * sd) ** 2
                if ties is not None:
                    left = np.linalg.norm(ties.displacements - tied @ coefficients, axis=1)
                    trust = np.sqrt(ridge) / np.hypot(TIE_SD * self.width, TIE_SLACK * left)[:, None]
                    normals = np.vstack([normals, np.kron(trust, np.eye(3))])
                    wanted = np.append(wanted, trust * (ties.displacements - tied @ mean))
                along_modes = (mode_moves @ normals.astype(np.float32)[..., None])[..., 0]
                weights, mix = _regress(covariance, share, along_modes, normals, wanted, ridge)
                coefficients = mean + np.tensordot(mix, modes, 1)
                coefficients[AFFINE:] += share * ((normals.T * weights).astype(np.float32) @ basis).T[AFFINE:]
        return coefficients

    def _prior(self, examples: Floats) -> tuple[Floats, Floats, float]:
        """The mean; the modes, affine and then the examples'; and the share of its variance that the kernel keeps."""
        count, size = examples.shape[:2]
        affine = np.eye(3 * AFFINE, 3 * size).reshape(-1, size, 3)
        if count == 0:
            return np.zeros((size, 3)), affine, 1.0
        # The examples show how shapes stretch and shear, so only a similarity stays free.
        similar = GENERATORS["similarity"].reshape(-1, 9)
        affine[3:, 1:AFFINE] = (STRAIN_SHARE * np.eye(9) + (1 - STRAIN_SHARE) * similar.T @ similar).reshape(9, 3, 3)
        mean = examples.mean(axis=0)
        modes = np.concatenate([affine, (examples - mean) / np.sqrt(count)])
        return mean, modes, KERNEL_SHARE + (1 - KERNEL_SHARE) * 4 / (4 + count)


class _Level:
    """Gaps are measured on cells, and observed as their means over larger patches."""

    def __init__(self, cells: Cells, patch_spacing: float, basis_at: Callable[[Floats], Floats]) -> None:
        self.stretch, self.basis = Stretch(cells), basis_at(cells.centres)
        self.patch_of = np.unique(cells.nearest_in(cells.coarsened(patch_spacing)), return_inverse=True)[1]
        shares = cells.areas / np.bincount(self.patch_of, cells.areas)[self.patch_of]
        self.patch_basis = csr_array((shares.astype(np.float32), (self.patch_of, np.arange(len(cells))))) @ self.basis
        self.covariance = self.patch_basis[:, AFFINE:] @ self.patch_basis[:, AFFINE:].T

    def extended(self, rows: Floats) -> tuple[Floats, Floats]:
        """The patches' basis and covariance, with more observations."""
        basis, count = np.vstack([self.patch_basis, rows]), len(self.patch_basis)
        across = rows[:, AFFINE:] @ basis[:, AFFINE:].T
        return basis, np.block([[self.covariance, across[:, :count].T], [across]])


def _mixed(basis: Floats, coefficients: Floats) -> Floats:
    return sums.times(basis, np.ascontiguousarray(coefficients.T, np.float32)).T[: len(basis)]


def _regress(
    covariance: Floats, share: float, modes: Floats, normals: Floats, wanted: Floats, ridge: float
) -> tuple[Floats, Floats]:
    """Explain `wanted` by the kernel's motion along the `normals`, a mix of the `modes`, and noise.

    Returns each patch's weight in the kernel's part, and the mix. The modes are solved for apart, since their large
    variance would swamp the noise in single precision.
    """
    single = (normals * np.sqrt(share)).astype(np.float32)
    matrix = single @ single.T.copy()
    matrix *= covariance
    matrix[np.diag_indices(len(matrix))] = ridge + matrix.diagonal() * (1 + 1e-5)
    factor = lapack.spotrf(matrix.T, lower=True, clean=False, overwrite_a=True)[0]
    whitened = blas.strsm(1.0, factor, np.column_stack([wanted, modes]), lower=True).astype(float)
    goal, design = whitened[:, 0], whitened[:, 1:]
    mix = np.linalg.solve(design.T @ design + np.eye(modes.shape[1]), design.T @ goal)
    return blas.strsv(factor, goal - design @ mix, lower=True, trans=True), mix
