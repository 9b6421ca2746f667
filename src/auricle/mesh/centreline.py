"""The tube within a shape: its centreline, its sections, and the end at which it is entered.

Every length here is a multiple of the tube's own radius, so the unit does not matter.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from auricle.core import Floats, InputError
from auricle.mesh.centreline_march import PARTIAL, followed, is_wall, settled
from auricle.mesh.centreline_seeds import frames_along, seed_frames
from auricle.mesh.centreline_smoothing import smoothed
from auricle.mesh.slices import Slice, slice_at

MOUTH_FLARE = 0.4  # the growth of the radius, per unit of length, at which a tube has opened out
SHORTEST = 1.2  # radii; a sphere's belt is 0.75 long
SMOOTHING = 0.3  # radii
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
    tube = None if guide is None else _guided(wall, guide)
    tube = tube or _searched(wall, guide)
    return _entered(wall, tube, guide)


class _Stretch(NamedTuple):
    """Slices, and the part of them that is a tube."""

    places: Floats
    frames: Floats
    start: float
    stop: float
    radius: float
    merit: float

    @property
    def long_enough(self) -> bool:
        return self.stop - self.start >= SHORTEST * self.radius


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
            passed = stretch.frames[(stretch.start <= stretch.places) & (stretch.places <= stretch.stop), 0]
            frames = frames[(np.linalg.norm(frames[:, :1] - passed, axis=2) > 0.5 * stretch.radius).all(axis=1)]
    if long := [stretch for stretch in stretches if stretch.long_enough]:
        return max(long, key=lambda stretch: stretch.merit)
    missing = "it has no tube" if guide is None else "it has no tube where the others have one"
    if not stretches:
        raise InputError(f"{missing}: nowhere does its wall go all the way round a line and run along it")
    best = max(stretches, key=lambda stretch: (stretch.stop - stretch.start) / stretch.radius)
    raise InputError(
        f"{missing}: its wall runs along a line for only {best.stop - best.start:.3g} mm, "
        f"where it is {2 * best.radius:.3g} mm wide"
    )


def _traced(wall: Floats, start: Slice) -> _Stretch | None:
    slices = followed(wall, start)
    slices = _recut(wall, slices) if len(slices) > 3 else []
    if len(slices) <= 3:
        return None
    frames = np.array([section.frame for section in slices])
    places, radii = _places(frames), np.array([section.radius for section in slices])
    fine = np.linspace(0, places[-1], 2 * len(places))
    radius, flare = smoothed(places, radii[:, None], fine, SMOOTHING * np.interp(fine, places, radii), 1)[..., 0]
    # Round, narrow and even stretches count for most, which tells a canal from the body of a concha.
    roundness = np.interp(fine, places, radii**2 / (frames[:, 1] ** 2).sum(axis=1))
    merits = roundness * (1 - (flare / MOUTH_FLARE) ** 2) / radius**2 * (fine[1] - fine[0])
    excess = abs(flare) - MOUTH_FLARE
    runs = np.flatnonzero(np.diff(np.concatenate([[0], excess < 0, [0]]))).reshape(-1, 2)
    if not len(runs):
        return None
    first, last = max(runs, key=lambda run: merits[run[0] : run[1]].sum()) - (0, 1)
    begin = np.interp(0, excess[[first, first - 1]], fine[[first, first - 1]]) if first else 0
    stop = np.interp(0, excess[[last, last + 1]], fine[[last, last + 1]]) if last + 1 < len(fine) else fine[-1]
    return _Stretch(places, frames, begin, stop, radius[first : last + 1].mean(), merits[first : last + 1].sum())


def _recut(wall: Floats, slices: list[Slice]) -> list[Slice]:
    """Slices again, now square to the line through their centres, which the march could only foresee."""
    frames = np.array([section.frame for section in slices])
    places, radii = _places(frames), np.array([section.radius for section in slices])
    frames[:, 3] = smoothed(places, frames[:, 0], places, 1.5 * SMOOTHING * radii)[1]
    again = [slice_at(wall, frame, old.thickness, 0.25) for frame, old in zip(frames, slices, strict=True)]
    return [new if is_wall(new, PARTIAL) else old for new, old in zip(again, slices, strict=True)]


def _places(frames: Floats) -> Floats:
    return np.append(0, np.linalg.norm(np.diff(frames[:, 0], axis=0), axis=1).cumsum())


def _entered(wall: Floats, stretch: _Stretch, guide: Guide | None) -> Tube:
    tube = Tube(stretch.places - stretch.start, stretch.frames, stretch.stop - stretch.start)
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
    return bool(np.polyfit(tube.places[proper], tube.radii[proper], 1)[0] > 0)
