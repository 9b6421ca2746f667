import pickle

import numpy as np
import pytest
from plain_shapes import banana, circle, ellipsoid
from scipy.spatial import KDTree
from solids import assert_solid

from auricle.align.placement import Placement
from auricle.core import InputError, Outline, Surface
from auricle.mesh.closing import closed
from auricle.mesh.level_set import level_surface
from auricle.mesh.places import nearest
from auricle.model.ball_space import BallSpace
from auricle.model.shape_model import ShapeModel
from auricle.model.solid_space import AreaSpace, SolidSpace
from auricle.stats.agreement import adjusted_rand
from auricle.stats.kmeans import kmeans

SPACES = [AreaSpace, SolidSpace, BallSpace]


def round_shape(kind, radius):
    return circle(radius, (30, 30)) if kind is AreaSpace else ellipsoid(radius, (30, 30, 30))


def radii(shape):
    points = shape.points if isinstance(shape, Outline) else getattr(shape, "vertices", shape)
    return np.linalg.norm(points - 30, axis=1)


@pytest.mark.parametrize("kind", SPACES)
def test_concentric_shapes_average_nearer_the_median_radius_than_the_mean(kind):
    sizes = np.array([8, 9, 10, 16, 17])
    space = kind.around([round_shape(kind, radius) for radius in sizes])
    assert np.abs(radii(space.template) - np.median(sizes)).max() < (sizes.mean() - np.median(sizes)) / 2
    assert space.size <= 2000


@pytest.mark.parametrize("kind", SPACES)
def test_points_move_onto_the_shape_along_the_normals(kind):
    space = kind.around([round_shape(kind, radius) for radius in (8, 10, 12)])
    directions = []
    for radius in 8, 12.5:
        points = space.points(space.encode(round_shape(kind, radius)))
        assert radii(points) == pytest.approx(radius, abs=0.2)
        directions.append((points - 30) / radii(points)[:, None])
    assert np.abs(directions[0] - directions[1]).max() < 0.03


@pytest.mark.parametrize(("kind", "orders"), [(SolidSpace, (2, 4, 7, 10)), (BallSpace, (6, 10, 14, 20))])
def test_a_solid_is_rebuilt_better_with_each_order(kind, orders):
    shape, errors = banana(), []
    for order in orders:
        space = kind.around([shape], order)
        rebuilt = space.template
        errors.append(nearest(shape.vertices, rebuilt)[0].mean() + nearest(rebuilt.vertices, shape)[0].mean())
    assert (np.diff(errors) < 0).all()
    assert errors[-1] / 2 < 0.2
    # Truncation rounds a shape off. Sharpening must take nothing more.
    half_level = level_surface(space.expansion.field(space.encode(shape)), *space.expansion.grid[:2], 0.5)
    assert assert_solid(rebuilt) == pytest.approx(assert_solid(half_level), rel=1e-3)


def test_an_outline_is_rebuilt_better_with_each_order():
    x, y = circle(1, count=5000).points.T
    star = Outline(np.column_stack([x, y]) * (1 + 0.4 * np.cos(5 * np.arctan2(y, x)))[:, None])
    errors = [KDTree(star.points).query(AreaSpace.around([star], n).template.points)[0].mean() for n in (2, 5, 10, 20)]
    assert (np.diff(errors) < 0).all()
    assert errors[-1] < 0.003


@pytest.mark.parametrize("kind", [SolidSpace, BallSpace])
def test_planted_families_of_open_meshes_are_found_and_their_modes_are_watertight(kind):
    random, families = np.random.default_rng(0), np.arange(36) % 3
    traits = np.array([[1, 14, 0.3], [0.5, 14, 0.3], [1, 14, -0.2]])[families]
    whole = [banana(*row, subdivisions=2) for row in random.normal(traits, (0.07, 0.6, 0.06))]
    kept = whole[0].face_centres[:, 0] < 9
    shapes = [each.subset(kept).shuffled(random) for each in whole]
    shapes[::2] = [shape.flipped() for shape in shapes[::2]]
    space = kind.around(shapes)
    vectors = np.array([space.encode(shape) for shape in shapes])
    assert vectors[0] == pytest.approx(space.encode(closed(whole[0].subset(kept))), abs=1e-4)
    assert adjusted_rand(kmeans(vectors, 3, 0), families) >= 0.9
    model = ShapeModel.of(space, vectors, Placement("rigid", False))
    for sd in -3, 3:
        assert assert_solid(model.mode(1, sd).surface) == pytest.approx(assert_solid(space.template), rel=0.5)


@pytest.mark.parametrize("kind", [SolidSpace, BallSpace])
def test_an_unused_vertex_far_away_changes_nothing(kind):
    shape = round_shape(kind, 8)
    stray = Surface(np.vstack([shape.vertices, [900, 0, 0]]), shape.faces)
    vector = kind.around([shape], 4).encode(shape)
    assert kind.around([stray], 4).encode(stray) == pytest.approx(vector, abs=1e-6)


@pytest.mark.parametrize("kind", SPACES)
def test_a_model_is_the_same_when_saved_or_sent_to_a_worker(kind, tmp_path):
    shapes = [round_shape(kind, radius) for radius in (8, 9, 11)]
    space = kind.around(shapes, 6)
    model = ShapeModel.of(space, np.array([space.encode(shape) for shape in shapes]), Placement("rigid", False))
    model.save(tmp_path / "model.npz")
    sent, points = pickle.dumps(space), space.points(model.pca.mean)
    assert len(pickle.dumps(space)) == len(sent)
    for copy in ShapeModel.load(tmp_path / "model.npz").representation, pickle.loads(sent):
        assert type(copy) is kind
        assert np.array_equal(copy.encode(shapes[0]), space.encode(shapes[0]))
        assert np.array_equal(copy.points(model.pca.mean), points)


@pytest.mark.parametrize("kind", SPACES)
def test_a_newcomer_has_room_and_what_does_not_fit_is_refused(kind):
    space = kind.around([round_shape(kind, 10)], 4)
    assert np.isfinite(space.encode(round_shape(kind, 12.4))).all()
    with pytest.raises(InputError, match="leaves the model's"):
        space.encode(round_shape(kind, 12.6))
    other = ellipsoid(1) if kind is AreaSpace else circle(1)
    with pytest.raises(InputError, match=r"describes? only"):
        space.encode(other)
    for shapes in [], [other]:
        with pytest.raises(InputError, match="needs one or more"):
            kind.around(shapes)
    for order in 0, 2.5, 1000:
        with pytest.raises(InputError, match="whole number from"):
            kind.around([round_shape(kind, 10)], order)
