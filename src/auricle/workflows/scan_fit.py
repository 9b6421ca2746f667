"""Fitting a template to one scan, and judging the result. `fit` and `project` both end with this."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from auricle.align.cells import Cells
from auricle.align.placement import Placement
from auricle.anatomy.hands import Marked
from auricle.anatomy.names import SIDE_WORDS, Side
from auricle.anatomy.pose import Pose
from auricle.anatomy.reference import left_ear
from auricle.batch.runner import Batch, Failure
from auricle.core import Floats, InputError, Landmarks, Transform
from auricle.correspondence.pins import Pins, Ties
from auricle.io.units import MM_PER_UNIT
from auricle.lddmm.quality import FitQuality, judge
from auricle.lddmm.space import MarkedSpace, MomentumSpace, fine_cells
from auricle.model.results import ScanResult
from auricle.model.shape_model import ShapeModel
from auricle.model.vertex_space import VertexSpace
from auricle.workflows.inputs import Entry
from auricle.workflows.laying import lay
from auricle.workflows.marking import mark
from auricle.workflows.marks import Specimens, reach_on
from auricle.workflows.posing import place
from auricle.workflows.screening import Screened, screen
from auricle.workflows.sources import Source
from auricle.workflows.table_rows import first_few

DOUBTFUL_ERROR = 0.05  # in kernel widths
FAILED_ERROR = 0.12
DOUBTFUL_COVERAGE = 0.6
DOUBTFUL_MISS = 0.5  # in kernel widths, between a scan's landmark and the template's
JUDGED_SPACING = 0.16  # in feature sizes
# Projection is not one to one, so a few folds are usual; and the template is what all scans should cover.
SPLINE_FOLDS, SPLINE_COVERAGE = 0.005, 0.9  # shares of the template's faces and of its area

Space = MomentumSpace | VertexSpace

log = logging.getLogger("auricle")


@dataclass(frozen=True)
class Fitted:
    """`transform` takes the scan, in mm, to the template's frame, where `vertices` is the deformed template."""

    pose: Pose
    transform: Transform
    vector: Floats
    vertices: Floats
    quality: FitQuality
    unit: str
    remarks: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    """What became of one ear. A fit with `doubts` is doubtful."""

    entry: Entry
    fitted: Fitted | Failure
    doubts: tuple[str, ...] = ()


def landmarks_of(space: object) -> Landmarks | None:
    """Those on its template."""
    return space.landmarks if isinstance(space, MarkedSpace | VertexSpace) else None


def pins_of(space: Space) -> Pins | None:
    landmarks = landmarks_of(space)
    return Pins.of(landmarks, space.template, reach_on(space.template)) if landmarks else None


def fit_scan(
    source: Source, stated: Side | None, space: MomentumSpace, placement: Placement, landmarks: Landmarks | None = None
) -> Fitted:
    """By LDDMM, guided by any `landmarks`, in mm, that the template has too."""
    scan, width = source.read(), space.options.width
    cells = fine_cells(scan.surface, space.options)
    if source.crop and not source.crop.seen:
        # The skin cannot show its own pose, so the built-in ear stands in where the pinna should be.
        # Nor is there relief to slide along: the template would shrink to a point.
        pose, _ = place(left_ear().cells.moved(source.crop.pose), space.relief, placement, stated)
        transform, displacements = pose.transform, np.zeros_like(space.cells.centres)
    else:
        own = landmarks_of(space)
        marked = (Marked(scan.surface, landmarks), Marked(space.template, own)) if landmarks and own else None
        pose, cells = place(cells, space.relief, placement, stated, marked)
        ties = Ties.between(own, landmarks and pose.transform.apply(landmarks))
        found = space.correspond(cells.moved(pose.transform), placement.group, ties=ties)
        transform, displacements = found.correction @ pose.transform, found.of_cells
    cells = cells.moved(transform)
    deformation, converged = space.follow(cells, displacements)
    fitted = deformation.apply(space.template)
    quality = judge(space.template, fitted, cells, converged, transform.scale)
    # A coarse mesh has no pinna for the template to fit, and is doubtful whatever the error.
    if not source.coarse:
        _require_close(quality, width)
    return Fitted(pose, transform, deformation.momenta.ravel(), fitted.vertices, quality, scan.unit, scan.remarks)


def fit_by_spline(source: Source, landmarks: Landmarks, space: VertexSpace, placement: Placement) -> Fitted:
    scan, width = source.read(), space.feature_size
    laid, target = lay(Marked(scan.surface, landmarks), space, placement.mirror)
    fitted, posing = space.template.with_vertices(laid.vertices), laid.pose.transform
    quality = judge(space.template, fitted, Cells.of(target, JUDGED_SPACING * width), True, posing.scale)
    quality = replace(quality, coverage=min(float(space.weights @ laid.covered), 1.0))
    _require_close(quality, width, "; check its landmarks and their order")
    unscaled = Transform.of(1 / posing.scale if placement.group == "rigid" else 1.0)
    change = space.alignment(unscaled.apply(laid.vertices), placement.group) @ unscaled
    fitted = fitted.with_vertices(change.apply(laid.vertices))
    return Fitted(laid.pose, change @ posing, space.encode(fitted), fitted.vertices, quality, scan.unit, scan.remarks)


def fit_entries(
    entries: Sequence[Entry], space: Space, placement: Placement, batch: Batch, landmarks: Specimens | None = None
) -> list[Outcome]:
    """From what `list_entries` gave, ears or heads, to an outcome for each ear, in order of id."""
    scans = screen(entries, batch, ears=placement.mirror, template=space.template)
    if landmarks:
        scans = mark(scans, landmarks, batch, needed=isinstance(space, VertexSpace))
    return fit_screened(scans, space, placement, batch)


def fit_screened(scans: Screened, space: Space, placement: Placement, batch: Batch) -> list[Outcome]:
    """An outcome for every entry. Those with known faults are not tried."""
    usable = [entry for entry in scans.entries if entry.id not in scans.faults]
    if isinstance(space, VertexSpace):
        fits = batch.map("Matching", fit_by_spline, [(e.source, e.marks.landmarks, space, placement) for e in usable])
    else:
        fits = batch.map(
            "Matching", fit_scan, [(e.source, e.side, space, placement, e.marks.landmarks) for e in usable]
        )
    tried, pins = {}, pins_of(space)
    for entry, fitted in zip(usable, fits, strict=True):
        if isinstance(fitted, Failure):
            log.warning("%s: %s", entry.id, fitted.reason)
            tried[entry.id] = Outcome(entry, fitted)
        else:
            doubts = [*entry.marks.doubts, *_doubts(entry, fitted, placement.mirror, space)]
            if pins and entry.marks.landmarks:
                doubts += _missed(entry.marks.landmarks, pins, fitted, space)
            tried[entry.id] = Outcome(entry, fitted, tuple(doubts))
    return [tried.get(entry.id) or Outcome(entry, Failure(scans.faults[entry.id])) for entry in scans.entries]


def scan_result(of: Outcome, model: ShapeModel[Any], pins: Pins | None = None) -> ScanResult:
    """`pins` are the template's landmarks."""
    entry, outcome, doubts = of.entry, of.fitted, of.doubts
    if isinstance(outcome, Failure):
        return ScanResult(entry.id, "failed", outcome.reason, entry.side or "", entry.person, groups=entry.groups)
    vector, metric = outcome.vector[None], model.representation.metric
    distance = float(model.pca.distances(vector, metric)[0])
    from_file = outcome.transform @ Transform.of(MM_PER_UNIT[outcome.unit])
    fitted = from_file.inverse().apply(model.template.with_vertices(outcome.vertices))
    return ScanResult(
        entry.id,
        "doubtful" if doubts else "ok",
        "; ".join(doubts),
        entry.side or (outcome.pose.side if model.placement.mirror else ""),
        entry.person,
        outcome.unit,
        outcome.remarks + entry.marks.remarks,
        entry.groups,
        scale=1 / outcome.transform.scale,
        distance=distance,
        outlier=distance > model.outlier_distance,
        quality=outcome.quality,
        transform=from_file,
        scores=model.pca.scores(vector, metric)[0],
        fitted=fitted,
        landmarks=pins.on(fitted) if pins else None,
    )


def _require_close(quality: FitQuality, width: float, advice: str = "") -> None:
    if quality.error_mean > FAILED_ERROR * width:
        gap = f"{quality.error_mean:.1f} mm"
        raise InputError(f"the template does not fit it: they stay {gap} apart on average{advice}")


def _missed(own: Landmarks, pins: Pins, fitted: Fitted, space: Space) -> list[str]:
    carried = fitted.transform.inverse().apply(pins.on(space.template.with_vertices(fitted.vertices)))
    misses = np.nan_to_num(np.linalg.norm(carried.points - own.points, axis=1))
    names = [own.names[row] for row in np.flatnonzero(misses > DOUBTFUL_MISS * space.feature_size)]
    return [f"its shape puts these landmarks up to {misses.max():.0f} mm away: {first_few(names)}"] if names else []


def _doubts(entry: Entry, fitted: Fitted, mirror: bool, space: Space) -> list[str]:
    pose, quality, words, width = fitted.pose, fitted.quality, SIDE_WORDS, space.feature_size
    least_coverage, most_folds = DOUBTFUL_COVERAGE, 0.0
    if isinstance(space, VertexSpace):
        least_coverage, most_folds = SPLINE_COVERAGE, SPLINE_FOLDS * len(space.template.faces)
    stated, doubts = entry.side if mirror else None, []
    if (crop := entry.source.crop) and crop.coarse:
        found = "" if crop.seen else ", so it was placed by the head's symmetry"
        doubts.append(f"its mesh is too coarse to show a pinna (edges of {crop.edge:.1f} mm){found}")
    if stated and stated != pose.side:
        doubts.append(
            f"it is labelled {words[stated]} but has the shape of a {words[pose.side]} ear, and was fitted as one"
        )
    elif pose.close_call:
        doubts.append("its shape hardly tells left from right")
    if quality.error_mean > DOUBTFUL_ERROR * width:
        doubts.append(f"the fit is poor ({quality.error_mean:.2f} mm on average)")
    if quality.coverage < least_coverage:
        doubts.append(f"it covers only {math.floor(100 * quality.coverage)}% of the template")
    if quality.folds > most_folds:
        cause = ", as when landmarks are swapped" if isinstance(space, VertexSpace) else ""
        doubts.append(f"the fitted mesh folds at {quality.folds} of its edges{cause}")
    return doubts
