"""What a mesh must be for the solver, judged by trimesh and libigl."""

import re

import igl
import numpy as np
import trimesh

from auricle.core import Surface
from auricle.mesh.crossings import crossing_faces


def assert_solid(surface):
    """Closed, manifold, outward, with no unused vertex and no self-intersection. Returns its volume."""
    mesh = trimesh.Trimesh(surface.vertices, surface.faces, process=False)
    assert mesh.is_volume
    assert igl.is_vertex_manifold(np.array(surface.faces)).all()
    assert len(np.unique(surface.faces)) == len(surface.vertices)
    assert len(crossing_faces(surface)) == 0
    return mesh.volume


def joined(*surfaces):
    starts = np.cumsum([0] + [len(surface.vertices) for surface in surfaces])
    faces = [surface.faces + start for surface, start in zip(surfaces, starts, strict=False)]
    return Surface(np.vstack([surface.vertices for surface in surfaces]), np.vstack(faces))


def named_place(message):
    return np.array(re.search(r"\((\S+), (\S+), (\S+)\) mm", str(message)).groups(), dtype=float)
