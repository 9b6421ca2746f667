"""The template: a given one made ready, or the mean of a sample of the scans."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.linalg import expm

from auricle.align.cells import Cells
from auricle.align.distribution import Placement, Relief, align, likeness
from auricle.align.search import ALIGN_WIDTHS, LIKENESS_WIDTH
from auricle.anatomy.names import Side
from auricle.anatomy.pose import Pose
from auricle.anatomy.reference import left_ear, locate_ear
from auricle.batch.runner import Batch, Failure
from auricle.core import AuricleError, Floats, InputError, Surface, Transform
from auricle.correspondence.sliding import Guide
from auricle.lddmm.matching import MatchOptions
from auricle.lddmm.space import Correspondence, MomentumSpace, fine_cells
from auricle.mesh.parts import hole_count
from auricle.mesh.remesh import remesh, trimmed
from auricle.workflows.inputs import Entry
from auricle.workflows.scan_fit import LEAST_LIKENESS, place
from auricle.workflows.sources import Source

SAMPLE = 48
JURY = 12  # scans against which each is compared, to find a central one
PASSES = 5
COVERED = 0.6  # the share of scans that must have skin somewhere for the template to keep it
EDGE = 0.13  # in kernel widths
NODE_REACH = 0.25  # in kernel widths

Item = TypeVar("Item")
Result = TypeVar("Result")

log = logging.getLogger("auricle")


@dataclass(frozen=True)
class Posed:
    """A scan's cells, facing outward, and the pose that aligns them."""

    pose: Pose
    cells: Cells
    holes: int


@dataclass(frozen=True)
class RoughFit:
    """`transform` aligns the posed scan, and `covered` says which of the template's cells then lie on its skin."""

    transform: Transform
    correspondence: Correspondence
    covered: Floats


def given_template(source: Source, placement: Placement) -> Surface:
    """The user's template, in its own frame. A right ear is mirrored, since models are of left ears."""
    scan = source.read()
    if not placement.mirror:
        return scan.surface
    pose = locate_ear(scan.surface)
    if pose.likeness < LEAST_LIKENESS:
        raise InputError(f"the template {scan.id} does not look like an ear; for other anatomy, use --no-mirror")
    surface = scan.surface.flipped() if pose.inside_out else scan.surface
    if pose.side == "R":
        log.warning("the template %s is a right ear, so the model holds its mirror image (y ↦ −y)", scan.id)
    return Transform.mirror().apply(surface) if pose.side == "R" else surface


def estimate_space(
    by_size: Sequence[Entry], given: Surface | None, options: MatchOptions, placement: Placement, batch: Batch
) -> MomentumSpace:
    """A template, and a guide to how scans differ from it. Each pass uses what the last one learnt of both.

    A `given` template stays as it is. Otherwise a central scan is moved to the mean shape, at the mean size.
    """
    picks = np.unique(np.linspace(0, len(by_size) - 1, SAMPLE).round().astype(int))
    rough = MatchOptions(options.width, options.kernel, options.gamma, options.data_term)
    sample, posed = _pose_sample([by_size[pick] for pick in picks], given, rough, placement, batch)
    template, skin = (given, fine_cells(given, rough)) if given else _first_template(sample, posed, options.width)
    scans, guide = [(scan.cells, scan.pose.transform) for scan in posed], None
    for number in range(1, PASSES + 1):
        space = MomentumSpace.on(template, rough, skin, guide)
        calls = [(*scan, space, placement, row if guide else None) for row, scan in enumerate(scans)]
        outcomes = batch.map(f"Template, pass {number} of {PASSES}", _fit_roughly, calls)
        kept, fits = _succeeded(scans, outcomes, "matched")
        nodes, resize = space.guide.nodes, Transform()
        places = nodes + np.array([fit.correspondence.of_nodes for fit in fits])
        if given is None:
            resize = _mean_stretch([fit.transform for fit in fits]).inverse()
            to_mean, _ = space.follow(None, np.mean([fit.correspondence.of_cells for fit in fits], axis=0))
            template, nodes = resize.apply(to_mean.apply(template)), resize.apply(to_mean.apply(nodes))
            skin = skin.flowed(to_mean).moved(resize)
        scans = [(cells, resize @ fit.transform) for (cells, _), fit in zip(kept, fits, strict=True)]
        guide = Guide(nodes, resize.apply(places) - nodes)
    assert guide is not None
    if given is None:
        # Skin that many scans lack would bring their crops into the modes.
        covered = np.mean([fit.covered for fit in fits], axis=0)[space.cells.owners_of(space.template)]
        template = remesh(trimmed(template, covered >= COVERED), EDGE * options.width)
        skin, guide = skin.within(template), guide.near(template.vertices, NODE_REACH * options.width)
    return MomentumSpace.on(template, options, skin if options.cell_spacing == rough.cell_spacing else None, guide)


def _first_template(sample: Sequence[Entry], posed: Sequence[Posed], width: float) -> tuple[Surface, Cells]:
    first = _most_central(posed, width)
    surface, pose = sample[first].source.read().surface, posed[first].pose
    mesh = remesh(pose.transform.apply(surface.flipped() if pose.inside_out else surface), EDGE * width)
    return mesh, posed[first].cells.moved(pose.transform)


def _mean_stretch(transforms: Sequence[Transform]) -> Transform:
    """The geometric mean of what the maps do to lengths, in the frame that they lead to."""
    values, axes = np.linalg.eigh([transform.linear @ transform.linear.T for transform in transforms])
    return Transform.of(expm(np.einsum("nij,nj,nkj->ik", axes, np.log(values), axes) / (2 * len(values))))


def _succeeded(
    items: Sequence[Item], outcomes: Sequence[Result | Failure], verb: str
) -> tuple[list[Item], list[Result]]:
    pairs = [(item, outcome) for item, outcome in zip(items, outcomes, strict=True) if not isinstance(outcome, Failure)]
    if not pairs and isinstance(outcomes[0], Failure):
        raise AuricleError(f"no scan could be {verb}; of the first: {outcomes[0].reason}")
    return [item for item, _ in pairs], [outcome for _, outcome in pairs]


def _pose_sample(
    sample: Sequence[Entry], given: Surface | None, options: MatchOptions, placement: Placement, batch: Batch
) -> tuple[list[Entry], list[Posed]]:
    """Those that could be posed: on a given template, else on the built-in ear, else on a scan of middle size."""
    reference = None
    if given is not None:
        reference = Relief.of(options.cells_of(given), options.width)
    elif not placement.mirror:
        cells = options.cells_of(sample[len(sample) // 2].source.read().surface)
        reference = Relief.of(cells.moved(Transform.of(shift=-cells.centres.mean(axis=0))), options.width)
    calls = [(entry.source, entry.side, reference, options, placement) for entry in sample]
    return _succeeded(sample, batch.map("Posing", _pose, calls), "posed")


def _pose(
    source: Source, stated: Side | None, reference: Relief | None, options: MatchOptions, placement: Placement
) -> Posed:
    surface, goal = source.read().surface, reference or left_ear()
    cells = fine_cells(surface, options)
    pose, cells = place(cells, goal, placement, stated)
    return Posed(pose, cells, hole_count(surface.faces))


def _most_central(posed: Sequence[Posed], width: float) -> int:
    """The scan most like the others, from among those that are whole and widely cropped."""
    reliefs = [Relief.of(scan.cells.moved(scan.pose.transform), width) for scan in posed]
    merits, others = [], reliefs[:: -(-len(reliefs) // JURY)]
    for scan, relief in zip(posed, reliefs, strict=True):
        jury = [other for other in others if other is not relief] or others
        alike = np.mean([likeness(other, relief, LIKENESS_WIDTH) for other in jury])
        covers = np.mean([other.cells.covered_by(relief.cells).mean() for other in jury])
        merits.append(alike + covers / 2 - 0.1 * (scan.holes > 0))
    return int(np.argmax(merits))


def _fit_roughly(
    cells: Cells, transform: Transform, space: MomentumSpace, placement: Placement, left_out: int | None
) -> RoughFit:
    if left_out is None:
        transform = align(Relief.of(cells, space.options.width), space.relief, transform, ALIGN_WIDTHS, placement.group)
    found = space.correspond(cells.moved(transform), placement.group, left_out)
    transform = found.correction @ transform
    laid = space.stretch.displaced(found.of_cells)
    return RoughFit(transform, found, laid.covered_by(cells.moved(transform)))
