"""Shapes as the initial momenta that carry a template onto them."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from auricle.align.cells import Cells
from auricle.align.distribution import Group, Relief
from auricle.align.procrustes import best_transform
from auricle.core import Floats, InputError, Surface, Transform, read_only
from auricle.correspondence.sliding import Guide, Slider
from auricle.lddmm.deformation import Deformation
from auricle.lddmm.matching import Matcher, MatchOptions

POINT_STEPS = 3


@dataclass(frozen=True, eq=False)
class Morph:
    """A template after a deformation. The deformation can carry anything else along, such as a head."""

    template: Surface
    deformation: Deformation

    @cached_property
    def surface(self) -> Surface:
        return self.deformation.apply(self.template)


@dataclass(frozen=True, eq=False)
class Registration:
    """`deformation` carries the template onto a scan that `correction` has moved. `example` is its row for a guide."""

    correction: Transform
    deformation: Deformation
    converged: bool
    example: Floats


@dataclass(frozen=True, eq=False)
class MomentumSpace:
    """Vectors are the momenta at `controls`, flattened; their inner product is the paper's eq. 13, in mm²."""

    template: Surface
    controls: Floats
    options: MatchOptions
    guide: Guide

    def __post_init__(self) -> None:
        object.__setattr__(self, "controls", read_only(self.controls))
        if self.controls.shape[1:] != (3,):
            raise InputError(f"the control points must be (n, 3), not {self.controls.shape}")

    def __reduce__(self) -> tuple[Callable[[bytes], "MomentumSpace"], tuple[bytes]]:
        # A worker gets the same space with every scan, and should prepare it only once.
        return _received, (pickle.dumps((self.template, self.controls, self.options, self.guide)),)

    @classmethod
    def on(cls, template: Surface, options: MatchOptions, guide: Guide | None = None) -> "MomentumSpace":
        guide = guide or Guide.without_examples(MatchOptions(options.width).controls_on(template))
        return cls(template, options.controls_on(template), options, guide)

    @cached_property
    def cells(self) -> Cells:
        return self.options.cells_of(self.template)

    @cached_property
    def relief(self) -> Relief:
        return Relief.of(self.cells, self.options.width)

    def register(self, target: Cells, group: Group | None, left_out: int | None = None) -> Registration:
        """Match the template to an aligned scan, and take out what remains of a map of `group`.

        `left_out` is the guide's example that came from this scan, which would only confirm itself.
        """
        examples = np.delete(self.guide.examples, [] if left_out is None else left_out, axis=0)
        coefficients = self._slider.slide(target, self._matcher.approach(target).apply, examples)
        points = self.cells.centres, self.relief.cells.centres, self.guide.nodes
        cells, coarse, nodes = (x + basis @ coefficients for x, basis in zip(points, self._bases, strict=True))
        correction = Transform()
        if group:
            correction = best_transform(
                points[1], coarse, self.relief.weights * self.relief.cells.areas, group
            ).inverse()
        deformation, converged = self._matcher.follow(target.moved(correction), correction.apply(cells) - points[0])
        return Registration(correction, deformation, converged, correction.apply(nodes) - points[2])

    def encode(self, shape: Surface) -> Floats:
        """Match the template to a surface that is already aligned with it."""
        return self.register(self.options.cells_of(shape), group=None).deformation.momenta.ravel()

    def decode(self, vector: Floats) -> Morph:
        return Morph(self.template, Deformation(self.controls, vector.reshape(-1, 3), self.options.flow_kernel))

    def metric(self, vectors: Floats) -> Floats:
        by_control = vectors.reshape(len(vectors), -1, 3)
        return np.tensordot(by_control, self._kernel_matrix, (1, 0)).transpose(0, 2, 1).reshape(vectors.shape)

    def points(self, vector: Floats) -> Floats:
        """Where the control points end, to a few hundredths of a millimetre: a cheap stand-in for the surface."""
        return Deformation(self.controls, vector.reshape(-1, 3), self.options.flow_kernel, POINT_STEPS).shoot()[0][-1]

    @cached_property
    def _kernel_matrix(self) -> Floats:
        return self.options.flow_kernel.matrix(self.controls)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.cells, self.controls, self.options)

    @cached_property
    def _slider(self) -> Slider:
        return Slider(self.cells, self.guide.nodes, self.options.flow_kernel.matrix, self.options.width)

    @cached_property
    def _bases(self) -> list[Floats]:
        return [self._slider.basis_at(x) for x in (self.cells.centres, self.relief.cells.centres, self.guide.nodes)]


@lru_cache(maxsize=1)
def _received(message: bytes) -> MomentumSpace:
    return MomentumSpace(*pickle.loads(message))
