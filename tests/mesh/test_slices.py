import numpy as np
import pytest
from tubes import ring_mesh, swept

from auricle.mesh.centreline import find_tube
from auricle.mesh.centreline_smoothing import smoothed
from auricle.mesh.slices import slice_at
from auricle.mesh.slices_points import wall_points


def test_a_slice_of_a_leaning_elliptic_cone_has_its_closed_form():
    angle, z = np.random.default_rng(0).uniform([0, -2], [2 * np.pi, 2], (4000, 2)).T
    scale = 1 + 0.05 * z
    wall = np.array([1 + 5 * scale * np.cos(angle) + 0.2 * z, 3 * scale * np.sin(angle), z])
    frame = np.array([[0.5, 0.3, 0], [3, 3, 0], [-3, 3, 0], [0, 0, 1.0]])
    for _ in range(3):
        section = slice_at(wall, frame, 0.2, 0.6)
        frame[:3] = section.frame[:3]
    assert abs(section.frame[:3]) == pytest.approx(np.array([[1, 0, 0], [5, 0, 0], [0, 3, 0]]), abs=0.01)
    assert section.frame[3] == pytest.approx(np.array([0.2, 0, 1]) / np.sqrt(1.04), abs=0.005)
    assert section.flare == pytest.approx(0.05 * np.sqrt(15), rel=0.02)
    assert (section.cover, section.clutter, section.outside) == (1, 0, 0)


def test_a_section_that_is_no_ellipse_keeps_its_area():
    angle, z = np.random.default_rng(0).uniform([0, -1], [2 * np.pi, 1], (2000, 2)).T
    radius = 4 + 0.6 * np.cos(3 * angle)
    wall = np.array([radius * np.cos(angle), radius * np.sin(angle), z])
    section = slice_at(wall, np.vstack([[0, 0, 0], np.diag([4.0, 4, 1])]), 0.2)
    assert section.radius**2 == pytest.approx(16 + 0.6**2 / 2, rel=0.002)


def test_smoothing_keeps_a_cubic_and_its_derivatives():
    places, wanted = np.sort(np.random.default_rng(0).uniform(0, 5, 30)), np.array([0.0, 2.0, 5.0])
    taylor = smoothed(places, places[:, None] ** 3, wanted, 1.0, degree=3)[..., 0]
    assert taylor == pytest.approx(np.array([wanted**3, 3 * wanted**2, 3 * wanted, [1, 1, 1]]), abs=1e-5)


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_a_bare_tube_is_entered_at_its_wider_end_in_any_unit(unit):
    made = swept(bowl=False)
    tube = find_tube(wall_points(made.surface) * unit)
    ends = tube.line(np.array([0, tube.length]))[0] / unit
    assert ends == pytest.approx(made.centres[[0, -1]], abs=0.4)


def test_a_ring_is_followed_once_round():
    along, around = np.meshgrid(np.linspace(0, 2 * np.pi, 150), np.arange(40) * np.pi / 20, indexing="ij")
    reach = 12 + 3 * np.cos(around)
    torus = ring_mesh(np.stack([reach * np.cos(along), reach * np.sin(along), 3 * np.sin(around)], axis=2))
    tube = find_tube(wall_points(torus))
    assert 0.9 < tube.length / (24 * np.pi) < 1
    assert np.linalg.norm(tube.frames[:, 0], axis=1) == pytest.approx(12, abs=0.05)
