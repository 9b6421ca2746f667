import signal
from concurrent.futures import ThreadPoolExecutor

import igl
import numpy as np
import pytest
from references import plate, sphere

from auricle.core import InputError
from auricle.io.meshes import read_surface
from auricle.mesh.clean import clean
from auricle.mesh.parts import hole_count, part_labels
from auricle.mesh.remesh import CREASE, by_mmg, remesh, trimmed
from auricle.mesh.topology import boundary_edges, face_neighbours
from auricle.synth.ears import typical_ear


def edge_lengths(surface, edges):
    return np.linalg.norm(np.subtract(*surface.vertices[edges.T]), axis=1)


def distances(points, surface):
    return np.sqrt(igl.point_mesh_squared_distance(points, surface.vertices, surface.faces)[0])


def is_one_smooth_disc(surface):
    first, second = surface.face_normals[face_neighbours(surface.faces).T]
    return (
        len(surface.vertices) - len(igl.edges(surface.faces)) + len(surface.faces) == 1
        and part_labels(surface.faces).max() == 0
        and (first * second).sum(axis=1).min() >= CREASE
    )


@pytest.mark.parametrize("count", [300, 5000], ids=["refined", "coarsened"])
def test_a_sphere_gets_even_edges_and_stays_closed_round_and_outward(count):
    ball = remesh(sphere(20.0, count), 2.0)
    lengths = edge_lengths(ball, igl.edges(ball.faces))
    assert lengths.mean() == pytest.approx(0.7 * 2, rel=0.1) and lengths.min() > 0.6 and lengths.max() < 1.4 * 2
    assert len(boundary_edges(ball.faces)) == 0
    np.testing.assert_allclose(np.linalg.norm(ball.vertices, axis=1), 20, atol=0.15)
    assert ((ball.face_normals * ball.face_centres).sum(axis=1) > 19).all()


def test_an_ear_keeps_its_shape_and_nothing_is_printed(capfd):
    ear = typical_ear(1.5)
    even = remesh(ear, 2.0)
    assert is_one_smooth_disc(even)
    for gaps in (distances(even.vertices, ear), distances(ear.vertices, even)):
        assert gaps.mean() < 0.1 and gaps.max() < 1
    assert capfd.readouterr() == ("", "")


def test_a_pimple_is_rounded():
    vertices = np.array(plate().vertices)
    vertices[len(vertices) // 2, 2] = 4
    assert is_one_smooth_disc(remesh(plate().with_vertices(vertices), 2.0))


def test_a_real_ear_with_a_cavity_behind_a_thin_neck_stays_a_disc(data):
    even = remesh(clean(read_surface(data / "ears" / "P067_L.ply")).surface, 2.0)
    assert igl.is_edge_manifold(even.faces)[0]
    assert len(even.vertices) - len(igl.edges(even.faces)) + len(even.faces) == 1


def test_trimming_leaves_a_smooth_rim_and_does_not_move_the_middle():
    square = plate(count=41)
    disc = trimmed(square, np.linalg.norm(square.vertices, axis=1) < 15)
    rim = boundary_edges(disc.faces)
    radii = np.linalg.norm(disc.vertices[rim[:, 0]], axis=1)
    assert is_one_smooth_disc(disc) and (disc.face_normals[:, 2] > 0).all()
    assert radii.min() > 13.5 and radii.max() < 15
    assert edge_lengths(disc, rim).sum() == pytest.approx(2 * np.pi * radii.mean(), rel=0.01)
    before, after = (shape.vertices[np.linalg.norm(shape.vertices, axis=1) < 10] for shape in (square, disc))
    np.testing.assert_array_equal(after, before)


def test_trimming_makes_no_hole():
    square = plate(count=41)
    radii = np.linalg.norm(square.vertices, axis=1)
    disc = trimmed(square, (radii > 5) & (radii < 15))
    assert hole_count(disc.faces) == 0
    assert disc.area == trimmed(square, radii < 15).area


def test_trimming_drops_islands_and_thin_teeth():
    square = plate(count=41)
    x, y, _ = square.vertices.T
    island, tooth = np.hypot(x - 14, y - 14) < 4, (y == 0) | (y == 1)
    kept = trimmed(square, (x <= 5) | island | (tooth & (x < 15)))
    assert is_one_smooth_disc(kept)
    assert kept.vertices[:, 0].max() < 6
    assert kept.area == pytest.approx(25 * 40, rel=0.03)


def test_a_closed_surface_has_no_rim_to_trim_from():
    ball = sphere(count=300)
    np.testing.assert_array_equal(trimmed(ball, ball.vertices[:, 2] > 0).vertices, ball.vertices)


def test_a_failure_of_mmg_is_an_input_error():
    with pytest.raises(InputError, match="the remesher gave up"):
        by_mmg(sphere(10, 50), np.full(50, 3.0), hsiz=2.0)


def test_signal_handlers_outlast_mmg_on_another_thread():
    heard = []
    before = signal.signal(signal.SIGTERM, lambda number, frame: heard.append(number))
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(remesh, sphere(10, 50), 4).result()
        signal.raise_signal(signal.SIGTERM)
    finally:
        signal.signal(signal.SIGTERM, before)
    assert heard == [signal.SIGTERM]
