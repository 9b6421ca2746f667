"""Shapes as the initial momenta that carry a template onto them."""

import math
import pickle
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

import numpy as np

from auricle.align.cells import Cells
from auricle.align.distribution import Relief
from auricle.align.placement import Group
from auricle.align.procrustes import best_transform
from auricle.core import Floats, InputError, Landmarks, Surface, Transform, read_only
from auricle.correspondence.pins import Ties
from auricle.correspondence.sliding import Guide, Slider
from auricle.kernels.spread import spread
from auricle.lddmm.deformation import Deformation
from auricle.lddmm.matching import Matcher, MatchOptions

POINT_STEPS = 2
LARGEST_AREA = 500  # in squared kernel widths; an ear has about 100. Sliding takes time as the cube of this.
FINER = 0.75  # sliding is told by fine detail, so it looks at cells this much smaller than a match does
NODE_SPACING = 0.27  # in kernel widths


@dataclass(frozen=True, eq=False)
class Morph:
    """A template after a deformation. The deformation can carry anything else along, such as a head."""

    template: Surface
    deformation: Deformation

    @cached_property
    def surface(self) -> Surface:
        return self.deformation.apply(self.template)


@dataclass(frozen=True, eq=False)
class Correspondence:
    """How far the template's cells and the guide's nodes lie from their places on a scan moved by `correction`."""

    correction: Transform
    of_cells: Floats
    of_nodes: Floats


@dataclass(frozen=True, eq=False)
class MomentumSpace:
    """Vectors are the momenta at `controls`, flattened; their inner product is the paper's eq. 13, in mm².

    `skin` is the template in fine cells.
    """

    template: Surface
    skin: Cells
    controls: Floats
    options: MatchOptions
    guide: Guide

    def __post_init__(self) -> None:
        object.__setattr__(self, "controls", read_only(self.controls))
        if self.controls.shape[1:] != (3,):
            raise InputError(f"the control points must be (n, 3), not {self.controls.shape}")

    def __reduce__(self) -> tuple[Callable[[bytes], MomentumSpace], tuple[bytes]]:
        # A worker gets the same space with every scan, and should prepare it only once.
        return _received, (pickle.dumps((type(self), *(getattr(self, field.name) for field in fields(self)))),)

    @classmethod
    def on(
        cls, template: Surface, options: MatchOptions, skin: Cells | None = None, guide: Guide | None = None
    ) -> MomentumSpace:
        """Cells and nodes that are given are kept, where choosing them anew would add noise to the model."""
        if template.area > LARGEST_AREA * options.width**2:
            raise InputError(
                f"a template of {template.area:,.0f} mm² is too large for a kernel {options.width:g} mm wide; "
                "check --unit, or raise --kernel-width"
            )
        skin = skin or fine_cells(template, options)
        guide = guide or Guide.without_examples(skin.centres[spread(skin.centres, NODE_SPACING * options.width)[0]])
        if options.control_spacing < NODE_SPACING:
            return cls(template, skin, options.controls_on(template), options, guide)
        count = math.ceil(len(guide.nodes) * (NODE_SPACING / options.control_spacing) ** 2)
        return cls(template, skin, guide.nodes[:count], options, guide)

    def marked(self, landmarks: Landmarks | None) -> MomentumSpace:
        """The same space, with any landmarks on its template."""
        if landmarks is None or landmarks.missing.all():
            return self
        return MarkedSpace(self.template, self.skin, self.controls, self.options, self.guide, landmarks)

    @property
    def feature_size(self) -> float:
        return self.options.width

    @property
    def size(self) -> int:
        return self.controls.size

    @cached_property
    def cells(self) -> Cells:
        return self.skin.coarsened(self.skin.spacing / FINER)

    @cached_property
    def relief(self) -> Relief:
        return Relief.of(self.cells, self.options.width)

    def correspond(
        self, target: Cells, group: Group | None, left_out: int | None = None, ties: Ties | None = None
    ) -> Correspondence:
        """Find the template's places on an aligned scan, and take out what remains of a map of `group`.

        `left_out` is the guide's example that came from this scan, which would only confirm itself.
        """
        coefficients = self._slider.slide(target, left_out, ties)
        points = self.cells.centres, self.relief.cells.centres, self.guide.nodes
        cells, coarse, nodes = (
            x + basis @ coefficients.astype(np.float32) for x, basis in zip(points, self._bases, strict=True)
        )
        correction = Transform()
        if group:
            weights = self.relief.weights * self.relief.cells.areas
            correction = best_transform(points[1], coarse, weights, group).inverse()
        return Correspondence(correction, correction.apply(cells) - points[0], correction.apply(nodes) - points[2])

    def follow(self, target: Cells | None, displacements: Floats) -> tuple[Deformation, bool]:
        """The geodesic that displaces the template's cells so, and lays them on any target; and if it converged."""
        return self._matcher.follow(target, displacements)

    def displaced(self, displacements: Floats) -> Cells:
        return self._matcher.displaced(displacements)

    def encode(self, shape: Surface) -> Floats:
        """Match the template to a surface that is already aligned with it."""
        target = fine_cells(shape, self.options)
        return self.follow(target, self.correspond(target, group=None).of_cells)[0].momenta.ravel()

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
        return Slider(self.skin, self.guide, self.options.flow_kernel.matrix, self.options.width)

    @cached_property
    def _bases(self) -> list[Floats]:
        return [self._slider.basis_at(x) for x in (self.cells.centres, self.relief.cells.centres, self.guide.nodes)]


@dataclass(frozen=True, eq=False)
class MarkedSpace(MomentumSpace):
    """A space whose template has `landmarks`. Its file is also that of the plain space."""

    landmarks: Landmarks


def fine_cells(surface: Surface, options: MatchOptions) -> Cells:
    return Cells.of(surface, FINER * options.cell_spacing * options.width)


@lru_cache(maxsize=1)
def _received(message: bytes) -> MomentumSpace:
    kind, *values = pickle.loads(message)
    return kind(*values)
