"""A made-up left ear canal: ellipses of known area, square to a centreline with two known bends."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from auricle.core import Floats, Transform, read_only
from auricle.synth.impression_traits import scores

POSITIONS = read_only(np.linspace(0, 26, 105))  # mm from the entrance, along the centreline
ANGLES = read_only(np.linspace(0, 2 * np.pi, 96, endpoint=False))  # around it, from the front and over the top

# Typical areas in mm², and the spread of their logarithms, by distance from the first bend.
_STATIONS = np.arange(-8.0, 25.0, 4.0)
_AREAS = np.array([95.0, 75.0, 55.0, 46.0, 42.0, 39.0, 35.0, 26.0, 21.0])
_AREA_SPREADS = np.array([0.3, 0.3, 0.3, 0.25, 0.2, 0.2, 0.2, 0.2, 0.2])
_AREA_CORRELATION = 0.3 + 0.7 * np.exp(-((_STATIONS[:, None] - _STATIONS) ** 2) / (2 * 5.0**2))
_SHORTEST_BEND_MM = 3.5  # from its middle to either end
_TIGHTEST_TURN = 0.75  # the wall's distance from the centreline, as a share of the radius of curvature; 1 would fold it


@dataclass(frozen=True, eq=False)
class TrueCanal:
    """A canal from its entrance inward, in mm, with a row for each of `positions`.

    `major` and `minor` are full diameters. A bend lies where the centreline curves most, and its angle, in degrees,
    is the whole turn from the straight course before it to the one after.
    """

    positions: Floats
    centreline: Floats
    areas: Floats
    major: Floats
    minor: Floats
    bend_positions: Floats
    bend_points: Floats
    bend_angles: Floats

    def cut(self, depth: float, pose: Transform) -> TrueCanal:
        """The sections down to `depth`, moved rigidly. Bends beyond it are kept."""
        kept = self.positions <= depth
        return TrueCanal(
            self.positions[kept],
            pose.apply(self.centreline[kept]),
            self.areas[kept],
            self.major[kept],
            self.minor[kept],
            self.bend_positions,
            pose.apply(self.bend_points),
            self.bend_angles,
        )


def canal_with(traits: Mapping[str, float], random: np.random.Generator | None) -> tuple[TrueCanal, Floats]:
    """The canal, and its wall at `POSITIONS` × `ANGLES`. The entrance is at the origin; `random` varies the areas."""
    bends = traits["first_bend_position"] + np.array([0, traits["bend_spacing"]])
    angles = np.exp([traits["log_first_bend_angle"], traits["log_second_bend_angle"]])
    areas = _areas(POSITIONS - bends[0], random)
    ovality = 1 + np.exp(2.5 * traits["log_ovality"]) * (0.25 + 0.3 * np.exp(-((POSITIONS / 11) ** 2)))
    major, minor = 2 * np.sqrt(areas / np.pi * ovality), 2 * np.sqrt(areas / np.pi / ovality)
    sections = _ellipses(major, minor, np.radians(95 + traits["oval_lean"] - 0.8 * POSITIONS))

    # The frames' columns are the section's front, its top, and the way in.
    entry = Rotation.from_euler("xz", [90 - traits["entry_upward"], traits["entry_forward"]], degrees=True)
    frames = entry.as_matrix()
    for position, angle, name in zip(bends, np.radians(angles), ("first", "second"), strict=True):
        towards = np.radians(traits[f"{name}_bend_towards"])
        inward = np.array([np.cos(towards), np.sin(towards)])
        reach = (sections[np.abs(POSITIONS - position) < 2] @ inward).max()
        along = np.clip((POSITIONS - position) / max(_SHORTEST_BEND_MM, angle * reach / _TIGHTEST_TURN), -1, 1)
        turned = angle * (1 + along + np.sin(np.pi * along) / np.pi) / 2  # the curvature is a raised cosine
        frames = frames @ Rotation.from_rotvec(np.outer(turned, [-inward[1], inward[0], 0])).as_matrix()

    centreline = cumulative_trapezoid(frames[:, :, 2], POSITIONS, axis=0, initial=0)
    bend_points = np.stack([np.interp(bends, POSITIONS, each) for each in centreline.T], axis=1)
    wall = centreline[:, None] + sections @ frames[:, :, :2].mT
    return TrueCanal(POSITIONS, centreline, areas, major, minor, bends, bend_points, angles), wall


def _areas(from_first_bend: Floats, random: np.random.Generator | None) -> Floats:
    logarithms = np.log(_AREAS)
    if random is not None:
        logarithms += _AREA_SPREADS * (np.linalg.cholesky(_AREA_CORRELATION) @ scores(random, _STATIONS.shape))
    return np.exp(CubicSpline(_STATIONS, logarithms, bc_type="natural")(from_first_bend))


def _ellipses(major: Floats, minor: Floats, lean: Floats) -> Floats:
    """(n, angles, 2) points. A circle is stretched but not turned, so that an angle names one side of the canal."""
    circle = np.stack([np.cos(ANGLES), np.sin(ANGLES)], axis=1)
    long_axes = np.stack([np.cos(lean), np.sin(lean)], axis=1)[:, None]
    stretch = (major - minor)[:, None, None] * (long_axes * circle).sum(axis=2, keepdims=True) * long_axes
    return (minor[:, None, None] * circle + stretch) / 2
