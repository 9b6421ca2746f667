"""Made-up ears: a typical one, and populations that vary about it in known ways."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from auricle.core import Floats, InputError, Ints, Surface, Transform, read_only
from auricle.synth.meshing import skin_patch
from auricle.synth.pinna import pinna_on_scalp, scalp_height
from auricle.synth.poses import random_pose
from auricle.synth.traits import TRAITS, TraitWarp

__all__ = ["TRAITS", "MadeUpEar", "draw_ears", "ear_with", "typical_ear"]

_PATCH_CENTRE = (-8.0, 0.0, 3.0)
_PATCH_RADIUS_MM = 45.0
_CROP_RADII_MM = (39.0, 45.0)  # measured on the typical ear, so that a crop never cuts a large pinna
_EDGE_RANGE_MM = (0.4, 2.5)  # finer needs a huge grid, and coarser loses the helix
_SIZE_SD = 0.05
_ASYMMETRY = 0.15  # the share, in standard deviation, of an ear's traits that is its own and not its person's
_TRUTH_POINTS = 300


@dataclass(frozen=True, eq=False)
class MadeUpEar:
    """A made-up scan and the truth about it.

    `surface` is `ear_with(traits)`, cropped, renumbered, scaled by `size` about the canal and moved by `pose`, which
    is rigid and mirrors a right ear. `points` (300, 3) are the same places on every pinna, in the scan's frame.
    """

    id: str
    person: str
    side: Literal["L", "R"]
    surface: Surface
    traits: Mapping[str, float]
    size: float
    pose: Transform
    points: Floats


@lru_cache(maxsize=4)
def typical_ear(edge_mm: float = 1.0) -> Surface:
    """A left ear on a disc of scalp, with edges of about `edge_mm`.

    x is to the front, y out of the head and z up, in millimetres from the canal entrance.
    """
    finest, coarsest = _EDGE_RANGE_MM
    if not finest <= edge_mm <= coarsest:
        raise InputError(f"the edge length must be {finest} to {coarsest} mm, not {edge_mm}")
    clay = pinna_on_scalp(spacing=min(0.95 * edge_mm, 1.3))
    return skin_patch(clay, np.array(_PATCH_CENTRE), _PATCH_RADIUS_MM, edge_mm)


def ear_with(traits: Mapping[str, float], edge_mm: float = 1.0) -> Surface:
    """The typical ear, with its numbering, changed by any of `TRAITS`, in standard deviations."""
    return TraitWarp(traits).apply(typical_ear(edge_mm))


def draw_ears(people: int, seed: int = 0, edge_mm: float = 1.0) -> Iterator[MadeUpEar]:
    """Each person's left ear and then their right. A person does not depend on how many are drawn."""
    typical = typical_ear(edge_mm)
    truth_vertices = _spread_over_pinna(typical)
    from_centre = np.linalg.norm((typical.vertices - _PATCH_CENTRE)[:, ::2], axis=1)
    sides: tuple[Literal["L", "R"], ...] = ("L", "R")
    for number in range(people):
        random = np.random.default_rng([seed, number])
        person = f"person{number:02d}"
        shared = random.normal(size=len(TRAITS) + 1)
        for side in sides:
            own = random.normal(size=shared.shape)
            *scores, size_score = np.clip(np.sqrt(1 - _ASYMMETRY**2) * shared + _ASYMMETRY * own, -3, 3).tolist()
            traits = dict(zip(TRAITS, scores, strict=True))
            size = 1 + _SIZE_SD * size_score
            pose = random_pose(random) @ (Transform.mirror() if side == "R" else Transform())
            whole = (pose @ Transform.of(size)).apply(ear_with(traits, edge_mm))
            inside = from_centre < random.uniform(*_CROP_RADII_MM)
            # A generator of its own, so that the mesh's size does not change the draws that follow.
            surface = whole.subset(inside[whole.faces].all(axis=1)).shuffled(random.spawn(1)[0])
            points = read_only(whole.vertices[truth_vertices])
            yield MadeUpEar(f"{person}_{side}", person, side, surface, traits, size, pose, points)


def _spread_over_pinna(typical: Surface) -> Ints:
    """Vertices clear of the scalp, each the farthest from those before it."""
    x, y, z = typical.vertices.T
    candidates = np.flatnonzero(np.abs(y - scalp_height(x, z)) > 2)
    points = typical.vertices[candidates]
    chosen = [int(points[:, 2].argmax())]
    gaps = np.full(len(points), np.inf)
    while len(chosen) < _TRUTH_POINTS:
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
        chosen.append(int(gaps.argmax()))
    return candidates[chosen]
