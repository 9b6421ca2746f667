"""Directions as SOFA has them: (n, 3) azimuth and elevation in degrees, and distance in metres.

Azimuth 0 is the front (+x) and 90 the left (+y); elevation 90 is up (+z).
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from auricle.acoustics import tiling
from auricle.core import Floats, InputError, Ints, read_only

Plane = Literal["median", "horizontal"]

STEP = 5  # degrees
DISTANCE = 1.5  # metres
FARTHEST = 30.0  # metres; an HRTF changes no more, and single precision starts to lose the phase
# For each plane, the axes at 0° and at 90°, and the one across it.
_AXES = {"median": (2, 0, 1), "horizontal": (0, 1, 2)}


def default_directions() -> Floats:
    """The whole sphere about every 5°, at 1.5 m. It holds the median and horizontal planes at exactly every 5°."""
    rings = []
    for elevation in range(-90, 91, STEP):
        # A multiple of four puts a direction at the front, the back and each side.
        count = max(1, 4 * round(90 / STEP * np.cos(np.radians(elevation))))
        rings += [(360 * step / count, elevation, DISTANCE) for step in range(count)]
    return read_only(rings)


def as_directions(values: ArrayLike) -> Floats:
    """A read-only copy, after checking that these are directions."""
    directions = read_only(values)
    if directions.shape[1:] != (3,) or not directions.size:
        raise InputError(f"directions must be rows of azimuth, elevation and distance, not of shape {directions.shape}")
    for number, direction in enumerate(directions.tolist(), 1):
        if fault := fault_of(*direction):
            raise InputError(f"direction {number}: {fault}")
    return directions


def in_right_units(directions: Floats) -> Floats:
    """The same directions, unless they are plainly not in degrees and metres."""
    if (farthest := directions[:, 2].max()) > FARTHEST:
        raise InputError(f"distances must be in metres, and at most {FARTHEST:g}, but one is {farthest:g}")
    angles = np.unique(np.abs(directions[:, :2]))
    fractions = angles[np.abs(angles - angles.round(1)) > 1e-6]
    half_degrees = np.degrees(fractions) / 0.5
    if angles[-1] < 6.3 and len(fractions) >= 3 and np.abs(half_degrees - half_degrees.round()).max() < 0.06:
        raise InputError("the angles seem to be in radians, and must be in degrees")
    return directions


def fault_of(azimuth: float, elevation: float, distance: float) -> str | None:
    if not abs(azimuth) < np.inf:
        return f"the azimuth must be a finite number, not {azimuth:g}"
    if not abs(elevation) <= 90 + 1e-4:
        return f"the elevation must be from -90 to 90 degrees, not {elevation:g}"
    return None if 0 < distance < np.inf else f"the distance must be a positive number of metres, not {distance:g}"


def to_cartesian(directions: ArrayLike) -> Floats:
    """(n, 3) points in metres."""
    directions = np.asarray(directions, dtype=float)
    return directions[:, 2:] * unit_vectors(directions)


def to_spherical(points: ArrayLike) -> Floats:
    """The directions of (n, 3) points in metres, with azimuths from 0 up to 360."""
    x, y, z = np.asarray(points, dtype=float).T
    azimuth = np.degrees(np.arctan2(y, x)).round(10) % 360  # rounded, or a hair below 0 would become 360
    return np.column_stack([azimuth, np.degrees(np.arctan2(z, np.hypot(x, y))), np.sqrt(x**2 + y**2 + z**2)])


def unit_vectors(directions: Floats) -> Floats:
    azimuth, elevation = np.radians(directions[:, :2]).T
    return np.column_stack(
        [np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)]
    )


def in_plane(directions: Floats, plane: Plane) -> NDArray[np.bool_]:
    return np.abs(unit_vectors(directions)[:, _AXES[plane][2]]) <= tiling.NEAR


def plane_angles(directions: Floats, plane: Plane) -> Floats:
    """Degrees above -180 and up to 180. Median: 0 is up and 90 the front. Horizontal: 0 is the front, 90 the left."""
    zero, ninety, _ = unit_vectors(directions).T[list(_AXES[plane])]
    return 180 - (180 - np.degrees(np.arctan2(ninety, zero)).round(10)) % 360


def plane_directions(plane: Plane) -> Floats:
    """Every 5° around the plane, in the order of `plane_angles`."""
    return _around(plane, np.arange(STEP - 180.0, 181, STEP))


def median_directions(angles: Floats) -> Floats:
    """At these `plane_angles`."""
    return _around("median", angles)


def _around(plane: Plane, degrees: Floats) -> Floats:
    points = np.zeros((len(degrees), 3))
    points[:, _AXES[plane][:2]] = np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    return to_spherical(DISTANCE * points)


def mirrored(directions: Floats) -> Floats:
    """With left and right swapped."""
    return np.column_stack([-directions[:, 0] % 360, directions[:, 1:]])


def with_mirror_images(directions: Floats) -> tuple[Floats, Ints]:
    """The directions followed by the mirror images that they lack, and the row of each direction's image."""
    images = mirrored(directions)
    distances, rows = KDTree(to_cartesian(directions)).query(to_cartesian(images))
    lacking = distances > 1e-9
    rows[lacking] = len(directions) + np.arange(lacking.sum())
    return np.vstack([directions, images[lacking]]), rows


def solid_angle_weights(directions: Floats) -> Floats:
    """Each direction's share of the solid angle that the grid covers, or of the arc if it is a ring. They sum to 1.

    The rim of a partial grid is given none of the hole beyond it.
    """
    return tiling.shares(unit_vectors(directions))


def interpolation(directions: Floats, targets: Floats) -> tuple[csr_array, NDArray[np.bool_]]:
    """The (targets, directions) matrix that interpolates linearly, and which targets are covered; other rows are 0.

    A direction that is held at several distances is taken at the farthest.
    """
    order = np.argsort(-directions[:, 2], kind="stable")
    mixing = tiling.mixing(unit_vectors(directions[order]), unit_vectors(targets))[:, np.argsort(order)]
    return mixing, mixing.sum(axis=1) > 0
