"""Permutation tests of one term on many responses (Goodall, 1991; Anderson, 2001), and where two groups differ.

Relabellings are ranked by their sum of squares over what chance would give them. That is the order of F, unless
people have different numbers of rows: then F is larger by chance for a group of people who have more.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from auricle.core import Floats, Ints
from auricle.stats.relabelling import People

PERMUTATIONS = 999
TIE, SINGLE_TIE = 1e-10, 1e-4  # ratios this close differ by rounding, in double and in single precision
LEAST_WITHIN = 1e-6  # of the variance: a person's identical rows must not make a ratio of rounding errors
STILL = 1e-14  # of the largest variance: a point that varies less does so by rounding


class Anova(NamedTuple):
    """`least_p` is about the smallest p-value that so few people could have given."""

    df: int
    residual_df: int
    ss: float
    residual_ss: float
    r2: float
    f: float
    p: float
    least_p: float


def compare_groups(
    responses: Floats, labels: Ints, people: People, permutations: int = PERMUTATIONS, seed: int = 0
) -> Anova:
    """Whether the rows of (n, r) Euclidean `responses` differ among groups. Every label from 0 up must occur."""
    groups = int(labels.max()) + 1
    if groups == 2:
        return regress(responses, labels.astype(float), people, permutations, seed)
    centred = responses - responses.mean(axis=0)
    between, within = _variances(centred, people)
    # Where labels vary within people, every relabelling has the same sum of squares by chance.
    loads = within + between * (people.row_counts[people.of_row] if people.one_value_each(labels) else 1)
    columns = np.column_stack([centred, np.ones(len(labels)), np.broadcast_to(loads, len(labels))])

    def squares(batch: Ints) -> tuple[Floats, Floats]:
        places = (batch + groups * np.arange(len(batch))[:, None]).T.ravel()
        members = csc_array((np.ones(batch.size), places, len(batch) * np.arange(len(labels) + 1)))
        sums = (members @ columns).reshape(len(batch), groups, -1)
        totals, counts, group_loads = sums[..., :-2], sums[..., -2], sums[..., -1]
        explained = np.einsum("bgr,bgr->bg", totals, totals) / counts
        return explained.sum(axis=1), (group_loads / counts).sum(axis=1) - np.mean(loads)

    batches = people.relabellings(labels, permutations, seed, groups * columns.shape[1])
    return _anova(centred, groups - 1, squares, batches)


def regress(
    responses: Floats, values: Floats, people: People, permutations: int = PERMUTATIONS, seed: int = 0
) -> Anova:
    """Whether the rows of `responses` follow `values`, which must vary, along a line."""
    centred = responses - responses.mean(axis=0)
    between, within = _variances(centred, people)

    def squares(batch: Floats) -> tuple[Floats, Floats]:
        contrasts, shared = _contrasts(batch, people)
        return ((contrasts @ centred) ** 2).sum(axis=1), between * shared + within

    return _anova(centred, 1, squares, people.relabellings(values, permutations, seed, centred.shape[1]))


def map_difference(
    points: Floats, second: NDArray[np.bool_], people: People, permutations: int = PERMUTATIONS, seed: int = 0
) -> tuple[Floats, Floats]:
    """For each of (n, p, d) points, F between the rows that are `second` and the rest, and its p-value.

    A point is judged against the largest ratio of any point in each relabelling (Westfall and Young, 1993), so a
    map of groups that do not differ has any p below 0.05 only one time in twenty.
    """
    rows, count, dimension = points.shape
    centred = (points - points.mean(axis=0)).transpose(0, 2, 1).reshape(rows, -1)
    between, within = (part.reshape(dimension, count).sum(axis=0) for part in people.variances(centred))
    variances = between + within
    moving = variances > STILL * variances.max()
    weights = np.divide(1, variances, out=np.zeros(count), where=moving)
    single = (centred * np.tile(np.sqrt(weights), dimension)).astype(np.float32)
    chance = np.array([between * weights, (within * weights).clip(LEAST_WITHIN)], np.float32)

    def ratios(batch: Floats) -> Floats:
        contrasts, shared = _contrasts(batch, people)
        sums = (contrasts.astype(np.float32) @ single).reshape(len(batch), dimension, count)
        explained = np.einsum("bdp,bdp->bp", sums, sums)
        return explained / (shared[:, None].astype(np.float32) * chance[0] + chance[1])

    batches = map(ratios, people.relabellings(second.astype(float), permutations, seed, count))
    real = next(batches)[0]
    largest = np.concatenate([[real.max()], *(batch.max(axis=1) for batch in batches)])

    ss = ((_contrasts(second[None].astype(float), people)[0] @ centred) ** 2).reshape(dimension, count).sum(axis=0)
    total = np.einsum("nr,nr->r", centred, centred).reshape(dimension, count).sum(axis=0)
    return np.where(moving, _f(ss, total, 1, rows - 2), 0), _share_reaching(largest, real, SINGLE_TIE)


def holm(p: Floats) -> Floats:
    """P-values corrected for their number (Holm, 1979), which holds however they depend on each other."""
    order = np.argsort(p)
    corrected = np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return corrected.clip(max=1)


def _variances(centred: Floats, people: People) -> tuple[float, float]:
    between, within = (float(part.sum()) for part in people.variances(centred))
    return between, max(within, LEAST_WITHIN * between, float(np.finfo(float).tiny))


def _contrasts(batch: Floats, people: People) -> tuple[Floats, Floats]:
    """Each row centred and of unit length, and how much of the variance between people it picks up."""
    contrasts = batch - batch.mean(axis=1, keepdims=True)
    contrasts /= np.sqrt(np.einsum("bn,bn->b", contrasts, contrasts))[:, None]
    return contrasts, np.ones(len(batch)) if people.independent else (people.sums(contrasts.T) ** 2).sum(axis=0)


def _anova(
    centred: Floats, df: int, squares: Callable[[Any], tuple[Floats, Floats]], batches: Iterable[NDArray[Any]]
) -> Anova:
    """`squares` gives each relabelling's sum of squares, and what chance would give it."""
    explained, by_chance = np.concatenate([squares(batch) for batch in batches], axis=1)
    ratios = explained / by_chance
    p, least_p = _share_reaching(ratios, np.array([ratios[0], ratios.max()]), TIE).tolist()
    ss, total, residual_df = float(explained[0]), float(np.vdot(centred, centred)), len(centred) - df - 1
    r2 = min(ss / total, 1) if total else 0
    return Anova(df, residual_df, ss, max(total - ss, 0), r2, float(_f(ss, total, df, residual_df)), p, least_p)


def _f(ss: Floats | float, total: Floats | float, df: int, residual_df: int) -> Floats:
    """Kept finite where nothing is left over."""
    return ss / df * residual_df / np.maximum(total - ss, np.finfo(float).eps * total + np.finfo(float).tiny)


def _share_reaching(ratios: Floats, levels: Floats, tie: float) -> Floats:
    return (len(ratios) - np.searchsorted(np.sort(ratios), levels - tie * (1 + levels))) / len(ratios)
