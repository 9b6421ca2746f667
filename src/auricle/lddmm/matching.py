"""The paper's matching: the momenta that carry one surface onto another, from coarse to fine."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from auricle.align import distance
from auricle.align.cells import Cells
from auricle.align.descent import Cost, Descent
from auricle.align.pairs import PairedGap
from auricle.align.stretch import Stretch
from auricle.core import Floats, InputError, Surface, Transform
from auricle.core.arguments import checked_fields
from auricle.correspondence.pins import Ties
from auricle.kernels.spread import spread
from auricle.lddmm.cost import WhitenedMomenta
from auricle.lddmm.deformation import Deformation, Kernel, KernelName
from auricle.lddmm.mismatch import Mismatch, anchor_mismatch, crush_mismatches, kernel_mismatch, summed, tie_mismatch
from auricle.lddmm.shooting import CLASSICAL, MIDPOINT, Scheme
from auricle.mesh.topology import used_vertices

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
    needless: float  # it is skipped if the root mean square gap is less


# More iterations here, or a preconditioner, would fit the cells' graininess by sliding the skin along itself.
# On close surfaces the first two would fit nothing else; the last, which is dear, does no better there than pairs do.
STAGES = [Stage(0.8, 0.4, 8, 0.048), Stage(0.4, 0.25, 10, 0.024), Stage(0.2, 0.15, 10, 0.05)]
# In kernel widths:
GAP_TOLERANCE = 0.18
STEP_TOLERANCE = 5e-3


class Rounds(NamedTuple):
    iterations: int  # between pairings
    step_saving: int  # the change within a round takes this many times fewer time steps than the whole flow
    settled: float  # converged, when a round takes fewer kernel widths than this off the root mean square gap
    resists_crushing: bool


# With fewer time steps, the rounds of a violent match overshoot, and end farther from the target than they began.
MATCHING = Rounds(16, 2, 0.001, resists_crushing=True)
# The last hundredths of a millimetre cost much energy, and would be noise in scores.
FOLLOWING = Rounds(20, 4, 0.002, resists_crushing=False)


@checked_fields
@dataclass(frozen=True)
class MatchOptions:
    """How to match. Spacings are in kernel widths; a `control_spacing` of 0 puts a momentum on every vertex.

    `kernel_width` is σ_V in mm. Left out, it is the paper's 10 mm on ears, and suits the size of other shapes.
    """

    kernel_width: float | None = None
    kernel: KernelName = "cauchy"
    gamma: float = 5e-5
    data_term: DataTerm = "currents"
    control_spacing: float = 0.4
    cell_spacing: float = 0.16
    iterations: int = 100

    def __post_init__(self) -> None:
        Kernel(self.width, self.kernel)
        if self.data_term not in DATA_TERMS:
            raise InputError(f"the data term must be currents or varifolds, not {self.data_term!r}")
        if not 0 < self.cell_spacing <= 1:
            raise InputError(f"cell spacing must be above zero and at most 1, not {self.cell_spacing}")
        for name in ("gamma", "control_spacing", "iterations"):
            if not 0 <= getattr(self, name) < np.inf:
                raise InputError(f"{name.replace('_', ' ')} must be zero or more, not {getattr(self, name)}")

    @property
    def width(self) -> float:
        return EAR_WIDTH if self.kernel_width is None else self.kernel_width

    @property
    def flow_kernel(self) -> Kernel:
        return Kernel(self.width, self.kernel)

    def sized_for(self, diagonal: float) -> MatchOptions:
        """With a kernel width, if none was given, that is to a shape of this size as 10 mm is to an ear."""
        if self.kernel_width is not None:
            return self
        narrowest, widest = (EAR_WIDTH * diagonal / ear for ear in reversed(EAR_DIAGONALS))
        return replace(self, kernel_width=float(f"{np.clip(EAR_WIDTH, narrowest, widest):.2g}"))

    def cells_of(self, surface: Surface) -> Cells:
        return Cells.of(surface, self.cell_spacing * self.width)

    def controls_on(self, surface: Surface) -> Floats:
        controls = surface.vertices[used_vertices(surface.faces)]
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
        self._source = source.moved(self._centring)
        self._stretch = Stretch(self._source)

    def match(self, target: Cells, ties: Ties | None = None) -> tuple[Deformation, bool]:
        """The deformation, and whether it converged. Any `ties` pull their points towards known places."""
        target = target.moved(self._centring)
        ties = ties and replace(ties, points=self._centring.apply(ties.points))
        precondition = self._coordinates.preconditioner(self._source.areas.sum())
        descent = Descent(self._approach(target, ties), first_step=0.02, precondition=precondition)
        return self._settle(target, descent, MATCHING, *self._pulls(self._source, ties))

    def follow(self, target: Cells | None, displacements: Floats) -> tuple[Deformation, bool]:
        """A match in which each of the source's cells stays near where it is known to belong.

        With no target, that is all that is asked.
        """
        anchors = anchor_mismatch(self._source, displacements)
        descent = Descent(self._small_deformation(displacements), first_step=0.1)
        for _ in range(1 if target else 3):
            displaced = self._displacements(self._source, descent.position, steps=2)
            descent.run(self._cost(self._source, descent.position, displaced, anchors), FOLLOWING.iterations // 2)
        if target is None:
            return self._deformation(descent.position), True
        descent = Descent(descent.position, first_step=0.02)
        return self._settle(target.moved(self._centring), descent, FOLLOWING, anchors)

    def displaced(self, displacements: Floats) -> Cells:
        """The source's cells, turned and stretched as well."""
        return self._stretch.displaced(displacements).moved(self._centring.inverse())

    @cached_property
    def _coordinates(self) -> WhitenedMomenta:
        return WhitenedMomenta(self._centring.apply(self.controls), self.options.flow_kernel)

    @cached_property
    def _small_deformation(self) -> Callable[[Floats], Floats]:
        return self._coordinates.small_deformations(self._source.centres)

    def _pulls(self, cells: Cells, ties: Ties | None) -> list[Mismatch]:
        return [tie_mismatch(cells, ties, self.options.width)] if ties else []

    def _approach(self, target: Cells, ties: Ties | None) -> Floats:
        z, kind = np.zeros_like(self.controls), DATA_TERMS[self.options.data_term]
        for stage in STAGES:
            cells = self._source.coarsened(stage.spacing * self.options.width)
            stretch = self._stretch if cells is self._source else Stretch(cells)
            displaced = self._displacements(cells, z, steps=1)
            moved, goal = stretch.displaced(displaced), target.coarsened(cells.spacing)
            width = stage.width * self.options.width
            if PairedGap(moved, goal, width / 4).rms_gap < stage.needless * self.options.width:
                continue
            # Only skin that both have is compared, so neither's crop pulls on the other.
            features, _ = kind(goal.area_vectors * goal.shared_with(moved, width)[:, None])
            term = distance.KernelDistance(
                kind, distance.Measure(goal.centres, features, width), moved.shared_with(goal, width)
            )
            descent = Descent(z, first_step=0.1)
            mismatch = summed(kernel_mismatch(cells, stretch, term), *self._pulls(cells, ties))
            descent.run(self._cost(cells, z, displaced, mismatch, scheme=MIDPOINT), stage.iterations)
            z = descent.position
        return z

    def _settle(self, target: Cells, descent: Descent, rounds: Rounds, *others: Mismatch) -> tuple[Deformation, bool]:
        """Close the gap between nearest cells, pairing them anew in each round."""
        source, width, steps = self._source, self.options.width, 1
        for done in range(0, self.options.iterations, rounds.iterations):
            steps = self._deformation(descent.position).steps_for(STEP_TOLERANCE, least=steps)
            displaced = self._displacements(source, descent.position, steps)
            gap = PairedGap(self._stretch.displaced(displaced), target, GAP_TOLERANCE * width)
            crushes = crush_mismatches(source, self._stretch.neighbours, displaced) if rounds.resists_crushing else []
            mismatch = summed(gap.after_moving(source.centres), *crushes, *others)
            cost = self._cost(source, descent.position, displaced, mismatch, math.ceil(steps / rounds.step_saving))
            before, after = descent.run(cost, min(rounds.iterations, self.options.iterations - done))
            if np.sqrt(before) - np.sqrt(after) <= rounds.settled * np.sqrt(source.areas.sum()) / width:
                return self._deformation(descent.position), True
        return self._deformation(descent.position), False

    def _cost(
        self, cells: Cells, z: Floats, displaced: Floats, mismatch: Mismatch, steps: int = 1, scheme: Scheme = CLASSICAL
    ) -> Cost:
        return self._coordinates.cost_near(z, cells.centres, displaced, mismatch, self.options.gamma, steps, scheme)

    def _deformation(self, z: Floats, steps: int | None = None) -> Deformation:
        return Deformation(self.controls, self._coordinates.momenta(z), self.options.flow_kernel, steps)

    def _displacements(self, cells: Cells, z: Floats, steps: int) -> Floats:
        if not z.any():
            return np.zeros_like(cells.centres)
        centres = cells.centres - self._centring.shift
        return self._deformation(z, steps).apply(centres) - centres
