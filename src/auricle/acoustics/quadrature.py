"""Quadrature on triangles and on pairs of them. Points are barycentric, and weights sum to one."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import roots_jacobi

from auricle.core import Floats

RADII = 4  # values of r, for faces that share an edge or more

Part = tuple[tuple[Floats, Floats], tuple[Floats, Floats], Floats]  # places in two triangles, and weights


class Rule(NamedTuple):
    points: Floats
    weights: Floats


class PairRule(NamedTuple):
    """Its (n, m) pairs of points come in rows of m with one offset between them, for which one value of G serves."""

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
    return np.stack([1 - first, first - second, second], axis=-1)


def conical(count: int) -> Rule:
    """count² points, exact to degree 2·count − 1."""
    (out, out_weights), (across, across_weights) = _gauss(count, 1), _gauss(count)
    first = np.outer(out, np.ones(count))
    return Rule(_barycentric(first, first * across).reshape(-1, 3), 2 * np.outer(out_weights, across_weights).ravel())


def product(rule: Rule) -> PairRule:
    count = len(rule.weights)
    test, trial = np.repeat(rule.points, count, axis=0), np.tile(rule.points, (count, 1))
    return PairRule(test[:, None], trial[:, None], np.outer(rule.weights, rule.weights).reshape(-1, 1))


@cache
def touching(shared: int, order: int) -> PairRule:
    """Sauter and Schwab's rule for two triangles whose first `shared` corners are the same.

    The pair is cut into parts, each mapped from a cube so that the Jacobian cancels the singularity. The offset
    between the points is r times a direction. Both may also slide along what they share, and that changes only the
    hat functions, for which few places are exact.
    """
    parts, count = (_at_corner, _along_edge, _within_face)[shared - 1](order), (1, 2, 3)[shared - 1]
    if shared != 2:
        parts += [(trial, test, weights) for test, trial, weights in parts]
    return PairRule(
        np.vstack([_barycentric(*test).reshape(-1, count, 3) for test, _, _ in parts]),
        np.vstack([_barycentric(*trial).reshape(-1, count, 3) for _, trial, _ in parts]),
        np.vstack([4 * weights.reshape(-1, count) for _, _, weights in parts]),
    )


def _grid(*rules: tuple[Floats, Floats]) -> tuple[Floats, ...]:
    """The coordinates of the rules' product, and then its weights."""
    points, weights = (np.meshgrid(*each, indexing="ij") for each in zip(*rules, strict=True))
    return *points, np.prod(weights, axis=0)


def _at_corner(order: int) -> list[Part]:
    # Of the Jacobian's r³, two powers are needed to make the double layer's 1/r² a polynomial.
    r, a, b, c, weights = _grid(_gauss(3, 1), *[_gauss(order)] * 3)
    return [((r, r * a), (r * b, r * b * c), weights * r * r * b)]


def _along_edge(order: int) -> list[Part]:
    room, b, c, along, weights = _grid(_gauss(RADII, 1), _gauss(order), _gauss(order), _gauss(2))
    r = 1 - room
    s, weights = r + room * along, weights * r * r
    return [
        ((s, r * c), (s - r * b, r * (1 - b)), weights),
        ((s, r), (s - r * b * c, r * b * (1 - c)), weights * b),
        ((s - r * b, r * (1 - b)), (s, r * b * c), weights * b),
        ((s - r * b * c, r * b * (1 - c)), (s, r), weights * b),
        ((s - r * b * c, r * (1 - b * c)), (s, r * b), weights * b),
    ]


def _within_face(order: int) -> list[Part]:
    room, c, place, weights = _grid(_gauss(RADII, 2), _gauss(order), (np.arange(3.0), THREE_POINTS.weights / 2))
    r, corners = 1 - room, THREE_POINTS.points[place.astype(int)]
    s, t, weights = 1 - room * corners[..., 0], r + room * corners[..., 2], weights * r
    return [
        ((s, s - t + r), (s - r * c, s - t), weights),
        ((s, t - r + r * c), (s - r, t - r), weights),
        ((s - r * c, t - r * c), (s, t - r), weights),
    ]
