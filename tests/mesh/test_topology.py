import numpy as np
from scan_shapes import crown, cube, joined

from auricle.mesh.parts import hole_count, part_labels
from auricle.mesh.topology import boundary_edges, face_neighbours


def test_boundary_edges_run_as_in_their_face():
    assert boundary_edges(np.array([[0, 1, 2], [2, 1, 3]])).tolist() == [[0, 1], [2, 0], [1, 3], [3, 2]]


def test_a_closed_surface_has_no_boundary():
    assert boundary_edges(cube().faces).shape == (0, 2)


def test_neighbours_are_the_faces_with_two_common_vertices():
    faces = crown(5).faces
    expected = [[i, j] for i, a in enumerate(faces) for j, b in enumerate(faces) if i < j and len({*a} & {*b}) == 2]
    assert sorted(np.sort(face_neighbours(faces)).tolist()) == expected


def test_an_edge_of_three_faces_is_neither_boundary_nor_link():
    faces = np.array([[0, 1, 2], [1, 0, 3], [0, 1, 4]])
    assert len(face_neighbours(faces)) == 0
    assert len(boundary_edges(faces)) == 6


def test_large_32_bit_vertex_numbers_do_not_overflow():
    faces = np.array([[0, 1, 2], [2, 1, 3]], dtype=np.int32) + 2_000_000_000
    assert len(boundary_edges(faces)) == 4


def test_parts_are_numbered_without_gaps():
    assert part_labels(np.array([[1, 2, 3], [7, 8, 9], [3, 4, 5]])).tolist() == [0, 1, 0]


def test_each_part_may_have_a_rim_that_is_no_hole():
    faces = joined(crown(), crown(), cube()).faces
    assert hole_count(faces) == 0
    assert hole_count(np.delete(faces, [100, 200], axis=0)) == 2
