"""Taking the caps off a closed impression.

A reference that had them would stretch to meet each scan's own, and so measure where the technician cut.
"""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from auricle.impressions.mould import Mould
from auricle.mesh.orientation import even_directions
from auricle.mesh.parts import component_labels

BAND = (8.0, 13.0)  # mm along the surface from the tip, between which a canal's girth is measured
WIDEST_GIRTH = 48.0  # mm; a flat sheet has 66 there
REMOTE = 0.8  # of the greatest mean distance from a vertex to the rest
SHORTEST_OPENING = 40.0  # mm of rim, away from the tip, that show the outer end to be open already
LEAST_CAP = 6.0  # mm from the tip
OUTER_DEPTH, FACING, CAP_FACING = 5.0, 0.9, 0.5


def caps_of(mould: Mould) -> np.ndarray:
    """The vertices that close the canal's tip or the outer end. A shape with no canal has none."""
    vertices, distances = mould.surface.vertices, dijkstra(mould.graph) / 1.1  # paths along edges are a tenth too long
    bands = (distances > BAND[0]) & (distances < BAND[1])
    girths, remoteness = bands @ mould.areas / (BAND[1] - BAND[0]), distances @ mould.areas
    # The band around a tip is a short, whole ring. So is that around the bottom of a bowl, but that is not remote.
    tips = (girths < WIDEST_GIRTH) & ~bands[:, mould.on_rim].any(axis=1) & (remoteness > REMOTE * remoteness.max())
    caps = np.zeros(len(vertices), dtype=bool)
    if not tips.any():
        return caps
    tip = (tips * remoteness).argmax()
    from_tip, girth = distances[tip], girths[tip]
    if mould.spacing * mould.on_rim[from_tip < BAND[0]].sum() < girth / 2:  # a pinhole is no opening
        caps |= from_tip < max(girth / 4, LEAST_CAP)
    if mould.spacing * mould.on_rim[from_tip > BAND[1]].sum() < SHORTEST_OPENING:
        caps |= _outer_face(mould, mould.surface.centroid - vertices[tip])
    return caps


def _outer_face(mould: Mould, outward: np.ndarray) -> np.ndarray:
    """The flattest large face that looks away from the canal, out to where the surface turns into a wall."""
    directions = even_directions(400)
    directions = directions[directions @ outward > 0.5 * np.linalg.norm(outward)]
    heights, facing = directions @ mould.surface.vertices.T, np.abs(directions @ mould.normals.T)
    flat = (heights > heights.max(axis=1, keepdims=True) - OUTER_DEPTH) & (facing > FACING)
    best = (flat @ mould.areas).argmax()
    turned = facing[best] > CAP_FACING
    pieces = component_labels(len(turned), mould.edges[turned[mould.edges].all(axis=1)])
    return pieces == np.bincount(pieces, flat[best] * mould.areas).argmax()
