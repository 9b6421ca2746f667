"""Building a shape model from scans, and placing new scans in one."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from auricle.align.distribution import Group, Placement
from auricle.batch.runner import Batch, Progress
from auricle.core import AuricleError, InputError
from auricle.lddmm.matching import MatchOptions
from auricle.lddmm.space import MomentumSpace, Morph
from auricle.model.results import ScanResult, write_model
from auricle.model.shape_model import ShapeModel
from auricle.report.shape_report import write_report
from auricle.stats.validation import Validation, validate
from auricle.workflows.inputs import Entry, Scans, list_entries
from auricle.workflows.outputs import claim_folder, write_results
from auricle.workflows.scan_fit import Fitted, Outcome, fit_entries, fit_screened, scan_result
from auricle.workflows.screening import screen, warn_of_copies
from auricle.workflows.shapes import Model, opened
from auricle.workflows.sources import Shape, Source
from auricle.workflows.template import estimate_space, given_template

log = logging.getLogger("auricle")


@dataclass(frozen=True)
class Fit:
    """A model, a result for every scan in order of id, and how good the model is."""

    model: ShapeModel[Morph]
    scans: list[ScanResult]
    validation: list[Validation]


def fit(
    scans: Scans,
    out: str | Path | None = None,
    *,
    template: Shape | None = None,
    table: str | Path | None = None,
    unit: str | None = None,
    mirror: bool = True,
    alignment: Group = "similarity",
    options: MatchOptions | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Pose and align the scans, match a template to each, and find the principal components of the momenta.

    `scans` are files and folders, or what `read_scans` gave; a head stands for its two ears. With `out`, the results
    and the report are written there, and a run that was cut short resumes. `mirror=False` is for anatomy that has no
    sides.
    """
    placement, entries = Placement(alignment, mirror), list_entries(scans, table, unit)
    given = None
    if template is not None:
        given = given_template(Source.of(template, unit), placement)
    with Batch(workers, claim_folder(out, "fit", entries, template, table), progress) as batch:
        screened = screen(entries, batch, ears=mirror)
        entries, sizes = screened.entries, screened.sizes
        _require_two(len(entries), "there is only one")
        _require_two(len(sizes), f"{len(screened.faults)} of the {len(entries)} cannot be used")
        warn_of_copies(sizes)
        options = options or MatchOptions()
        if not mirror:
            options = options.sized_for(float(np.median([size.diagonal for size in sizes.values()])))
        options = replace(options, kernel_width=options.width)  # a saved model must not depend on a default
        by_size = sorted((entry for entry in entries if entry.id in sizes), key=lambda entry: sizes[entry.id].area)
        fine = [entry for entry in by_size if not entry.source.coarse]
        seen = [entry for entry in by_size if not entry.source.crop or entry.source.crop.seen]
        space = estimate_space(fine or seen, given, options, placement, batch)
        outcomes = fit_screened(screened, space, placement, batch)

    fitted = _for_the_modes(outcomes)
    vectors = np.array([outcome.momenta for _, outcome in fitted])
    model = ShapeModel.of(space, vectors, placement)
    results = [scan_result(outcome, model) for outcome in outcomes]
    validation = validate(vectors, space.metric, space.points, [entry.person for entry, _ in fitted])
    if out is not None:
        write_results(Path(out), entries, results, model.mode_count)
        write_model(Path(out), model, validation)
        write_report(out)
    return Fit(model, results, validation)


def project(
    model: Model,
    scans: Scans,
    out: str | Path | None = None,
    *,
    table: str | Path | None = None,
    unit: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> list[ScanResult]:
    """Fit a model's template to new scans exactly as `fit` did to its own, and score them. The model is unchanged."""
    model = opened(model)
    space, entries = model.representation, list_entries(scans, table, unit)
    if not isinstance(space, MomentumSpace):
        raise InputError("only an LDDMM model can be fitted to scans")
    with Batch(workers, claim_folder(out, "project", entries, table), progress) as batch:
        outcomes = fit_entries(entries, space, model.placement, batch)
    results = [scan_result(outcome, model) for outcome in outcomes]
    if out is not None:
        write_results(Path(out), [outcome.entry for outcome in outcomes], results, model.mode_count)
    if all(result.status == "failed" for result in results):
        raise AuricleError(f"no scan could be fitted; {results[0].id}: {results[0].reason}")
    return results


def _for_the_modes(outcomes: Sequence[Outcome]) -> list[tuple[Entry, Fitted]]:
    """The fitted ears, without the coarse ones unless there would be no model otherwise."""
    fitted = [(outcome.entry, outcome.fitted) for outcome in outcomes if isinstance(outcome.fitted, Fitted)]
    _require_two(len(fitted), f"{len(outcomes) - len(fitted)} of the {len(outcomes)} failed")
    fine = [(entry, found) for entry, found in fitted if not entry.source.coarse]
    if len(fine) >= 2:
        return fine
    log.warning("fewer than two ears have a fine mesh, so the modes show coarse meshing, not how ears vary")
    return fitted


def _require_two(count: int, cause: str) -> None:
    if count < 2:
        raise InputError(f"a model needs at least two usable scans, and {cause}")
