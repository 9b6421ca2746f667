"""Made-up heads and torsos that wear our made-up ears. x is to the front, y to the left and z up."""

from dataclasses import dataclass

import numpy as np

from auricle.core import Floats, Surface, Transform
from auricle.mesh.grading import checked_remesh
from auricle.mesh.places import nearest
from auricle.synth.clay import Clay
from auricle.synth.meshing import contour
from auricle.synth.pinna import scalp_height, with_pinna
from auricle.synth.traits import TRAITS, TraitWarp

CANAL_Y = 68.0  # mm from the middle of the head to the origin of the ear's own frame
CANAL_FLOOR = (0.0, -2.5, 0.0)  # in that frame
EAR_LOW, EAR_HIGH = np.array([-38.0, -12.0, -36.0]), np.array([22.0, 34.0, 42.0])  # a box that holds the pinna
FINE, COARSE = 1.1, 5.0  # the grid's spacing within that box, and elsewhere
PINNA_EDGE, LONGEST_EDGE = 1.2, 8.0
SIZE_SD = 0.035
MOST_SD = 2.0

# Ellipsoids: the centre, the half axes, and the width of the fillet with what came before.
_HEAD = (
    ((4, 0, 42), (98, 78, 84), 1),  # skull
    ((42, 0, -22), (58, 58, 72), 25),  # face and jaw
    ((99, 0, -12), (19, 13, 19), 12),  # nose
    ((-8, 0, -55), (54, 53, 75), 20),  # neck
)
_TORSO = (
    ((-12, 0, -120), (54, 54, 70), 10),
    ((-20, 0, -200), (62, 175, 56), 40),  # shoulders
    ((-20, 155, -222), (54, 52, 62), 30),  # top of the arm
    ((-5, 0, -240), (95, 160, 90), 40),  # chest
)


@dataclass(frozen=True, eq=False)
class MadeUpHead:
    """A closed surface, and the floors of its ear canals, which lie on the y axis either side of the origin."""

    surface: Surface
    left: Floats
    right: Floats


def draw_head(seed: int = 0, torso: bool = True) -> MadeUpHead:
    """The seed chooses the head's length, width and height, and the traits of its ears."""
    random = np.random.default_rng(seed)
    scores = random.normal(size=3 + len(TRAITS)).clip(-MOST_SD, MOST_SD)
    warp = TraitWarp(dict(zip(TRAITS, scores[3:].tolist(), strict=True)))

    def varied(points: Floats) -> Floats:
        sides = np.where(points[:, 1:2] < 0, (1, -1, 1), 1)
        local = points * sides - (0, CANAL_Y, 0)
        # The traits know only the skin near the ear, so they fade out before the shoulder.
        share = np.interp(np.linalg.norm(local, axis=1), (50, 65), (1, 0))[:, None]
        return (points + share * (warp.apply(local) - local) * sides) * (1 + SIZE_SD * scores[:3])

    def sizes(points: Floats) -> Floats:
        from_ear = np.linalg.norm(np.column_stack([points[:, 0], abs(points[:, 1]), points[:, 2]]) - floors[0], axis=1)
        return np.clip(PINNA_EDGE + 0.25 * (from_ear - 38), PINNA_EDGE, LONGEST_EDGE)

    floors = varied(np.add(CANAL_FLOOR, (0, CANAL_Y, 0)) * np.array([(1, 1, 1), (1, -1, 1)]))
    skin = _skin(torso)
    surface = checked_remesh(skin.with_vertices(varied(skin.vertices)), sizes, shortest=0.8, tolerance=0.25)
    left, right = nearest(floors, surface)[2]
    centring = Transform.of(shift=-(left + right) / 2)
    return MadeUpHead(centring.apply(surface), centring.apply(left), centring.apply(right))


def _skin(torso: bool) -> Surface:
    """The typical head, contoured on a grid that is fine only through the ears."""
    low, high = ((-130, 0, -370), (135, 235, 140)) if torso else ((-110, 0, -145), (135, 110, 140))
    origin = np.array([0, CANAL_Y, 0])
    fine = [np.arange(start, end, FINE) for start, end in zip(EAR_LOW + origin, EAR_HIGH + origin, strict=True)]
    before = [
        np.linspace(start, ticks[0], round((ticks[0] - start) / COARSE), endpoint=False)
        for start, ticks in zip(low, fine, strict=True)
    ]
    x, y, z = (
        np.concatenate([first, ticks, np.arange(ticks[-1] + COARSE, end + COARSE, COARSE)])
        for first, ticks, end in zip(before, fine, high, strict=True)
    )
    distance = _bare(x[:, None, None], y[:, None], z, torso)
    box = tuple(slice(len(first), len(first) + len(ticks)) for first, ticks in zip(before, fine, strict=True))
    ear = with_pinna(Clay(distance[box].astype(np.float32), EAR_LOW, FINE)).distance
    rimless = (slice(2, -2),) * 3  # softening bends the skin where the box ends
    distance[box][rimless] = ear[rimless]
    distance[np.abs(distance) < 0.02] = 0.02  # a contour through a node would have faces with no area

    whole = contour(Clay(np.concatenate([distance[:, :0:-1], distance], axis=1), np.zeros(3), 1.0))
    axes = (x, np.concatenate([-y[:0:-1], y]), z)
    coordinates = [
        np.interp(at, np.arange(len(ticks)), ticks) for at, ticks in zip(whole.vertices.T, axes, strict=True)
    ]
    return whole.with_vertices(np.column_stack(coordinates))


def _bare(x: Floats, y: Floats, z: Floats, torso: bool) -> Floats:
    """About the distance to the left half of a head with no ears, whose side is the scalp that the pinna expects."""
    distance = np.array(1e3)
    for centre, half_axes, fillet in _HEAD + (_TORSO if torso else ()):
        scaled = [(along - middle) / half for along, middle, half in zip((x, y, z), centre, half_axes, strict=True)]
        level = np.sqrt(sum(part**2 for part in scaled))
        slope = np.sqrt(sum((part / half) ** 2 for part, half in zip(scaled, half_axes, strict=True)))
        to_part = (level - 1) * (level + 1e-9) / (slope + 1e-11)
        distance = np.minimum(distance, to_part) - np.maximum(fillet - abs(distance - to_part), 0) ** 2 / (4 * fillet)
    away = np.clip((np.hypot(x + 8, z - 3) - 30) / 45, 0, 1)
    share = (1 - away**2 * (3 - 2 * away)) * np.clip(y / 30, 0, 1)
    return distance + share * (y - CANAL_Y - scalp_height(x, z) - distance)
