"""An even mesh through the points of a skin, from which a reference can start."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.spatial import cKDTree

from auricle.core import Floats, Surface
from auricle.impressions.skin import CELL, Skin
from auricle.mesh.clean import tidied
from auricle.mesh.level_set import level_surface
from auricle.mesh.parts import largest_sheet, part_labels
from auricle.mesh.remesh import by_mmg, trimmed

SPACING = 1.2  # mm, of the grid
NEIGHBOURS = 8
REACHED = 0.76  # the mean edge that Mmg makes, over the one that it is asked for
MARGIN = 3.0  # mm around the points, within which the grid lies


def surface_through(skin: Skin) -> Surface:
    """The zero level of the distance to the points' tangent planes. It spans their holes, and ends where they do."""
    tree = cKDTree(skin.points)
    normals = _signed_alike(skin, tree)
    low = skin.points.min(axis=0) - MARGIN
    shape = np.ceil((skin.points.max(axis=0) + MARGIN - low) / SPACING).astype(int)
    nodes = low + SPACING * np.indices(shape).reshape(3, -1).T
    distances, nearest = tree.query(nodes, NEIGHBOURS, eps=0.3)
    weights = np.exp((distances[:, :1] ** 2 - distances**2) / (skin.spacing**2 + distances[:, :1] ** 2))
    depths = np.einsum("nkd,nkd->nk", skin.points[nearest] - nodes[:, None], normals[nearest])
    level = tidied(level_surface(np.average(depths, 1, weights).reshape(shape), low, SPACING, 0.0)).surface
    reach = max(skin.spacing, 2 * skin.spacing - CELL)  # a sparse cloud has gaps by chance
    near = tree.query(level.vertices)[0] < reach
    parts = part_labels(level.faces)
    level = level.subset(parts == np.bincount(parts, near[level.faces[:, 0]]).argmax())
    return trimmed(level, tree.query(level.vertices)[0] < reach)


def evened(surface: Surface, count: int) -> Surface:
    """The same surface with about `count` evenly spread vertices."""
    edge = np.sqrt(surface.area / (count * np.sqrt(3) / 2)) / REACHED
    for _ in range(3):
        even = by_mmg(surface, hmin=0.75 * edge, hmax=1.1 * edge, hausd=edge / 6, hgrad=1.3)
        if abs(len(even.vertices) / count - 1) < 0.1:
            break
        edge *= np.sqrt(len(even.vertices) / count)
    return largest_sheet(even)


def _signed_alike(skin: Skin, tree: cKDTree) -> Floats:
    """Normals that point out of the bulk. A sign passes between neighbours that lie most nearly in one plane."""
    points, normals, count = skin.points, skin.normals, len(skin.points)
    tails, heads = np.arange(count).repeat(NEIGHBOURS), tree.query(points, range(2, NEIGHBOURS + 2))[1].ravel()
    chords = points[heads] - points[tails]
    chords /= np.linalg.norm(chords, axis=1, keepdims=True)
    slopes = [np.einsum("nd,nd->n", chords, normals[ends]) for ends in (tails, heads)]
    # Mirrored in the chord's midplane, one normal of an arc becomes the other, however tight the arc is.
    agreement = np.einsum("nd,nd->n", normals[tails], normals[heads]) - 2 * slopes[0] * slopes[1]
    costs = 1.001 - np.abs(agreement) + np.abs(slopes[0]) + np.abs(slopes[1])
    links = minimum_spanning_tree(coo_array((costs, (tails, heads)), shape=(count, count)))
    signs = np.zeros(count)
    while not signs.all():
        order, parents = breadth_first_order(links, np.flatnonzero(signs == 0)[0], directed=False)
        signs[order[0]] = 1
        for point in order[1:]:
            signs[point] = signs[parents[point]] * (1 if normals[point] @ normals[parents[point]] > 0 else -1)
        if np.vdot(points[order] - skin.centre, signs[order, None] * normals[order]) < 0:
            signs[order] *= -1
    return signs[:, None] * normals
