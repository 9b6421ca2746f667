"""Which modes and which parts of the ear change the sound most, from solves on the mean head alone."""

from collections.abc import Iterable, Iterator

import numpy as np

from auricle.acoustics.directions import median_directions, to_cartesian
from auricle.acoustics.sensitivity import gradients
from auricle.acoustics.spectral import BAND
from auricle.batch.runner import Batch, results_of
from auricle.core import AuricleError, Complexes, Floats, Surface
from auricle.lddmm.space import Morph
from auricle.mesh.measures import vertex_areas, vertex_normals
from auricle.mesh.places import nearest
from auricle.model.shape_model import ShapeModel
from auricle.model.study_results import Sensitivity
from auricle.workflows.head import EarMesh
from auricle.workflows.wearer import Wearer

ANGLES = np.arange(-150.0, 181.0, 30.0)
FREQUENCIES = 12
FINER = 1.25  # slopes along the skin need a finer mesh than pressures do
STEP = 0.1  # standard deviations
DB = 20 / np.log(10)


class Unsolved(AuricleError):
    """Some frequency's solves failed."""


def sampled_frequencies(top: float) -> Floats:
    """Even up to the top of the table's band, in whole hundreds of Hz."""
    top = min(top, BAND[1])
    return np.unique(np.ceil(np.linspace(0, top // 100, FREQUENCIES + 1)[1:].round(6))) * 100


def sensitivity(
    model: ShapeModel[Morph],
    wearer: Wearer,
    mesh: EarMesh,
    ear: Surface,
    top: float,
    painted: tuple[float, float],
    batch: Batch,
) -> Sensitivity:
    """`mesh` is the head with the mean `ear`. The frequency and angle of `painted` are added, but rank no mode."""
    sampled = sampled_frequencies(top)
    frequencies, angles = np.union1d(sampled, painted[:1]), np.union1d(ANGLES, painted[1:])
    points = to_cartesian(median_directions(angles))
    calls = [(mesh.surface, mesh.patch, frequency, points) for frequency in frequencies[::-1].tolist()]
    outcomes = batch.map("Sensitivity", gradients, calls)[::-1]
    try:
        slopes = np.array([each.of_dtf for each in results_of(outcomes, [f"{each:g} Hz" for each in frequencies])])
    except AuricleError as error:
        raise Unsolved(str(error)) from None

    ranking = slopes[np.ix_(np.isin(frequencies, sampled), np.isin(angles, ANGLES))]
    modes = range(1, model.mode_count + 1)
    moves = velocities(model, wearer, mesh.surface, modes)
    by_mode = [_predicted_difference(np.tensordot(ranking, move.astype(np.float32))) for move in moves]
    return Sensitivity(frequencies, angles, np.array(by_mode), painting(slopes, mesh.surface, ear))


def painting(slopes: Complexes, head: Surface, ear: Surface) -> Floats:
    """From relative changes at a head's vertices, to dB at an ear's if a square centimetre there rose by 1 mm."""
    rises = np.einsum("...vd,vd->...v", slopes.real, vertex_normals(head)) / vertex_areas(head)
    corners = head.faces[nearest(ear.vertices, head)[1]]
    return (100 * DB * rises[..., corners].mean(axis=-1)).astype(np.float32)


def velocities(model: ShapeModel[Morph], wearer: Wearer, mean_head: Surface, modes: Iterable[int]) -> Iterator[Floats]:
    """How far each vertex of the head with the mean ear moves for one standard deviation of each mode."""
    start = wearer.flowed(model.shape().deformation.inverse(), mean_head.vertices)
    for mode in modes:
        after, before = (wearer.flowed(model.mode(mode, sd).deformation, start) for sd in (STEP, -STEP))
        yield (after - before) / (2 * STEP)


def _predicted_difference(changes: Complexes) -> float:
    """Equation 19, from (frequencies, angles) relative changes, as the mean over a step each way.

    The complex value is extrapolated and not its level, whose slope in a notch has no bound.
    """
    return float(np.mean([np.std(DB * np.log(np.abs(1 + sign * changes)), axis=0) for sign in (1, -1)]))
