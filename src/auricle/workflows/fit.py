"""Building a shape model from scans."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from auricle.align.placement import Group, Placement
from auricle.batch.runner import Batch, Progress
from auricle.core import InputError
from auricle.correspondence.spline import require_spread
from auricle.lddmm.matching import MatchOptions
from auricle.model.results import ScanResult, write_model
from auricle.model.shape_model import ShapeModel
from auricle.model.statistics import Statistics
from auricle.model.vertex_space import VertexSpace
from auricle.report.shape_report import write_report
from auricle.stats.validation import Validation, validate
from auricle.workflows.carry import carried_files, write_carried
from auricle.workflows.inputs import Entry, Scans, list_entries
from auricle.workflows.marking import mark
from auricle.workflows.marks import GivenLandmarks, files_of, specimens_of
from auricle.workflows.outputs import scan_files, write_results
from auricle.workflows.scan_fit import Fitted, Outcome, Space, fit_screened, pins_of, scan_result
from auricle.workflows.screening import Screened, screen, warn_of_copies
from auricle.workflows.sources import Shape, Source
from auricle.workflows.spline_template import estimate_vertex_space, superimposed
from auricle.workflows.statistics import analyse
from auricle.workflows.statistics_files import write_statistics
from auricle.workflows.template import Given, as_left, estimate_space
from auricle.workflows.terms import columns_of

Method = Literal["lddmm", "tps"]

log = logging.getLogger("auricle")


@dataclass(frozen=True)
class Fit:
    """A model, a result for every scan in order of id, how good the model is, and what it shows of the groups."""

    model: ShapeModel[Any]
    scans: list[ScanResult]
    validation: list[Validation]
    statistics: Statistics | None = field(default=None, kw_only=True)


def fit(
    scans: Scans,
    out: str | Path | None = None,
    *,
    method: Method = "lddmm",
    landmarks: GivenLandmarks | None = None,
    template: Shape | None = None,
    table: str | Path | None = None,
    unit: str | None = None,
    mirror: bool = True,
    alignment: Group = "similarity",
    options: MatchOptions | None = None,
    clusters: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Fit:
    """Pose and align the scans, lay a template on each, and find the principal components of the result.

    `scans` are files and folders, or what `read_scans` gave; a head stands for its two ears. With `out`, the results
    and the report are written there, and a run that was cut short resumes. `mirror=False` is for anatomy that has no
    sides. `landmarks` are files, or sets by id, each in its scan's frame and unit: "tps" needs them on every scan and
    on a given template, and they guide "lddmm" where there are any. `seed` is for the `clusters` and the tests.
    """
    placement, entries = Placement(alignment, mirror), list_entries(scans, table, unit)
    if method not in get_args(Method):
        raise InputError(f"the method must be lddmm or tps, not {method!r}")
    if method == "tps" and landmarks is None:
        raise InputError("the method tps needs landmarks")
    specimens, inputs = specimens_of(landmarks), files_of(landmarks)
    given = None
    if template is not None:
        given = _ready(Given.read(Source.of(template, unit), specimens, ear=mirror), method, placement)
    files = None if out is None else scan_files(Path(out), "fit", entries, template, table, *inputs)
    carried = carried_files(Path(out), inputs) if out is not None and specimens else None
    with Batch(workers, files.work_folder() if files else None, progress, scheduler) as batch:
        screened = screen(entries, batch, ears=mirror, template=given.surface if given else None)
        _require_two(len(screened.entries), "there is only one")
        if specimens:
            screened = mark(screened, specimens, batch, needed=method == "tps", template_id=given.id if given else None)
        _require_two(len(screened.sizes), f"{len(screened.faults)} of the {len(screened.entries)} cannot be used")
        if clusters is not None and not 1 <= clusters <= len(screened.sizes):
            raise InputError(f"{len(screened.sizes)} usable scans cannot make {clusters} clusters")
        warn_of_copies(screened.sizes)
        space = _estimated(screened, method, given, options or MatchOptions(), placement, batch)
        outcomes = fit_screened(screened, space, placement, batch)
        if isinstance(space, VertexSpace):
            _require_fitted(outcomes)
            space, outcomes = superimposed(space, outcomes, placement)
        # Still within the batch, whose results then outlast a refusal here.
        result = _modelled(space, outcomes, placement, clusters, seed)

    if out is not None and files:
        assert result.statistics is not None
        with files.staged() as stage:
            write_results(stage, screened.entries, result.scans, result.model.mode_count)
            write_model(stage, result.model, result.validation)
            write_statistics(stage, result.model, result.statistics)
            write_report(stage)
        write_carried(Path(out), carried, result.scans)
    return result


def _ready(given: Given, method: Method, placement: Placement) -> Given:
    """Refuse a template before the long work. For tps, its side is settled later, when the scans' labels can help."""
    if method == "lddmm":
        return as_left(given, placement)
    if given.landmarks is None:
        raise InputError(f"the template needs landmarks too, and none have its id, {given.id!r}")
    require_spread(given.landmarks, "the template's")
    return given


def _estimated(
    scans: Screened, method: Method, given: Given | None, options: MatchOptions, placement: Placement, batch: Batch
) -> Space:
    sizes = scans.sizes
    if method == "tps" or not placement.mirror:
        options = options.sized_for(float(np.median([size.diagonal for size in sizes.values()])))
    options = replace(options, kernel_width=options.width)  # a saved model must not depend on a default
    by_size = sorted((entry for entry in scans.entries if entry.id in sizes), key=lambda entry: sizes[entry.id].area)
    if method == "tps":
        return estimate_vertex_space(by_size, given, options.width, placement, batch)
    fine = [entry for entry in by_size if not entry.source.coarse]
    seen = [entry for entry in by_size if not entry.source.crop or entry.source.crop.seen]
    return estimate_space(fine or seen, given, options, placement, batch)


def _modelled(space: Space, outcomes: Sequence[Outcome], placement: Placement, clusters: int | None, seed: int) -> Fit:
    entries, fits = zip(*_for_the_modes(outcomes), strict=True)
    vectors, people = np.array([fitted.vector for fitted in fits]), [entry.person for entry in entries]
    model: ShapeModel[Any] = ShapeModel.of(space, vectors, placement)
    pins = pins_of(space)
    results = [scan_result(outcome, model, pins) for outcome in outcomes]
    columns = columns_of([entry.groups for entry in entries], [fitted.pose.side for fitted in fits])
    # With a rigid alignment, size is part of the shape, and testing one against the other would say nothing.
    sizes = None if placement.group == "rigid" else np.array([1 / fitted.transform.scale for fitted in fits])
    ids = [entry.id for entry in entries]
    statistics = analyse(model, vectors, ids, people, columns, sizes, clusters=clusters, seed=seed)
    return Fit(model, results, validate(vectors, space.metric, space.points, people), statistics=statistics)


def _require_fitted(outcomes: Sequence[Outcome]) -> list[tuple[Entry, Fitted]]:
    fitted = [(outcome.entry, outcome.fitted) for outcome in outcomes if isinstance(outcome.fitted, Fitted)]
    _require_two(len(fitted), f"{len(outcomes) - len(fitted)} of the {len(outcomes)} failed")
    return fitted


def _for_the_modes(outcomes: Sequence[Outcome]) -> list[tuple[Entry, Fitted]]:
    """The fitted ears, without the coarse ones unless there would be no model otherwise."""
    fitted = _require_fitted(outcomes)
    fine = [(entry, found) for entry, found in fitted if not entry.source.coarse]
    if len(fine) >= 2:
        return fine
    log.warning("fewer than two ears have a fine mesh, so the modes show coarse meshing, not how ears vary")
    return fitted


def _require_two(count: int, cause: str) -> None:
    if count < 2:
        raise InputError(f"a model needs at least two usable scans, and {cause}")
