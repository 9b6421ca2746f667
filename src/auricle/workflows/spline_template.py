"""The template of a fit by thin-plate splines: the mean of the scans or a given one, cut to what all scans cover."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from auricle.align.generalised import procrustes
from auricle.align.placement import Placement
from auricle.align.procrustes import best_transform
from auricle.anatomy.hands import PLAIN, Marked, both_hands
from auricle.anatomy.names import Side
from auricle.batch.runner import Batch
from auricle.core import InputError, Landmarks, Transform
from auricle.correspondence.pins import Pins, typical_places
from auricle.mesh.parts import hole_count
from auricle.mesh.remesh import remesh, trimmed
from auricle.model.vertex_space import VertexSpace
from auricle.stats.outliers import outlier_limit
from auricle.workflows.inputs import Entry
from auricle.workflows.laying import Laid, lay
from auricle.workflows.marks import REACH
from auricle.workflows.scan_fit import Fitted, Outcome
from auricle.workflows.sources import Source
from auricle.workflows.table_rows import first_few
from auricle.workflows.template import EDGE, JURY, Given, as_left, locate_template, spread_sample, succeeded

CANDIDATES = 3
LEAST_SHARE = 0.7  # of the skin that most scans have: a scan with less does not cut the template down to its size
LEAST_KEPT = 0.5  # of that skin, which many different crops together must leave

log = logging.getLogger("auricle")


def estimate_vertex_space(
    by_size: Sequence[Entry], given: Given | None, feature_size: float, placement: Placement, batch: Batch
) -> VertexSpace:
    """Every entry has landmarks. A `given` template keeps its shape, frame and mesh, but for what is cut off."""
    if given is None:
        sample = spread_sample(by_size)
        start = _first_template(sample, feature_size, placement)
        _, fits = _lay_on(sample, start, placement, batch, "Template")
        space = _mean_space(start, fits)
    else:
        assert given.landmarks is not None
        left = as_left(given, placement, _labelled_side(given.landmarks, by_size))
        space = VertexSpace.on(left.surface, left.landmarks or given.landmarks, feature_size)
    return _common_part(space, *_lay_on(by_size, space, placement, batch, "Common part"))


def superimposed(
    space: VertexSpace, outcomes: Sequence[Outcome], placement: Placement
) -> tuple[VertexSpace, list[Outcome]]:
    """Align the fitted shapes to their Procrustes mean, which the space then keeps for later scans."""
    shapes = np.array([each.fitted.vertices for each in outcomes if isinstance(each.fitted, Fitted)])
    rigid = placement.group == "rigid"
    mean = procrustes(shapes, scale=not rigid, weights=space.weights).mean
    onto = best_transform(mean, space.template.vertices, space.weights, "rigid" if rigid else "similarity")
    space = replace(space, consensus=onto.apply(mean))

    def realigned(fitted: Fitted) -> Fitted:
        change = space.alignment(fitted.vertices, placement.group)
        vertices = change.apply(fitted.vertices)
        vector = space.encode(space.template.with_vertices(vertices))
        return replace(fitted, transform=change @ fitted.transform, vertices=vertices, vector=vector)

    return space, [
        replace(each, fitted=realigned(each.fitted)) if isinstance(each.fitted, Fitted) else each for each in outcomes
    ]


def _landmarks(entry: Entry) -> Landmarks:
    assert entry.marks.landmarks is not None
    return entry.marks.landmarks


def _first_template(sample: Sequence[Entry], feature_size: float, placement: Placement) -> VertexSpace:
    """From the larger half, a scan with the most landmarks, in typical places, and if possible with no hole."""
    jury = sample[:: -(-len(sample) // JURY)]
    misfits = np.array([np.median([_misfit(entry, other, placement.mirror) for other in jury]) for entry in sample])
    odd = misfits > outlier_limit(misfits)
    order = sorted(
        range(len(sample)),
        key=lambda row: (odd[row], _landmarks(sample[row]).missing.sum(), 2 * row < len(sample) - 1, misfits[row]),
    )
    fewest = _landmarks(sample[order[0]]).missing.sum()
    best = [
        sample[row] for row in order[:CANDIDATES] if not odd[row] and _landmarks(sample[row]).missing.sum() == fewest
    ]
    entry, surface = min(
        ((entry, entry.source.read().surface) for entry in best or [sample[order[0]]]),
        key=lambda pair: hole_count(pair[1].faces) > 0,
    )
    transform = Transform.of(shift=-surface.centroid)
    if placement.mirror:
        pose = locate_template(surface, f"the scan {entry.id}", _labelled_side(_landmarks(entry), sample))
        surface, transform = surface.flipped() if pose.inside_out else surface, pose.transform
    mesh = remesh(transform.apply(surface), EDGE * feature_size * transform.scale)
    return VertexSpace.on(mesh, transform.apply(_landmarks(entry)), feature_size)


def _misfit(entry: Entry, other: Entry, mirror: bool) -> float:
    try:
        return min(hand.misfit for hand in both_hands(_landmarks(entry), _landmarks(other))[: 1 + mirror])
    except InputError:
        return 1.0


def _labelled_side(landmarks: Landmarks, entries: Sequence[Entry]) -> Side | None:
    """The side of these landmarks, by the vote of the scans that have a label."""
    votes = 0
    for entry in spread_sample([entry for entry in entries if entry.side]):
        try:
            same, mirrored = (hand.misfit for hand in both_hands(_landmarks(entry), landmarks))
        except InputError:
            continue
        if min(same, mirrored) < PLAIN * max(same, mirrored):
            votes += 1 if (entry.side == "L") == (same < mirrored) else -1
    return "L" if votes > 0 else "R" if votes < 0 else None


def _lay_on(
    entries: Sequence[Entry], space: VertexSpace, placement: Placement, batch: Batch, stage: str
) -> tuple[list[Entry], list[Laid]]:
    """Without those that the spline leaves unusually far from their surface, as misplaced landmarks do."""
    calls = [(entry.source, _landmarks(entry), space, placement.mirror) for entry in entries]
    kept, fits = succeeded(entries, batch.map(stage, _lay, calls), "fitted")
    limit = max(outlier_limit(np.array([fit.gap for fit in fits])), REACH * space.feature_size / 3)
    rows = [row for row, fit in enumerate(fits) if fit.gap <= limit]
    return [kept[row] for row in rows], [fits[row] for row in rows]


def _lay(source: Source, landmarks: Landmarks, space: VertexSpace, mirror: bool) -> Laid:
    return lay(Marked(source.read().surface, landmarks), space, mirror)[0]


def _mean_space(space: VertexSpace, fits: Sequence[Laid]) -> VertexSpace:
    """The mean shape at the mean size, where most scans have skin."""
    moves = [fit.aligned(space) for fit in fits]
    scales = [(move @ fit.pose.transform).scale for move, fit in zip(moves, fits, strict=True)]
    resize = Transform.of(np.exp(-np.mean(np.log(scales))))
    vertices = np.mean([move.apply(fit.vertices) for move, fit in zip(moves, fits, strict=True)], axis=0)
    sets = [move.apply(fit.landmarks) for move, fit in zip(moves, fits, strict=True)]
    # Those that the template has are complete on every scan, and their mean lies on the mean surface.
    landmarks = typical_places(sets, space.landmarks.with_points(np.mean([each.points for each in sets], axis=0)))
    mean = VertexSpace.on(
        resize.apply(space.template.with_vertices(vertices)), resize.apply(landmarks), space.feature_size
    )
    kept = (np.mean([fit.covered for fit in fits], axis=0) >= 0.5) | _at_landmarks(mean)
    mesh = remesh(trimmed(mean.template, kept), EDGE * space.feature_size)
    return VertexSpace.on(mesh, mean.landmarks, space.feature_size)


def _common_part(space: VertexSpace, entries: Sequence[Entry], fits: Sequence[Laid]) -> VertexSpace:
    """Only skin that reaches the rim is cut off: a hole in one scan is bridged, and makes none in the model."""
    common = np.mean([fit.covered for fit in fits], axis=0) >= 0.5
    weights = space.weights * common / max(space.weights @ common, np.finfo(float).tiny)
    passed_over = []
    for row in np.argsort([-weights @ fit.covered for fit in fits], kind="stable"):
        covered = fits[row].covered
        if weights @ covered >= LEAST_SHARE and weights @ (common & covered) >= LEAST_KEPT:
            common &= covered
        else:
            passed_over.append(entries[row].id)
    if passed_over:
        log.warning("the template is not cut down to these scans, which lack much of it: %s", first_few(passed_over))
    common |= _at_landmarks(space)
    if common.all():
        return space
    return VertexSpace.on(trimmed(space.template, common), space.landmarks, space.feature_size)


def _at_landmarks(space: VertexSpace) -> NDArray[np.bool_]:
    """The vertices that hold landmarks, and their neighbours."""
    faces, held = space.template.faces, np.zeros(len(space.template.vertices), dtype=bool)
    held[Pins.of(space.landmarks, space.template).corners[~space.landmarks.missing]] = True
    held[faces[held[faces].any(axis=1)]] = True
    return held
