"""The tube within a shape: its centreline, its sections, and the end at which it is entered.

Every length here is a multiple of the tube's own radius, so the unit does not matter.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from auricle.core import Floats, InputError
from auricle.mesh.centreline_ends import MOUTH_FLARE, end_of
from auricle.mesh.centreline_march import WORST_MISFIT, followed, settled
from auricle.mesh.centreline_seeds import frames_along, seed_frames
from auricle.mesh.centreline_smoothing import places_along, smoothed
from auricle.mesh.centreline_squaring import square_frames
from auricle.mesh.slices import Slice

SHORTEST = 1.2  # radii; a sphere's belt is 0.75 long
# What narrows to both ends, as an egg does, must be longer.
BARREL_ENDS, SHORTEST_BARREL = 0.95, 3.5
SMOOTHING = 0.3  # radii
FEWEST_SLICES = 4
MOST_SEEDS = 60


class Guide(NamedTuple):
    """A rough centreline, (m, 3) from the entrance inward, and the radius to expect at each point."""

    centres: Floats
    radii: Floats


@dataclass(frozen=True, eq=False)
class Tube:
    """Sections square to the centreline, with `frames` as in `Slice`.

    `places` are lengths along it from the entrance. The tube proper runs from 0 to `length`; the sections go on beyond
    those as far as they could be followed, into a funnel or a rounded tip.
    """

    places: Floats
    frames: Floats
    length: float

    @property
    def semi_axes(self) -> Floats:
        """(n, 2), the longer first."""
        return np.linalg.norm(self.frames[:, 1:3], axis=2)

    @property
    def radii(self) -> Floats:
        return np.sqrt(self.semi_axes.prod(axis=1))

    @property
    def radius(self) -> float:
        """The typical radius of the tube proper."""
        return float(np.interp(np.linspace(0, self.length, 16), self.places, self.radii).mean())

    def line(self, places: Floats) -> Floats:
        """The centres and unit directions at those places, as (2, n, 3)."""
        centres, directions = smoothed(self.places, self.frames[:, 0], places, SMOOTHING * self.radius)[:2]
        return np.array([centres, directions / np.linalg.norm(directions, axis=1, keepdims=True)])


def find_tube(wall: Floats, guide: Guide | None = None) -> Tube:
    """The best tube among (3, n) points, or the one near the guide. An InputError says why there is none."""
    stretch = None if guide is None else _guided(wall, guide)
    return _finished(wall, stretch or _searched(wall, guide), guide)


class _Stretch(NamedTuple):
    """Slices, and the two fractional `rows` between which they are a tube."""

    slices: list[Slice]
    rows: Floats
    length: float
    radius: float
    merit: float

    @property
    def long_enough(self) -> bool:
        radii = [section.radius for section in self.slices]
        barrel = max(radii[0], radii[-1]) < BARREL_ENDS * max(radii)
        return self.length >= (SHORTEST_BARREL if barrel else SHORTEST) * self.radius


def _guided(wall: Floats, guide: Guide) -> _Stretch | None:
    for frame in frames_along(wall, guide.centres, guide.radii):
        if (start := settled(wall, frame)) and (stretch := _traced(wall, start)) and stretch.long_enough:
            return stretch
    return None


def _searched(wall: Floats, guide: Guide | None) -> _Stretch:
    frames = seed_frames(wall)
    if guide is not None:
        frames = frames[np.linalg.norm(frames[:, :1] - guide.centres, axis=2).min(axis=1) < 2 * guide.radii.max()]
    stretches: list[_Stretch] = []
    for _ in range(MOST_SEEDS):
        if not len(frames):
            break
        start, frames = settled(wall, frames[0]), frames[1:]
        if start and (stretch := _traced(wall, start)):
            stretches.append(stretch)
            passed = np.array([section.frame[0] for section in stretch.slices])
            frames = frames[(np.linalg.norm(frames[:, :1] - passed, axis=2) > 0.5 * stretch.radius).all(axis=1)]
    if long := [stretch for stretch in stretches if stretch.long_enough]:
        best = max(long, key=lambda stretch: stretch.merit)
        # A march that began in the funnel knows less of it than one from the heart of the tube.
        again = _traced(wall, best.slices[_core(best.slices)])
        return again if again and again.long_enough else best
    missing = "it has no tube" if guide is None else "it has no tube where the others have one"
    if not stretches:
        raise InputError(f"{missing}: nowhere does its wall go all the way round a line and run along it")
    best = max(stretches, key=lambda stretch: stretch.length / stretch.radius)
    raise InputError(
        f"{missing}: its wall runs along a line for only {best.length:.3g} mm, "
        f"where it is {2 * best.radius:.3g} mm wide"
    )


def _traced(wall: Floats, start: Slice) -> _Stretch | None:
    slices = followed(wall, start)
    core = _core(slices)
    back, front = end_of(slices[core::-1], -1), end_of(slices[core:], 1)
    slices = slices[core + 1 - back.sound : core + front.sound]
    if len(slices) < FEWEST_SLICES:
        return None
    rows = np.array([-back.stop, front.stop]) + back.sound - 1
    proper = slices[int(rows[0]) : int(rows[1]) + 1]
    places = places_along(np.array([section.frame[0] for section in proper]))
    radius = float(np.mean([section.radius for section in proper]))
    return _Stretch(
        slices,
        rows,
        float(np.diff(rows)[0] * places[-1] / max(len(proper) - 1, 1)),
        radius,
        np.trapezoid(_merits(proper), places),
    )


def _core(slices: list[Slice]) -> int:
    return int(np.convolve(_merits(slices), np.ones(5))[2:-2].argmax())


def _merits(slices: list[Slice]) -> Floats:
    """Round, narrow, even and whole slices count for most, which tells a canal from the body of a concha."""
    return np.array(
        [
            max(1 - (flare / MOUTH_FLARE) ** 2, 0.01) * (1 - misfit / WORST_MISFIT) * cover / (frame[1] @ frame[1])
            for frame, _, flare, cover, misfit, *_ in slices
        ]
    )


def _finished(wall: Floats, stretch: _Stretch, guide: Guide | None) -> Tube:
    frames = square_frames(wall, stretch.slices)
    places = places_along(frames[:, 0])
    start, stop = np.interp(stretch.rows, np.arange(len(places)), places)
    tube = Tube(places - start, frames, float(stop - start))
    if _runs_outward(wall, tube, guide):
        tube = Tube(tube.length - tube.places[::-1], tube.frames[::-1] * [[1], [1], [1], [-1]], tube.length)
    return tube


def _runs_outward(wall: Floats, tube: Tube, guide: Guide | None) -> bool:
    if guide is not None:
        nearest = np.linalg.norm(guide.centres[:, None] - tube.frames[:, 0], axis=2).argmin(axis=1)
        return bool((np.gradient(guide.centres, axis=0) * tube.frames[nearest, 3]).sum() < 0)
    # The entrance is towards the rest of the shape, or on a bare tube at the wider end.
    points = wall.T[:: max(wall.shape[1] // 2000, 1)]
    proper = (tube.places >= 0) & (tube.places <= tube.length)
    distances = np.linalg.norm(points[:, None] - tube.frames[proper, 0], axis=2)
    apart = (distances > 1.4 * tube.semi_axes[proper, 0]).all(axis=1)
    if apart.mean() > 0.05:
        return bool(np.median(distances[apart, -1] - distances[apart, 0]) < 0)
    return bool(tube.radii[proper][-1] > tube.radii[proper][0])
