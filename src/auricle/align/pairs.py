"""The squared gap between two surfaces that are already close: what a kernel distance tends to as it narrows."""

import numpy as np

from auricle.align.cells import Cells
from auricle.core import Floats

# A cell this many spacings from a rim may be paired with skin that lies beyond that rim.
RIM_BAND = 1.5


class PairedGap:
    """∫ gap² dA over the skin that both have, with each cell paired to the nearest of the other surface.

    Gaps over `tolerance` mm count by their size and not its square, so that hair and holes pull little.
    """

    def __init__(self, moving: Cells, target: Cells, tolerance: float) -> None:
        self.cells = np.concatenate([np.arange(len(moving)), target.nearest_in(moving)])
        partners = np.concatenate([moving.nearest_in(target), np.arange(len(target))])
        self.goals = target.centres[partners]
        # Along the mean of two normals, two points of one sphere have no gap.
        first, second = moving.normals[self.cells], target.normals[partners]
        self.normals = (first + second) / np.maximum(np.linalg.norm(first + second, axis=1), 1e-6)[:, None]

        offsets = moving.centres[self.cells] - self.goals
        gaps = np.einsum("nd,nd->n", offsets, self.normals)
        aside = np.einsum("nd,nd->n", offsets, offsets) - gaps**2
        spacing = max(moving.spacing, target.spacing)
        found_depths = np.concatenate(
            [target.depths[partners[: len(moving)]], moving.depths[self.cells[len(moving) :]]]
        )
        beyond_rim = (found_depths < RIM_BAND * spacing) & (aside > spacing**2)
        facing = np.einsum("nd,nd->n", first, second).clip(0)
        areas = np.concatenate([moving.areas, target.areas]) * ~beyond_rim / 2
        self.weights = areas * facing**2 / np.hypot(1, gaps / tolerance)
        self.mean_gap = float(self.weights @ np.abs(gaps) / (self.weights.sum() + 1e-30))

    def __call__(self, centres: Floats) -> tuple[float, Floats]:
        """The value, and its gradient in the moving cells' centres."""
        gaps = self._gaps(centres)
        pulls = self.weights * gaps
        return float(pulls @ gaps), self._by_cell(2 * pulls)

    def planes(self, centres: Floats) -> tuple[Floats, Floats]:
        """One weighted plane for each cell: the value is about Σ (normal·displacement − wanted)², from `centres`."""
        roots = np.sqrt(np.bincount(self.cells, self.weights) + 1e-30)
        wanted = -np.bincount(self.cells, self.weights * self._gaps(centres)) / roots
        return self._by_cell(self.weights) / roots[:, None], wanted

    def _gaps(self, centres: Floats) -> Floats:
        return np.einsum("nd,nd->n", centres.take(self.cells, axis=0) - self.goals, self.normals)

    def _by_cell(self, lengths: Floats) -> Floats:
        """The pairs' normals, at these lengths, summed over each moving cell."""
        return np.column_stack([np.bincount(self.cells, lengths * axis) for axis in self.normals.T])
