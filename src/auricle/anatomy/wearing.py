"""Flowing a head's own ear onto another. A flow is smooth and one-to-one, so the skin stays closed and uncrossed."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from auricle.align.cells import Cells
from auricle.core import Floats, Surface
from auricle.lddmm.deformation import Deformation
from auricle.lddmm.matching import Matcher, MatchOptions
from auricle.mesh.places import nearest
from auricle.mesh.splitting import bisected

# Lengths are in millimetres.
EDGE, EDGE_GROWTH = 1.3, 0.3  # a flow bends no edge, so those on the ear must be short
BLEND = 20.0  # the band of scalp around the ear over which the change dies away
HELD = 5.0  # a further band that is held still, which cancels the kernel's long tail
WIDE = MatchOptions(10.0)
# The second flow irons out the creases of the head's own ear, which are finer than the first can follow.
NARROW = MatchOptions(4.0, "gaussian", control_spacing=0.55, cell_spacing=0.22, iterations=40)


@dataclass(frozen=True, eq=False)
class Worn:
    """A head that wears another ear. `gaps` are from that ear's vertices to it; `moved` is the most that skin did
    beyond the band around the ear."""

    surface: Surface
    microphone: Floats
    gaps: Floats
    moved: float


def wear(head: Surface, microphone: Floats, own: Surface, ear: Surface) -> Worn:
    """`own` and `ear` are one template: laid on the head's own ear, and as the ear that is seated in its place."""
    head = bisected(head, lambda points: EDGE + EDGE_GROWTH * distances_from(own, points))
    start = head.vertices

    around = head.subset(distances_from(own, head.face_centres) < BLEND + HELD)
    cells = WIDE.cells_of(around)
    left = 1 - (distances_from(own, cells.centres) / BLEND).clip(0, 1)
    wanted = (ear.vertices - own.vertices)[cells.nearest_vertices(own)] * (left**2 * (3 - 2 * left))[:, None]
    wide = _flow(around, cells, wanted, ear, WIDE)
    head = wide.apply(head)

    around = head.subset(distances_from(ear, head.face_centres) < NARROW.width)
    cells = NARROW.cells_of(around)
    narrow = _flow(around, cells, np.zeros_like(cells.centres), ear, NARROW)
    head = narrow.apply(head)
    gaps = nearest(ear.vertices, head)[0]
    return Worn(head, narrow.apply(wide.apply(microphone)), gaps, moved_away_from(own, start, head.vertices))


def moved_away_from(ear: Surface, before: Floats, after: Floats) -> float:
    """The longest move among the points that lie beyond the band around an ear."""
    return float(np.linalg.norm(after - before, axis=1)[distances_from(ear, before) > BLEND + HELD].max(initial=0))


def distances_from(ear: Surface, points: Floats) -> Floats:
    """To the nearest vertex; infinite where that is too far to matter, and slow to find."""
    return KDTree(ear.vertices).query(points, distance_upper_bound=2 * BLEND)[0]


def _flow(skin: Surface, cells: Cells, wanted: Floats, ear: Surface, options: MatchOptions) -> Deformation:
    return Matcher(cells, options.controls_on(skin), options).follow(options.cells_of(ear), wanted)[0]
