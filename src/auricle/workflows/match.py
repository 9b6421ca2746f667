"""Deforming one surface onto another."""

from dataclasses import dataclass
from pathlib import Path
from typing import cast

from threadpoolctl import threadpool_limits

from auricle.align.distribution import Relief
from auricle.anatomy.hands import Marked
from auricle.core import Floats, InputError, Landmarks, SpatialMap, Surface, Transform
from auricle.correspondence.pins import Ties
from auricle.io.meshes import require_mesh_name, write_surface
from auricle.io.scans import Scan
from auricle.lddmm.deformation import Deformation
from auricle.lddmm.matching import Matcher, MatchOptions
from auricle.lddmm.quality import FitQuality, judge
from auricle.mesh.parts import diagonal
from auricle.workflows.alike import read_alike
from auricle.workflows.marks import GivenLandmarks, on_template, specimens_of
from auricle.workflows.posing import guided_pose, rough_sizing, starting_pose
from auricle.workflows.single_file import keeping_earlier, require_free
from auricle.workflows.sources import Shape, Source


@dataclass(frozen=True, eq=False)
class Match(SpatialMap):
    """`surface` is the source laid on the target: in the target's frame and unit, with the source's numbering.

    `apply` carries anything else from the source's frame and unit the same way. It is `transform`, which gives
    millimetres in the target's frame, then `deformation`, then the change to the target's unit.
    """

    surface: Surface
    transform: Transform
    deformation: Deformation
    mm_per_target_unit: float
    quality: FitQuality

    @property
    def mirrors(self) -> bool:
        return self.transform.mirrors

    def _move(self, points: Floats) -> Floats:
        return self.deformation.apply(self.transform.apply(points)) / self.mm_per_target_unit


@threadpool_limits.wrap(1, "blas")  # its idle threads would spin on the cores that the kernel sums need
def match(
    source: Shape,
    target: Shape,
    out: str | Path | None = None,
    *,
    align: bool = True,
    landmarks: GivenLandmarks | tuple[Landmarks, Landmarks] | None = None,
    unit: str | None = None,
    options: MatchOptions | None = None,
) -> Match:
    """Deform `source` onto `target` by LDDMM, and write the result to the mesh file `out`, if given.

    With `align`, the source is first turned, moved, scaled and, if it is of the other side, mirrored. `landmarks`
    guide the deformation: the source's and the target's, as a pair or under the ids of their files.
    """
    sources = Source.of(source, unit), Source.of(target, unit)
    if out is not None:
        require_mesh_name(out)
        require_free(out, source, target)
    sources = sources[0].loaded(), sources[1]
    moving, goal = read_alike(sources)
    marks = None if landmarks is None else _marks(landmarks, moving, goal)
    options = (options or MatchOptions()).sized_for(diagonal(goal.surface))
    sizing = rough_sizing(moving.surface, goal.surface) if align else Transform()
    surface, marks = sizing.apply(moving.surface), marks and [sizing.apply(marks[0]), marks[1]]
    cells, target_cells = options.cells_of(surface), options.cells_of(goal.surface)
    reliefs = Relief.of(cells, options.width), Relief.of(target_cells, options.width)
    pose = starting_pose(*reliefs, align)
    if align and marks:
        pose = guided_pose(pose, Marked(surface, marks[0]), Marked(goal.surface, marks[1]), *reliefs, mirror=True)
    if pose.inside_out:
        surface, cells = surface.flipped(), cells.flipped()
    surface, transform = pose.transform.apply(surface), pose.transform @ sizing @ Transform.of(moving.mm_per_unit)
    matcher = Matcher(cells.moved(pose.transform), options.controls_on(surface), options)
    ties = Ties.between(pose.transform.apply(marks[0]), marks[1]) if marks else None
    deformation, converged = matcher.match(target_cells, ties)

    deformed, stored = deformation.apply(surface), transform.apply(sources[0].as_stored())
    # Cleaning keeps the order of the vertices, so if it dropped none, they need not flow again.
    whole = len(stored.vertices) == len(deformed.vertices)
    laid = stored.with_vertices((deformed.vertices if whole else deformation.apply(stored.vertices)) / goal.mm_per_unit)
    if out is not None:
        with keeping_earlier(out):
            write_surface(out, laid)
    quality = judge(surface, deformed, target_cells, converged)
    return Match(laid, transform, deformation, goal.mm_per_unit, quality)


def _marks(given: GivenLandmarks | tuple[Landmarks, Landmarks], *scans: Scan) -> list[Landmarks]:
    """Each scan's landmarks, in mm."""
    ids = [scan.id for scan in scans]
    if isinstance(given, tuple) and isinstance(given[0], Landmarks):
        ids = ["the source", "the target"]
        given = dict(zip(ids, given, strict=True))
    elif ids[0] == ids[1]:
        raise InputError(f"both meshes have the id {ids[0]!r}, so their landmarks cannot be told apart; rename one")
    specimens = specimens_of(cast(GivenLandmarks, given))
    if absent := [name for name in ids if name not in specimens]:
        raise InputError(f"no landmarks have the id {absent[0]!r}; they have ids such as {next(iter(specimens))!r}")
    return [on_template(specimens[name], scan, name) for name, scan in zip(ids, scans, strict=True)]
