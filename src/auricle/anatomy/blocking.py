"""Blocking an open ear canal at its entrance, where HRTFs are defined. Lengths are in millimetres."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import eye_array
from scipy.sparse.linalg import spsolve

from auricle.core import Floats, Surface
from auricle.mesh.centreline_ends import MOUTH_FLARE
from auricle.mesh.mending import mended
from auricle.mesh.parts import component_labels
from auricle.mesh.places import faces_around
from auricle.mesh.remesh import averaging
from auricle.mesh.splitting import bisected
from auricle.mesh.topology import boundary_edges, half_edges

INWARD = np.array([0.3, -1, 0]) / np.hypot(0.3, 1)  # as a left canal starts
REACH = 45.0  # holds a whole canal, from either end
SEARCH = 8.0
STEP, FLARE_STEPS = 0.5, 3
WIDEST_ENTRANCE = 130.0  # mm²
SHALLOWEST = 7.0  # a canal's width; the pit in front of an ear plug is shallower
RIM_EDGE = 0.6


@dataclass(frozen=True, eq=False)
class OpenCanal:
    """It lies beyond the plane through `entrance` that is square to `inward`, and ends at the vertex `tip`."""

    entrance: Floats
    inward: Floats
    tip: Floats

    def depth_of(self, points: Floats) -> Floats:
        return (points - self.entrance) @ self.inward


def open_canal(head: Surface, point: Floats, inward: Floats) -> OpenCanal | None:
    """The canal at a point in or near it, on a closed head, if there is one. `inward` is a unit vector.

    The skin is cut by planes from the bottom outward. The entrance is the last cut that has not yet begun to flare.
    """
    distances = np.linalg.norm(head.face_centres - point, axis=1)
    skin = head.subset(distances <= max(REACH, distances.min()))
    depths, rim = skin.vertices @ inward, boundary_edges(skin.faces)
    around = skin.faces[faces_around(skin, point, SEARCH)].ravel()
    seed = around[depths[around].argmax()]
    basin = np.flatnonzero(_pocket(skin, depths >= depths[seed], seed))
    tip = basin[depths[basin].argmax()]

    radii: list[float] = []
    found = None
    for level in depths[tip] - STEP * np.arange(1, REACH / STEP):
        pocket = _pocket(skin, depths > level, tip)
        walls = pocket[skin.faces].any(axis=1)
        # What a pocket's walls show along the axis adds up to its mouth.
        mouth = -_shares_beyond(depths[skin.faces[walls]] - level) @ (skin.area_vectors[walls] @ inward)
        if pocket[rim].any() or not 0 < mouth < WIDEST_ENTRANCE:
            break
        radii.append(float(np.sqrt(mouth / np.pi)))
        if depths[tip] - level >= SHALLOWEST and radii[-1] - radii[-1 - FLARE_STEPS] < MOUTH_FLARE * STEP * FLARE_STEPS:
            lip = skin.vertices[np.unique(skin.faces[walls & ~pocket[skin.faces].all(axis=1)])].mean(axis=0)
            found = OpenCanal(lip + (level - lip @ inward) * inward, inward, skin.vertices[tip])
    return found


def blocked(head: Surface, canal: OpenCanal) -> Surface:
    """With a flat cap in place of the canal."""

    def longest(points: Floats) -> Floats:
        aside = np.maximum(np.linalg.norm(points - canal.entrance, axis=1) - SEARCH, 0)
        return RIM_EDGE + np.abs(canal.depth_of(points)) + 2 * aside

    head = bisected(head, longest)
    return mended(head.subset(np.flatnonzero(~_within(head, canal)[head.faces].any(axis=1)))).surface


def canal_vertices(ear: Surface, point: Floats) -> NDArray[np.bool_]:
    """Which vertices of a left ear, turned as on a head, lie in an open canal near the point. It may be cut off."""
    rim = boundary_edges(ear.faces)
    _, first, loops = np.unique(
        component_labels(len(ear.vertices), rim)[rim[:, 0]], return_index=True, return_inverse=True
    )
    fans = np.column_stack([rim[:, ::-1], rim[first[loops], 0]])
    holes = fans[loops != np.bincount(loops, minlength=1).argmax()]
    whole = Surface(ear.vertices, np.vstack([ear.faces, holes[(holes[:, :2] != holes[:, 2:]).all(axis=1)]]))
    canal = open_canal(whole, point, INWARD)
    return _within(whole, canal) if canal else np.zeros(len(ear.vertices), bool)


def spanned(ear: Surface, canal: NDArray[np.bool_]) -> Surface:
    """With a canal's vertices drawn up into a membrane across its entrance. Unlike a cap, that keeps the numbering."""
    if not canal.any():
        return ear
    means, vertices = averaging(half_edges(ear.faces), len(canal))[canal], np.array(ear.vertices)
    vertices[canal] = spsolve(eye_array(canal.sum()) - means[:, canal], means[:, ~canal] @ vertices[~canal])
    return ear.with_vertices(vertices)


def _within(skin: Surface, canal: OpenCanal) -> NDArray[np.bool_]:
    tip = int(np.linalg.norm(skin.vertices - canal.tip, axis=1).argmin())
    return _pocket(skin, canal.depth_of(skin.vertices) > 0, tip)


def _pocket(skin: Surface, beyond: NDArray[np.bool_], seed: int) -> NDArray[np.bool_]:
    """The vertices that are joined to the seed without leaving those `beyond`."""
    edges = half_edges(skin.faces)
    labels = component_labels(len(beyond), edges[beyond[edges].all(axis=1)])
    return labels == labels[seed]


def _shares_beyond(depths: Floats) -> Floats:
    """For (n, 3) depths of triangles' corners, not all negative, the share of each area whose depth is positive."""
    low, middle, high = np.sort(depths).T
    span, one_corner = high - low, middle < 0
    corner = np.where(one_corner, high, np.minimum(low, 0)) ** 2
    share = corner / np.maximum(span * np.where(one_corner, high - middle, middle - low), 1e-12)
    return np.where(one_corner, share, 1 - share)
