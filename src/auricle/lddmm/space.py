"""Shapes as the initial momenta that carry a template onto them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from auricle.align.cells import Cells
from auricle.core import Floats, InputError, Surface, read_only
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
class MomentumSpace:
    """Vectors are the momenta at `controls`, flattened; their inner product is the paper's eq. 13, in mm²."""

    template: Surface
    controls: Floats
    options: MatchOptions

    def __post_init__(self) -> None:
        object.__setattr__(self, "controls", read_only(self.controls))
        if self.controls.shape[1:] != (3,):
            raise InputError(f"the control points must be (n, 3), not {self.controls.shape}")

    def __reduce__(self) -> tuple[type["MomentumSpace"], tuple[Surface, Floats, MatchOptions]]:
        return MomentumSpace, (self.template, self.controls, self.options)  # without what is cached

    @classmethod
    def on(cls, template: Surface, options: MatchOptions) -> "MomentumSpace":
        return cls(template, options.controls_on(template), options)

    @cached_property
    def cells(self) -> Cells:
        return self.options.cells_of(self.template)

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.cells, self.controls, self.options)

    def encode(self, shape: Surface) -> Floats:
        """Match the template to a surface that is already aligned with it."""
        return self.matcher.match(self.options.cells_of(shape))[0].momenta.ravel()

    def decode(self, vector: Floats) -> Morph:
        return Morph(self.template, Deformation(self.controls, vector.reshape(-1, 3), self.options.kernel))

    def metric(self, vectors: Floats) -> Floats:
        by_control = vectors.reshape(len(vectors), -1, 3)
        return np.tensordot(by_control, self._kernel_matrix, (1, 0)).transpose(0, 2, 1).reshape(vectors.shape)

    def points(self, vector: Floats) -> Floats:
        """Where the control points end, to a few hundredths of a millimetre: a cheap stand-in for the surface."""
        return Deformation(self.controls, vector.reshape(-1, 3), self.options.kernel, POINT_STEPS).shoot()[0][-1]

    @cached_property
    def _kernel_matrix(self) -> Floats:
        return self.options.kernel.matrix(self.controls)
