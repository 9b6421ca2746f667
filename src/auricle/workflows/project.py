"""Placing new shapes in a model of any kind."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from auricle.batch.runner import Batch, Progress
from auricle.core import AuricleError, InputError, Landmarks, Outline
from auricle.impressions.ledger import LEDGER_FILE
from auricle.io.scans import Scan
from auricle.io.tables import write_table
from auricle.lddmm.space import MomentumSpace
from auricle.model.results import ScanResult, write_scores
from auricle.model.shape_model import MODEL_FILE, ShapeModel
from auricle.model.vertex_space import VertexSpace
from auricle.workflows.carry import carried_files, write_carried
from auricle.workflows.file_set import FileSet
from auricle.workflows.inputs import Scans, list_entries
from auricle.workflows.landmarks import place_specimens
from auricle.workflows.marks import GivenLandmarks, files_of, named_as, specimens_of
from auricle.workflows.outlines import outline_scores
from auricle.workflows.outputs import scan_files, write_results
from auricle.workflows.scan_fit import fit_entries, landmarks_of, pins_of, scan_result
from auricle.workflows.shapes import Model, opened
from auricle.workflows.survey_use import project_on_survey


def project(
    model: Model,
    scans: Any,
    out: str | Path | None = None,
    *,
    landmarks: GivenLandmarks | None = None,
    table: str | Path | None = None,
    unit: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[ScanResult]:
    """Score new scans, landmarks or outlines, treated exactly as the model's own were. The model is unchanged.

    With the folder of a survey, each result also has its `cluster` and its nearest `neighbours` there.
    """
    batch_in = partial(Batch, workers, progress=progress, scheduler=scheduler)
    results: Sequence[ScanResult]
    if survey := _survey_folder(model):
        if landmarks is not None or (isinstance(scans, Sequence) and any(isinstance(scan, Scan) for scan in scans)):
            raise InputError("a survey takes files and folders of scans, and no landmarks")
        with batch_in(None) as batch:
            results = project_on_survey(survey, scans, out, table, unit, batch)
    elif isinstance((model := opened(model)).template, Landmarks | Outline):
        if any(given is not None for given in (landmarks, table, unit)):
            raise InputError("a model of landmarks or outlines takes only their files: no table, unit or --landmarks")
        results = _project_specimens(model, scans, out)
    else:
        results = _project_scans(model, scans, out, landmarks, table, unit, batch_in)
    if all(result.status == "failed" for result in results):
        raise AuricleError(f"no scan could be fitted; {results[0].id}: {results[0].reason}")
    return list(results)


def _survey_folder(model: Model) -> Path | None:
    if isinstance(model, ShapeModel):
        return None
    folder = Path(model).parent if Path(model).name == MODEL_FILE else Path(model)
    return folder if (folder / LEDGER_FILE).is_file() else None


def _project_scans(
    model: ShapeModel[Any],
    scans: Scans,
    out: str | Path | None,
    landmarks: GivenLandmarks | None,
    table: str | Path | None,
    unit: str | None,
    batch_in: Callable[[Path | None], Batch],
) -> list[ScanResult]:
    """Fit a model's template to new scans exactly as `fit` did to its own. `batch_in` takes the work folder."""
    space = model.representation
    if not isinstance(space, MomentumSpace | VertexSpace):
        raise InputError("a model of descriptors has no surface to fit to scans")
    entries = list_entries(scans, table, unit)
    specimens, inputs, own = specimens_of(landmarks), files_of(landmarks), landmarks_of(space)
    if isinstance(space, VertexSpace) and not specimens:
        raise InputError("a tps model needs the landmarks of the new scans; give them with --landmarks")
    if specimens:
        if own is None:
            raise InputError("the model was fitted without landmarks, so it cannot be guided by them")
        specimens = named_as(specimens, own)
    files = None if out is None else scan_files(Path(out), "project", entries, table, *inputs)
    carried = carried_files(Path(out), inputs) if out is not None and own else None
    with batch_in(files.work_folder() if files else None) as batch:
        outcomes = fit_entries(entries, space, model.placement, batch, specimens)
    pins = pins_of(space)
    results = [scan_result(outcome, model, pins) for outcome in outcomes]
    if out is not None and files:
        with files.staged() as stage:
            write_results(stage, [outcome.entry for outcome in outcomes], results, model.mode_count)
        write_carried(Path(out), carried, results)
    return results


def _project_specimens(model: ShapeModel[Any], given: Any, out: str | Path | None) -> list[ScanResult]:
    if isinstance(model.template, Landmarks):
        results = place_specimens(model, given)
    else:
        results = [ScanResult(name, "ok", scores=own) for name, own in outline_scores(model, given).items()]
    if out is not None:
        with FileSet(out, "project", ("scans.csv", "scores.csv")).staged() as stage:
            write_table(stage / "scans.csv", ("id", "side", "status", "reason"), map(vars, results))
            scores = {each.id: each.scores for each in results if each.scores is not None}
            write_scores(stage / "scores.csv", scores, model.mode_count)
    return results
