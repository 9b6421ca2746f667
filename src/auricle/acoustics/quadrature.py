"""Quadrature on triangles and on pairs of them. Points are barycentric, and weights sum to one."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import roots_jacobi

from auricle.core import Floats


class Rule(NamedTuple):
    points: Floats
    weights: Floats


class PairRule(NamedTuple):
    test: Floats
    trial: Floats
    weights: Floats


def _symmetric(*orbits: tuple[float, float]) -> Rule:
    points = np.vstack([np.full((3, 3), place) + (1 - 3 * place) * np.eye(3) for place, _ in orbits])
    return Rule(points, np.repeat([weight for _, weight in orbits], 3))


THREE_POINTS = _symmetric((1 / 6, 1 / 3))  # exact to degree 2
SIX_POINTS = _symmetric((0.445948490915965, 0.223381589678011), (0.091576213509771, 0.109951743655322))  # degree 4


def _gauss(count: int, power: int = 0) -> tuple[Floats, Floats]:
    """For ∫₀¹ x^power f(x) dx."""
    points, weights = roots_jacobi(count, 0, power)
    return (points + 1) / 2, weights / 2 ** (power + 1)


def _barycentric(first: Floats, second: Floats) -> Floats:
    """From the triangle 0 ≤ second ≤ first ≤ 1."""
    return np.stack([1 - first, first - second, second], axis=-1).reshape(-1, 3)


def conical(count: int) -> Rule:
    """count² points, exact to degree 2·count − 1."""
    (out, out_weights), (across, across_weights) = _gauss(count, 1), _gauss(count)
    first = np.outer(out, np.ones(count))
    return Rule(_barycentric(first, first * across), 2 * np.outer(out_weights, across_weights).ravel())


def product(rule: Rule) -> PairRule:
    count = len(rule.weights)
    points = np.repeat(rule.points, count, axis=0), np.tile(rule.points, (count, 1))
    return PairRule(*points, np.outer(rule.weights, rule.weights).ravel())


@cache
def touching(shared: int, order: int) -> PairRule:
    """Sauter and Schwab's rule for two triangles whose first `shared` corners are the same.

    The pair is cut into parts, each mapped from a cube so that the Jacobian cancels the singularity.
    """
    rules = [_gauss(3, 2), *[_gauss(order)] * 3]  # along the first axis the integrand is nearly a polynomial
    size, a, b, c = np.meshgrid(*(points for points, _ in rules), indexing="ij")
    weights = size * np.einsum("i,j,k,l->ijkl", *(weights for _, weights in rules))
    one = np.ones_like(a)
    if shared == 1:
        parts = [((one, a), (b, b * c), b)]
    elif shared == 2:
        parts = [
            ((one, a * c), (1 - a * b, a * (1 - b)), a * a),
            ((one, a), (1 - a * b * c, a * b * (1 - c)), a * a * b),
            ((1 - a * b, a * (1 - b)), (one, a * b * c), a * a * b),
            ((1 - a * b * c, a * b * (1 - c)), (one, a), a * a * b),
            ((1 - a * b * c, a * (1 - b * c)), (one, a * b), a * a * b),
        ]
    else:
        parts = [
            ((one, 1 - a + a * b), (1 - a * b * c, 1 - a), a * a * b),
            ((one, a * (1 - b + b * c)), (1 - a * b, a * (1 - b)), a * a * b),
            ((1 - a * b * c, a * (1 - b * c)), (one, a * (1 - b)), a * a * b),
        ]
    if shared != 2:
        parts += [(trial, test, jacobian) for test, trial, jacobian in parts]
    return PairRule(
        np.vstack([_barycentric(size * test[0], size * test[1]) for test, _, _ in parts]),
        np.vstack([_barycentric(size * trial[0], size * trial[1]) for _, trial, _ in parts]),
        np.concatenate([4 * (weights * jacobian).ravel() for _, _, jacobian in parts]),
    )
