import numpy as np
import pytest
import trimesh
from scipy.ndimage import gaussian_filter, label
from scipy.special import expit
from solids import assert_solid

from auricle.core import InputError
from auricle.descriptors.phase_field import MOST_STEPS, descent, energy, outline_of, sharpened, surface_of


def distances(shape, centre):
    return np.linalg.norm(np.moveaxis(np.indices(shape), 0, -1) - centre, axis=-1)


@pytest.mark.parametrize("blur", [0, 1, 3])
@pytest.mark.parametrize("shape", [(40, 50), (16, 20, 18)])
def test_the_energy_never_rises_and_the_result_is_binary(shape, blur):
    noise = gaussian_filter(np.random.default_rng(0).normal(size=shape), blur)
    field = 0.5 + 0.6 * (noise - noise.mean()) / noise.std()
    energies = [energy(phase, field) for phase in descent(field)]
    assert len(energies) > 3
    assert (np.diff(energies) < 0).all()
    assert set(np.unique(sharpened(field))) == {0, 1}


def test_the_descent_ends_where_the_energy_is_level():
    field = expit(6 - distances((20, 24), (9, 11)))
    *steps, phase = descent(field)
    nudges = 1e-6 * np.eye(field.size).reshape(-1, *field.shape)
    slopes = [[energy(at + nudge, field) - energy(at - nudge, field) for nudge in nudges] for at in (field, phase)]
    assert len(steps) < MOST_STEPS
    assert np.abs(slopes[1]).max() < 0.03 * np.abs(slopes[0]).max()


@pytest.mark.parametrize("dimension", [2, 3])
def test_specks_and_pinholes_go(dimension):
    shape = (40,) * dimension
    field = expit(10 - distances(shape, 15))
    field += 0.6 * (distances(shape, 33) < 1.5) - 0.6 * (distances(shape, 15) < 1.5)
    assert label(field > 0.5)[1] == label(field < 0.5)[1] == 2
    assert label(sharpened(field))[1] == label(1 - sharpened(field))[1] == 1


def test_the_boundary_is_smooth_and_not_shrunk():
    corner, spacing = np.array([1, 2, 3]), np.array([0.5, 1, 2])
    field = expit(8 - distances((26, 28, 30), 13))
    surface, outline = surface_of(field, corner, spacing), outline_of(field[:, :, 13], corner[:2], spacing[:2])
    assert_solid(surface)
    assert np.linalg.norm((surface.vertices - corner) / spacing - 13, axis=1) == pytest.approx(8, abs=0.03)
    assert np.linalg.norm((outline.points - corner[:2]) / spacing[:2] - 13, axis=1) == pytest.approx(8, abs=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_any_field_gives_a_watertight_mesh_even_in_single_precision(seed):
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(24, 24, 24)), 1.5)
    surface = surface_of(np.round(0.5 + 0.5 * noise / noise.std(), 1), np.full(3, 20.0), 1.0)
    assert trimesh.Trimesh(surface.vertices.astype(np.float32), surface.faces).is_volume


def test_the_largest_piece_is_the_outline():
    field = expit(5 - distances((60, 40), (10, 10))) + expit(12 - distances((60, 40), (40, 20)))
    assert outline_of(field, (0, 0), 1).area == pytest.approx(np.pi * 12**2, rel=0.01)


def test_a_faint_field_keeps_half_its_area_and_an_empty_one_is_refused():
    field = 0.4 * np.exp(-((distances((80, 80), 40) / 14) ** 2))
    assert outline_of(field, (0, 0), 1).area == pytest.approx(field.sum() / 2, rel=0.05)
    for empty in -field, 0 * field:
        with pytest.raises(InputError, match="empty shape"):
            outline_of(empty, (0, 0), 1)
