"""Compactness, generalisation and specificity of a model (Davies, 2002), against its number of modes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from auricle.core import Floats, Ints
from auricle.kernels.compiled import serial
from auricle.stats.pca import Metric, Pca

MOST_FOLDS = 10
MOST_HELD_OUT = 12  # in each fold: more would add time and no precision
SAMPLES = 40
MODE_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 75, 100, 200, 500)


class Validation(NamedTuple):
    """How good the first `modes` modes are. Errors are mean distances between corresponding points."""

    modes: int
    compactness: float  # their share of the variance
    generalisation: float | None  # the error on shapes of people left out; None if the rest give too few modes
    specificity: float  # from a random shape to the nearest real one


def validate(
    vectors: Floats, metric: Metric, points_of: Callable[[Floats], Floats], people: Sequence[str], seed: int = 0
) -> list[Validation]:
    """`points_of` turns a vector into the points on which errors are measured."""
    pca = Pca.of(vectors, metric)
    rank = len(pca.variances)
    counts = [count for count in MODE_COUNTS if count < rank] + [rank]
    real = np.array([points_of(vector) for vector in vectors], dtype=float)

    held_out: dict[int, list[float]] = {count: [] for count in counts}
    folds = person_folds(people)
    if len(folds) > 1:
        models = [Pca.of(np.delete(vectors, fold, axis=0), metric) for fold in folds]
        reach = min(len(model.variances) for model in models)
        for model, fold in zip(models, (fold[:MOST_HELD_OUT] for fold in folds), strict=True):
            for scores, truth in zip(model.scores(vectors[fold], metric), real[fold], strict=True):
                for count in (count for count in counts if count <= reach):
                    held_out[count].append(float(_errors(points_of(model.rebuild(scores[:count])), truth)))

    by_axis = np.ascontiguousarray(real.transpose(2, 1, 0))

    def least_error(vector: Floats) -> float:
        points = np.array(points_of(vector), dtype=float, order="C")
        return _summed_errors(points, by_axis).min() / len(points)

    drawn = pca.draw_scores(SAMPLES, seed)
    return [
        Validation(
            count,
            float(min(pca.shares[:count].sum(), 1)),
            float(np.mean(held_out[count])) if held_out[count] else None,
            float(np.mean([least_error(vector) for vector in pca.rebuild(drawn[:, :count])])),
        )
        for count in counts
    ]


def person_folds(people: Sequence[str]) -> list[Ints]:
    """Groups of rows to hold out in turn. A person's rows stay together: their other ear would give the answer away."""
    fold = np.unique(people, return_inverse=True)[1] % MOST_FOLDS
    return [np.flatnonzero(fold == number) for number in np.unique(fold)]


def _errors(points: Floats, others: Floats) -> Floats:
    offsets = points - others
    return np.sqrt(np.einsum("...d,...d->...", offsets, offsets)).mean(axis=-1)


@serial
def _summed_errors(points: Floats, others: Floats) -> Floats:
    """p times `_errors` between (p, d) points and n shapes, given as (d, p, n) so that the loop vectorises."""
    xs, ys, zs = others[0], others[1], others[-1]
    depth = 1.0 if len(others) == 3 else 0.0
    sums = np.zeros(others.shape[2])
    for point in range(len(points)):
        x, y, z = points[point, 0], points[point, 1], points[point, -1]
        for shape in range(len(sums)):
            dx, dy, dz = xs[point, shape] - x, ys[point, shape] - y, zs[point, shape] - z
            sums[shape] += np.sqrt(dx * dx + dy * dy + depth * dz * dz)
    return sums
