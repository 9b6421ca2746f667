"""New shapes from a model: along one mode, or at random. Surfaces are in mm, in the template's frame."""

from pathlib import Path
from typing import Any

from auricle.batch.runner import Progress
from auricle.core import InputError, Landmarks, Outline, Surface
from auricle.io.landmarks import write_landmark_table
from auricle.io.meshes import require_mesh_name, write_surface
from auricle.io.outlines_writing import require_outline_name, write_outline, write_outline_table
from auricle.model.results import write_scores
from auricle.model.shape_model import ShapeModel
from auricle.workflows.file_set import FileSet
from auricle.workflows.single_file import keeping_earlier, require_free

Model = ShapeModel[Any] | str | Path

SCORES, SAMPLES = "scores.csv", "samples.csv"


def shape(model: Model, out: str | Path | None = None, *, mode: int, sd: float) -> Any:
    """The shape `sd` standard deviations from the mean along `mode`, which counts from 1.

    It has a `surface`, and `out` is a mesh file; or from a model of landmarks it is `Landmarks`, and `out` a .csv;
    or from a model of outlines it is an `Outline`, and `out` a .csv or .svg.
    """
    if out is None:
        return opened(model).mode(mode, sd)
    require_free(out, model)
    model = opened(model)
    if isinstance(model.template, Surface):
        require_mesh_name(out)
    elif isinstance(model.template, Outline):
        require_outline_name(out)
    elif Path(out).suffix.lower() != ".csv":
        raise InputError(f"{out}: a model of landmarks has no mesh to write, so the name must end in .csv")
    found = model.mode(mode, sd)
    with keeping_earlier(out):
        if isinstance(found, Landmarks):
            write_landmark_table(out, {Path(out).stem: found})
        elif isinstance(found, Outline):
            write_outline(out, found)
        else:
            write_surface(out, found.surface)
    return found


def sample(
    model: Model, out: str | Path | None = None, *, count: int, seed: int = 0, progress: Progress | None = None
) -> list[Any]:
    """Random shapes. With `out`, they and their scores are written to that folder, in place of an earlier run's."""
    model = opened(model)
    morphs = model.sample(count, seed)
    if out is not None:
        shapes = "sample[0-9]*.ply" if isinstance(model.template, Surface) else SAMPLES
        with FileSet(out, "sample", (shapes, SCORES), keep=False).staged() as stage:
            _write_samples(stage, model, count, seed, progress or (lambda stage, done, total: None))
    return morphs


def _write_samples(folder: Path, model: ShapeModel[Any], count: int, seed: int, progress: Progress) -> None:
    rows, digits = {}, max(3, len(str(count)))
    specimens: dict[str, Any] = {}
    progress("Sampling", 0, count)
    for number, scores in enumerate(model.pca.draw_scores(count, seed), 1):
        name = f"sample{number:0{digits}d}"
        drawn = model.shape(scores)  # a Morph of its own, since one that is kept keeps its mesh
        if isinstance(drawn, Landmarks | Outline):
            specimens[name] = drawn
        else:
            write_surface(folder / f"{name}.ply", drawn.surface)
        rows[name] = scores
        progress("Sampling", number, count)
    if specimens:
        write = write_outline_table if isinstance(model.template, Outline) else write_landmark_table
        write(folder / SAMPLES, specimens)
    write_scores(folder / SCORES, rows, model.mode_count)


def opened(model: Model) -> ShapeModel[Any]:
    return model if isinstance(model, ShapeModel) else ShapeModel.load(model)
