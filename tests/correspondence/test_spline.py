import numpy as np
import pytest
from scan_shapes import cube
from scipy.interpolate import RBFInterpolator

from auricle.core import InputError, Landmarks, Transform
from auricle.correspondence.spline import ThinPlateSpline

NAMES = ("tragus", "antitragus", "lobe", "apex", "crus", "concha", "notch", "fossa")
SOURCE, NOISE = np.random.default_rng(0).normal(size=(2, 8, 3))
SOURCE = 20 * SOURCE
TARGET = SOURCE + 2 * NOISE
PROBES = np.random.default_rng(1).uniform(-40, 40, (50, 3))


@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-3, 0), (1, 1e5)])
def test_it_is_scipys_biharmonic_interpolant_in_any_unit_and_place(unit, origin):
    spline = ThinPlateSpline.through(SOURCE * unit + origin, TARGET * unit)
    expected = RBFInterpolator(SOURCE, TARGET, kernel="linear", degree=1)(PROBES)
    np.testing.assert_allclose(spline.apply(PROBES * unit + origin) / unit, expected, atol=1e-8)
    np.testing.assert_allclose(spline.apply(SOURCE * unit + origin) / unit, TARGET, atol=1e-8)


def test_many_points_are_mapped_in_pieces(monkeypatch):
    whole = ThinPlateSpline.through(SOURCE, TARGET).apply(PROBES)
    monkeypatch.setattr("auricle.correspondence.spline.PAIRS_AT_ONCE", 56)
    np.testing.assert_allclose(ThinPlateSpline.through(SOURCE, TARGET).apply(PROBES), whole)


@pytest.mark.parametrize("hand", [1, -1])
def test_an_affine_map_is_kept_and_a_mirrored_surface_still_faces_outward(hand):
    affine = Transform.of([[hand, 0.2, 0], [0, 1.3, 0.1], [0, 0, 0.8]], [5, 6, 7])
    found, expected = ThinPlateSpline.through(SOURCE, affine.apply(SOURCE)).apply(cube()), affine.apply(cube())
    np.testing.assert_allclose(found.vertices, expected.vertices, atol=1e-9)
    np.testing.assert_array_equal(found.faces, expected.faces)


def test_landmarks_pair_by_name_and_missing_ones_are_left_out():
    source, target = SOURCE.copy(), TARGET.copy()
    source[0] = target[1] = np.nan
    spline = ThinPlateSpline.through(Landmarks(source, NAMES), Landmarks(target[6::-1], NAMES[6::-1]))
    np.testing.assert_allclose(spline.apply(PROBES), ThinPlateSpline.through(SOURCE[2:7], TARGET[2:7]).apply(PROBES))


def changed(rows, columns, values):
    points = SOURCE.copy()
    points[rows, columns] = values
    return points


TILTED_PLANE = np.round(changed(slice(None), 2, 0.3 * SOURCE[:, 0] - 0.7 * SOURCE[:, 1]), 2)


@pytest.mark.parametrize("role", ["source", "target"])
@pytest.mark.parametrize(
    ("points", "message"),
    [
        (changed(5, slice(None), SOURCE[2]), "{}'s landmarks lobe and concha coincide"),
        (changed(5, slice(None), SOURCE[2] + 1e-4), "{}'s landmarks lobe and concha coincide"),
        (TILTED_PLANE, "{}'s landmarks tragus, antitragus, .*, fossa all lie in one plane"),
        (np.outer(np.arange(8), [1, 2, 3]), "{}'s landmarks tragus, .* on one line"),
        (changed(slice(3, None), 0, np.nan), "4 landmarks or more.*: tragus, antitragus, lobe$"),
        (SOURCE[:, :2], "{}'s landmarks are 2D"),
        (SOURCE[:7], "the source has [78] landmarks and the target [78]"),
    ],
)
def test_landmarks_that_cannot_carry_a_spline_are_named(points, message, role):
    with pytest.raises(InputError, match=message.format(role)):
        ThinPlateSpline.through(
            **{"source": Landmarks(TARGET, NAMES), "target": Landmarks(TARGET, NAMES), role: points}
        )
