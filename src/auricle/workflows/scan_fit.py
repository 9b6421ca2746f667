"""Fitting a template to one scan, and judging the result. `fit` and `project` both end with this."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from auricle.align.cells import Cells
from auricle.align.distribution import FINAL_WIDTHS, Placement, Relief, align
from auricle.anatomy.names import Side
from auricle.anatomy.pose import Pose, locate
from auricle.batch.runner import Batch, Failure
from auricle.core import Floats, InputError, Transform
from auricle.io.units import MM_PER_UNIT
from auricle.lddmm.quality import FitQuality, judge
from auricle.lddmm.space import MomentumSpace, fine_cells
from auricle.model.results import ScanResult
from auricle.model.shape_model import ShapeModel
from auricle.workflows.inputs import Entry
from auricle.workflows.sources import Source

LEAST_LIKENESS = 0.5
DOUBTFUL_ERROR = 0.05  # in kernel widths
FAILED_ERROR = 0.12
DOUBTFUL_COVERAGE = 0.6

log = logging.getLogger("auricle")


@dataclass(frozen=True)
class Fitted:
    """`transform` takes the scan, in mm, to the template's frame, where `vertices` is the deformed template."""

    pose: Pose
    transform: Transform
    momenta: Floats
    vertices: Floats
    quality: FitQuality
    unit: str
    remarks: tuple[str, ...]


def place(cells: Cells, reference: Relief, placement: Placement, stated: Side | None) -> tuple[Pose, Cells]:
    """Find a scan's pose and side, and align it. Returns also its cells, facing outward and not yet moved."""
    relief = Relief.of(cells, reference.feature_size)
    pose = locate(relief, reference, placement.mirror, stated)
    if pose.likeness < LEAST_LIKENESS:
        if placement.mirror:
            raise InputError("it does not look like an ear in any pose; for other anatomy, use --no-mirror")
        raise InputError("it does not look like the template in any pose")
    if pose.inside_out:
        cells, relief = cells.flipped(), relief.flipped()
    return replace(pose, transform=align(relief, reference, pose.transform, FINAL_WIDTHS, placement.group)), cells


def fit_scan(source: Source, stated: Side | None, space: MomentumSpace, placement: Placement) -> Fitted:
    scan, width = source.read(), space.options.width
    pose, cells = place(fine_cells(scan.surface, space.options), space.relief, placement, stated)
    transform = pose.transform
    found = space.correspond(cells.moved(transform), placement.group)
    transform = found.correction @ transform
    cells = cells.moved(transform)
    deformation, converged = space.follow(cells, found.of_cells)
    fitted = deformation.apply(space.template)
    quality = judge(space.template, fitted, cells, converged, transform.scale)
    if quality.error_mean > FAILED_ERROR * width:
        raise InputError(f"the template does not fit it: they stay {quality.error_mean:.1f} mm apart on average")
    return Fitted(pose, transform, deformation.momenta.ravel(), fitted.vertices, quality, scan.unit, scan.remarks)


def fit_entries(
    entries: Sequence[Entry], faults: Mapping[str, str], space: MomentumSpace, placement: Placement, batch: Batch
) -> dict[str, Fitted | Failure]:
    """An outcome for every entry. Those with known `faults` are not tried."""
    usable = [entry for entry in entries if entry.id not in faults]
    outcomes = batch.map("Matching", fit_scan, [(entry.source, entry.side, space, placement) for entry in usable])
    found = {entry.id: outcome for entry, outcome in zip(usable, outcomes, strict=True)}
    for scan_id, outcome in found.items():
        if isinstance(outcome, Failure):
            log.warning("%s: %s", scan_id, outcome.reason)
    return found | {scan_id: Failure(reason) for scan_id, reason in faults.items()}


def scan_result(entry: Entry, outcome: Fitted | Failure, model: ShapeModel[Any], width: float) -> ScanResult:
    if isinstance(outcome, Failure):
        return ScanResult(entry.id, "failed", outcome.reason, entry.side or "", entry.person, groups=entry.groups)
    vector, metric = outcome.momenta[None], model.representation.metric
    distance = float(model.pca.distances(vector, metric)[0])
    from_file = outcome.transform @ Transform.of(MM_PER_UNIT[outcome.unit])
    doubts = _doubts(outcome, entry.side if model.placement.mirror else None, width)
    return ScanResult(
        entry.id,
        "doubtful" if doubts else "ok",
        "; ".join(doubts),
        entry.side or (outcome.pose.side if model.placement.mirror else ""),
        entry.person,
        outcome.unit,
        outcome.remarks,
        entry.groups,
        scale=1 / outcome.transform.scale,
        distance=distance,
        outlier=distance > model.outlier_distance,
        quality=outcome.quality,
        transform=from_file,
        scores=model.pca.scores(vector, metric)[0],
        fitted=from_file.inverse().apply(model.template.with_vertices(outcome.vertices)),
    )


def _doubts(fitted: Fitted, stated: Side | None, width: float) -> list[str]:
    pose, quality, words = fitted.pose, fitted.quality, {"L": "left", "R": "right"}
    doubts = []
    if stated and stated != pose.side:
        doubts.append(
            f"it is labelled {words[stated]} but has the shape of a {words[pose.side]} ear, and was fitted as one"
        )
    elif pose.close_call:
        doubts.append("its shape hardly tells left from right")
    if quality.error_mean > DOUBTFUL_ERROR * width:
        doubts.append(f"the fit is poor ({quality.error_mean:.2f} mm on average)")
    if quality.coverage < DOUBTFUL_COVERAGE:
        doubts.append(f"it covers only {math.floor(100 * quality.coverage)}% of the template")
    if quality.folds:
        doubts.append(f"the fitted mesh folds at {quality.folds} of its edges")
    return doubts
