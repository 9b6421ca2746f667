"""Slices turned square to the line through their own centres, which a march can only foresee."""

from collections.abc import Sequence

import numpy as np

from auricle.core import Floats
from auricle.mesh.centreline_march import PARTIAL, is_wall
from auricle.mesh.centreline_smoothing import places_along, smoothed
from auricle.mesh.slices import Slice, slice_at

ROUNDS = 2
SMOOTHING = 0.4  # radii
RESTRAINT = 0.5
BAND = 0.25


def square_frames(wall: Floats, slices: Sequence[Slice]) -> Floats:
    """(n, 4, 3) frames of the same sections."""
    for _ in range(ROUNDS):
        again = (slice_at(wall, frame, old.thickness, BAND) for frame, old in zip(_turned(slices), slices, strict=True))
        slices = [new if is_wall(new, PARTIAL) else old for new, old in zip(again, slices, strict=True)]
    return np.array([section.frame for section in slices])


def _turned(slices: Sequence[Slice]) -> Floats:
    """One Gauss-Newton step towards planes that are square to the line.

    Tilting a plane in a cone moves its centre back by radius × flare × tilt, and so turns the line: simply taking the
    line's direction would swing from side to side. A cone also has a whole family of such lines, of which the restraint
    picks the straightest.
    """
    frames, radii = np.array([section.frame for section in slices]), np.array([section.radius for section in slices])
    places, identity = places_along(frames[:, 0]), np.eye(len(slices))
    derivative = smoothed(places, identity, places, SMOOTHING * radii)[1]
    planes = np.cross(frames[:, 1], frames[:, 2]) / radii[:, None] ** 2
    planes *= np.sign((planes * frames[:, 3]).sum(axis=1, keepdims=True))
    flares = (derivative @ radii)[:, None]
    levers = flares * radii[:, None]
    system = np.vstack(
        [identity + derivative * levers.T, RESTRAINT * levers * derivative, RESTRAINT * flares * identity]
    )
    wanted = np.vstack([derivative @ (frames[:, 0] + levers * planes), 0 * planes, RESTRAINT * flares * planes])
    frames[:, 3] = np.linalg.solve(system.T @ system, system.T @ wanted)
    frames[:, 0] -= levers * (frames[:, 3] - planes)
    return frames
