"""Shapes as the Fourier surfaces of their tubes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from auricle.core import Floats, InputError, Surface, read_only
from auricle.descriptors.tube import DEFAULT_ORDER, FourierSurface, fitted_surface, require_order
from auricle.mesh.centreline import Guide, Tube, find_tube
from auricle.mesh.slices_points import wall_points

SAMPLE = 128  # shapes that settle the length and the mean
SEARCHED = 3  # of those, how many are searched with no guide
COVERED_SHARE = 0.95
SHORTEST_SHARE = 0.5
GUIDE_POINTS = 12


@dataclass(frozen=True, eq=False)
class TubeSpace:
    """Vectors are a `FourierSurface`'s coefficients, flattened; a distance is a root mean square in mm.

    Only the first `length` mm of each tube count, which nearly all of the population have, so that how deep a scan was
    cut does not. `across` is where the angle starts, and `mean` is the vector of the template.
    """

    mean: Floats
    order: int
    length: float
    across: Floats

    def __post_init__(self) -> None:
        require_order(self.order)
        for name in ("mean", "across"):
            object.__setattr__(self, name, read_only(getattr(self, name)))
        if self.mean.shape != (self.size,) or self.across.shape != (3,) or not self.length > 0:
            raise InputError("its mean tube does not suit its order, or has no length")

    @classmethod
    def around(cls, shapes: Sequence[Surface | Floats], order: int | None = None) -> "TubeSpace":
        """The space of aligned meshes or clouds, most of which must have a tube."""
        order = DEFAULT_ORDER if order is None else order
        require_order(order)
        sample = [shapes[row] for row in np.linspace(0, len(shapes) - 1, min(len(shapes), SAMPLE)).round().astype(int)]
        guide, found, reason = _first_guide(sample), [], ""
        for shape in sample:
            try:
                found.append((shape, find_tube(wall_points(shape), guide)))
            except InputError as error:
                reason = str(error)
        if 2 * len(found) <= len(sample):
            raise InputError(
                f"only {len(found)} of {len(sample)} shapes have a tube in the same place; of one, {reason}"
            )
        length = float(np.quantile([tube.length for _, tube in found], 1 - COVERED_SHARE, method="lower"))
        middles = np.array([tube.line(np.array([min(length, tube.length) / 2]))[1, 0] for _, tube in found])
        across = np.eye(3)[(middles**2).sum(axis=0).argmin()]
        vectors = [_vector(wall_points(shape), tube, length, across, order) for shape, tube in found]
        return cls(np.mean(vectors, axis=0), order, length, across)

    @property
    def size(self) -> int:
        return 3 * (2 * self.order + 1) ** 2

    @cached_property
    def template(self) -> Surface:
        return self.decode(self.mean).surface

    @cached_property
    def guide(self) -> Guide:
        rings = self.decode(self.mean).rings
        centres = rings.mean(axis=1)
        return Guide(centres, np.linalg.norm(rings - centres[:, None], axis=2).mean(axis=1))

    def encode(self, shape: Surface | Floats) -> Floats:
        """The vector of an aligned mesh or cloud. A tube a little shorter than `length` is described whole."""
        wall = wall_points(shape)
        tube = find_tube(wall, self.guide)
        if tube.length < SHORTEST_SHARE * self.length:
            raise InputError(f"its tube is {tube.length:.3g} mm long, and the model describes {self.length:.3g} mm")
        return _vector(wall, tube, self.length, self.across, self.order)

    def decode(self, vector: Floats) -> FourierSurface:
        return FourierSurface(vector.reshape(2 * self.order + 1, -1, 3))

    def metric(self, vectors: Floats) -> Floats:
        return vectors

    def points(self, vector: Floats) -> Floats:
        return self.decode(vector).rings.reshape(-1, 3)


def _vector(wall: Floats, tube: Tube, length: float, across: Floats, order: int) -> Floats:
    return fitted_surface(wall, tube, min(length, tube.length), across, order).coefficients.flatten()


def _first_guide(shapes: Sequence[Surface | Floats]) -> Guide:
    """The most central of the first few tubes, in case one of them is astray."""
    guides, reason = [], "there are none"
    for shape in shapes[: 2 * SEARCHED]:
        try:
            tube = find_tube(wall_points(shape))
        except InputError as error:
            reason = f"of one, {error}"
            continue
        places = np.linspace(0, tube.length, GUIDE_POINTS)
        guides.append(Guide(tube.line(places)[0], np.interp(places, tube.places, tube.radii)))
        if len(guides) == SEARCHED:
            break
    if not guides:
        raise InputError(f"the shapes cannot be described as tubes: {reason}")
    lines = np.array([guide.centres for guide in guides])
    return guides[np.linalg.norm(lines[:, None] - lines, axis=3).sum(axis=(1, 2)).argmin()]
