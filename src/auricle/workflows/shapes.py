"""New shapes from a model: along one mode, or at random. They are in mm, in the template's frame."""

from pathlib import Path

from auricle.batch.runner import Progress
from auricle.core import InputError
from auricle.io.meshes import require_mesh_name, write_surface
from auricle.io.tables import write_table
from auricle.lddmm.space import Morph
from auricle.model.shape_model import MODEL_FILE, ShapeModel
from auricle.workflows.file_set import FileSet
from auricle.workflows.outputs import OUTPUTS

Model = ShapeModel[Morph] | str | Path

SCORES = "scores.csv"


def shape(model: Model, out: str | Path | None = None, *, mode: int, sd: float) -> Morph:
    """The shape `sd` standard deviations from the mean along `mode`, which counts from 1. `out` is a mesh file."""
    if out is not None:
        _require_not_of_a_model(Path(out), model)
        require_mesh_name(out)
    morph = opened(model).mode(mode, sd)
    if out is not None:
        write_surface(out, morph.surface)
    return morph


def sample(
    model: Model, out: str | Path | None = None, *, count: int, seed: int = 0, progress: Progress | None = None
) -> list[Morph]:
    """Random shapes. With `out`, they and their scores are written to that folder, in place of an earlier run's."""
    model = opened(model)
    morphs = model.sample(count, seed)
    if out is not None:
        files = FileSet(out, "sample", ("sample[0-9]*.ply", SCORES))
        _write_samples(files, model, count, seed, progress or (lambda stage, done, total: None))
    return morphs


def _write_samples(files: FileSet, model: ShapeModel[Morph], count: int, seed: int, progress: Progress) -> None:
    rows, digits = [], max(3, len(str(count)))
    progress("Sampling", 0, count)
    for number, scores in enumerate(model.pca.draw_scores(count, seed), 1):
        name = f"sample{number:0{digits}d}"
        with files.adding(f"{name}.ply") as path:
            write_surface(
                path, model.shape(scores).surface
            )  # a Morph of its own, since one that is kept keeps its mesh
        rows.append([name, *scores.tolist()])
        progress("Sampling", number, count)
    with files.adding(SCORES) as path:
        write_table(path, ["id", *(f"pc{number + 1}" for number in range(model.mode_count))], rows)


def opened(model: Model) -> ShapeModel[Morph]:
    return model if isinstance(model, ShapeModel) else ShapeModel.load(model)


def _require_not_of_a_model(out: Path, model: Model) -> None:
    """Refuse the model's file, and whatever `fit` writes beside any model."""
    place = out.resolve()
    models = [folder for folder in place.parents if (folder / MODEL_FILE).is_file()]
    is_the_file = isinstance(model, str | Path) and Path(model).resolve() == place
    if is_the_file or any(place.relative_to(folder).parts[0].lower() in OUTPUTS for folder in models):
        raise InputError(f"{out} belongs to a model; choose another output file")
