"""Which parts of a mould a scan lacks, and the region that nearly all scans have."""

from typing import NamedTuple

import numpy as np

from auricle.core import InputError, Ints, Surface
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


def reached(mould: Mould, covered: np.ndarray) -> np.ndarray:
    """The vertices that a scan extends to, whether or not it has a hole there."""
    gaps = gaps_in(mould, covered)
    return ~gaps.are_cuts[gaps.labels]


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
