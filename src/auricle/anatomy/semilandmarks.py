"""Landmarks spaced evenly between others: along an outline, along a surface, or over a patch of one."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from auricle.anatomy.geodesics import Geodesics
from auricle.anatomy.polyline import Polyline
from auricle.core import Floats, InputError, Landmarks, Surface

MOST_BETWEEN = 100_000


def points_along(shape: Surface | ArrayLike, anchors: Landmarks, between: int, *, closed: bool = False) -> Landmarks:
    """The anchors, with `between` points from each to the next, evenly spaced by length and named "a-b 1" and so on.

    On a surface they follow the shortest path. `closed` also joins the last anchor to the first, and the ends of an
    (n, d) outline. That is followed in the order of the anchors, or with only one or two of them anticlockwise.
    """
    _require_anchors(anchors, between, 3 if isinstance(shape, Surface) else np.atleast_1d(shape).shape[-1])
    if len(anchors.names) < 2 and (isinstance(shape, Surface) or not closed):
        raise InputError("there must be at least two anchors")
    rows = [*range(len(anchors.names)), *([0] if closed else [])]
    if isinstance(shape, Surface):
        paths = Geodesics(shape)
        runs = [_between(paths, anchors, first, second, between) for first, second in pairwise(rows)]
    else:
        line = Polyline.of(shape, closed)
        runs = [line.at(np.linspace(*ends, between + 2)[1:-1]) for ends in pairwise(_places(line, anchors))]
    points, names = [], []
    for row, name in enumerate(anchors.names):
        points.append(anchors.points[row])
        names.append(name)
        if row < len(runs):
            points.extend(runs[row])
            names.extend(f"{name}-{anchors.names[rows[row + 1]]} {number + 1}" for number in range(between))
    return Landmarks(np.array(points), tuple(names))


def points_over(surface: Surface, corners: Landmarks, between: int) -> Landmarks:
    """A triangular grid on a surface, with three landmarks at its corners and `between` points along each side.

    It runs in rows from the first corner. The other points are named by their row and their place in it: "2.1".
    """
    _require_anchors(corners, between, 3)
    if len(corners.names) != 3:
        raise InputError(f"a patch has three corners, not {len(corners.names)}")
    paths = Geodesics(surface)
    left, right = (np.vstack([_between(paths, corners, 0, end, between), corners.points[end]]) for end in (1, 2))
    points, names = [corners.points[0]], [corners.names[0]]
    for row, (start, end) in enumerate(zip(left, right, strict=True), 1):
        ends = corners.names[1:] if row > between else (f"{row}.0", f"{row}.{row}")
        points += [start, *_between(paths, Landmarks(np.array([start, end]), ends), 0, 1, row - 1), end]
        names += [ends[0], *(f"{row}.{place}" for place in range(1, row)), ends[1]]
    return Landmarks(np.array(points), tuple(names))


def _require_anchors(anchors: Landmarks, between: int, dimension: int) -> None:
    if not 0 <= between <= MOST_BETWEEN:
        raise InputError(f"the number of points between anchors cannot be negative or over {MOST_BETWEEN:,}")
    if anchors.dimension != dimension:
        raise InputError(f"the anchors are {anchors.dimension}D, and the shape is {dimension}D")
    if anchors.missing.any():
        raise InputError(f"landmark {anchors.names[anchors.missing.argmax()]} is missing, so it cannot be an anchor")


def _between(paths: Geodesics, anchors: Landmarks, first: int, second: int, count: int) -> Floats:
    if not count:
        return np.empty((0, 3))
    try:
        return paths.points_between(anchors.points[first], anchors.points[second], count)
    except InputError as error:
        raise InputError(f"landmarks {anchors.names[first]} and {anchors.names[second]}: {error}") from None


def _places(line: Polyline, anchors: Landmarks) -> Floats:
    """The anchors' arc lengths, steadily rising or falling. Around a closed line they end on the first again."""
    places = np.array([line.place_of(point) for point in anchors.points])
    for sign in (1, -1) if line.anticlockwise else (-1, 1):
        travelled = sign * (places - places[0])
        if line.closed:
            travelled = np.append(travelled % line.length, line.length)
        if (np.diff(travelled) > 0).all():
            return places[0] + sign * travelled
    raise InputError(f"the anchors {', '.join(anchors.names)} do not lie one after another along the outline")
