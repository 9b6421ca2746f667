"""The squared gap between two surfaces that are already close: what a kernel distance tends to as it narrows."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from auricle.align.cells import Cells
from auricle.core import Floats, Ints, summed_by

# A cell this many spacings from a rim may be paired with skin that lies beyond that rim.
RIM_BAND = 1.5
REACH = 1.5  # in tolerances: how far to look for a cell that faces the same way


class PairedGap:
    """∫ gap² dA over the skin that both have, with each cell paired to the nearest of the other surface.

    Pairs more than `tolerance` mm apart fade, so that hair, holes and pockets inside the scan pull little.
    """

    def __init__(self, moving: Cells, target: Cells, tolerance: float) -> None:
        self.cells = np.concatenate([np.arange(len(moving)), target.nearest_in(moving, REACH * tolerance)])
        partners = np.concatenate([moving.nearest_in(target, REACH * tolerance), np.arange(len(target))])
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
        self.weights = areas * facing**2 / (1 + (aside + gaps**2) / tolerance**2) ** 1.5
        self.rms_gap = float(np.sqrt(areas @ gaps**2 / (areas.sum() + 1e-30)))
        self.mean_gap = float(self.weights @ np.abs(gaps) / (self.weights.sum() + 1e-30))

    def after_moving(self, centres: Floats) -> Callable[[Floats], tuple[float, Floats]]:
        """The value and its gradient, as a function of how far the moving cells are displaced from `centres`."""
        count, roots = len(centres), np.sqrt(self.weights)
        places = self.cells[:, None] + count * np.arange(3)
        entries = (roots[:, None] * self.normals).ravel(), places.ravel(), 3 * np.arange(len(places) + 1)
        slopes, at_rest = csr_array(entries, shape=(len(places), 3 * count)), roots * self._gaps(centres)
        adjoint = slopes.T

        def evaluate(displacements: Floats) -> tuple[float, Floats]:
            gaps = at_rest + slopes @ displacements.T.ravel()
            return float(gaps @ gaps), (adjoint @ (2 * gaps)).reshape(3, count).T

        return evaluate

    def planes(self, centres: Floats, patch_of: Ints) -> tuple[Floats, Floats]:
        """One weighted plane for each patch of cells: the value is about Σ (normal·displacement − wanted)².

        Displacements are from `centres`, and `patch_of` gives each moving cell's patch.
        """
        patches = patch_of[self.cells]
        roots = np.sqrt(np.bincount(patches, self.weights) + 1e-30)
        wanted = -np.bincount(patches, self.weights * self._gaps(centres)) / roots
        return summed_by(patches, self.weights[:, None] * self.normals) / roots[:, None], wanted

    def _gaps(self, centres: Floats) -> Floats:
        return np.einsum("nd,nd->n", centres.take(self.cells, axis=0) - self.goals, self.normals)
