"""The searches of the box tree, against SciPy, libigl and closed forms."""

import numpy as np
import pytest
from scan_shapes import crown
from scipy.spatial import KDTree

from auricle.core import Surface
from auricle.kernels.cloud import Cloud
from auricle.kernels.triangles import Triangles
from auricle.mesh.places import nearest

RANDOM = np.random.default_rng(0)
BLOB = RANDOM.normal(size=(3001, 3))
QUERIES = RANDOM.normal(size=(1001, 3)) * 2


@pytest.mark.parametrize(
    ("points", "queries"),
    [
        (BLOB, QUERIES),
        (BLOB[:1], QUERIES[:1]),
        (BLOB * 1e-6, QUERIES * 1e-6),
        (BLOB + 1e7, QUERIES + 1e7),
        (np.repeat(BLOB[:5], 200, axis=0), QUERIES),
        (BLOB * [1, 0, 0], QUERIES),
        (np.vstack([BLOB, [1e7, 0, 0]]), QUERIES),
    ],
    ids=["blob", "one", "tiny", "far away", "repeated", "line", "stray point"],
)
def test_nearest_points_are_scipys(points, queries):
    cloud = Cloud(points)
    found = np.linalg.norm(cloud.points[cloud.nearest(queries)] - queries, axis=1)
    np.testing.assert_allclose(found, KDTree(points).query(queries)[0], rtol=1e-5)


def test_normals_of_a_sphere_are_radial_however_the_density_varies():
    crowded = BLOB + np.array([1, 0, 0])
    cloud = Cloud(crowded / np.linalg.norm(crowded, axis=1, keepdims=True))
    cloud.planes(np.arange(100))
    rows = np.arange(len(BLOB))[::-1]
    cosines = np.abs(np.einsum("nd,nd->n", cloud.planes(rows)[:, :3], cloud.points[rows]))
    assert np.median(cosines) > 0.9995
    assert cosines.min() > 0.98


@pytest.mark.parametrize("points", [np.outer(BLOB[:50, 0], [1, 2, 3]), np.ones((50, 3))])
def test_a_line_or_a_single_place_has_no_normal(points):
    np.testing.assert_array_equal(Cloud(points).planes(np.arange(50))[:, :3], 0)


def awkward_triangles():
    corners = BLOB[:300].reshape(100, 3, 3).copy()
    corners[:30, 2] = (corners[:30, 0] + corners[:30, 1]) / 2 + np.logspace(-12, -2, 30)[:, None]
    corners[30:40, 2] = corners[30:40, 1]
    corners[40:50] = corners[40:50, :1]
    return Surface((corners + 3 * BLOB[300:400, None]).reshape(-1, 3), np.arange(300).reshape(-1, 3))


@pytest.mark.parametrize(("surface", "reach"), [(crown(30), 10), (awkward_triangles(), 2)])
def test_feet_are_libigls(surface, reach):
    queries = QUERIES * reach
    feet = Triangles(surface).feet(queries)
    np.testing.assert_allclose(np.linalg.norm(feet.points - queries, axis=1), nearest(queries, surface)[0], atol=1e-4)
    mixed = np.einsum("nc,ncd->nd", feet.weights, surface.vertices[surface.faces[feet.faces]])
    np.testing.assert_allclose(mixed, feet.points, atol=1e-9)
    assert feet.weights.min() > -1e-12


def test_only_triangles_that_face_the_querys_way_count():
    surface, queries, way = crown(30), QUERIES * 10, np.array([0.6, 0.8, 0])
    feet = Triangles(surface).feet(queries, np.tile(way, (len(queries), 1)), 0.3)
    expected = nearest(queries, surface.subset(surface.face_normals @ way >= 0.3))[0]
    np.testing.assert_allclose(np.linalg.norm(feet.points - queries, axis=1), expected, atol=1e-4)
