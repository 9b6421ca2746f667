"""Remeshing a closed surface to edge lengths that vary from place to place, and checking what came of it."""

import numpy as np
from scipy.spatial import KDTree

from auricle.core import Floats, InputError, Surface
from auricle.mesh.measures import vertex_normals
from auricle.mesh.mending import mended
from auricle.mesh.places import nearest, place
from auricle.mesh.remesh import by_mmg
from auricle.mesh.splitting import Sizes, bisected, edge_lengths

AIM = 1.35  # Mmg's edges come out this much shorter, on average, than it is asked for
GROWTH = 1.6  # from one edge to the next
LONGEST = 1.6  # times the length asked for
STRAY = 0.5  # of the local edge length: how far the new surface may lie from the old
STRADDLING_ROUNDS = 3
RETRIES = (1.0, 0.7, 0.45)  # of the tolerance and the shortest edge: a closer mesh is less apt to cross itself


def curve_radii(surface: Surface) -> Sizes:
    """For any points, the radius of the surface's tightest curve at its vertices nearest to them."""
    normals, tree = vertex_normals(surface)[surface.faces], KDTree(surface.vertices)
    bends = (np.linalg.norm(normals[:, [1, 2, 0]] - normals, axis=2) / edge_lengths(surface)).max(axis=1)
    corners = surface.faces.ravel()
    at_vertices = np.bincount(corners, np.repeat(bends, 3)) / np.bincount(corners)

    def radii(points: Floats) -> Floats:
        return 1 / (at_vertices[tree.query(points, k=4)[1]].mean(axis=1) + 1e-9)

    return radii


def checked_remesh(surface: Surface, sizes: Sizes, shortest: float, tolerance: float) -> Surface:
    """Edges of about `sizes`, and down to `shortest` where the mesh would stray from a curve by over `tolerance`."""
    for share in RETRIES:
        try:
            result = _sized(surface, sizes, share * shortest, share * tolerance)
            return checked(straddling(result, surface), surface, sizes)
        except InputError as error:
            fault = error
    raise InputError(f"no sound mesh could be made of it (in the last try, {fault})")


def _sized(surface: Surface, sizes: Sizes, shortest: float, tolerance: float) -> Surface:
    """Mmg knows the sizes only at vertices, so a coarse mesh needs a second pass."""
    for _ in range(2):
        wanted = AIM * sizes(surface.vertices)
        coarse = (edge_lengths(surface).max(axis=1) > 4 * sizes(surface.face_centres)).any()
        surface = by_mmg(surface, wanted, hmin=shortest, hmax=wanted.max(), hausd=tolerance, hgrad=GROWTH)
        if not coarse:
            break
    return surface


def straddling(mesh: Surface, original: Surface) -> Surface:
    """Move the vertices so that the faces, and not their corners, lie on the original on average.

    Chords cut every curve short, which fills a concha in a little and so raises its resonances.
    """
    places, corners = np.full((3, 3), 1 / 6) + np.eye(3) / 2, mesh.faces.ravel()
    for _ in range(STRADDLING_ROUNDS):
        points = places @ mesh.vertices[mesh.faces]
        _, faces, feet = nearest(points.reshape(-1, 3), original)
        gaps = np.einsum("fpd,fd->fp", feet.reshape(points.shape) - points, mesh.face_normals)
        alike = np.einsum("fpd,fd->fp", original.face_normals[faces.reshape(-1, 3)], mesh.face_normals) > 0.5
        limits = edge_lengths(mesh).min(axis=1, keepdims=True) / 5  # or a small face could turn over
        moves = (np.clip(gaps * alike, -limits, limits) @ places) * mesh.face_areas[:, None]
        lifts = np.bincount(corners, moves.ravel()) / np.bincount(corners, np.repeat(mesh.face_areas, 3))
        mesh = mesh.with_vertices(mesh.vertices + lifts[:, None] * vertex_normals(mesh))
    return mesh


def checked(result: Surface, original: Surface, sizes: Sizes) -> Surface:
    """A new mesh, mended and fine enough. Raises `InputError` if it is beyond mending, or has left the original."""
    # To a remesher sizes are only targets, so the few edges that are too long are halved.
    result = mended(bisected(result, lambda points: LONGEST * sizes(points))).surface
    gaps = nearest(original.vertices, result)[0]
    worst = np.argmax(gaps / sizes(original.vertices))
    if gaps[worst] > max(STRAY * sizes(original.vertices)[worst], 1.5):
        raise InputError(f"the skin at {place(original.vertices[worst])} has moved by {gaps[worst]:.1f} mm")
    return result
