"""Bending a mould onto a scan: a smooth deformation, found by robust Gauss-Newton steps from coarse to fine."""

from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from auricle.core import Floats, Ints, Transform
from auricle.impressions.mould import RIGID, Mould
from auricle.impressions.pose_search import likely_poses
from auricle.impressions.skin import RADIUS, Skin
from auricle.kernels.compiled import inlined, serial
from auricle.mesh.measures import vertex_normals


class Stage(NamedTuple):
    share: float  # of the mould's vertices, and of the skin's even points
    modes: int
    width: float  # mm: pairs farther apart than this count for little
    noise: float  # mm: the misfit that is expected to remain. The smaller, the more readily the mould bends.
    steps: int


# The coarse stages choose the hand, so they bend too little to reach a mirror image.
COARSE = (Stage(0.3, 40, 3.0, 7.0, 2), Stage(0.3, 40, 2.0, 3.0, 2))
FINE = (Stage(0.5, 60, 2.0, 0.7, 2), Stage(1.0, 90, 1.5, 0.5, 3))
POSES = 3  # of each hand
WORTH_BENDING = 0.88  # of the best pose's likeness
TURNING = 9.0  # mm²: what a right angle between two normals adds to a squared distance, in choosing pairs
PAIRS = 700  # the weight of all the pairs of one direction, however many they are
STRAIN = 0.001  # what one standard deviation of one mode adds to the cost
FARTHEST_BITS = np.int32(2**31 - 1)


class Bent(NamedTuple):
    """The pose takes the skin to the mould, which is bent by `amounts` of its modes. A lower cost is a better fit."""

    pose: Transform
    amounts: Floats
    cost: float = np.inf

    def vertices(self, mould: Mould) -> Floats:
        modes = mould.motions.reshape(-1, mould.motions.shape[2])[:, RIGID : RIGID + len(self.amounts)]
        return mould.surface.vertices + (modes @ self.amounts.astype(np.float32)).reshape(-1, 3)


def both_hands(skin: Skin, mould: Mould) -> list[Bent]:
    """The best coarse fit with each hand, the better first."""
    hands = likely_poses(skin, mould, POSES)
    least = WORTH_BENDING * max(poses[0].likeness for poses in hands)
    fits = []
    for first, *others in hands:
        poses = [first, *(pose for pose in others if pose.likeness >= least)]
        tried = [bend(skin, mould, Bent(pose.transform, np.zeros(0)), COARSE) for pose in poses]
        fits.append(min(tried, key=lambda fit: fit.cost))
    return sorted(fits, key=lambda fit: fit.cost)


def bend(skin: Skin, mould: Mould, start: Bent, stages: tuple[Stage, ...]) -> Bent:
    """Pairs run both ways, so that the mould also fills what bulges. What lies beyond its rim pairs with nothing."""
    for stage in stages:
        start = _bent_further(skin, mould, start, stage)
    return start


def _bent_further(skin: Skin, mould: Mould, start: Bent, stage: Stage) -> Bent:
    chosen, count = mould.order[: ceil(stage.share * len(mould.order))], ceil(stage.share * skin.even)
    size = min(RIGID + stage.modes, mould.motions.shape[2])
    motions, unbent = mould.ordered_motions[: len(chosen)], mould.surface.vertices[chosen]
    modes = motions.reshape(3 * len(chosen), -1)[:, RIGID:size]
    stiffness = np.repeat([1e-3, 1.0], [RIGID, size - RIGID]) * stage.noise**2 * len(chosen) / PAIRS
    slack = max(RADIUS / np.sqrt(stage.share), skin.spacing)

    own, scan = np.empty((6, len(chosen)), np.float32), np.empty((6, count), np.float32)
    normals = (
        vertex_normals(mould.surface.with_vertices(start.vertices(mould))) if start.amounts.any() else mould.normals
    )
    own[3:], on_rim = normals[chosen].T, mould.on_rim[chosen]
    rows = np.empty((len(chosen) + count, size + 1), np.float32)
    linear, shift = start.pose.linear, start.pose.shift
    amounts = np.concatenate([start.amounts, np.zeros(size)])[: size - RIGID]
    for _ in range(stage.steps):
        own[:3] = (unbent + (modes @ amounts.astype(np.float32)).reshape(-1, 3)).T
        scan[:3], scan[3:] = linear @ skin.points[:count].T + shift[:, None], linear @ skin.normals[:count].T
        used, loss = _equations(own, scan, on_rim, motions, stage.width, slack, rows)
        cost = loss + STRAIN * amounts @ amounts
        system = (rows[:used].T @ rows[:used]).astype(float)
        system[RIGID:size, size] -= stiffness[RIGID:] * amounts
        change = dposv(system[:size, :size] + np.diag(stiffness), system[:size, size])[1]
        # The mould would move by the rigid part, so the scan moves the other way.
        turn = _rotation(-change[:3])
        linear, shift = turn @ linear, turn @ (shift - mould.centre - change[3:RIGID]) + mould.centre
        amounts = amounts + change[RIGID:]
    return Bent(Transform.of(linear, shift), amounts, float(cost))


def _rotation(vector: Floats) -> Floats:
    """By Cayley's formula, for a small rotation vector. SciPy's takes as long as a coarse step."""
    x, y, z = vector / 2
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * (skew + skew @ skew) / (1 + x * x + y * y + z * z)


@serial
def nearest_alike(first: Floats, second: Floats) -> tuple[Ints, Ints]:
    """For (6, n) and (6, m) positions and normals, each one's nearest of the others; normals that differ are distance.

    A squared distance's bits sort as it does. With a number in place of the last few, one minimum finds both.
    """
    count, numbers = first.shape[1], np.int32(1)
    while numbers < max(count, second.shape[1]):
        numbers = np.int32(2 * numbers + 1)
    forward, backward = np.full(count, FARTHEST_BITS), np.empty(second.shape[1], np.int32)
    for point in range(second.shape[1]):
        x, y, z = second[0, point], second[1, point], second[2, point]
        u, v, w, least = second[3, point], second[4, point], second[5, point], FARTHEST_BITS
        for each in range(count):
            dx, dy, dz = first[0, each] - x, first[1, each] - y, first[2, each] - z
            cosine = first[3, each] * u + first[4, each] * v + first[5, each] * w
            squared = dx * dx + dy * dy + dz * dz + np.float32(TURNING) * (np.float32(1.001) - cosine * cosine)
            bits = np.int32(np.float32(squared).view(np.int32) & ~numbers)
            forward[each] = min(forward[each], np.int32(bits | point))
            least = min(least, np.int32(bits | each))
        backward[point] = least & numbers
    for each in range(count):
        forward[each] &= numbers
    return forward, backward


@inlined
def _pair(own: Floats, vertex: int, scan: Floats, point: int, width: float, slack: float) -> tuple[float, ...]:
    """The mean of the two normals, along which a curved surface shows no false gap; that gap; and how near they are."""
    dx, dy, dz = scan[0, point] - own[0, vertex], scan[1, point] - own[1, vertex], scan[2, point] - own[2, vertex]
    cosine = own[3, vertex] * scan[3, point] + own[4, vertex] * scan[4, point] + own[5, vertex] * scan[5, point]
    sign, scale = 1.0 if cosine > 0 else -1.0, 1 / np.sqrt(2 + 2 * abs(cosine))
    x = (own[3, vertex] + sign * scan[3, point]) * scale
    y = (own[4, vertex] + sign * scan[4, point]) * scale
    z = (own[5, vertex] + sign * scan[5, point]) * scale
    gap = dx * x + dy * y + dz * z
    aside = max(np.sqrt(max(dx * dx + dy * dy + dz * dz - gap * gap, 0.0)) - slack, 0.0)
    return x, y, z, gap, width**2 / (width**2 + gap * gap + 4 * aside * aside) * cosine * cosine


@serial
def _equations(
    own: Floats, scan: Floats, on_rim: np.ndarray, motions: Floats, width: float, slack: float, rows: Floats
) -> tuple[int, float]:
    """Fill `rows` with each pair's weighted response to the motions, and its gap. Returns how many, and the loss."""
    forward, backward = nearest_alike(own, scan)
    used, size, loss = 0, rows.shape[1] - 1, 0.0
    for pair in range(len(forward) + len(backward)):
        point = forward[pair] if pair < len(forward) else pair - len(forward)
        vertex = pair if pair < len(forward) else backward[point]
        x, y, z, gap, likeness = _pair(own, vertex, scan, point, width, slack)
        if pair >= len(forward) and (on_rim[vertex] or likeness < 0.02):
            continue
        loss += 1 - likeness
        u, v, w = np.float32(likeness * x), np.float32(likeness * y), np.float32(likeness * z)
        for column in range(size):
            rows[used, column] = (
                u * motions[vertex, 0, column] + v * motions[vertex, 1, column] + w * motions[vertex, 2, column]
            )
        rows[used, size] = likeness * gap
        used += 1
    return used, loss / used
