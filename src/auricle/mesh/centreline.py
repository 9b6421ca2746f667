"""The tube within a shape: its centreline, its sections, and the end at which it is entered.

Every length here is a multiple of the tube's own radius, so the unit does not matter.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from auricle.core import Floats, InputError
from auricle.mesh.centreline_ends import MOUTH_FLARE, end_of
from auricle.mesh.centreline_march import FREE_STANDING, WORST_MISFIT, followed, settled
from auricle.mesh.centreline_seeds import frames_along, seed_frames
from auricle.mesh.centreline_smoothing import places_along, smoothed
from auricle.mesh.centreline_squaring import square_frames
from auricle.mesh.slices import Slice

SHORTEST = 1.2  # radii; a sphere's belt is 0.75 long
# What narrows to both ends, as an egg does, must be longer.
CLOSING_FLARE, BARREL_ENDS, SHORTEST_BARREL = 0.3, 0.985, 3.5
SMOOTHING = 0.3  # radii
FREE_SHARE = 0.5  # of a tube's slices must stand free, which those of a pinna's rolled rim do not
POCKET_SHARE = 0.04  # length × radius, beside the square of the whole shape's radius
DEBRIS_SHARE = 0.12  # of the largest tube's wall
FEWEST_SLICES = 4
MOST_SEEDS = 120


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

    @cached_property
    def semi_axes(self) -> Floats:
        """(n, 2), the longer first."""
        return np.linalg.norm(self.frames[:, 1:3], axis=2)

    @cached_property
    def radii(self) -> Floats:
        return np.sqrt(self.semi_axes.prod(axis=1))

    @cached_property
    def radius(self) -> float:
        """The typical radius of the tube proper."""
        return float(np.interp(np.linspace(0, self.length, 16), self.places, self.radii).mean())

    def line(self, places: Floats) -> Floats:
        """The centres and unit directions at those places, as (2, n, 3)."""
        centres, directions = smoothed(self.places, self.frames[:, 0], places, SMOOTHING * self.radius)[:2]
        return np.array([centres, directions / np.linalg.norm(directions, axis=1, keepdims=True)])

    def places_of(self, points: Floats) -> Floats:
        """Where the centreline comes nearest to (n, 3) points. Past its ends it goes straight on."""
        places = np.linspace(0, self.length, 2 * len(self.places))
        centres, directions = self.line(places)
        rows = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
        return places[rows] + ((points - centres[rows]) * directions[rows]).sum(axis=1)

    def between(self, start: float, stop: float) -> Tube:
        """The part between two places, as far as it has sections, with places from its new start."""
        start, stop = np.clip([start, stop], min(self.places[0], 0), self.length)
        return Tube(self.places - start, self.frames, float(stop - start))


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
    barrel: bool

    @property
    def long_enough(self) -> bool:
        return self.length >= (SHORTEST_BARREL if self.barrel else SHORTEST) * self.radius


def _guided(wall: Floats, guide: Guide) -> _Stretch | None:
    for frame in frames_along(wall, guide.centres, guide.radii):
        if (start := settled(wall, frame)) and (stretch := _traced(wall, start, guide)) and stretch.long_enough:
            return stretch
    return None


def _searched(wall: Floats, guide: Guide | None) -> _Stretch:
    frames = seed_frames(wall)
    if guide is not None:
        frames = frames[np.linalg.norm(frames[:, :1] - guide.centres, axis=2).min(axis=1) < 2 * guide.radii.max()]
    stretches: list[_Stretch] = []
    for frame in frames[:MOST_SEEDS]:
        start = None if _passed(frame, stretches) else settled(wall, frame)
        if start and not _passed(start.frame, stretches) and (stretch := _traced(wall, start, guide)):
            stretches.append(stretch)
    size = np.median(((wall - np.median(wall, axis=1, keepdims=True)) ** 2).sum(axis=0))
    stretches = [stretch for stretch in stretches if stretch.length * stretch.radius > POCKET_SHARE * size]
    if long := [stretch for stretch in stretches if stretch.long_enough]:
        largest = max(stretch.length * stretch.radius for stretch in long)
        large = (stretch for stretch in long if stretch.length * stretch.radius > DEBRIS_SHARE * largest)
        best = max(large, key=lambda stretch: stretch.merit)
        # A march that began in the funnel knows less of it than one from the heart of the tube.
        again = _traced(wall, best.slices[_core(best.slices)], guide)
        return again if again and again.long_enough else best
    missing = "it has no tube" if guide is None else "it has no tube where the others have one"
    if not stretches:
        raise InputError(f"{missing}: nowhere does its wall close around a line and run along it")
    best = max(stretches, key=lambda stretch: stretch.length / stretch.radius)
    raise InputError(
        f"{missing}: its wall runs along a line for only {best.length:.3g} mm, "
        f"where it is {2 * best.radius:.3g} mm wide"
    )


def _passed(frame: Floats, stretches: list[_Stretch]) -> bool:
    centres = (np.array([section.frame[0] for section in stretch.slices]) for stretch in stretches)
    gaps = (np.linalg.norm(line - frame[0], axis=1).min() for line in centres)
    return any(gap < stretch.radius / 2 for gap, stretch in zip(gaps, stretches, strict=True))


def _traced(wall: Floats, start: Slice, guide: Guide | None) -> _Stretch | None:
    slices = followed(wall, start)
    core = _core(slices)
    back, front = end_of(slices[core::-1], -1), end_of(slices[core:], 1)
    closes = slices[0].flare > CLOSING_FLARE and slices[-1].flare < -CLOSING_FLARE
    first, last = core + 1 - back.sound, core + front.sound - 1
    if last - first + 1 < FEWEST_SLICES:
        return None
    if guide is not None:  # what is a funnel here may be tube in the others
        entrance = int(np.linalg.norm([section.frame[0] for section in slices] - guide.centres[0], axis=1).argmin())
        first, last = min(first, entrance), max(last, entrance)
    slices = slices[first : last + 1]
    rows = np.array([-back.stop, front.stop]) + core - first
    proper = slices[int(rows[0]) : int(rows[1]) + 1]
    if np.mean([section.outside < FREE_STANDING for section in proper]) < FREE_SHARE:
        return None
    places = places_along(np.array([section.frame[0] for section in slices]))
    length = float(np.ptp(np.interp(rows, np.arange(len(slices)), places)))
    radii = np.array([section.radius for section in proper])
    barrel = closes and radii[[0, -1]].max() < BARREL_ENDS * radii.max()
    # Length counts in radii, or the pointed corner of a closed shape would win by its narrowness.
    merit = length / radii.mean() * np.mean(_merits(proper) * radii**2)
    return _Stretch(slices, rows, length, radii.mean(), merit, barrel)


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
