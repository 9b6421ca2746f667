"""Which parts of a mould a scan lacks, and the region that nearly all scans have."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from auricle.core import Floats, InputError, Ints, Surface
from auricle.impressions.mould import Mould
from auricle.mesh.parts import component_labels, largest_sheet

SPECK = 20.0  # mm². A smaller island of dropped vertices is chance, and no opening.
ODD_DEPTHS = (6.5, 10.0, 6.5)  # mm into a gap: at the canal's end, all round the longest rim, and elsewhere
RIM_SWEEPS = 6


class Gaps(NamedTuple):
    """The connected parts of a mould that found no scan. All but `labels` have a row for each label."""

    labels: Ints  # of each vertex's gap, or of itself alone if it is covered
    areas: Floats  # mm²; zero for covered vertices
    at_rim: np.ndarray
    are_ends: np.ndarray  # whether it takes in most of one rim, as when the scan stops short of it


def gaps_in(mould: Mould, covered: np.ndarray) -> Gaps:
    labels = component_labels(len(covered), mould.edges[~covered[mould.edges].any(axis=1)])
    shares = np.bincount(labels, mould.rim_shares * ~covered)
    return Gaps(labels, np.bincount(labels, mould.areas * ~covered).astype(float), shares > 0, shares > 0.5)


def shares_reaching(mould: Mould, covered: Sequence[np.ndarray]) -> Floats:
    """For each vertex, the share of scans that extend to it. A hole counts against it only where holes are common."""
    gaps = [gaps_in(mould, each) for each in covered]
    cut = np.sum([each.at_rim[each.labels] for each in gaps], axis=0)
    open_there = np.sum([((each.areas > SPECK) & ~each.at_rim)[each.labels] for each in gaps], axis=0)
    return 1 - (cut + open_there * (open_there > 1)) / len(covered)


def stunted(mould: Mould, covered: Sequence[np.ndarray]) -> np.ndarray:
    """Which scans lack far more than the rest, at an end or elsewhere. In a small sample they would set the region."""
    common = np.mean(covered, axis=0) > 0.5
    depths = np.zeros((len(covered), 3))
    longest_rim = mould.rim_shares == mould.rim_shares.min(where=mould.on_rim, initial=1)
    for row, each in enumerate(covered):
        gaps = gaps_in(mould, each)
        at_end = gaps.are_ends[gaps.labels]
        outer = at_end & np.isin(gaps.labels, gaps.labels[longest_rim])
        inward = dijkstra(mould.graph, indices=np.flatnonzero(each), min_only=True) if each.any() else np.inf
        depths[row] = [np.where(common & kind, inward, 0).max() for kind in (at_end & ~outer, outer, ~at_end)]
    odd = depths > np.maximum(ODD_DEPTHS, 2.5 * np.quantile(depths, 0.7, axis=0, method="lower"))
    # If many are, it is no accident but how this archive is cut.
    return odd[:, odd.sum(axis=0) <= max(3, len(covered) / 10)].sum(axis=1) > 0


def region_of(surface: Surface, mould: Mould, wanted: np.ndarray, margin: float = 0.0) -> Surface:
    """The largest piece of a mould-like surface on the wanted vertices, cut smoothly and `margin` mm inside them."""
    gaps = gaps_in(mould, wanted)
    wanted = wanted | (gaps.areas < SPECK)[gaps.labels] & ~gaps.at_rim[gaps.labels]
    if wanted.all():
        return surface
    inside = np.zeros(len(wanted))
    if wanted.any():
        out, into = (dijkstra(mould.graph, indices=np.flatnonzero(each), min_only=True) for each in (~wanted, wanted))
        inside = np.where(wanted, out - mould.spacing / 2, mould.spacing / 2 - into) - margin
    for _ in range(RIM_SWEEPS):
        inside = (inside + mould.around(inside)) / 2
    if mould.areas[inside > 0].sum() < mould.areas.sum() / 5:
        raise InputError("the scans have too little in common: are they all impressions of ears?")

    # A vertex just outside moves along its edges to where they cross the cut. Smoothing the mesh would shrink it.
    tails, heads = mould.edges[(inside[mould.edges[:, 0]] <= 0) & (inside[mould.edges[:, 1]] > 0)].T
    vertices = np.array(surface.vertices)
    along = np.minimum(inside[tails] / (inside[tails] - inside[heads]), 0.8)
    steps = along[:, None] * (vertices[heads] - vertices[tails])
    np.add.at(vertices, tails, steps / np.bincount(tails)[tails, None])
    piece = surface.with_vertices(vertices).subset(inside[surface.faces].max(axis=1) > 0)
    return largest_sheet(piece)
