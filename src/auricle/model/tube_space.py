"""Shapes as the Fourier surfaces of their tubes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from auricle.core import Floats, InputError, Surface, read_only
from auricle.descriptors.tube import DEFAULT_ORDER, FourierSurface, fitted_surface, require_tube_order
from auricle.mesh.centreline import Guide, Tube, find_tube
from auricle.mesh.slices_points import wall_points

SAMPLE = 128  # shapes that settle the ends and the mean
SEARCHED = 3  # of those, how many are searched with no guide
COVERED_SHARE = 0.95
SHORTEST_SHARE = 0.5
GUIDE_POINTS, MEAN_POINTS = 12, 64


@dataclass(frozen=True, eq=False)
class TubeSpace:
    """Vectors are a `FourierSurface`'s coefficients, flattened; a distance is a root mean square in mm.

    Only the stretch that nearly all of the population have counts, so that how deep a scan was cut does not: each tube
    is described between the places nearest to the two `ends`. `across` is where the angle starts, and `mean` is the
    vector of the template.
    """

    mean: Floats
    order: int
    ends: Floats
    across: Floats

    def __post_init__(self) -> None:
        require_tube_order(self.order)
        for name in ("mean", "ends", "across"):
            object.__setattr__(self, name, read_only(getattr(self, name)))
        if self.mean.shape != (self.size,) or self.across.shape != (3,) or self.ends.shape != (2, 3):
            raise InputError("its mean tube does not suit its order, or has no two ends")

    @classmethod
    def around(cls, shapes: Sequence[Surface | Floats], order: int | None = None) -> TubeSpace:
        """The space of aligned meshes or clouds, most of which must have a tube."""
        order = DEFAULT_ORDER if order is None else order
        require_tube_order(order)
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
        ends = _common_ends([tube for _, tube in found])
        across = np.eye(3)[abs(ends[1] - ends[0]).argmin()]
        parts = [(shape, part) for shape, tube in found if _covers(part := _part(tube, ends), ends)]
        vectors = [fitted_surface(wall_points(shape), part, across, order).coefficients for shape, part in parts]
        return cls(np.mean(vectors, axis=0).ravel(), order, ends, across)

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
        """The vector of an aligned mesh or cloud. A tube that falls a little short is described as far as it goes."""
        wall = wall_points(shape)
        part = _part(find_tube(wall, self.guide), self.ends)
        if not _covers(part, self.ends):
            raise InputError(f"its tube has only {part.length:.3g} mm of the stretch that the model describes")
        return fitted_surface(wall, part, self.across, self.order).coefficients.flatten()

    def decode(self, vector: Floats) -> FourierSurface:
        return FourierSurface(vector.reshape(2 * self.order + 1, -1, 3))

    def metric(self, vectors: Floats) -> Floats:
        return vectors

    def points(self, vector: Floats) -> Floats:
        return self.decode(vector).rings.reshape(-1, 3)


def _part(tube: Tube, ends: Floats) -> Tube:
    return tube.between(*tube.places_of(ends))


def _covers(part: Tube, ends: Floats) -> bool:
    return bool(part.length > SHORTEST_SHARE * np.linalg.norm(ends[1] - ends[0]))


def _common_ends(tubes: Sequence[Tube]) -> Floats:
    """The two points of the mean centreline between which nearly all the tubes run."""
    places = np.linspace(0, np.median([tube.length for tube in tubes]), MEAN_POINTS)
    frames = np.zeros((MEAN_POINTS, 4, 3))
    for tube in tubes:
        centres, directions = tube.line(np.minimum(places, tube.length))
        frames[:, 0] += (centres + np.maximum(places - tube.length, 0)[:, None] * directions) / len(tubes)
    frames[:, 1:3, 0] = np.mean([tube.radius for tube in tubes])
    mean = Tube(places, frames, places[-1])
    starts, stops = np.transpose([mean.places_of(tube.line(np.array([0, tube.length]))[0]) for tube in tubes])
    start = max(np.quantile(starts, COVERED_SHARE, method="higher"), 0)
    stop = min(np.quantile(stops, 1 - COVERED_SHARE, method="lower"), mean.length)
    if stop - start < mean.radius / 2:
        raise InputError("the shapes' tubes have no stretch in common: they are not aligned, or some are very short")
    return mean.line(np.array([start, stop]))[0]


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
