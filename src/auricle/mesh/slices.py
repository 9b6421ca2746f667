"""Cross-sections of a tube, fitted to the points of its wall, so that meshes and clouds are treated alike.

A thin slab of points is mapped so that the expected ellipse becomes the unit circle. There the wall's radius is a short
Fourier series in the angle, which may change linearly across the slab. Tukey's weights leave out spikes and other
walls, and a weak pull towards the ellipse bridges holes.
"""

from typing import NamedTuple

import numpy as np

from auricle.core import Floats
from auricle.kernels.compiled import inlined, serial

HARMONICS = 4
SLOPED_HARMONICS = ELLIPSE_HARMONICS = 2
LEVEL_TERMS = 2 * HARMONICS + 1
TERMS = LEVEL_TERMS + 2 * SLOPED_HARMONICS + 1
ANGLES = 24  # integrate the series' fourth power exactly
ROUNDS = 3
PULL = 0.003  # towards the ellipse, as a share of the points' weight, for each square of a harmonic's number
HOLE_PULL = 1.0  # more of it on the finer terms, for each share of the wall that is missing
NARROWEST_BAND = 0.1  # of the radius; points this near the wall always count
WANTED_POINTS = 80
THINNEST, THICKEST = 0.16, 0.7  # half a slab, in radii


class Slice(NamedTuple):
    """`frame` has four rows: the centre of area, two semi-axes (the longer first), and the tube's unit direction.

    The ellipse has the section's area and the proportions of its second moments. `radius` is that of a circle of the
    same area, and `flare` its growth per unit of length. `cover` is the share of the wall that has points, on both
    sides of the plane. `misfit` is their mean distance from it, in radii, and `clutter` the share that lie inside it.
    `thickness` is the half-width of slab, in radii, that would hold enough points. `outside` is the share of the points
    that lie just outside the wall, as they do where a rolled rim joins its sheet.
    """

    frame: Floats
    radius: float
    flare: float
    cover: float
    misfit: float
    clutter: float
    thickness: float
    outside: float


def slice_at(wall: Floats, frame: Floats, thickness: float, band: float = 0.4) -> Slice:
    """The section of (3, n) points in the plane of `frame`, sought within `band` radii of its ellipse."""
    frame = squared_frame(frame)
    terms = _slab(wall, frame, thickness, 1.4 + band)
    series, cover, misfit, clutter, outside = _wall_series(terms, band)
    found, radius, flare = _measured(series, frame, thickness)
    enough = min(max(thickness * WANTED_POINTS / max(terms.shape[1] * (1 - clutter), 1), THINNEST), THICKEST)
    return Slice(found, radius, flare, cover, misfit, clutter, (thickness + enough) / 2, outside)


@inlined
def _dot(rows: Floats, first: int, second: int) -> float:
    return rows[first, 0] * rows[second, 0] + rows[first, 1] * rows[second, 1] + rows[first, 2] * rows[second, 2]


@serial
def squared_frame(frame: Floats) -> Floats:
    """The frame with a unit direction, and its semi-axes turned square to that and to each other."""
    square = frame.copy()
    for row in range(3, 0, -1):
        length = 1.0 if row == 3 else np.sqrt(_dot(frame, row, row))
        for other in range(row + 1, 4):
            along = _dot(square, row, other) / _dot(square, other, other)
            for k in range(3):
                square[row, k] -= along * square[other, k]
        scale = length / np.sqrt(_dot(square, row, row) + 1e-300)
        for k in range(3):
            square[row, k] *= scale
    return square


@serial
def _complete(terms: Floats) -> None:
    """Fill in the series' (terms, n) values from the rows of the first harmonic and of the height."""
    for i in range(terms.shape[1]):
        terms[0, i] = 1.0
    for k in range(3, LEVEL_TERMS, 2):
        for i in range(terms.shape[1]):
            terms[k, i] = terms[k - 2, i] * terms[1, i] - terms[k - 1, i] * terms[2, i]
            terms[k + 1, i] = terms[k - 1, i] * terms[1, i] + terms[k - 2, i] * terms[2, i]
    for k in range(LEVEL_TERMS + 1, TERMS):
        for i in range(terms.shape[1]):
            terms[k, i] = terms[k - LEVEL_TERMS, i] * terms[LEVEL_TERMS, i]


@serial
def _slab(wall: Floats, frame: Floats, thickness: float, reach: float) -> Floats:
    """A column for each point in the slab and within `reach` radii: the series' terms, then its radius less one."""
    major, minor = _dot(frame, 1, 1), _dot(frame, 2, 2)
    half = thickness * (major * minor) ** 0.25
    nx, ny, nz = frame[3, 0] / half, frame[3, 1] / half, frame[3, 2] / half
    level, size = _dot(frame, 0, 3) / half, wall.shape[1]
    within, near, count = np.empty(size, np.uint8), np.empty(size + 1, np.uint32), 0
    for i in range(size):
        within[i] = abs(wall[0, i] * nx + wall[1, i] * ny + wall[2, i] * nz - level) < 1
    for i in range(size):
        near[np.uint32(count)] = i
        count += within[i]
    found, kept = np.empty((count, 4)), 0
    for j in range(count):
        x, y, z = wall[0, near[j]] - frame[0, 0], wall[1, near[j]] - frame[0, 1], wall[2, near[j]] - frame[0, 2]
        u = (x * frame[1, 0] + y * frame[1, 1] + z * frame[1, 2]) / major
        v = (x * frame[2, 0] + y * frame[2, 1] + z * frame[2, 2]) / minor
        radius = np.sqrt(u * u + v * v) + 1e-12
        found[kept, 0], found[kept, 1], found[kept, 2], found[kept, 3] = u, v, x * nx + y * ny + z * nz, radius
        kept += radius < reach
    terms = np.empty((TERMS + 1, kept))
    for i in range(kept):
        terms[1, i], terms[2, i] = found[i, 0] / found[i, 3], found[i, 1] / found[i, 3]
        terms[LEVEL_TERMS, i], terms[TERMS, i] = found[i, 2], found[i, 3] - 1
    _complete(terms)
    return terms


@serial
def _wall_series(terms: Floats, band: float) -> tuple[Floats, float, float, float, float]:
    """The robust fit of a slab's columns, with its cover, misfit, clutter and share outside."""
    size, misfit = terms.shape[1], 0.0
    series, system = np.empty(TERMS), np.empty((TERMS, TERMS + 1))
    errors, weights, weighted = np.empty(size), np.empty(size), np.empty(size)
    for i in range(size):
        errors[i] = terms[TERMS, i]
    for _ in range(ROUNDS):
        missing = 1 - _cover(terms, errors, band)
        for i in range(size):
            weights[i] = (1 - terms[LEVEL_TERMS, i] ** 2) * max(1 - (errors[i] / band) ** 2, 0.0) ** 2
            errors[i] = terms[TERMS, i]
        for j in range(TERMS):
            for i in range(size):
                weighted[i] = weights[i] * terms[j, i]
            for k in range(j, TERMS + 1):
                total = 0.0
                for i in range(size):
                    total += weighted[i] * terms[k, i]
                system[j, k] = total
        total = system[0, 0] + 1e-9
        for j in range(TERMS):
            system[j, j] += PULL * total * (max((j + 1) // 2 - 1, 0.5) ** 2 if j < LEVEL_TERMS else 0.25)
            if 2 * ELLIPSE_HARMONICS < j < LEVEL_TERMS or j > LEVEL_TERMS + 2:
                system[j, j] += HOLE_PULL * total * missing
        _solve(system, series)
        for j in range(TERMS):
            for i in range(size):
                errors[i] -= series[j] * terms[j, i]
        misfit, count = 0.0, 1e-9
        for i in range(size):
            misfit += abs(errors[i]) * (abs(errors[i]) < band)
            count += abs(errors[i]) < band
        misfit /= count
        band = min(band, max(band / 2, NARROWEST_BAND, 4 * misfit))
    on, inside, outside = 1e-9, 0.0, 0.0
    for i in range(size):
        on, inside, outside = on + (abs(errors[i]) < band), inside + (errors[i] <= -band), outside + (errors[i] >= band)
    return series, _cover(terms, errors, band), misfit, inside / (inside + on), outside / (outside + on)


@serial
def _cover(terms: Floats, errors: Floats, band: float) -> float:
    """The share of the eight sectors, on either side of the plane, that have a point on the wall."""
    seen = 0
    for i in range(len(errors)):
        c, s = terms[1, i], terms[2, i]
        seen |= (abs(errors[i]) < band) << (
            8 * (terms[LEVEL_TERMS, i] > 0) + 4 * (c > 0) + 2 * (s > 0) + (c * c > s * s)
        )
    count = 0
    for cell in range(16):
        count += (seen >> cell) & 1
    return count / 16


@inlined
def _solve(system: Floats, solution: Floats) -> None:
    """Eliminate in the upper half of a positive definite matrix, beside which is its right-hand side."""
    for j in range(TERMS):
        for i in range(j + 1, TERMS):
            factor = system[j, i] / system[j, j]
            for k in range(i, TERMS + 1):
                system[i, k] -= factor * system[j, k]
    for j in range(TERMS - 1, -1, -1):
        rest = system[j, TERMS]
        for k in range(j + 1, TERMS):
            rest -= system[j, k] * solution[k]
        solution[j] = rest / system[j, j]


@serial
def _measured(series: Floats, frame: Floats, thickness: float) -> tuple[Floats, float, float]:
    """The frame, radius and flare of a fitted wall. Its direction is that in which the centre of area drifts."""
    terms = np.empty((TERMS, ANGLES))
    for step in range(ANGLES):
        angle = 2 * np.pi * step / ANGLES
        terms[1, step], terms[2, step], terms[LEVEL_TERMS, step] = np.cos(angle), np.sin(angle), 1.0
    _complete(terms)
    area = x = y = xx = xy = yy = growth = growth_x = growth_y = 0.0
    for step in range(ANGLES):
        c, s, r, slope = terms[1, step], terms[2, step], 1.0, 0.0
        for j in range(LEVEL_TERMS):
            r += series[j] * terms[j, step]
        for j in range(LEVEL_TERMS, TERMS):
            slope += series[j] * terms[j, step]
        r = max(r, 0.05)
        third, quarter = r * r * r / 3, r * r * r * r / 4
        area, x, y = area + r * r / 2, x + third * c, y + third * s
        xx, xy, yy = xx + quarter * c * c, xy + quarter * c * s, yy + quarter * s * s
        growth, growth_x, growth_y = growth + r * slope, growth_x + r * r * slope * c, growth_y + r * r * slope * s
    major, minor = np.sqrt(_dot(frame, 1, 1)), np.sqrt(_dot(frame, 2, 2))
    half, radius = thickness * np.sqrt(major * minor), np.sqrt(2 * area / ANGLES * major * minor)
    x, y = x / area, y / area
    xx, xy, yy = (xx / area - x * x) * major**2, (xy / area - x * y) * major * minor, (yy / area - y * y) * minor**2
    mean, gap, turn = (xx + yy) / 2, np.sqrt((xx - yy) ** 2 / 4 + xy * xy), np.arctan2(2 * xy, xx - yy) / 2
    stretch, c, s = ((mean + gap) / (mean - gap)) ** 0.25, np.cos(turn), np.sin(turn)
    drift_x, drift_y = (growth_x - x * growth) / (area * half), (growth_y - y * growth) / (area * half)
    speed = np.sqrt(1 + (drift_x * major) ** 2 + (drift_y * minor) ** 2)
    found = np.empty((4, 3))
    for k in range(3):
        a, b = frame[1, k], frame[2, k]
        found[0, k] = frame[0, k] + x * a + y * b
        found[1, k] = (c * a / major + s * b / minor) * radius * stretch
        found[2, k] = (c * b / minor - s * a / major) * radius / stretch
        found[3, k] = (frame[3, k] + drift_x * a + drift_y * b) / speed
    return found, radius, radius * growth / (2 * area * half)
