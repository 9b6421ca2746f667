"""Which parts of a mould a scan lacks, and the region that nearly all scans have."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from auricle.core import Floats, InputError, Ints, Surface
from auricle.impressions.mould import Mould
from auricle.mesh.parts import component_labels, part_labels
from auricle.mesh.remesh import trimmed

SPECK = 20.0  # mm². A smaller island of dropped vertices is chance, and no opening.
HOLE_SHORE = 0.6  # a gap with less of its outline on the rim than this, per outline on the scan, is a hole


class Gaps(NamedTuple):
    """The connected parts of a mould that found no scan."""

    labels: Ints  # of each vertex's gap, or of itself alone if it is covered
    areas: np.ndarray  # by label, in mm²; zero for covered vertices
    are_cuts: np.ndarray  # by label: whether the scan stops short there, and does not just have a hole


def gaps_in(mould: Mould, covered: np.ndarray) -> Gaps:
    tails, heads = mould.edges.T
    labels = component_labels(len(covered), mould.edges[~covered[tails] & ~covered[heads]])
    at_shore = np.bincount(tails, covered[heads], len(covered)) > 0
    on_rim, ashore = (np.bincount(labels, where & ~covered) for where in (mould.on_rim, at_shore))
    return Gaps(labels, np.bincount(labels, mould.areas * ~covered), on_rim > HOLE_SHORE * ashore)


def shares_reaching(mould: Mould, covered: Sequence[np.ndarray]) -> Floats:
    """For each vertex, the share of scans that extend to it. A hole counts against it only where holes are common."""
    gaps = [gaps_in(mould, each) for each in covered]
    cut = np.sum([each.are_cuts[each.labels] for each in gaps], axis=0)
    open_there = np.sum([((each.areas > SPECK) & ~each.are_cuts)[each.labels] for each in gaps], axis=0)
    return 1 - (cut + open_there * (open_there > 1)) / len(covered)


def region_of(surface: Surface, mould: Mould, wanted: np.ndarray, margin: int = 0) -> Surface:
    """The largest piece of a mould-like surface on the wanted vertices, less `margin` rings where it is cut."""
    gaps = gaps_in(mould, wanted)
    kept = wanted | ((gaps.areas < SPECK) & ~gaps.are_cuts)[gaps.labels]
    tails, heads = mould.edges.T
    for _ in range(margin):
        kept = kept & (np.bincount(tails, ~kept[heads]) == 0)
    whole = kept[surface.faces].all(axis=1)
    if surface.face_areas[whole].sum() < surface.area / 5:
        raise InputError("the scans have too little in common: are they all impressions of ears?")
    piece = surface.subset(whole)
    parts = part_labels(piece.faces)
    piece = piece.subset(parts == np.bincount(parts, piece.face_areas).argmax())
    return trimmed(piece, np.ones(len(piece.vertices), dtype=bool))
