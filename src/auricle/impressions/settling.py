"""The last step of laying a mould on a scan: each vertex drops onto it, or is found to have nothing below it."""

from dataclasses import dataclass, replace

import numpy as np

from auricle.align.procrustes import best_transform
from auricle.core import Floats, Transform
from auricle.impressions.laying import COARSE, FINE, Bent, bend, both_hands, nearest_alike
from auricle.impressions.mould import Mould
from auricle.impressions.region import gaps_in
from auricle.impressions.skin import Skin
from auricle.kernels.compiled import columns
from auricle.mesh.measures import vertex_normals

FARTHEST = 2.0  # mm that a vertex may drop
LEAST_COSINE = 0.6
ASIDE = 1.1  # times the spacing of the skin's points: a vertex that is farther along from any has no scan below it
CRUSHED, TURNED = 0.6, 0.75  # an edge's stretch beside the usual; the cosine of a normal's turn
FILLING_SWEEPS = 8
CLOSE_CALL = 1.25  # the ratio of two hands' coarse costs, below which both are finished
FORCED_COST, FORCED_STRETCH, LEAST_EXPLAINED = 0.2, 1.9, 0.5


@dataclass(frozen=True, eq=False)
class Laid:
    """A mould's `vertices` on a scan, in the mould's frame, to which `pose` takes the skin.

    `covered` marks those that found the scan; the others are where the smooth bending puts them. `explained` is the
    share of the scan that lies on them. `cost` is that of the bending, and `other_cost` that of the other hand.
    """

    pose: Transform
    vertices: Floats
    covered: np.ndarray
    explained: float
    cost: float
    other_cost: float
    scan_centre: Floats


def lay(skin: Skin, mould: Mould) -> Laid:
    """From any pose and either hand."""
    best, other = both_hands(skin, mould)
    ratio = other.cost / best.cost
    best = bend(skin, mould, best, FINE)
    if ratio < CLOSE_CALL:
        best, other = sorted([best, bend(skin, mould, other, FINE)], key=lambda fit: fit.cost)
        ratio = other.cost / best.cost
    return settle(skin, mould, best, ratio * best.cost)


def lay_again(skin: Skin, mould: Mould, laid: Laid) -> Laid:
    """Another mould of the same surface, from the pose and hand that were found. Only the pose and vertices change."""
    again = settle(skin, mould, bend(skin, mould, Bent(laid.pose, np.zeros(0)), COARSE + FINE))
    return replace(laid, pose=again.pose, vertices=again.vertices)


def settle(skin: Skin, mould: Mould, bent: Bent, other_cost: float = np.inf) -> Laid:
    vertices = bent.vertices(mould)
    normals = vertex_normals(mould.surface.with_vertices(vertices))
    own = np.column_stack([vertices, normals])
    scan = np.column_stack([bent.pose.apply(skin.points), skin.normals @ bent.pose.linear.T])
    drops, covered = _drops(own, scan, ASIDE * skin.spacing)
    covered &= ~_wrapped(mould, vertices, normals, covered)
    if not covered.all():
        for _ in range(FILLING_SWEEPS):
            drops = np.where(covered, drops, mould.around(drops))
    vertices = vertices + drops[:, None] * normals

    explained = _drops(scan[: skin.even // 4], own, mould.spacing)[1].mean()
    turn = best_transform(vertices, mould.surface.vertices, mould.areas * np.where(covered, 1, 0.01), "rigid")
    pose = turn @ bent.pose
    return Laid(pose, turn.apply(vertices), covered, float(explained), bent.cost, other_cost, pose.apply(skin.centre))


def misfit(mould: Mould, laid: Laid) -> float:
    """The root mean square distance in mm between the scan and the unbent mould, across its surface."""
    across = np.einsum("nd,nd->n", laid.vertices - mould.surface.vertices, mould.normals)
    return float(np.sqrt(np.average(across**2, weights=mould.areas)))


def is_forced(mould: Mould, laid: Laid) -> bool:
    """A mould can be forced onto an egg, but only at a high cost, and by stretching unevenly or missing most of it."""
    if laid.cost < FORCED_COST:
        return False
    least, most = np.percentile(_stretches(mould, laid.vertices), [3, 97])
    return bool(most > FORCED_STRETCH * least or laid.explained < LEAST_EXPLAINED)


def _stretches(mould: Mould, vertices: Floats) -> Floats:
    """Each edge's length, over its length in the mould."""
    edges = np.subtract(*vertices.take(mould.edges.T, axis=0))
    return np.sqrt(np.einsum("nd,nd->n", edges, edges)) / mould.lengths


def _wrapped(mould: Mould, vertices: Floats, normals: Floats, covered: np.ndarray) -> np.ndarray:
    """An end that found the scan only by being crushed, or bent over its cap, since the scan stops short of it."""
    stretches = _stretches(mould, vertices)
    crushed = np.bincount(mould.edges[:, 0], stretches < CRUSHED * np.median(stretches)) > 0
    turned = np.einsum("nd,nd->n", normals, mould.normals) < TURNED
    suspect = mould.around(crushed | turned | ~covered) >= 0.5
    if mould.rim_shares @ suspect <= 0.5:
        return np.zeros_like(covered)
    gaps = gaps_in(mould, ~suspect)
    return gaps.are_ends[gaps.labels]


def _drops(own: Floats, others: Floats, aside: float) -> tuple[Floats, np.ndarray]:
    """For rows of a point and its normal: how far along it the others' surface lies, and whether it is there."""
    nearest = others[nearest_alike(columns(own), others.T.astype(np.float32, order="C"))[0][: len(own)]]
    offsets, cosines = nearest[:, :3] - own[:, :3], np.einsum("nd,nd->n", nearest[:, 3:], own[:, 3:])
    between = own[:, 3:] + np.sign(cosines)[:, None] * nearest[:, 3:]
    drops = np.einsum("nd,nd->n", offsets, between) / (1 + np.abs(cosines))
    misses = np.linalg.norm(offsets - drops[:, None] * own[:, 3:], axis=1)
    found = (np.abs(drops) < FARTHEST) & (np.abs(cosines) > LEAST_COSINE) & (misses < aside + 0.5 * np.abs(drops))
    return drops * found, found
