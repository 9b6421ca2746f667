"""A shape model and its statistics from aligned outlines or surfaces, by any landmark-free descriptor."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from auricle.align.placement import Placement
from auricle.core import Floats, InputError, Landmarks, Outline, Surface
from auricle.model.shape_model import REPRESENTATIONS, Representation, ShapeModel
from auricle.model.statistics import Statistics
from auricle.model.vertex_space import VertexSpace
from auricle.workflows.statistics import SOLIDS, analyse

# What users call each descriptor, and its name in REPRESENTATIONS.
OF_OUTLINES = {"contour": "contour", "zernike": "disc", "solid": "area"}
OF_SURFACES = {"surface": "tps", "solid": "solid", "zernike": "ball", "tube": "tube"}
FEATURE_SIZE = 10.0  # mm, as on ears


class Description(NamedTuple):
    """`vectors` has a row for each shape, in their order."""

    model: ShapeModel[Any]
    vectors: Floats
    statistics: Statistics


def describe(
    shapes: Mapping[str, Outline] | Mapping[str, Surface],
    descriptor: str,
    *,
    order: int | None = None,
    clusters: int | None = None,
    seed: int = 0,
) -> Description:
    """Encode shapes that are aligned already, find their principal components, and cluster them.

    Outlines take "contour", "zernike" or "solid". Surfaces take "solid", "zernike", "tube", or "surface" if they share
    one mesh.
    """
    if len(shapes) < 2:
        raise InputError(f"a model needs at least two shapes, and there are {len(shapes)}")
    aligned: list[Any] = list(shapes.values())
    try:
        space = space_for(descriptor, aligned, order)
    except InputError:
        if OF_SURFACES.get(descriptor) in SOLIDS:
            _require_solids(shapes)
        raise
    vectors = encode_each(space, shapes)
    model = ShapeModel.of(space, vectors, Placement("rigid", mirror=False))
    statistics = analyse(model, vectors, list(shapes), [""] * len(shapes), {}, None, clusters=clusters, seed=seed)
    return Description(model, vectors, statistics)


def space_for(name: str, shapes: Sequence[Outline] | Sequence[Surface], order: int | None = None) -> Any:
    """The `Representation` that users know by this name, made to hold these aligned shapes."""
    kinds = {type(shape) for shape in shapes}
    if kinds not in ({Outline}, {Surface}):
        raise InputError("the shapes must be all outlines or all surfaces")
    method = method_of(name, OF_OUTLINES if kinds == {Outline} else OF_SURFACES)
    if method == "tps":
        return _vertex_space([shape for shape in shapes if isinstance(shape, Surface)], order)
    return resolve_name(REPRESENTATIONS[method]).around(shapes, order)


def method_of(name: str, methods: Mapping[str, str]) -> str:
    if name not in methods:
        raise InputError(f"the descriptor must be one of {', '.join(methods)}, not {name!r}")
    return methods[name]


def encode_each(space: Representation[Any], shapes: Mapping[str, Any]) -> Floats:
    """A row for each shape. An error names the shape."""
    vectors = np.empty((len(shapes), space.size))
    for row, (name, shape) in enumerate(shapes.items()):
        try:
            vectors[row] = space.encode(shape)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return vectors


def _require_solids(shapes: Mapping[str, Any]) -> None:
    """A space is made around shapes without their names, and so cannot say which one encloses nothing."""
    from auricle.mesh.closing import closed  # outlines do without it

    for name, shape in shapes.items():
        if isinstance(shape, Surface):
            try:
                closed(shape)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None


def _vertex_space(shapes: Sequence[Surface], order: int | None) -> VertexSpace:
    first = shapes[0]
    if order is not None:
        raise InputError("the descriptor 'surface' has no order")
    if any(len(each.vertices) != len(first.vertices) or not np.array_equal(each.faces, first.faces) for each in shapes):
        raise InputError("the descriptor 'surface' needs shapes that share one mesh; the others take any")
    mean = first.with_vertices(np.mean([each.vertices for each in shapes], axis=0))
    return VertexSpace.on(mean, Landmarks(np.full((1, 3), np.nan)), FEATURE_SIZE)
