"""Compactness, generalisation and specificity of a model (Davies, 2002), against its number of modes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from auricle.core import Floats, Ints
from auricle.stats.blocks import spans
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

    nearest, drawn = _nearest_among(real), pca.draw_scores(SAMPLES, seed)

    def specificity(count: int) -> float:
        shapes = np.array([points_of(vector) for vector in pca.rebuild(drawn[:, :count])])
        return float(_errors(shapes, real[nearest(shapes)]).mean())

    return [
        Validation(
            count,
            float(min(pca.shares[:count].sum(), 1)),
            float(np.mean(held_out[count])) if held_out[count] else None,
            specificity(count),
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


def _nearest_among(real: Floats) -> Callable[[Floats], Ints]:
    """What finds, for each of (s, p, d) shapes, the real one with the least `_errors`.

    A point's squared distances are one product, [a, a², 1]·[−2b, 1, b²]. For offsets from the mean that are about 1,
    single precision is enough to rank them.
    """
    middle, size = real.mean(axis=0), np.ptp(real, axis=0).max() or 1

    def lifted(shapes: Floats) -> Floats:
        terms = np.ones((middle.shape[1] + 2, *shapes.shape[:2]), np.float32)
        terms[:-2] = np.moveaxis((shapes - middle) / size, 2, 0)
        terms[-2] = np.square(terms[:-2]).sum(axis=0)
        return terms

    theirs = lifted(real)
    theirs = np.concatenate([-2 * theirs[:-2], theirs[:-3:-1]]).transpose(2, 0, 1).copy()

    def nearest(shapes: Floats) -> Ints:
        own, sums = lifted(shapes).T.copy(), np.zeros((len(shapes), len(real)))
        for span in spans(len(middle), 4 * sums.size):
            squares = own[span] @ theirs[span]
            sums += np.sqrt(np.abs(squares, out=squares), out=squares).sum(axis=0)
        return sums.argmin(axis=1)

    return nearest
