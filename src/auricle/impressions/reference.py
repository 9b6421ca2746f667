"""The mean shape of an archive, over the region that nearly all its scans cover."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from auricle.batch.runner import Batch, Failure
from auricle.core import AuricleError, Floats, InputError, Surface
from auricle.impressions.cleanup import read_impression
from auricle.impressions.duplicates import originals
from auricle.impressions.hand import SURE, confidence, settle_hand
from auricle.impressions.laying import both_hands
from auricle.impressions.mould import STIFF, SUPPLE, Mould, mould_of
from auricle.impressions.reference_ends import caps_of
from auricle.impressions.reference_mesh import evened, surface_through
from auricle.impressions.region import gaps_in, region_of, shares_reaching, stunted
from auricle.impressions.settling import Laid, is_forced, lay, lay_again
from auricle.impressions.skin import Skin, skin_of
from auricle.io.units import require_known_unit
from auricle.kernels.triangles import Triangles

VERTICES = 700
FEWEST_SCANS = 3
SEEDS, JUDGES = 4, 12  # the scans that may start the reference, and those that choose among them
ROUGH_SCANS = 40  # enough for the first rounds
MARGIN = 0.7  # mm by which the region stays inside the cuts
HELD_OUT = 24
SUPPLE_SCANS = 24  # fewer teach a supple mould too little to tell the hands apart
UNFIT = 2.0  # times the usual cost of bending
GROUP = 10  # scans that go to a worker together, and share one copy of the mould


@dataclass(frozen=True, eq=False)
class Reference:
    """The mean left shape of `sample_size` scans, in mm and in a head's frame, where `share` of them reach.

    Later scans are judged by the sample's median cost of bending, and its median largest gap in mm².
    """

    mould: Mould
    share: float
    sample_size: int
    hand_statement: str
    usual_cost: float
    usual_gap: float

    @property
    def surface(self) -> Surface:
        return self.mould.surface


@dataclass(frozen=True, eq=False)
class _Sampled:
    skin: Skin
    signature: Floats


@threadpool_limits.wrap(1, "blas")  # more threads round otherwise, which the rounds here would magnify
def build_reference(
    paths: Sequence[Path], sides: Sequence[str], batch: Batch, *, unit: str | None = None, share: float = 0.95
) -> Reference:
    """From a sample of an archive, in which bad files are passed over. `sides` are "L", "R", or "" if not known."""
    require_known_unit(unit)
    require_share(share)
    skins, sides = _read_sample(paths, sides, batch, unit)
    few = _evenly(skins, ROUGH_SCANS)

    mould = _seed(few, batch)
    wide = mould_of(*_averaged(mould, _lay_all("Averaging", few, mould, batch), 0.5, margin=0))
    whole = _lay_all("Finding the common region", skins, wide, batch)
    belief = SUPPLE if len(whole) >= SUPPLE_SCANS else STIFF
    if belief is SUPPLE:
        whole = _lay_all_again(skins, mould_of(wide.surface, wide.scan_centre, belief=belief), whole, batch)
    surface, centre, examples = _averaged(wide, whole, share, margin=MARGIN)

    # What is usual is measured on scans that the mould has not learnt from, as later ones will be.
    held = _evenly(range(len(whole)), min(HELD_OUT, max(FEWEST_SCANS, len(whole) // 4)))
    mould = mould_of(surface, centre, np.delete(examples, held, axis=0), belief)
    rows = list(whole)
    trials = _lay_all("Trying the reference", [skins[rows[each]] for each in held], mould, batch).values()

    votes = [
        (sides[row] == "L") != (laid.pose @ skins[row].frame).mirrors
        for row, laid in whole.items()
        if sides[row] and confidence(laid.cost, laid.other_cost) >= SURE / 2
    ]
    to_head, statement = settle_hand(mould_of(wide.surface, centre), votes)
    return Reference(
        mould_of(to_head.apply(surface), to_head.apply(centre), to_head.apply(examples), belief),
        share,
        len(whole),
        statement,
        float(np.median([laid.cost for laid in trials])),
        float(np.median([gaps_in(mould, laid.covered).areas.max() for laid in trials])),
    )


def require_share(share: float) -> None:
    if not 0.5 <= share <= 1:
        raise InputError(f"the share of scans that cover the region must be from 0.5 to 1, not {share:g}")


def _sampled(path: Path, unit: str | None) -> _Sampled:
    impression = read_impression(path, unit)
    return _Sampled(skin_of(impression.shape), impression.signature)


def _read_sample(
    paths: Sequence[Path], sides: Sequence[str], batch: Batch, unit: str | None
) -> tuple[list[Skin], list[str]]:
    """The distinct readable scans, the smallest first, so that neither names nor order matter."""
    outcomes = batch.map("Reading a sample", _sampled, [(path, unit) for path in paths], GROUP)
    read = [(each, side) for each, side in zip(outcomes, sides, strict=True) if not isinstance(each, Failure)]
    first = originals(np.array([each.signature for each, _ in read], ndmin=2))
    read = [pair for row, pair in enumerate(read) if first[row] == row]
    if len(read) < FEWEST_SCANS:
        faults = [each.reason for each in outcomes if isinstance(each, Failure)][:5]
        shortage = f"a survey needs {FEWEST_SCANS} different scans that can be read, and found {len(read)}"
        raise InputError("\n".join([shortage, *faults]))
    read.sort(key=lambda pair: (pair[0].skin.even, pair[0].signature[0]))
    return [each.skin for each, _ in read], [side for _, side in read]


def _evenly[Item](items: Sequence[Item], most: int) -> list[Item]:
    count = min(most, len(items))
    return [items[int((number + 0.5) * len(items) / count)] for number in range(count)]


def _slenderness(skin: Skin) -> float:
    """Its length beside its area, which grows with the length of the canal."""
    return float(np.quantile(np.linalg.norm(skin.points - skin.centre, axis=1), 0.99) / np.sqrt(skin.even))


def _seed_mould(skin: Skin) -> Mould:
    mould = mould_of(evened(surface_through(skin), VERTICES), skin.centre)
    caps = caps_of(mould)
    return mould_of(evened(region_of(mould.surface, mould, ~caps), VERTICES), skin.centre) if caps.any() else mould


def _seed(skins: list[Skin], batch: Batch) -> Mould:
    """Of a few scans that are larger and longer than most, since the region can only shrink: the most typical."""
    large = sorted(skins[len(skins) // 3 : len(skins) - len(skins) // 10], key=_slenderness)
    longest = large[-max(SEEDS, len(large) // 4) :]
    candidates = _evenly(longest, SEEDS)
    outcomes = batch.map("Choosing a first shape", _seed_mould, [(skin,) for skin in candidates])
    moulds = _successes(outcomes, "no surface could be drawn through the scans").values()
    judges = _evenly(skins, JUDGES)
    return min(moulds, key=lambda mould: np.median([both_hands(skin, mould)[0].cost for skin in judges]))


def _lay_all(stage: str, skins: list[Skin], mould: Mould, batch: Batch) -> dict[int, Laid]:
    """By row, the mould on those of the scans that are neither something else nor stunted."""
    outcomes = batch.map(stage, lay, [(skin, mould) for skin in skins], GROUP)
    laid = _successes(outcomes, "the scans could not be matched")
    usual = np.median([each.cost for each in laid.values()])
    laid = {row: each for row, each in laid.items() if each.cost <= UNFIT * usual or not is_forced(mould, each)}
    stubs = stunted(mould, [each.covered for each in laid.values()])
    return {row: each for (row, each), stub in zip(laid.items(), stubs, strict=True) if not stub}


def _lay_all_again(skins: list[Skin], mould: Mould, scans: dict[int, Laid], batch: Batch) -> dict[int, Laid]:
    rows, calls = list(scans), [(skins[row], mould, laid) for row, laid in scans.items()]
    outcomes = batch.map("Refining the matches", lay_again, calls, GROUP)
    return {rows[number]: laid for number, laid in _successes(outcomes, "the scans could not be matched").items()}


def _successes[Item](outcomes: Sequence[Item | Failure], fault: str) -> dict[int, Item]:
    reasons = [each.reason for each in outcomes if isinstance(each, Failure)]
    if len(reasons) == len(outcomes):
        raise AuricleError(f"{fault}: {reasons[0]}")
    return {row: each for row, each in enumerate(outcomes) if not isinstance(each, Failure)}


def _averaged(mould: Mould, scans: dict[int, Laid], share: float, margin: float) -> tuple[Surface, Floats, Floats]:
    """What `mould_of` needs for the mean of the scans, meshed anew where that share of them reach."""
    examples = np.array([laid.vertices for laid in scans.values()])
    mean = mould.surface.with_vertices(examples.mean(axis=0))
    wanted = shares_reaching(mould, [laid.covered for laid in scans.values()]) >= share - 1e-9
    region = evened(region_of(mean, mould, wanted, margin), VERTICES)
    feet = Triangles(mean).feet(np.array(region.vertices))
    offsets = np.einsum("nvcd,vc->nvd", (examples - mean.vertices)[:, mean.faces[feet.faces]], feet.weights)
    return region, np.mean([laid.scan_centre for laid in scans.values()], axis=0), region.vertices + offsets
