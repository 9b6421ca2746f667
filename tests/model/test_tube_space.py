import numpy as np
import pytest
from tubes import ball, cloud_of, swept

from auricle.core import InputError, Transform
from auricle.io.archives import from_arrays, to_arrays
from auricle.model.tube_space import TubeSpace
from auricle.stats.agreement import adjusted_rand
from auricle.workflows.describe import describe


def cylinder(radius):
    return swept(20, lambda places: np.pi * radius**2 + 0 * places, bends=(), ratio=1, bowl=False).surface


@pytest.fixture(scope="module")
def space():
    return TubeSpace.around([swept(length).surface for length in (14.4, 19.2, 24)])


def test_cylinders_average_to_the_mean_radius_and_lie_their_radii_apart():
    shapes = [cylinder(radius) for radius in (2.5, 3.5, 4.5)]
    space = TubeSpace.around(shapes, order=2)
    assert np.hypot(*space.template.vertices.T[:2]) == pytest.approx(3.5, abs=0.01)
    assert np.linalg.norm(space.encode(shapes[2]) - space.encode(shapes[0])) == pytest.approx(2, abs=0.01)
    assert space.points(space.mean) == pytest.approx(space.template.vertices)


def test_cut_cap_and_meshing_stay_out_of_the_vector(space):
    capped = swept(19.2, tip=0.5, around=30, step=0.8).surface
    for shape in (swept(14.4).surface, swept(24).surface, capped, cloud_of(capped, 8000, noise=0.05)):
        assert np.linalg.norm(space.encode(shape) - space.mean) < 0.06
    assert np.linalg.norm(space.encode(swept(bends=((6, 50), (15, -30))).surface) - space.mean) > 0.4


def test_a_stored_space_encodes_alike(space):
    shape = swept(ratio=1.6).surface
    assert from_arrays(TubeSpace, to_arrays(space)).encode(shape) == pytest.approx(space.encode(shape))


def test_a_stump_and_an_unaligned_tube_are_refused(space):
    with pytest.raises(InputError, match="mm of the stretch that the model describes"):
        space.encode(swept(6.8).surface)
    with pytest.raises(InputError, match="no tube where the others have one"):
        space.encode(Transform.of(shift=[40, 0, 0]).apply(swept().surface))


def test_a_population_needs_tubes_in_most_of_its_shapes():
    dish = ball(10, upto=1)
    assert TubeSpace.around([dish, cylinder(3), cylinder(4)], order=1).size == 27
    with pytest.raises(InputError, match="only 1 of 2 shapes"):
        TubeSpace.around([dish, cylinder(3)])
    with pytest.raises(InputError, match=r"cannot be described as tubes.*no tube"):
        TubeSpace.around([dish])


def test_planted_families_are_recovered_whatever_the_cut():
    random, families, shapes = np.random.default_rng(0), np.arange(18) % 3, {}
    for number, family in enumerate(families):
        angle, area = np.array([(25, 45), (48, 45), (36, 70)][family]) + random.normal(scale=2.5, size=2)
        bends = ((6, angle), (15, -30 + random.normal(scale=3)))
        tube = swept(random.uniform(15, 24), lambda places, area=area: area * np.exp(-places / 45), bends)
        shapes[str(number)] = tube.surface
    description = describe(shapes, "tube", clusters=3)
    assert adjusted_rand(description.statistics.clustering.labels, families) == 1
