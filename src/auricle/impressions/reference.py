"""The mean shape of an archive, over the region that nearly all its scans cover."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from auricle.batch.runner import Batch, Failure
from auricle.core import AuricleError, Floats, InputError, Surface
from auricle.impressions.cleanup import read_impression
from auricle.impressions.duplicates import originals
from auricle.impressions.hand import SURE, confidence, settle_hand
from auricle.impressions.laying import Bent, Stage, bend, both_hands
from auricle.impressions.mould import Mould, mould_of
from auricle.impressions.reference_mesh import evened, surface_through
from auricle.impressions.region import reached, region_of
from auricle.impressions.settling import Laid, lay, settle
from auricle.impressions.skin import Skin, skin_of
from auricle.io.units import require_known_unit

VERTICES = 700
FEWEST_SCANS = 3
SEEDS, JUDGES = 4, 12  # the scans that may start the reference, and those that choose among them
ROUGH_SCANS = 48  # enough for the first rounds
# A cap moves from scan to scan, so a stiff mould misses it on most of them; a supple one would follow it.
STIFF, STIFF_SHARE, STIFF_DROP = (Stage(0.5, 12, 2.0, 2.0, 3),), 0.6, 2.0
UNFIT = 2.5  # times the usual cost of bending
SHORTFALL = 0.25  # of the mould: a scan that covers so much less than is usual has no say in the region


@dataclass(frozen=True, eq=False)
class Reference:
    """The mean left shape of `sample_size` scans, in mm and in a head's frame, where `share` of them reach.

    `usual_cost` and `usual_misfit` are the medians of that sample, by which later scans are judged.
    """

    mould: Mould
    share: float
    sample_size: int
    hand_statement: str
    usual_cost: float
    usual_misfit: float

    @property
    def surface(self) -> Surface:
        return self.mould.surface


@dataclass(frozen=True, eq=False)
class _Sampled:
    skin: Skin
    signature: Floats


def build_reference(
    paths: Sequence[Path], sides: Sequence[str], batch: Batch, *, unit: str | None = None, share: float = 0.95
) -> Reference:
    """From a sample of an archive, in which bad files are passed over. `sides` are "L", "R", or "" if not known."""
    require_known_unit(unit)
    if not 0.5 <= share <= 1:
        raise InputError(f"the share of scans that cover the region must be from 0.5 to 1, not {share:g}")
    skins, sides = _read_sample(paths, sides, batch, unit)
    few = [skins[row] for row in np.unique(np.linspace(0, len(skins) - 1, ROUGH_SCANS).astype(int))]

    mould = _seed(few, batch)
    stiff, _ = _lay_all("Finding the cuts", few, mould, batch, stiffly=True)
    met = np.mean([laid.covered for laid in stiff], axis=0) >= STIFF_SHARE
    mould = _mould(region_of(mould.surface, mould, met, margin=1), mould.scan_centre)

    rough, _ = _lay_all("Averaging", few, mould, batch)
    mould = _mould(region_of(_mean(mould, rough), mould, _reach(mould, rough) >= 0.5), mould.scan_centre)

    whole, _ = _lay_all("Finding the common region", skins, mould, batch)
    mould = _mould(region_of(_mean(mould, whole), mould, _reach(mould, whole) >= share, margin=1), mould.scan_centre)

    labelled = [row for row, side in enumerate(sides) if side][:ROUGH_SCANS]
    last, rows = _lay_all("Settling the reference", [*(skins[row] for row in labelled), *few], mould, batch)
    votes = [
        (sides[labelled[row]] == "L") != (laid.pose @ skins[labelled[row]].frame).mirrors
        for laid, row in zip(last, rows, strict=True)
        if row < len(labelled) and confidence(laid.cost, laid.other_cost) >= SURE / 2
    ]
    centre = np.mean(
        [
            laid.pose.apply(np.array([*(skins[r] for r in labelled), *few][row].centre))
            for laid, row in zip(last, rows, strict=True)
        ],
        axis=0,
    )
    hand = settle_hand(replace(mould, scan_centre=centre), votes)
    return Reference(
        mould_of(hand.to_head.apply(mould.surface), hand.to_head.apply(centre)),
        share,
        len(whole),
        hand.statement,
        float(np.median([laid.cost for laid in last])),
        float(np.median([misfit(mould, laid) for laid in last])),
    )


def misfit(mould: Mould, laid: Laid) -> float:
    """The root mean square distance in mm between the scan and the unbent mould, across its surface."""
    across = np.einsum("nd,nd->n", laid.vertices - mould.surface.vertices, mould.normals)
    return float(np.sqrt(np.average(across**2, weights=mould.areas)))


def _sampled(path: Path, unit: str | None) -> _Sampled:
    impression = read_impression(path, unit)
    return _Sampled(skin_of(impression.shape), impression.signature)


def _read_sample(
    paths: Sequence[Path], sides: Sequence[str], batch: Batch, unit: str | None
) -> tuple[list[Skin], list[str]]:
    """The distinct readable scans, the smallest first, so that neither names nor order matter."""
    outcomes = batch.map("Reading a sample", _sampled, [(path, unit) for path in paths])
    read = [(each, side) for each, side in zip(outcomes, sides, strict=True) if not isinstance(each, Failure)]
    first = originals(np.array([each.signature for each, _ in read])) if read else []
    read = [pair for row, pair in enumerate(read) if first[row] == row]
    if len(read) < FEWEST_SCANS:
        faults = [each.reason for each in outcomes if isinstance(each, Failure)][:5]
        shortage = f"a survey needs {FEWEST_SCANS} different scans that can be read, and found {len(read)}"
        raise InputError("\n".join([shortage, *faults]))
    read.sort(key=lambda pair: (pair[0].skin.even, pair[0].signature[0]))
    return [each.skin for each, _ in read], [side for _, side in read]


def _mould(surface: Surface, scan_centre: Floats) -> Mould:
    return mould_of(evened(surface, VERTICES), scan_centre)


def _seed_mould(skin: Skin) -> Mould:
    return _mould(surface_through(skin), skin.centre)


def _seed(skins: list[Skin], batch: Batch) -> Mould:
    """Of a few scans a little larger than most, since the region can only shrink: the one most like the others."""
    candidates = np.unique(np.round(np.linspace(0.45, 0.85, SEEDS) * (len(skins) - 1)).astype(int))
    judges = [skins[row] for row in np.unique(np.linspace(0, len(skins) - 1, JUDGES).astype(int))]
    outcomes = batch.map("Choosing a first shape", _seed_mould, [(skins[row],) for row in candidates])
    moulds = [each for each in outcomes if not isinstance(each, Failure)]
    if not moulds:
        raise AuricleError(f"no surface could be drawn through the scans: {outcomes[0]}")
    return min(moulds, key=lambda mould: np.median([both_hands(skin, mould)[0].cost for skin in judges]))


def _laid(skin: Skin, mould: Mould, stiffly: bool) -> Laid:
    if not stiffly:
        return lay(skin, mould)
    start = both_hands(skin, mould)[0]
    bent = bend(skin, mould, Bent(start.pose, np.zeros(0)), STIFF)
    return settle(skin, mould, bent._replace(cost=start.cost), farthest=STIFF_DROP)


def _lay_all(
    stage: str, skins: list[Skin], mould: Mould, batch: Batch, stiffly: bool = False
) -> tuple[list[Laid], list[int]]:
    """The mould on those of the scans that it fits as well as is usual, and their rows."""
    outcomes = batch.map(stage, _laid, [(skin, mould, stiffly) for skin in skins])
    laid = {row: each for row, each in enumerate(outcomes) if not isinstance(each, Failure)}
    if not laid:
        raise AuricleError(f"the scans could not be matched: {outcomes[0]}")
    cost, coverage = np.median([(each.cost, each.covered.mean()) for each in laid.values()], axis=0)
    rows = [
        row for row, each in laid.items() if each.cost <= UNFIT * cost and each.covered.mean() >= coverage - SHORTFALL
    ]
    return [laid[row] for row in rows], rows


def _reach(mould: Mould, scans: list[Laid]) -> Floats:
    return np.mean([reached(mould, laid.covered) for laid in scans], axis=0)


def _mean(mould: Mould, scans: list[Laid]) -> Surface:
    return mould.surface.with_vertices(np.mean([laid.vertices for laid in scans], axis=0))
