import numpy as np
import pytest
from plain_shapes import ellipsoid
from scipy.spatial.transform import Rotation

from auricle import Landmarks, ShapeModel
from auricle.align.distribution import Placement
from auricle.model.across_space import AcrossSpace


def test_spheres_differ_by_their_radii_however_they_have_slid(tmp_path):
    sphere, random = ellipsoid((10, 10, 10)), np.random.default_rng(0)
    space = AcrossSpace.on(sphere, Landmarks(np.full((1, 3), np.nan)), 10)
    radii, turns = random.normal(10, 0.1, 30), Rotation.from_rotvec(random.normal(0, 0.02, (30, 3))).as_matrix()
    shapes = [sphere.vertices @ turn * radius / 10 for radius, turn in zip(radii, turns, strict=True)]
    vectors = np.array([space.encode(sphere.with_vertices(shape)) for shape in shapes])
    ShapeModel.of(space, vectors, Placement("rigid", False)).save(tmp_path / "model.npz")
    model = ShapeModel.load(tmp_path)
    assert model.method == "across"
    assert model.variances[0] == pytest.approx(radii.var(ddof=1), rel=0.05)
    assert model.pca.shares[0] > 0.99
