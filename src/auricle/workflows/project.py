"""Placing new shapes in a model of any kind."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from auricle.batch.runner import Batch, Progress
from auricle.core import AuricleError, InputError, Outline
from auricle.impressions.ledger import LEDGER_FILE
from auricle.io.scans import Scan
from auricle.io.tables import write_table
from auricle.model.results import ScanResult, write_scores
from auricle.model.shape_model import MODEL_FILE, ShapeModel
from auricle.workflows.file_set import FileSet
from auricle.workflows.fit import fit_new_scans
from auricle.workflows.marks import GivenLandmarks
from auricle.workflows.outlines import outline_scores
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
    """Score new scans or outlines, treated exactly as the model's own were. The model is unchanged.

    With the folder of a survey, each result also has its `cluster` and its nearest `neighbours` there.
    """
    batch_in = partial(Batch, workers, progress=progress, scheduler=scheduler)
    results: Sequence[ScanResult]
    if survey := _survey_folder(model):
        if landmarks or (isinstance(scans, Sequence) and any(isinstance(scan, Scan) for scan in scans)):
            raise InputError("a survey takes files and folders of scans, and no landmarks")
        with batch_in(None) as batch:
            results = project_on_survey(survey, scans, out, table, unit, batch)
    elif isinstance((model := opened(model)).template, Outline):
        results = _project_outlines(model, scans, out)
    else:
        results = fit_new_scans(model, scans, out, landmarks, table, unit, batch_in)
    if all(result.status == "failed" for result in results):
        raise AuricleError(f"no scan could be fitted; {results[0].id}: {results[0].reason}")
    return list(results)


def _survey_folder(model: Model) -> Path | None:
    if isinstance(model, ShapeModel):
        return None
    folder = Path(model).parent if Path(model).name == MODEL_FILE else Path(model)
    return folder if (folder / LEDGER_FILE).is_file() else None


def _project_outlines(model: ShapeModel[Outline], outlines: Any, out: str | Path | None) -> list[ScanResult]:
    scores = outline_scores(model, outlines)
    results = [ScanResult(name, "ok", scores=own) for name, own in scores.items()]
    if out is not None:
        with FileSet(out, "project", ("scans.csv", "scores.csv")).staged() as stage:
            write_table(stage / "scans.csv", ("id", "side", "status", "reason"), map(vars, results))
            write_scores(stage / "scores.csv", scores, model.mode_count)
    return results
