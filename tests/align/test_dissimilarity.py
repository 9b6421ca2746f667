import numpy as np
import pytest

from auricle.align.cells import Cells
from auricle.align.dissimilarity import WINDOW, dissimilarity
from auricle.core import Transform
from auricle.synth.ears import typical_ear

WIDTH = 2.0


@pytest.fixture(scope="module")
def ear():
    return Cells.of(typical_ear(2.0), 1.5)


def brute_force(point, first, second):
    def windowed(cells):
        squared = ((cells.centres - point) ** 2).sum(axis=1) / (WINDOW * WIDTH) ** 2
        return np.hstack([cells.centres, cells.area_vectors * (1 - squared[:, None]) ** 2])[squared < 1]

    def squared_norm(current):
        centres, vectors = current[:, :3], current[:, 3:]
        return np.sum(vectors @ vectors.T / (1 + ((centres[:, None] - centres) ** 2).sum(axis=2) / WIDTH**2))

    a, b = windowed(first), windowed(second)
    return squared_norm(np.vstack([a, b * [1, 1, 1, -1, -1, -1]])) / (squared_norm(a) + squared_norm(b))


@pytest.mark.parametrize("offset", [0, 1e6])
def test_agrees_with_the_definition_wherever_the_surfaces_lie(ear, offset):
    first = ear.moved(Transform.of(shift=offset))
    second = ear.coarsened(2.0).moved(Transform.of(np.diag([1.1, 1.2, 0.95]), offset))
    points = first.centres[::9]
    expected = [brute_force(point, first, second) for point in points]
    assert np.ptp(expected) > 0.5
    np.testing.assert_allclose(dissimilarity(points, first, second, WIDTH), expected, atol=1e-4)


def test_limits(ear):
    far = ear.moved(Transform.of(shift=500))
    for other, limit in [(ear, 0), (far, 1), (ear.flipped(), 2)]:
        np.testing.assert_allclose(dissimilarity(ear.centres, ear, other, WIDTH), limit, atol=1e-5)


def test_is_zero_where_neither_surface_is(ear):
    assert not dissimilarity(ear.centres + 500, ear, ear.flipped(), WIDTH).any()


def test_hardly_depends_on_the_meshing(ear):
    remeshed = Cells.of(typical_ear(1.5), 1.5)
    assert dissimilarity(ear.centres, ear, remeshed, WIDTH).mean() < 0.03
