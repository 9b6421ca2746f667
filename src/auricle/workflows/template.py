"""The template: a given one made ready, or the mean of a sample of the scans."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import expm

from auricle.align.cells import Cells
from auricle.align.distribution import Relief, align, likeness
from auricle.align.placement import Placement
from auricle.align.search import ALIGN_WIDTHS, LIKENESS_WIDTH
from auricle.anatomy.hands import Marked
from auricle.anatomy.names import Side
from auricle.anatomy.pose import GOOD_LIKENESS, LEAST_LIKENESS, Pose, locate
from auricle.anatomy.reference import left_ear, locate_ear
from auricle.batch.runner import Batch, Failure
from auricle.core import AuricleError, Floats, InputError, Landmarks, Surface, Transform
from auricle.correspondence.pins import Pins, Ties, pulled_back, typical_places
from auricle.correspondence.sliding import Guide
from auricle.lddmm.matching import MatchOptions
from auricle.lddmm.space import Correspondence, MomentumSpace, fine_cells
from auricle.mesh.parts import hole_count
from auricle.mesh.remesh import remesh, trimmed
from auricle.workflows.alike import read_alike
from auricle.workflows.inputs import Entry
from auricle.workflows.marks import Specimens, on_template, reach_on
from auricle.workflows.posing import place
from auricle.workflows.scan_fit import landmarks_of
from auricle.workflows.sources import Source

SAMPLE = 48
JURY = 12  # scans against which each is compared, to find a central one
PASSES = 5
FEW_SCANS, FEW_PASSES = 12, 3  # so small a sample has taught all that it can by then
COVERED = 0.6  # the share of scans that must have skin somewhere for the template to keep it
EDGE = 0.13  # in kernel widths
NODE_REACH = 0.25  # in kernel widths


log = logging.getLogger("auricle")


@dataclass(frozen=True)
class Given:
    """The user's template and any landmarks on it, in mm."""

    id: str
    surface: Surface
    landmarks: Landmarks | None

    @classmethod
    def read(cls, source: Source, specimens: Specimens, ear: bool) -> Given:
        scan, name = source.read() if ear else read_alike([source])[0], source.template_id
        placed = on_template(specimens[name], scan, f"the template {name}") if name in specimens else None
        return cls(name, scan.surface, placed)


@dataclass(frozen=True)
class Posed:
    """A scan's cells, facing outward, and the pose that aligns them."""

    pose: Pose
    cells: Cells
    holes: int


@dataclass(frozen=True)
class RoughFit:
    """`transform` aligns the posed scan, and `covered` says which of the template's cells then lie on its skin.

    Those along its rim are only `reached`. `landmarks` are the scan's, taken back to the template.
    """

    transform: Transform
    correspondence: Correspondence
    covered: Floats
    reached: Floats
    landmarks: Landmarks | None


def as_left(given: Given, placement: Placement, labelled: Side | None = None) -> Given:
    """The user's template, in its own frame. A right ear is mirrored, since models are of left ears."""
    if not placement.mirror:
        return given
    pose = locate_template(given.surface, f"the template {given.id}", labelled)
    surface = given.surface.flipped() if pose.inside_out else given.surface
    if pose.side == "L":
        return Given(given.id, surface, given.landmarks)
    log.warning("the template %s is a right ear, so the model holds its mirror image (y ↦ −y)", given.id)
    mirror = Transform.mirror()
    return Given(given.id, mirror.apply(surface), given.landmarks and mirror.apply(given.landmarks))


def locate_template(surface: Surface, name: str, labelled: Side | None) -> Pose:
    """Its pose as a left ear. Of a shape that is not plainly a pinna, the `labelled` side is believed."""
    pose = locate_ear(surface)
    if labelled and pose.likeness < GOOD_LIKENESS:
        return Pose(Transform.mirror() if labelled == "R" else Transform(), pose.likeness, margin=1.0)
    if pose.likeness < LEAST_LIKENESS:
        raise InputError(f"{name} does not look like an ear; for other anatomy, use --no-mirror")
    return pose


def spread_sample(by_size: Sequence[Entry], count: int = SAMPLE) -> list[Entry]:
    picks = np.unique(np.linspace(0, len(by_size) - 1, count).round().astype(int))
    return [by_size[pick] for pick in picks] if by_size else []


def estimate_space(
    by_size: Sequence[Entry], given: Given | None, options: MatchOptions, placement: Placement, batch: Batch
) -> MomentumSpace:
    """A template, and a guide to how scans differ from it. Each pass uses what the last one learnt of both.

    A `given` template stays as it is. Otherwise a central scan is moved to the mean shape, at the mean size.
    Landmarks that the template lacks are put where the scans that have them agree.
    """
    # Scans with landmarks teach the guide most.
    chosen = {entry.id for entry in spread_sample([entry for entry in by_size if entry.marks.landmarks])}
    chosen |= {entry.id for entry in spread_sample([e for e in by_size if e.id not in chosen], SAMPLE - len(chosen))}
    surface, known = (given.surface, given.landmarks) if given else (None, None)
    rough = MatchOptions(options.width, options.kernel, options.gamma, options.data_term)
    sample, posed = _pose_sample([entry for entry in by_size if entry.id in chosen], given, rough, placement, batch)
    template, skin = (surface, fine_cells(surface, rough)) if surface else _first_template(sample, posed, options.width)
    scans = [
        (scan.cells, entry.marks.landmarks, scan.pose.transform) for entry, scan in zip(sample, posed, strict=True)
    ]
    guide, landmarks, passes = None, known, PASSES if len(scans) > FEW_SCANS else FEW_PASSES
    for number in range(1, passes + 1):
        space = MomentumSpace.on(template, rough, skin, guide).marked(landmarks)
        calls = [(*scan, space, placement, row if guide else None) for row, scan in enumerate(scans)]
        outcomes = batch.map(f"Template, pass {number} of {passes}", _fit_roughly, calls)
        kept, fits = succeeded(scans, outcomes, "matched")
        if found := [fit.landmarks for fit in fits if fit.landmarks]:
            landmarks = Pins.of(typical_places(found, known), template).on(template)
        nodes, resize = space.guide.nodes, Transform()
        places = nodes + np.array([fit.correspondence.of_nodes for fit in fits])
        if given is None:
            resize = _mean_stretch([fit.transform for fit in fits]).inverse()
            to_mean, _ = space.follow(None, np.mean([fit.correspondence.of_cells for fit in fits], axis=0))
            template, nodes = resize.apply(to_mean.apply(template)), resize.apply(to_mean.apply(nodes))
            skin, landmarks = skin.flowed(to_mean).moved(resize), landmarks and resize.apply(to_mean.apply(landmarks))
        scans = [(cells, own, resize @ fit.transform) for (cells, own, _), fit in zip(kept, fits, strict=True)]
        guide = Guide(nodes, resize.apply(places) - nodes)
    assert guide is not None
    if given is None:
        # Skin that many scans lack would bring their crops into the modes.
        owners = space.cells.owners_of(space.template)
        inner = _shared_part(template, [fit.covered[owners] for fit in fits], options.width)
        skin, guide = skin.within(inner), guide.near(inner.vertices, NODE_REACH * options.width)
        # An ear's rim is only its crop, but a tooth's is its neck. The mesh keeps that, and the flow carries it along.
        template = (
            inner if placement.mirror else _shared_part(template, [fit.reached[owners] for fit in fits], options.width)
        )
    space = MomentumSpace.on(template, options, skin if options.cell_spacing == rough.cell_spacing else None, guide)
    return space.marked(landmarks and Pins.of(landmarks, template, reach_on(template)).on(template))


def _shared_part(template: Surface, covered: Sequence[Floats], width: float) -> Surface:
    """`covered` says, for each scan, which of the vertices it has."""
    return remesh(trimmed(template, np.mean(covered, axis=0) >= COVERED), EDGE * width)


def _first_template(sample: Sequence[Entry], posed: Sequence[Posed], width: float) -> tuple[Surface, Cells]:
    first = _most_central(posed, width)
    surface, pose = sample[first].source.read().surface, posed[first].pose
    mesh = remesh(pose.transform.apply(surface.flipped() if pose.inside_out else surface), EDGE * width)
    return mesh, posed[first].cells.moved(pose.transform)


def _mean_stretch(transforms: Sequence[Transform]) -> Transform:
    """The geometric mean of what the maps do to lengths, in the frame that they lead to."""
    values, axes = np.linalg.eigh([transform.linear @ transform.linear.T for transform in transforms])
    return Transform.of(expm(np.einsum("nij,nj,nkj->ik", axes, np.log(values), axes) / (2 * len(values))))


def succeeded[Item, Result](
    items: Sequence[Item], outcomes: Sequence[Result | Failure], verb: str
) -> tuple[list[Item], list[Result]]:
    pairs = [(item, outcome) for item, outcome in zip(items, outcomes, strict=True) if not isinstance(outcome, Failure)]
    if not pairs and isinstance(outcomes[0], Failure):
        raise AuricleError(f"no scan could be {verb}; of the first: {outcomes[0].reason}")
    return [item for item, _ in pairs], [outcome for _, outcome in pairs]


def _pose_sample(
    sample: Sequence[Entry], given: Given | None, options: MatchOptions, placement: Placement, batch: Batch
) -> tuple[list[Entry], list[Posed]]:
    """Those that could be posed: on a given template, else on the built-in ear."""
    goal = given if placement.mirror else _common_goal(sample, given, options)
    reference = goal and Relief.of(options.cells_of(goal.surface), options.width)
    marked = Marked(goal.surface, goal.landmarks) if goal and goal.landmarks else None
    calls = [(e.source, e.side, e.marks.landmarks, reference, marked, options, placement) for e in sample]
    return succeeded(sample, batch.map("Posing", _pose, calls), "posed")


def _common_goal(sample: Sequence[Entry], given: Given | None, options: MatchOptions) -> Given:
    """For other anatomy: the template, or a scan of middle size.

    It has landmarks if any scan does, since only those can tell apart the poses of a symmetrical shape.
    """
    placed = [np.count_nonzero(~entry.marks.landmarks.missing) if entry.marks.landmarks else 0 for entry in sample]
    if given and (given.landmarks or not any(placed)):
        return given
    fullest = [entry for entry, count in zip(sample, placed, strict=True) if count == max(placed)]
    entry = fullest[len(fullest) // 2]
    surface, landmarks = entry.source.read().surface, entry.marks.landmarks
    if given is None:
        centring = Transform.of(shift=-surface.centroid)
        return Given(entry.id, centring.apply(surface), landmarks and centring.apply(landmarks))
    moving, fixed = (Relief.of(options.cells_of(each), options.width) for each in (surface, given.surface))
    return replace(given, landmarks=landmarks and locate(moving, fixed, mirror=False).transform.apply(landmarks))


def _pose(
    source: Source,
    stated: Side | None,
    landmarks: Landmarks | None,
    reference: Relief | None,
    goal: Marked | None,
    options: MatchOptions,
    placement: Placement,
) -> Posed:
    surface = source.read().surface
    marked = (Marked(surface, landmarks), goal) if landmarks and goal else None
    pose, cells = place(fine_cells(surface, options), reference or left_ear(), placement, stated, marked)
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
    cells: Cells,
    landmarks: Landmarks | None,
    transform: Transform,
    space: MomentumSpace,
    placement: Placement,
    left_out: int | None,
) -> RoughFit:
    if left_out is None:
        transform = align(Relief.of(cells, space.options.width), space.relief, transform, ALIGN_WIDTHS, placement.group)
    ties = Ties.between(landmarks_of(space), landmarks and transform.apply(landmarks))
    found = space.correspond(cells.moved(transform), placement.group, left_out, ties)
    transform = found.correction @ transform
    laid = space.displaced(found.of_cells)
    on_template = landmarks and pulled_back(transform.apply(landmarks), space.cells.centres, laid.centres)
    placed = cells.moved(transform)
    return RoughFit(transform, found, laid.covered_by(placed), laid.reached_by(placed), on_template)
