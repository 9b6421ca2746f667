"""A head's own frame, and the places for its microphones."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from auricle.anatomy.names import Side
from auricle.anatomy.symmetry import find_symmetry
from auricle.core import Floats, InputError, Surface, Transform
from auricle.mesh.places import inside, nearest, ray_lengths

CANAL_RADIUS = 3.5  # mm
SEARCH = 9.0  # mm each way from where the built-in ear has its canal
PUSH = (0.6, -1.0, 0.0)  # forward and inward, as a left canal runs
NOSE_DIP = 6.0  # degrees below the horizontal through the canals, for a head that looks straight ahead
NOSE_SEARCH = 25.0  # degrees either side of where the pinnae say that it is
LEAST_NOSE = 3.0  # mm proud of the smoothed profile


@dataclass(frozen=True, eq=False)
class Interaural:
    """`frame` is rigid and leads to x front, y left and z up. `left` and `right` are in the head's given frame."""

    frame: Transform
    left: Floats
    right: Floats
    remarks: tuple[str, ...]


def find_interaural(head: Surface, pinnae: Mapping[Side, Transform]) -> Interaural:
    """For a closed head in any pose, in millimetres, and its pinnae. With one, the other microphone mirrors it."""
    remarks = []
    if not pinnae:
        raise InputError("no ears were found on it")
    ears = dict(pinnae)
    if len(pinnae) == 1:
        ((side, ear),) = pinnae.items()
        mirror = find_symmetry(head, ear)
        ears["R" if side == "L" else "L"] = mirror @ ear

    front = ears["L"].linear[:, 0] + ears["R"].linear[:, 0]
    rough = _frame(ears["L"].shift, ears["R"].shift, front)
    canals = {}
    for side, ear in pinnae.items():
        as_left = rough if side == "L" else Transform.mirror() @ rough
        local = Transform.of(shift=-as_left.apply(ear.shift)) @ as_left
        canals[side] = local.inverse().apply(_canal(local.apply(head)))
    for side in ears.keys() - pinnae.keys():
        canals[side] = nearest(mirror.apply(list(canals.values())), head)[2][0]

    level = _frame(canals["L"], canals["R"], front)
    pitch = _nose_elevation(level.apply(head))
    if pitch is None:
        remarks.append("no nose was found, so the pinnae set the horizontal, to within about 10°")
    else:
        front = level.linear.T @ _in_median_plane(np.array(pitch + NOSE_DIP))
    return Interaural(_frame(canals["L"], canals["R"], front), canals["L"], canals["R"], tuple(remarks))


def _frame(left: Floats, right: Floats, front: Floats) -> Transform:
    up = np.cross(front, left - right)
    axes = np.array([np.cross(left - right, up), left - right, up])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    return Transform.of(axes, -axes @ (left + right) / 2)


def _canal(head: Surface) -> Floats:
    """The floor under a soft ball as wide as a canal, pushed into the left concha that is near the origin.

    The ball slides under a tragus, where a line of sight would stop on it.
    """
    ticks = np.arange(-SEARCH, SEARCH + 0.1, 0.75)
    grid = np.stack(np.meshgrid(ticks, ticks + CANAL_RADIUS, ticks), axis=-1).reshape(-1, 3)
    room = nearest(grid, head)[0] * np.where(inside(grid, head), -1, 1)
    squeeze = np.maximum(CANAL_RADIUS - room, 0) ** 2
    # The weak spring to the origin decides where the floor is flat.
    energy = squeeze - grid @ PUSH + 0.03 * (grid[:, 0] ** 2 + grid[:, 2] ** 2) + 1e3 * (room < 0)
    near = np.linalg.norm(grid - grid[energy.argmin()], axis=1) < CANAL_RADIUS
    ball = np.average(grid[near], axis=0, weights=np.exp(3 * (energy.min() - energy[near])))
    inward = np.array([[0.0, -1.0, 0.0]])
    depth = np.minimum(ray_lengths(ball[None], inward, head), 3 * CANAL_RADIUS)
    return nearest(ball + depth * inward, head)[2][0]


def _in_median_plane(elevations: Floats) -> Floats:
    angles = np.radians(elevations)
    return np.stack([np.cos(angles), 0 * angles, np.sin(angles)], axis=-1)


def _nose_elevation(head: Surface) -> float | None:
    """In degrees: where the face's profile stands proudest of its smoothed self."""
    step, offsets = 0.25, np.linspace(-8, 8, 9)
    elevations = np.arange(-55, 45, step)
    origins = np.outer(np.repeat(offsets, len(elevations)), np.array([0.0, 1.0, 0.0]))
    lengths = ray_lengths(origins, np.tile(_in_median_plane(elevations), (len(offsets), 1)), head)
    profile = np.minimum(lengths.reshape(len(offsets), -1).max(axis=0), 160)  # a low ray may run on into the chest
    proud = gaussian_filter1d(profile, 1.5 / step) - gaussian_filter1d(profile, 10 / step)
    proud[np.abs(elevations + NOSE_DIP) > NOSE_SEARCH] = 0
    return float(elevations[proud.argmax()]) if proud.max() > LEAST_NOSE else None
