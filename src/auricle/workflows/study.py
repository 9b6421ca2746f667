"""The paper's experiment: what each mode of ear shape does to the sound."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from auricle.acoustics.directions import default_directions, with_mirror_images
from auricle.acoustics.hrtf import Hrtf
from auricle.acoustics.spectral import spectral_difference
from auricle.anatomy.wearing import moved_away_from
from auricle.batch.runner import Batch, Progress, results_of
from auricle.core import AuricleError, Floats
from auricle.lddmm.space import Morph
from auricle.model.shape_model import ShapeModel
from auricle.model.study_results import ModeEars, ModeSounds, StudyResults
from auricle.workflows import loudness
from auricle.workflows.band import PAPER_FREQUENCY, require_positive
from auricle.workflows.hrtf import with_mirrored_ear
from auricle.workflows.shapes import Model, opened
from auricle.workflows.solving import METHOD, Plan, plan, swept_hrtfs
from auricle.workflows.study_design import MEAN, MEAN_AGAIN, WEIGHTS, Design, shape_name
from auricle.workflows.study_files import Study, StudyFiles
from auricle.workflows.wearer import Head, Wearer, ear_space, find_hosts, meshed, put_on

log = logging.getLogger(__name__)


def study(
    model: Model,
    out: str | Path | None = None,
    *,
    head: Head = None,
    modes: Sequence[int] | None = None,
    sd: Sequence[float] = WEIGHTS,
    max_frequency: float = PAPER_FREQUENCY,
    paint: tuple[float, float] | None = None,
    refinement: float = 1.0,
    unit: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    announce: Callable[[Plan], None] | None = None,
) -> Study:
    """Simulate `head`, by default a made-up one, wearing the mean ear and each of `modes` at each of `sd`.

    `modes` are by default the first two. `paint` is the frequency and median-plane angle of the sensitivity figure.
    `refinement` divides the lengths of the mesh's edges, and `announce` is given the forecast before the first solve.
    With `out`, everything is written there, and a run that was cut short resumes.
    """
    require_positive("refinement", refinement)
    design, model = Design.of(modes, sd, max_frequency, paint), opened(model)
    design, space, band = design.within(model), ear_space(model), design.band
    files = None if out is None else StudyFiles(Path(out), head)
    morphs, (host,) = design.morphs(model), find_hosts(head, unit, ["L"])

    with Batch(workers, files.work if files else None, progress, scheduler) as batch:
        call = host, space.template, space, model.placement
        (wearer,) = results_of(batch.map("Putting the template on the head", put_on, [call]), ["the template"])
        jobs = [
            (wearer, morph.deformation, band.mesh_frequency, refinement, int(name == MEAN_AGAIN))
            for name, morph in morphs.items()
        ]
        jobs.append((wearer, morphs[MEAN].deformation, loudness.FINER * band.mesh_frequency, refinement, 0))
        *found, finer = results_of(batch.map("Meshing", meshed, jobs), [*morphs, MEAN])
        meshes = dict(zip(morphs, found, strict=True))
        expected = plan(found, band, batch, alike=True, for_gradients=finer)
        if files:
            files.write_picture(meshes[MEAN])
        if announce:
            announce(expected)
        directions, opposite = with_mirror_images(default_directions())
        hrtfs = swept_hrtfs(meshes, band, directions, batch, alike=True)
        shapes = _shapes(model, wearer, design)
        try:
            slopes = loudness.sensitivity(model, wearer, finer, shapes.mean, band.mesh_frequency, design.paint, batch)
        except loudness.Unsolved as error:  # the table does not rest on them
            slopes = None
            log.warning("the sensitivities are left out, and the same command tries them again\n%s", error)

    skin, template = wearer.worn.surface.vertices, wearer.seat.apply(space.template)
    moved = max(moved_away_from(template, skin, wearer.flowed(each.deformation, skin)) for each in morphs.values())
    triangles = [len(mesh.surface.faces) for mesh in found]
    facts = (
        *host.facts,
        wearer.fact,
        f"The modes move the rest of its skin by at most {moved:.2f} mm.",
        f"The meshes have {min(triangles):,} to {max(triangles):,} triangles"
        + (f", with {1 / refinement:.2g} times the usual edges on the pinna." if refinement != 1 else "."),
        METHOD,
        *([] if slopes else ["The sensitivities could not be solved, and are left out."]),
    )
    sounds, width = _sounds(hrtfs, design), space.options.width
    results = StudyResults(
        np.array(design.modes), model.pca.shares, width, meshes[MEAN].microphone, shapes, sounds, slopes, facts
    )
    both = {name: with_mirrored_ear(one, opposite, (*host.facts, METHOD, *one.record)) for name, one in hrtfs.items()}
    done = Study(results, both)
    if files:
        files.write(done, meshes, design)
    return done


def _shapes(model: ShapeModel[Morph], wearer: Wearer, design: Design) -> ModeEars:
    def ear(mode: int, sd: float) -> Floats:
        try:
            return wearer.seat.apply(model.mode(mode, sd).surface.vertices)
        except AuricleError as error:  # only the figure goes so far out
            log.warning("%s is left out of figure 3: %s", shape_name(mode, sd), error)
            return np.full(model.template.vertices.shape, np.nan)

    vertices = [[ear(mode, sd) for sd in design.shown] for mode in design.modes]
    return ModeEars(wearer.seat.apply(model.shape().surface), np.array(design.shown), np.array(vertices))


def _sounds(hrtfs: dict[str, Hrtf], design: Design) -> ModeSounds:
    dtfs = {name: hrtf.dtf().median_plane() for name, hrtf in hrtfs.items()}
    apart = {name: spectral_difference(dtf, dtfs[MEAN]) for name, dtf in dtfs.items()}
    weights, rate = sorted([0.0, *design.weights]), design.band.sampling_rate
    names = [[shape_name(mode, sd) for sd in weights] for mode in design.modes]
    assert rate is not None
    return ModeSounds(
        np.array(weights),
        apart[MEAN].angles,
        apart[MEAN].frequencies,
        np.array([[apart[name].levels[0, 0] for name in row] for row in names], np.float32),
        np.array([[dtfs[name].hrirs(rate).samples[0] for name in row] for row in names], np.float32),
        rate,
        np.array([[apart[name].db for name in row] for row in names]),
        apart[MEAN_AGAIN].db,
    )
