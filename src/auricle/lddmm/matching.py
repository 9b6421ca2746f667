"""The paper's matching: the momenta that carry one surface onto another, from coarse to fine."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from auricle.align import distance
from auricle.align.cells import Cells
from auricle.align.descent import Descent
from auricle.align.pairs import PairedGap
from auricle.core import Floats, InputError, Surface, Transform
from auricle.kernels.spread import spread
from auricle.lddmm.cost import Mismatch, WhitenedMomenta
from auricle.lddmm.deformation import Deformation, Kernel
from auricle.lddmm.stretch import Stretch

DataTerm = Literal["currents", "varifolds"]
DATA_TERMS = {"currents": distance.currents, "varifolds": distance.varifolds}
MOST_CONTROLS = 12_000


class Stage(NamedTuple):
    """Lengths are in kernel widths."""

    width: float
    spacing: float
    iterations: int


# More iterations here would fit the cells' graininess by sliding the skin along itself.
STAGES = [Stage(0.8, 0.4, 8), Stage(0.4, 0.25, 10), Stage(0.2, 0.15, 10)]
ROUND = 20  # iterations between pairings
GAP_TOLERANCE = 0.1
STEP_TOLERANCE = 5e-3
SETTLED = 0.05  # a match has converged when a whole round gains less than this share of the cost
FADE = 1.5


@dataclass(frozen=True)
class MatchOptions:
    """How to match. Spacings are in kernel widths; a `control_spacing` of 0 puts a momentum on every vertex."""

    kernel: Kernel = Kernel()
    gamma: float = 5e-5
    data_term: DataTerm = "currents"
    control_spacing: float = 0.33
    cell_spacing: float = 0.12
    iterations: int = 60

    def __post_init__(self) -> None:
        if self.data_term not in DATA_TERMS:
            raise InputError(f"the data term must be currents or varifolds, not {self.data_term!r}")
        for name in ("gamma", "control_spacing", "cell_spacing", "iterations"):
            if not 0 <= getattr(self, name) < np.inf:
                raise InputError(f"{name.replace('_', ' ')} must be zero or more, not {getattr(self, name)}")

    def cells_of(self, surface: Surface) -> Cells:
        return Cells.of(surface, self.cell_spacing * self.kernel.width)

    def controls_on(self, surface: Surface) -> Floats:
        controls = surface.vertices[np.unique(surface.faces)]
        if self.control_spacing:
            controls = controls[spread(controls, self.control_spacing * self.kernel.width)[0]]
        if len(controls) > MOST_CONTROLS:
            raise InputError(
                f"the surface would need {len(controls):,} control points, and the limit is {MOST_CONTROLS:,}; "
                "raise --kernel-width or --control-spacing"
            )
        return controls


class Matcher:
    """Matches one source to any number of targets that are already aligned with it."""

    def __init__(self, source: Cells, controls: Floats, options: MatchOptions) -> None:
        self.options, self.controls = options, controls
        self._centring = Transform.of(shift=-controls.mean(axis=0))
        self._coordinates = WhitenedMomenta(self._centring.apply(controls), options.kernel)
        self._source = source.moved(self._centring)
        self._stretch = Stretch(self._source)
        levels = [self._source.coarsened(stage.spacing * options.kernel.width) for stage in STAGES]
        self._levels = [(cells, Stretch(cells)) for cells in levels]

    def match(self, target: Cells, start: Floats | None = None) -> tuple[Deformation, bool]:
        """The deformation, and whether it converged. Momenta to `start` from replace the coarse stages."""
        target = target.moved(self._centring)
        z = self._approach(target) if start is None else self._coordinates.of(start)
        z, converged = self._settle(target, z)
        return Deformation(self.controls, self._coordinates.momenta(z), self.options.kernel), converged

    def deformed(self, deformation: Deformation) -> Cells:
        """The source's cells after a deformation that `match` gave."""
        cells, _ = self._deformed(self._source, self._stretch, self._coordinates.of(deformation.momenta))
        return cells.moved(self._centring.inverse())

    def _approach(self, target: Cells) -> Floats:
        z = np.zeros_like(self.controls)
        kernel, kind = self.options.kernel, DATA_TERMS[self.options.data_term]
        for stage, (cells, stretch) in zip(STAGES, self._levels, strict=True):
            moved, _ = self._deformed(cells, stretch, z, steps=1)
            goal, width = target.coarsened(cells.spacing), stage.width * kernel.width
            # Only skin that both have is compared, so neither's crop pulls on the other.
            features, _ = kind(goal.area_vectors * goal.shared_with(moved, FADE * width)[:, None])
            term = distance.KernelDistance(
                kind, distance.Measure(goal.centres, features, width), moved.shared_with(goal, FADE * width)
            )
            descent = Descent(z, first_step=0.1)
            cost = self._coordinates.cost(cells.centres, kernel_mismatch(cells, stretch, term), self.options.gamma, 1)
            descent.run(cost, stage.iterations)
            z = descent.position
        return z

    def _settle(self, target: Cells, z: Floats) -> tuple[Floats, bool]:
        descent, source, converged = Descent(z, first_step=0.02), self._source, False
        for done in range(0, self.options.iterations, ROUND):
            moved, steps = self._deformed(source, self._stretch, descent.position)
            gap = PairedGap(moved, target, GAP_TOLERANCE * self.options.kernel.width)
            cost = self._coordinates.cost(source.centres, gap_mismatch(source, gap), self.options.gamma, steps)
            before, after = descent.run(cost, min(ROUND, self.options.iterations - done))
            converged = before - after <= SETTLED * before
        return descent.position, converged

    def _deformed(self, cells: Cells, stretch: Stretch, z: Floats, steps: int | None = None) -> tuple[Cells, int]:
        """The cells as `z` leaves them, and the time steps that this takes."""
        start = self._coordinates.controls, self._coordinates.momenta(z), self.options.kernel
        steps = steps or Deformation(*start).steps_for(STEP_TOLERANCE)
        centres = Deformation(*start, steps).apply(cells.centres)
        return cells.bent(centres, stretch(centres - cells.centres)[0]), steps


def kernel_mismatch(cells: Cells, stretch: Stretch, term: distance.KernelDistance) -> Mismatch:
    def mismatch(displacements: Floats) -> tuple[float, Floats]:
        area_vectors, pull = stretch(displacements)
        value, in_centres, in_area_vectors = term(cells.centres + displacements, area_vectors)
        return value, in_centres + pull(in_area_vectors)

    return mismatch


def gap_mismatch(cells: Cells, gap: PairedGap) -> Mismatch:
    return lambda displacements: gap(cells.centres + displacements)
