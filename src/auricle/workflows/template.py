"""The template: a given one made ready, or the mean of a sample of the scans."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from auricle.align.cells import Cells
from auricle.align.distribution import Placement, Relief, align, likeness
from auricle.align.search import ALIGN_WIDTHS, LIKENESS_WIDTH
from auricle.anatomy.names import Side
from auricle.anatomy.pose import EAR_FEATURE_SIZE, Pose, left_ear, locate
from auricle.batch.runner import Batch, Failure
from auricle.core import AuricleError, Floats, InputError, Surface, Transform
from auricle.correspondence.sliding import Guide
from auricle.kernels.spread import nearest
from auricle.lddmm.matching import MatchOptions
from auricle.lddmm.space import MomentumSpace
from auricle.mesh.parts import hole_count
from auricle.mesh.remesh import remesh, trimmed
from auricle.workflows.inputs import Entry
from auricle.workflows.scan_fit import LEAST_LIKENESS
from auricle.workflows.sources import Source

SAMPLE = 48
MOST_PASSES = 4
CENTRED = 0.15  # the mean momentum's length over the spread about it, at which the template is left alone
COVERED = 0.6  # the share of scans that must have skin somewhere for the template to keep it
EDGE = 0.13  # in kernel widths
QUICK = {"iterations": 20}

log = logging.getLogger("auricle")


@dataclass(frozen=True)
class Posed:
    """A scan's cells, in the frame that `pose` takes it to."""

    pose: Pose
    cells: Cells
    holes: int


@dataclass(frozen=True)
class RoughFit:
    momenta: Floats
    transform: Transform
    example: Floats
    covered: Floats  # for each of the template's cells


def given_template(source: Source, placement: Placement) -> Surface:
    """The user's template, in its own frame. A right ear is mirrored, since models are of left ears."""
    scan = source.read()
    if not placement.mirror:
        return scan.surface
    pose = locate(Relief.of(Cells.of(scan.surface, 1.5), EAR_FEATURE_SIZE), left_ear(), mirror=True)
    if pose.likeness < LEAST_LIKENESS:
        raise InputError(f"the template {scan.id} does not look like an ear; for other anatomy, use --no-mirror")
    surface = scan.surface.flipped() if pose.inside_out else scan.surface
    if pose.side == "R":
        log.warning("the template %s is a right ear, so the model holds its mirror image (y ↦ −y)", scan.id)
    return Transform.mirror().apply(surface) if pose.side == "R" else surface


def estimate_space(
    by_size: Sequence[Entry], options: MatchOptions, placement: Placement, batch: Batch
) -> MomentumSpace:
    picks = np.unique(np.linspace(0, len(by_size) - 1, SAMPLE).round().astype(int))
    quick, width = replace(options, **QUICK), options.width  # type: ignore[arg-type]
    sample, posed = _pose_sample([by_size[pick] for pick in picks], quick, placement, batch)

    first = _most_central(posed, width)
    surface, pose = sample[first].source.read().surface, posed[first].pose
    template = remesh(pose.transform.apply(surface.flipped() if pose.inside_out else surface), EDGE * width)
    scans = [scan.cells for scan in posed]
    scales = np.array([scan.pose.transform.scale for scan in posed])
    guide = None
    for number in range(1, MOST_PASSES + 1):
        space = MomentumSpace.on(template, quick, guide)
        fits = batch.map(
            f"Template, pass {number}",
            _fit_roughly,
            [(cells, space, placement, row if guide else None) for row, cells in enumerate(scans)],
        )
        assert not isinstance(fits[0], Failure), fits[0]
        momenta = np.array([fit.momenta for fit in fits])
        mean = momenta.mean(axis=0)
        scales *= [fit.transform.scale for fit in fits]
        resize = Transform.of(np.exp(-np.log(scales).mean()))
        scales *= resize.scale
        scans = [cells.moved(resize @ fit.transform) for cells, fit in zip(scans, fits)]
        morph = space.decode(mean)
        template, nodes = resize.apply(morph.surface), resize.apply(morph.deformation.apply(space.guide.nodes))
        guide = Guide(nodes, resize.apply(space.guide.nodes + np.array([fit.example for fit in fits])) - nodes)

    # Skin that many scans lack would bring their crops into the modes.
    kept = np.mean([fit.covered for fit in fits], axis=0) >= COVERED
    template = remesh(trimmed(template, kept), EDGE * width)
    near = np.linalg.norm(template.vertices[nearest(nodes, template.vertices)] - nodes, axis=1) < 0.25 * width
    return MomentumSpace.on(template, options, Guide(nodes[near], guide.examples[:, near]))


def _pose_sample(
    sample: Sequence[Entry], options: MatchOptions, placement: Placement, batch: Batch
) -> tuple[list[Entry], list[Posed]]:
    """Those of the sample that could be posed: ears on the built-in ear, other anatomy on a scan of middle size."""
    reference = None
    if not placement.mirror:
        cells = options.cells_of(sample[len(sample) // 2].source.read().surface)
        reference = Relief.of(cells.moved(Transform.of(shift=-cells.centres.mean(axis=0))), options.width)
    outcomes = batch.map("Posing", _pose, [(entry.source, entry.side, reference, options) for entry in sample])
    usable = [
        (entry, posed)
        for entry, posed in zip(sample, outcomes, strict=True)
        if not isinstance(posed, Failure) and posed.pose.likeness >= LEAST_LIKENESS
    ]
    if not usable:
        if isinstance(outcomes[0], Failure):
            raise AuricleError(f"no scan could be posed: {outcomes[0].reason}")
        raise InputError("none of the scans looks like an ear; for other anatomy, use --no-mirror")
    return [entry for entry, _ in usable], [posed for _, posed in usable]


def _pose(source: Source, stated: Side | None, reference: Relief | None, options: MatchOptions) -> Posed:
    surface, goal = source.read().surface, reference or left_ear()
    cells = options.cells_of(surface)
    pose = locate(Relief.of(cells, goal.feature_size), goal, mirror=reference is None, stated=stated)
    cells = cells.flipped() if pose.inside_out else cells
    return Posed(pose, cells.moved(pose.transform), hole_count(surface.faces))


def _most_central(posed: Sequence[Posed], width: float) -> int:
    """The scan most like the others, from among those that are whole and widely cropped."""
    reliefs = [Relief.of(scan.cells, width) for scan in posed]
    merits = []
    for scan, relief in zip(posed, reliefs, strict=True):
        alike = np.mean([likeness(other, relief, LIKENESS_WIDTH) for other in reliefs])
        covers = np.mean([other.cells.covered_by(relief.cells).mean() for other in reliefs])
        merits.append(alike + covers / 2 - 0.1 * (scan.holes > 0))
    return int(np.argmax(merits))


def _fit_roughly(cells: Cells, space: MomentumSpace, placement: Placement, left_out: int | None) -> RoughFit:
    scan = Relief.of(cells, space.options.width)
    transform = align(scan, space.relief, Transform(), ALIGN_WIDTHS, placement.group)
    found = space.register(cells.moved(transform), placement.group, left_out)
    transform = found.correction @ transform
    fitted = Cells.of(found.deformation.apply(space.template), 1.5 * cells.spacing)
    covered = fitted.covered_by(cells.moved(transform))[fitted.owners_of(found.deformation.apply(space.template))]
    return RoughFit(found.deformation.momenta.ravel(), transform, found.example, covered)
