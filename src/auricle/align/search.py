"""The global search for a pose: hundreds of starts climb the overlap of two surfaces at once."""

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from auricle.align.distance import Measure
from auricle.align.distribution import Relief, align, likeness
from auricle.core import Floats, Transform, summed_by
from auricle.kernels.spread import spread

STARTS = 400
PROBES = 48
# Kernel width in feature sizes, steps, and how many starts go on to the next round.
ROUNDS = [(1.0, 5, 100), (0.7, 8, 25), (0.5, 10, 25)]
FINALISTS = 2
ALIGN_WIDTHS = (0.6, 0.4)
LIKENESS_WIDTH = 0.3
DISTINCT = 0.6  # poses that move the probes less than this many feature sizes apart are the same


def find_pose(moving: Relief, reference: Relief) -> tuple[Transform, float]:
    """The similarity, with no reflection, that best lays `moving` on `reference`; and their likeness then."""
    poses = [align(moving, reference, start, ALIGN_WIDTHS, "similarity") for start in _finalists(moving, reference)]
    scores = [likeness(moving.moved(pose), reference, LIKENESS_WIDTH) for pose in poses]
    return poses[int(np.argmax(scores))], max(scores)


def _finalists(moving: Relief, reference: Relief) -> list[Transform]:
    size = reference.feature_size
    scale = reference.radius / moving.radius
    points, area_vectors = _probes(moving, PROBES)
    points = points * scale
    goal = _probes(reference, 4 * PROBES)
    turns = even_rotations(STARTS)
    shifts = np.zeros_like(turns[:, 0])
    for width, steps, kept in ROUNDS:
        target = Measure(goal[0], _features(goal[1]), width * size, gaussian=True)
        for _ in range(steps):
            turns, shifts, overlaps = _climb(points, area_vectors, target, turns, shifts)
        best = np.argsort(-overlaps)[:kept]
        turns, shifts = turns[best], shifts[best]

    placed = points @ turns.transpose(0, 2, 1) + shifts[:, None]
    chosen = [0]
    for rank in range(len(placed)):
        if (
            len(chosen) < FINALISTS
            and np.linalg.norm(placed[chosen] - placed[rank], axis=2).mean(axis=1).min() > DISTINCT * size
        ):
            chosen.append(rank)
    centring = Transform.of(shift=-moving.centre)
    return [Transform.of(scale * turns[rank], shifts[rank] + reference.centre) @ centring for rank in chosen]


def _probes(relief: Relief, count: int) -> tuple[Floats, Floats]:
    """About the `count` weightiest patches: their centres, measured from the relief's, and weighted area vectors."""
    cells = relief.cells
    spacing = np.sqrt((relief.weights * cells.areas).sum() / (1.5 * count))
    _, owner = spread(np.hstack([cells.centres, spacing * cells.normals]), spacing)
    masses = relief.weights * cells.areas
    totals = np.bincount(owner, masses)
    centres = summed_by(owner, masses[:, None] * cells.centres) / totals[:, None]
    vectors = summed_by(owner, masses[:, None] * cells.normals)
    kept = np.argsort(-totals)[:count]
    return centres[kept] - relief.centre, vectors[kept]


def _features(area_vectors: Floats) -> Floats:
    return np.concatenate([area_vectors, 0.7 * np.linalg.norm(area_vectors, axis=-1, keepdims=True)], axis=-1)


def _climb(
    points: Floats, area_vectors: Floats, target: Measure, turns: Floats, shifts: Floats
) -> tuple[Floats, Floats, Floats]:
    """One step of mean shift for every pose; and the overlap that each had before it."""
    arms, vectors = points @ turns.transpose(0, 2, 1), area_vectors @ turns.transpose(0, 2, 1)
    features = _features(vectors)
    probes = Measure((arms + shifts[:, None]).reshape(-1, 3), features.reshape(-1, 4), target.width, gaussian=True)
    field, forces = (part.reshape(len(turns), len(points), -1) for part in probes.felt_from(target))
    overlaps = np.einsum("spc,spc->s", features, field)
    stiffness = np.einsum("sp,sp->s", features[..., 3], field[..., 3])[:, None] * 2 / target.width**2 + 1e-30
    moments = arms.transpose(0, 2, 1) @ forces + vectors.transpose(0, 2, 1) @ field[..., :3]
    torques = (moments - moments.transpose(0, 2, 1))[:, [1, 2, 0], [2, 0, 1]]
    inertia = (points**2).sum(axis=1).mean() * 2 / 3 + target.width**2
    return (
        Rotation.from_rotvec(torques / (stiffness * inertia)).as_matrix() @ turns,
        shifts + forces.sum(axis=1) / stiffness,
        overlaps,
    )


@cache
def even_rotations(count: int) -> Floats:
    """Rotations from a super-Fibonacci spiral of quaternions (Alexa, 2022)."""
    place = np.arange(count) + 0.5
    inner, outer = np.sqrt(place / count), np.sqrt(1 - place / count)
    first, second = 2 * np.pi * place / np.sqrt(2), 2 * np.pi * place / 1.533751168755204
    spiral = [inner * np.sin(first), inner * np.cos(first), outer * np.sin(second), outer * np.cos(second)]
    return Rotation.from_quat(np.column_stack(spiral)).as_matrix()
