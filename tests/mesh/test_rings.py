import numpy as np
import trimesh
from scan_shapes import crown

from auricle.mesh.rings import rings_of
from auricle.mesh.topology import boundary_edges, face_neighbours


def test_rings_agree_with_trimesh_and_with_sorting_the_edges():
    surface = crown().subset(np.abs(crown().face_centres[:, :2]).max(axis=1) > 8).shuffled(np.random.default_rng(0))
    rings, mesh = rings_of(surface), trimesh.Trimesh(surface.vertices, surface.faces, process=False)
    found = [sorted(ring) for ring in np.split(rings.neighbours, rings.starts[1:-1])]
    assert found == [sorted(ring) for ring in mesh.vertex_neighbors]
    np.testing.assert_array_equal(rings.rim, boundary_edges(surface.faces))
    assert sorted(rings.face_pairs.tolist()) == sorted(np.sort(face_neighbours(surface.faces)).tolist())
