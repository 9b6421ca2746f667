"""A head that wears a model's ear. The worn ear is always a left one: for a right ear, the head is mirrored."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from auricle.align.placement import Placement
from auricle.align.procrustes import best_transform
from auricle.anatomy.blocking import canal_vertices, spanned
from auricle.anatomy.crops import Crop
from auricle.anatomy.names import SIDE_WORDS, Side
from auricle.anatomy.seating import seat, upward
from auricle.anatomy.wearing import Worn, wear
from auricle.core import Floats, InputError, SpatialMap, Surface, Transform
from auricle.lddmm.space import MomentumSpace, Morph
from auricle.mesh.measures import vertex_areas
from auricle.mesh.places import place
from auricle.model.shape_model import ShapeModel
from auricle.synth.heads import MadeUpHead, draw_head
from auricle.workflows.head import EarMesh, graded, naming, sound_head, with_patch
from auricle.workflows.microphones import found_canals, seen_crops
from auricle.workflows.scan_fit import fit_scan
from auricle.workflows.sources import Source

Head = str | Path | Surface | MadeUpHead | None

WORST_MEAN_GAP, WORST_GAP = 0.3, 3.0  # mm between an ear and the head that should wear it

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Host:
    """A head in its interaural frame, or its mirror image, with the left ear that is to be replaced.

    `facts` are sentences on it. They go into files that are passed on, and so hold no name.
    """

    surface: Surface
    microphone: Floats
    crop: Crop
    facts: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Wearer:
    """`seat` is rigid, and leads from the ear's frame to the head's."""

    worn: Worn
    seat: Transform
    canal_blocked: bool

    @property
    def fact(self) -> str:
        return (
            f"The head wears the ear to within {self.worn.gaps.mean():.2f} mm on average and {self.worn.gaps.max():.1f}"
            f" mm at worst; that moved the rest of its skin by at most {self.worn.moved:.2f} mm."
            + " The ear's open canal is blocked at its entrance."
            * self.canal_blocked
        )

    def flowed(self, flow: SpatialMap, points: Floats) -> Floats:
        """Points of the head, after a flow that is given in the ear's frame (the paper's eq. 18)."""
        return self.seat.apply(flow.apply(self.seat.inverse().apply(points)))


def ear_space(model: ShapeModel[Morph]) -> MomentumSpace:
    if not isinstance(model.representation, MomentumSpace) or not model.placement.mirror:
        raise InputError(
            "only an LDDMM model of ears can be put on a head; fit it with --method lddmm, and without --no-mirror"
        )
    return model.representation


def find_hosts(head: Head, unit: str | None, sides: Iterable[Side]) -> list[Host]:
    """A host for an ear of each of `sides`: that side of the head, unless the other has the better pinna."""
    head = draw_head() if head is None else head
    made_up, given = (True, head.surface) if isinstance(head, MadeUpHead) else (False, head)
    with naming(given):
        sound, _ = sound_head(given, "mm" if made_up else unit)
        if not (crops := seen_crops(sound.surface)):
            raise InputError("no pinna was found on it, and one is needed to put another in its place")
        surface, found = found_canals(sound, crops)

    hosts, warned = [], set()
    for side in sides:
        used = min(crops, key=lambda own: (crops[own].coarse, own != side))
        as_left, crop = found.frame if used == "L" else Transform.mirror() @ found.frame, crops[used]
        remarks = [*sound.remarks, *found.remarks]
        if used != side:
            remarks.append(f"it has no fine {SIDE_WORDS[side]} pinna, so that side mirrors the other")
        if crop.coarse:
            remarks.append("its own pinna is coarsely meshed, so the new one is seated less surely")
        for remark in [each for each in remarks if each not in warned]:
            log.warning("the head: %s", remark)
        warned.update(remarks)
        facts = f"The head is {'made up' if made_up else 'the one given'}.", *(f"Head: {each}" for each in remarks)
        microphone = as_left.apply(found.left if used == "L" else found.right)
        hosts.append(Host(as_left.apply(surface), microphone, replace(crop, pose=as_left @ crop.pose), facts))
    return hosts


def put_on(host: Host, ear: Surface, space: MomentumSpace, placement: Placement) -> Wearer:
    """`ear` is the model's template, or that laid on a left ear, at the size at which it is to be worn."""
    try:
        fitted = fit_scan(Source(host.crop.cut_from(host.surface)), "L", space, placement)
    except InputError as error:
        raise InputError(f"the head's own ear cannot be replaced: {error}") from None
    own = fitted.transform.inverse().apply(space.template.with_vertices(fitted.vertices))
    # The template's canal counts even if the ear's scan had none, since a fit cannot wholly flatten it.
    canal = _canal(space.template, own, host.microphone) | _canal(ear, own, host.microphone)
    up, ear, own = upward(ear, space.template), spanned(ear, canal), spanned(own, canal)
    seating = seat(ear, up, own, host.microphone)
    seated = seating.apply(ear)
    worn = wear(host.surface, host.microphone, own, seated)
    if worn.gaps.mean() > WORST_MEAN_GAP or worn.gaps.max() > WORST_GAP:
        raise InputError(
            f"the head's own ear cannot be flowed onto the new one: they stay {worn.gaps.max():.1f} mm apart at "
            f"{place(seated.vertices[worn.gaps.argmax()])}; use another head"
        )
    return Wearer(worn, seating, bool(canal.any()))


def _canal(ear: Surface, own: Surface, microphone: Floats) -> NDArray[np.bool_]:
    return canal_vertices(best_transform(ear.vertices, own.vertices, vertex_areas(ear), "rigid").apply(ear), microphone)


def meshed(wearer: Wearer, flow: SpatialMap, frequency: float, refinement: float, variant: int = 0) -> EarMesh:
    """The head after a flow, ready for the solver. Each `variant` is another mesh of the same shape."""
    head, microphone = wearer.worn.surface, wearer.flowed(flow, wearer.worn.microphone)
    head = head.with_vertices(wearer.flowed(flow, head.vertices))
    if variant:
        head = head.shuffled(np.random.default_rng(variant))
    return with_patch("left", graded(head, microphone, frequency, refinement), microphone)
