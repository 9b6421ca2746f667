"""An ear canal's measurements, from a whole impression in millimetres."""

from dataclasses import dataclass

import numpy as np

from auricle.anatomy.canal_bends import bends_of
from auricle.anatomy.canal_names import USUAL, expected_from, named
from auricle.core import Floats, InputError, Surface, read_only
from auricle.mesh.centreline import Guide, Tube, find_tube
from auricle.mesh.centreline_smoothing import smoothed
from auricle.mesh.slices_points import wall_points

NARROWEST_MM, WIDEST_MM = 2.0, 14.0  # diameters of a circle of the same area
SHORTEST_REST_MM = 14.0  # of a tube that is much wider at first; less is the bottom of a concha
AXES_SMOOTHING_MM = 0.6
ENTRANCE_PLAY_MM = 1.0


@dataclass(frozen=True, eq=False)
class Canal:
    """Sections at whole millimetres from the entrance, along the centreline, in the frame of the shape.

    `centreline` is (m, 3); `positions`, `areas` (mm²) and the full diameters `major` and `minor` are (m,). `length`
    reaches the last whole section. The first and second bend have `bend_positions` (2,), `bend_points` (2, 3) and
    `bend_angles` (2,) in degrees, which are NaN for a bend that is not there or is cut off.
    """

    centreline: Floats
    positions: Floats
    areas: Floats
    major: Floats
    minor: Floats
    length: float
    bend_positions: Floats
    bend_points: Floats
    bend_angles: Floats

    def __post_init__(self) -> None:
        count = np.size(self.positions)
        shapes = dict.fromkeys(("positions", "areas", "major", "minor"), (count,))
        others = {"centreline": (count, 3), "bend_positions": (2,), "bend_points": (2, 3), "bend_angles": (2,)}
        for name, shape in (shapes | others).items():
            object.__setattr__(self, name, read_only(getattr(self, name)))
            if getattr(self, name).shape != shape:
                raise InputError(f"a canal's {name} must have shape {shape}, not {getattr(self, name).shape}")


def measure_canal(shape: Surface | Floats, guide: Canal | None = None) -> Canal:
    """The canal of a mesh or an (n, 3) cloud in any pose. An InputError says why there is none.

    `guide` is a canal that lies within a few millimetres of it, which saves the search, names the bends, and steadies
    an entrance that the wall leaves in doubt.
    """
    rough = None if guide is None else Guide(guide.centreline, np.sqrt(guide.areas / np.pi))
    tube = _canal_part(find_tube(wall_points(shape), rough))
    if guide is None:
        bend_positions, bend_angles = named([bend for bend in bends_of(tube) if bend.position >= 0], USUAL)
    else:
        tube, bend_positions, bend_angles = _like(guide, tube)
    positions = np.arange(np.floor(tube.length) + 1)
    major, minor = 2 * smoothed(tube.places, tube.semi_axes, positions, AXES_SMOOTHING_MM)[0].T
    found = np.isfinite(bend_positions)
    points = tube.line(np.concatenate([positions, np.where(found, bend_positions, 0)]))[0]
    bend_points = np.where(found[:, None], points[-2:], np.nan)
    areas = np.pi / 4 * major * minor
    return Canal(points[:-2], positions, areas, major, minor, tube.length, bend_positions, bend_points, bend_angles)


def _like(guide: Canal, tube: Tube) -> tuple[Tube, Floats, Floats]:
    """The tube from its entrance, and the positions and angles of the bends that answer to the guide's."""
    gaps = np.linalg.norm(guide.bend_points[:, None] - tube.frames[:, 0], axis=2)
    places = np.where(np.isnan(gaps[:, 0]), np.nan, tube.places[gaps.argmin(axis=1)])
    positions, angles = named(bends_of(tube), expected_from(guide.centreline, guide.bend_points, places))
    # A long, even funnel has no plain foot. The guide gives two more opinions: its own entrance, and as far before the
    # first bend as that is, which holds even if the guide is misplaced. The foot yields only if both are against it.
    if abs(by_bend := positions[0] - guide.bend_positions[0]) > ENTRANCE_PLAY_MM:
        outer, inner = sorted([by_bend, tube.places_of(guide.centreline[:1])[0]])
        start = np.clip(0, outer - ENTRANCE_PLAY_MM, inner + ENTRANCE_PLAY_MM)
        too_wide = tube.places[(2 * tube.radii > WIDEST_MM) & (tube.places < 0)]
        part = tube.between(np.clip(start, too_wide.max(initial=-np.inf), tube.length / 2), tube.length)
        tube, positions = part, positions + part.length - tube.length
    return tube, np.where(positions >= 0, positions, np.nan), np.where(positions >= 0, angles, np.nan)


def _canal_part(tube: Tube) -> Tube:
    """A concha that narrows gently shows no entrance, so a canal begins no earlier than where it is narrow enough."""
    places = np.linspace(0, tube.length, 200)
    widths = 2 * np.interp(places, tube.places, tube.radii)
    wide = places[widths > WIDEST_MM]
    part = tube.between(wide[-1], tube.length) if len(wide) else tube
    if widths.mean() < NARROWEST_MM or part.length < min(SHORTEST_REST_MM, 0.75 * tube.length):
        raise InputError(
            f"its tube is {widths.min():.3g} to {widths.max():.3g} mm wide, "
            f"and an ear canal is {NARROWEST_MM:g} to {WIDEST_MM:g} mm"
        )
    return part
