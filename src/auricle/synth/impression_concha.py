"""A made-up left concha, as a spline that grows out of the canal's entrance."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from scipy.interpolate import BSpline, CubicSpline

from auricle.core import Floats
from auricle.synth.impression_canal import ANGLES, canal_with
from auricle.synth.impression_traits import scores, typical_traits

ROWS = 56
# Control points from the entrance out to beyond the rim, every 30° around it: x front, y out of the head, z up.
_NET = np.array(
    [
        [(3.2, 4.5, 0), (2.6, 7, 0), (1.5, 10, 0), (2, 13, 0.5), (4, 17, 1)],  # tragus
        [(2.4, 4.3, 3.5), (1.8, 7, 4), (1.3, 9.5, 4.5), (1.8, 12.5, 5), (3, 17, 6)],
        [(0.3, 3.8, 6), (-1, 6.5, 7), (-2, 9, 8.5), (-1.5, 12.5, 9.5), (0, 18, 10)],  # root of the helix
        [(-2, 3.2, 6.5), (-4.5, 8, 8), (-4, 3, 15), (-2, 9, 18), (-1.5, 19, 16)],  # over its crus, to the cymba
        [(-4, 2, 5.5), (-8, 7, 7.5), (-9, 2.5, 14), (-8.5, 8, 16.5), (-8, 20, 12.5)],
        [(-5.5, 0.5, 3.2), (-10, 5.5, 4.5), (-14, 4, 9), (-15, 10, 11), (-13, 22, 8.5)],
        [(-6, -0.2, 0), (-10.5, 1.5, 0.5), (-15, 5.5, 2), (-18, 11, 3), (-16, 23, 2.5)],  # cavum, then antihelix
        [(-5.5, 0, -3.3), (-9.5, 0.8, -4.5), (-13.5, 4.5, -6), (-14.5, 11, -4.5), (-14, 22, -3)],
        [(-3.7, 0.8, -6), (-6.5, 1.5, -8), (-9.5, 5.5, -11), (-8.5, 11.5, -7), (-8, 20, -6)],  # antitragus
        [(-1.2, 2, -7), (-2, 3.2, -9), (-3, 6.5, -12), (-2.5, 11.5, -9), (-3, 18.5, -8.5)],
        [(1, 3.3, -6), (1.8, 4.8, -8), (2.6, 7, -11.5), (3.2, 11, -12.5), (3.5, 17, -13)],  # intertragic notch
        [(2.7, 4.2, -3.5), (2.8, 6.5, -4.2), (2.7, 9, -5), (3, 12.5, -6), (4.5, 17, -7)],
    ]
).swapaxes(0, 1)
_FOLLOWS_ENTRANCE = np.array([0.9, 0.6, 0.3, 0.1, 0.0])[:, None, None]
_LEAD_MM = 1.2  # how far the canal's wall keeps its direction
_RELIEF_MM, _RELIEF_WIDTH_MM = 1.5, 5.5  # each ear's own bumps and hollows
_RIM_SLOPE = -0.3  # the antihelix stands further out than the tragus


def concha_with(traits: Mapping[str, float], wall: Floats, random: np.random.Generator | None) -> Floats:
    """(ROWS, angles, 3) points from the entrance outward, smoothly joined to a canal's wall. `random` adds relief."""
    along, around, relief, typical_entrance = _bases()
    net = _NET if random is None else _NET + relief @ scores(random, relief.shape[-1:])
    stretch = _stretch(traits)
    rings = around @ net @ stretch.T + _FOLLOWS_ENTRANCE * (wall[0] - typical_entrance @ stretch.T)
    outward = wall[0] - wall[1]
    lead = wall[0] + _LEAD_MM * outward / np.linalg.norm(outward, axis=1, keepdims=True)
    return np.tensordot(along, np.concatenate([[wall[0], lead], rings]), axes=1)


def heights(points: Floats, traits: Mapping[str, float], tilt: Floats) -> Floats:
    """How far out points lie, in the typical concha's mm, square to its rim or at (2,) slopes to that."""
    return points @ np.linalg.solve(_stretch(traits).T, [tilt[0] - _RIM_SLOPE, 1, tilt[1]])


def _stretch(traits: Mapping[str, float]) -> Floats:
    shear = np.array([[1, 0, traits["concha_lean"]], [-traits["concha_flare"], 1, 0], [0, 0, 1]])
    sizes = [traits["log_concha_size"] + traits[f"log_concha_{name}"] for name in ("width", "depth", "height")]
    return shear * np.exp(sizes)


@cache
def _bases() -> tuple[Floats, Floats, Floats, Floats]:
    """The splines' weights outward and around, the relief's modes, and the typical entrance."""
    rings, meridians = _NET.shape[:2]
    knots = np.r_[0, 0, 0, np.linspace(0, 1, rings), 1, 1, 1]
    along = BSpline.design_matrix(np.linspace(0, 1, ROWS), knots, 3).toarray()
    repeated = np.eye(meridians)[np.r_[:meridians, 0]]
    around = CubicSpline(np.linspace(0, 2 * np.pi, meridians + 1), repeated, bc_type="periodic")(ANGLES)
    return along, around, _relief(), canal_with(typical_traits(), None)[1][0]


def _relief() -> Floats:
    """What independent scores do to the net. It moves along its normals: sliding in the skin is no change of shape."""
    points = _NET.reshape(-1, 3)
    correlation = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / (2 * _RELIEF_WIDTH_MM**2))
    bumps = np.linalg.cholesky(correlation + 1e-6 * np.eye(len(points))).reshape(*_NET.shape[:2], 1, -1)
    across = np.roll(_NET, 1, axis=1) - np.roll(_NET, -1, axis=1)
    normals = np.cross(np.gradient(_NET, axis=0), across)
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    # Where the net is fine, as in the notch and at the entrance, a bump of full height would fold it.
    sizes = _RELIEF_MM * np.minimum(np.linalg.norm(across, axis=2, keepdims=True) / 11, 1) * (1 - _FOLLOWS_ENTRANCE)
    return (sizes * normals)[..., None] * bumps
