"""One scan's side and pose against the reference, and what is wrong with it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from auricle.core import Floats, InputError, Surface, Transform
from auricle.impressions.cleanup import Impression
from auricle.impressions.hand import SURE, confidence
from auricle.impressions.mould import Mould
from auricle.impressions.reference import Reference
from auricle.impressions.region import gaps_in
from auricle.impressions.settling import Laid, is_forced, lay, misfit
from auricle.impressions.skin import skin_of
from auricle.kernels.triangles import Triangles
from auricle.mesh.clean import clean
from auricle.mesh.topology import boundary_edges

LARGE_GAP = 25.0  # mm²
UNLIKE = 3.0  # times the usual cost of bending, or the usual gap
CLOSE_COST = 0.12  # a fit that is good in itself, however alike the other scans are
CROP_DISTANCE = 2.0  # mm from the laid reference


@dataclass(frozen=True, eq=False)
class Placed:
    """`transform` takes the impression, in mm, to the reference's frame; it mirrors a right ear.

    `laid` (V, 3) are the reference's vertices on the scan, in that frame. `coverage` is the share of the region that
    the scan has, and `misfit` its root mean square distance in mm from the reference. `confidence` in the side runs
    from 0 to 1. A scan with `doubts` should stay out of the statistics.
    """

    side: Literal["L", "R"]
    confidence: float
    transform: Transform
    laid: Floats
    coverage: float
    misfit: float
    doubts: tuple[str, ...]


def place(impression: Impression, reference: Reference) -> Placed:
    """Raises `InputError` for what is plainly not a shape like the reference."""
    skin, mould = skin_of(impression.shape), reference.mould
    laid = lay(skin, mould)
    coverage = float(np.average(laid.covered, weights=mould.areas))
    strangeness = laid.cost / reference.usual_cost
    unlike = strangeness > UNLIKE and laid.cost > CLOSE_COST
    if unlike and is_forced(mould, laid):
        raise InputError("it is not an ear impression like the others: their shape cannot be laid on it")

    doubts = _gap_doubts(mould, laid, max(LARGE_GAP, UNLIKE * reference.usual_gap))
    sureness = confidence(laid.cost, laid.other_cost)
    # A gap explains a poor fit, but not why the mirror image fits as well.
    if unlike and (not doubts or sureness < SURE):
        doubts.insert(0, f"unlike the others: the reference fits it {strangeness:.1f} times worse than is usual")
    if sureness < SURE:
        doubts.append(f"side unsure: its mirror image fits nearly as well (confidence {sureness:.2f})")
    transform = laid.pose @ skin.frame
    side: Literal["L", "R"] = "R" if transform.mirrors else "L"
    return Placed(side, sureness, transform, laid.vertices, coverage, misfit(mould, laid), tuple(doubts))


def cropped(impression: Impression, placed: Placed, reference: Reference) -> Surface:
    """The scan's own triangles within the region, in the reference's frame and wound alike."""
    if not isinstance(impression.shape, Surface):
        raise InputError("it is a point cloud, which has no triangles")
    scan, region = placed.transform.apply(impression.shape), reference.surface.with_vertices(placed.laid)
    feet = Triangles(region).feet(np.array(scan.face_centres))
    on_rim = np.isin(region.faces, boundary_edges(region.faces))
    beyond = (feet.weights * on_rim[feet.faces]).sum(axis=1) > 1 - 1e-6
    beyond &= feet.weights.min(axis=1) < 1e-6
    kept = ~beyond & (np.linalg.norm(feet.points - scan.face_centres, axis=1) < CROP_DISTANCE)
    return clean(scan.subset(kept)).surface


def _gap_doubts(mould: Mould, laid: Laid, least: float) -> list[str]:
    if mould.areas[~laid.covered].sum() <= least:
        return []
    gaps = gaps_in(mould, laid.covered)
    kinds = {
        "too short": gaps.are_ends,
        "too short on one side, or a large hole at its edge": gaps.at_rim & ~gaps.are_ends,
        "a large hole": ~gaps.at_rim,
    }
    areas = {words: gaps.areas[kind & (gaps.areas > least)].sum() for words, kind in kinds.items()}
    return [
        f"{words}: it lacks {area:.0f} mm² ({area / mould.areas.sum():.0%}) of the region"
        for words, area in areas.items()
        if area
    ]
