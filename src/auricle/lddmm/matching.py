"""The paper's matching: the momenta that carry one surface onto another, from coarse to fine."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from auricle.align import distance
from auricle.align.cells import Cells
from auricle.align.descent import Descent
from auricle.align.pairs import PairedGap
from auricle.align.stretch import Stretch
from auricle.core import Floats, InputError, Surface, Transform
from auricle.kernels.spread import spread
from auricle.lddmm.cost import Mismatch, WhitenedMomenta
from auricle.lddmm.deformation import Deformation, Kernel, KernelName

DataTerm = Literal["currents", "varifolds"]
DATA_TERMS = {"currents": distance.currents, "varifolds": distance.varifolds}
MOST_CONTROLS = 12_000
EAR_WIDTH = 10.0
EAR_DIAGONALS = (70, 190)  # mm, from a tight crop to a wide one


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
ANCHOR = 0.05


@dataclass(frozen=True)
class MatchOptions:
    """How to match. Spacings are in kernel widths; a `control_spacing` of 0 puts a momentum on every vertex.

    `kernel_width` is σ_V in mm. Left out, it is the paper's 10 mm on ears, and suits the size of other shapes.
    """

    kernel_width: float | None = None
    kernel: KernelName = "cauchy"
    gamma: float = 5e-5
    data_term: DataTerm = "currents"
    control_spacing: float = 0.33
    cell_spacing: float = 0.12
    iterations: int = 60

    def __post_init__(self) -> None:
        Kernel(self.width, self.kernel)
        if self.data_term not in DATA_TERMS:
            raise InputError(f"the data term must be currents or varifolds, not {self.data_term!r}")
        for name in ("gamma", "control_spacing", "cell_spacing", "iterations"):
            if not 0 <= getattr(self, name) < np.inf:
                raise InputError(f"{name.replace('_', ' ')} must be zero or more, not {getattr(self, name)}")

    @property
    def width(self) -> float:
        return EAR_WIDTH if self.kernel_width is None else self.kernel_width

    @property
    def flow_kernel(self) -> Kernel:
        return Kernel(self.width, self.kernel)

    def sized_for(self, diagonal: float) -> "MatchOptions":
        """With a kernel width, if none was given, that is to a shape of this size as 10 mm is to an ear."""
        if self.kernel_width is not None:
            return self
        narrowest, widest = (EAR_WIDTH * diagonal / ear for ear in reversed(EAR_DIAGONALS))
        return replace(self, kernel_width=float(f"{np.clip(EAR_WIDTH, narrowest, widest):.2g}"))

    def cells_of(self, surface: Surface) -> Cells:
        return Cells.of(surface, self.cell_spacing * self.width)

    def controls_on(self, surface: Surface) -> Floats:
        controls = surface.vertices[np.unique(surface.faces)]
        if self.control_spacing:
            controls = controls[spread(controls, self.control_spacing * self.width)[0]]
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
        self._coordinates = WhitenedMomenta(self._centring.apply(controls), options.flow_kernel)
        self._source = source.moved(self._centring)
        self._stretch = Stretch(self._source)
        levels = [self._source.coarsened(stage.spacing * options.width) for stage in STAGES]
        self._levels = [(cells, Stretch(cells)) for cells in levels]

    def match(self, target: Cells) -> tuple[Deformation, bool]:
        """The deformation, and whether it converged."""
        target = target.moved(self._centring)
        descent = Descent(self._approach(target), first_step=0.02)
        converged = self._settle(target, descent, lambda mismatch: mismatch)
        return self._deformation(descent.position), converged

    def approach(self, target: Cells) -> Deformation:
        """The coarse stages of `match` alone."""
        return self._deformation(self._approach(target.moved(self._centring)), steps=1)

    def follow(self, target: Cells, displacements: Floats) -> tuple[Deformation, bool]:
        """A match in which each of the source's cells stays near where it is known to belong."""
        areas = self._source.areas[:, None]

        def anchored(displaced: Floats) -> tuple[float, Floats]:
            pulls = ANCHOR * areas * (displaced - displacements)
            return float(np.vdot(pulls, displaced - displacements)), 2 * pulls

        def with_anchors(mismatch: Mismatch) -> Mismatch:
            def both(displaced: Floats) -> tuple[float, Floats]:
                (first, first_gradient), (second, second_gradient) = mismatch(displaced), anchored(displaced)
                return first + second, first_gradient + second_gradient

            return both

        centres = self._source.centres
        descent = Descent(self._coordinates.for_small(centres, displacements), first_step=0.1)
        descent.run(self._coordinates.cost(centres, anchored, self.options.gamma, 1), ROUND // 2)
        descent = Descent(descent.position, first_step=0.02)
        converged = self._settle(target.moved(self._centring), descent, with_anchors)
        return self._deformation(descent.position), converged

    def _deformation(self, z: Floats, steps: int | None = None) -> Deformation:
        return Deformation(self.controls, self._coordinates.momenta(z), self.options.flow_kernel, steps)

    def _approach(self, target: Cells) -> Floats:
        z = np.zeros_like(self.controls)
        kernel, kind = self.options.flow_kernel, DATA_TERMS[self.options.data_term]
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

    def _settle(self, target: Cells, descent: Descent, extended: Callable[[Mismatch], Mismatch]) -> bool:
        """Close the gap between nearest cells. Returns whether that converged."""
        source = self._source
        for done in range(0, self.options.iterations, ROUND):
            moved, steps = self._deformed(source, self._stretch, descent.position)
            mismatch = gap_mismatch(source, PairedGap(moved, target, GAP_TOLERANCE * self.options.width))
            cost = self._coordinates.cost(source.centres, extended(mismatch), self.options.gamma, steps)
            before, after = descent.run(cost, min(ROUND, self.options.iterations - done))
            if before - after <= SETTLED * before:
                return True
        return False

    def _deformed(self, cells: Cells, stretch: Stretch, z: Floats, steps: int | None = None) -> tuple[Cells, int]:
        """The cells as `z` leaves them, and the time steps that this takes."""
        start = self._coordinates.controls, self._coordinates.momenta(z), self.options.flow_kernel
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
