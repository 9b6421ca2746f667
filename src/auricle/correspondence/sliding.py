"""Settling where a template lies along a surface that it already fits, guided by how the population varies.

A surface can slide along itself at almost no cost, so a match to one scan alone ends in any of many shallow
minima. Here the displacement is a Gaussian process whose covariance is the kernel's plus that of the other
scans. It is linear in its coefficients, so each Gauss-Newton step solves for the sliding exactly.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve, cholesky, solve_triangular

from auricle.align.cells import Cells
from auricle.align.pairs import PairedGap
from auricle.align.stretch import Stretch
from auricle.core import Floats, InputError, read_only

# The gap that counts as noise, in kernel widths, falls step by step, and finer basis functions join in as it does.
NOISES = (0.2, 0.1, 0.05, 0.03, 0.02, 0.01, 0.007, 0.005, 0.004, 0.003)
FULL_BASIS_NOISE = 0.005
COARSE_NOISE = 0.02  # down to this, coarse cells will do
COARSE_SPACING = 0.2
# Standard deviations of the prior, in kernel widths.
KERNEL_SD = 0.1
SHIFT_SD = 1.0
LINEAR_SD = 0.05
KERNEL_SHARE = 0.3  # of its variance, that the kernel keeps beside many examples
AREA_PER_OBSERVATION = 0.03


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
    def without_examples(cls, nodes: Floats) -> "Guide":
        return cls(nodes, np.empty((0, len(nodes), 3)))


class Slider:
    """Slides one template's cells over any number of targets. `kernel` gives the matrix between two sets of points."""

    def __init__(self, cells: Cells, nodes: Floats, kernel: Callable[[Floats, Floats], Floats], width: float) -> None:
        self.nodes, self.kernel, self.width = nodes, kernel, width
        # The nodes run from coarse to fine, and so do the columns of the factor.
        self._factor = cholesky(kernel(nodes, nodes) + 1e-5 * np.eye(len(nodes)), lower=True)
        levels = cells.coarsened(COARSE_SPACING * width), cells
        self._coarse, self._fine = ((level, Stretch(level), self.basis_at(level.centres)) for level in levels)

    def basis_at(self, points: Floats) -> Floats:
        """(n, 4 + c): the affine functions, then the kernel's, each scaled to a coefficient of unit variance."""
        smooth = solve_triangular(self._factor, self.kernel(self.nodes, points), lower=True, check_finite=False).T
        shift = np.full(len(points), SHIFT_SD * self.width)
        return np.column_stack([shift, (points - self.nodes.mean(axis=0)) * LINEAR_SD, smooth * KERNEL_SD * self.width])

    def slide(self, target: Cells, start: Callable[[Floats], Floats], examples: Floats) -> Floats:
        """Coefficients (4 + c, 3) of the displacement in `basis_at`. The map `start` gives the first pairs."""
        mean, modes, share = self._prior(examples)
        coefficients, coarse_target = None, target.coarsened(COARSE_SPACING * self.width)
        for noise in NOISES:
            (cells, stretch, basis), goal = (
                (self._coarse, coarse_target) if noise >= COARSE_NOISE else (self._fine, target)
            )
            moved = start(cells.centres) if coefficients is None else cells.centres + basis @ coefficients
            gap = PairedGap(cells.bent(moved, stretch(moved - cells.centres)[0]), goal, self.width / 10)
            normals, wanted = gap.planes(cells.centres + basis @ mean)

            count = 4 + round(len(self.nodes) * min(1, FULL_BASIS_NOISE / noise) ** 0.6)
            scales = np.where(np.arange(count) < 4, 1, np.sqrt(share))
            # A rough or hairy scan stops the descent at its own noise.
            sd = max(noise * self.width, 2 * gap.mean_gap if noise < COARSE_NOISE else 0)
            ridge = AREA_PER_OBSERVATION * (self.width * sd) ** 2
            free, mix = _solve(normals, wanted, basis, scales, modes, ridge)
            coefficients = mean + np.tensordot(mix, modes, 1)
            coefficients[:count] += free * scales[:, None]
        assert coefficients is not None
        return coefficients

    def _prior(self, examples: Floats) -> tuple[Floats, Floats, float]:
        """The examples' mean and scaled deviations as coefficients, and the share of variance left to the kernel."""
        count, size = len(examples), 4 + len(self.nodes)
        if count == 0:
            return np.zeros((size, 3)), np.zeros((0, size, 3)), 1.0
        basis = self.basis_at(self.nodes)
        inner = cho_factor(basis @ basis.T + (1e-3 * self.width) ** 2 * np.eye(len(basis)))
        solved = basis.T @ cho_solve(inner, examples.transpose(1, 0, 2).reshape(len(basis), -1))
        coefficients = solved.reshape(size, count, 3).transpose(1, 0, 2)
        mean = coefficients.mean(axis=0)
        return mean, (coefficients - mean) / np.sqrt(count), KERNEL_SHARE + (1 - KERNEL_SHARE) * 4 / (4 + count)


def _solve(
    normals: Floats, wanted: Floats, basis: Floats, scales: Floats, modes: Floats, ridge: float
) -> tuple[Floats, Floats]:
    """Ridge regression of `wanted` on the motion along `normals` of the first basis functions, and of the modes."""
    count, rows, single = len(scales), len(basis), basis.astype(np.float32)
    design = np.empty((rows, 3 * count + len(modes)), np.float32)
    design[:, 3 * count :] = 0
    for axis, along in enumerate(normals.T.astype(np.float32)[..., None]):
        design[:, axis * count : (axis + 1) * count] = single[:, :count] * scales.astype(np.float32) * along
        design[:, 3 * count :] += single @ modes[..., axis].T.astype(np.float32) * along
    # Single precision halves the cost of this product; a round of refinement wins back what it loses.
    matrix = blas.ssyrk(1.0, design.T).astype(float, order="F")
    diagonal = np.diag_indices(len(matrix))
    matrix[diagonal] += ridge + 2e-6 * matrix[diagonal]
    factor, exact = cho_factor(matrix, overwrite_a=True, check_finite=False), design.astype(float)
    solution = np.zeros(len(matrix))
    for _ in range(2):
        solution += cho_solve(factor, exact.T @ (wanted - exact @ solution) - ridge * solution, check_finite=False)
    return solution[: 3 * count].reshape(3, count).T, solution[3 * count :]
