"""Measures of a fit by libigl and NumPy alone, and changes that users' scans come with."""

import igl
import numpy as np
from scipy.spatial.transform import Rotation

from auricle.core import Surface, Transform


def closest(points, surface):
    """The distance to the surface, the nearest face, and the nearest point."""
    squared, face, foot = igl.point_mesh_squared_distance(
        np.array(points), np.array(surface.vertices), np.array(surface.faces)
    )
    return np.sqrt(squared), face, foot


def gaps_both_ways(first, second):
    return np.concatenate([closest(first.vertices, second)[0], closest(second.vertices, first)[0]])


def pinna_error(scan, fitted):
    """The mean distance from the scan's vertices within 30 mm of its centre."""
    return closest(scan.vertices[np.linalg.norm(scan.vertices - scan.centroid, axis=1) < 30], fitted)[0].mean()


def carried(points, donor, receiver):
    """Points pinned on one mesh, at the same places of another with the same numbering."""
    _, face, foot = closest(points, donor)
    weights = np.einsum("nd,ndc->nc", foot, np.linalg.pinv(donor.vertices[donor.faces[face]]))
    return np.einsum("nc,ncd->nd", weights, receiver.vertices[donor.faces[face]])


def sharpest_turn(surface):
    """The largest angle in degrees between two triangles that share an edge; 180 is a fold."""
    beside = igl.triangle_triangle_adjacency(np.array(surface.faces))[0]
    cosines = np.einsum("fd,fed->fe", surface.face_normals, surface.face_normals[beside])[beside >= 0]
    return np.degrees(np.arccos(cosines.min()))


def random_pose(seed):
    random = np.random.default_rng(seed)
    return Transform.of(Rotation.from_quat(random.normal(size=4)).as_matrix(), random.uniform(-100, 100, 3))


def cropped(surface, centre, radius):
    return surface.subset(np.linalg.norm(surface.face_centres - centre, axis=1) < radius)


def canal(bend=1.0, flat=1.0, flare=1.0, share=1.0):
    """A made-up open tube, 40 mm long and flared at its mouth, with two bends; cut to a `share` of its length."""
    along, around = np.meshgrid(np.linspace(0, 1, 61), np.arange(48) * 2 * np.pi / 48, indexing="ij")
    radius = 4 + 9 * flare * np.exp(-7 * along) * (1 + 0.3 * np.cos(around) + 0.2 * np.sin(2 * around))
    x = radius * np.cos(around) * (1 + 0.3 * flat) + 4 * bend * np.sin(7 * along)
    y = radius * np.sin(around) + 6 * along**2
    ring, step = np.meshgrid(np.arange(round(60 * share)) * 48, np.arange(48), indexing="ij")
    here, beside = (ring + step).ravel(), (ring + (step + 1) % 48).ravel()
    faces = np.column_stack([here, beside, beside + 48, here, beside + 48, here + 48]).reshape(-1, 3)
    whole = Surface(np.stack([x, y, 40 * along], axis=-1).reshape(-1, 3), faces)
    return whole.subset(np.arange(len(faces)))
