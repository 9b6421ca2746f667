"""How well a deformed surface fits its target."""

from dataclasses import dataclass

import numpy as np

from auricle.align.cells import Cells
from auricle.core import Surface
from auricle.mesh.distances import distances_within_rim
from auricle.mesh.measures import fold_count

FACING_REACH = 15  # in cells


@dataclass(frozen=True)
class FitQuality:
    """Errors are distances in mm from the target to the deformed surface; `coverage` is that one's share on skin."""

    error_mean: float
    error_p95: float
    coverage: float
    folds: int
    converged: bool


def judge(source: Surface, deformed: Surface, target: Cells, converged: bool, scale: float = 1.0) -> FitQuality:
    """`scale` is how much alignment enlarged the target; errors are given at its own size."""
    cells = Cells.of(deformed, 2 * target.spacing)
    # Scalp beyond the rim can lie nearest to the back of the helix, but that faces the other way.
    within = cells.depths[target.nearest_in(cells, FACING_REACH * target.spacing)] > cells.spacing
    errors = distances_within_rim(target.centres[within | ~within.any()], deformed) / scale
    coverage = float(np.average(cells.covered_by(target), weights=cells.areas))
    return FitQuality(
        float(errors.mean()), float(np.percentile(errors, 95)), coverage, fold_count(source, deformed), converged
    )
