"""An outline as a Fourier series: x + iy = Σ cₘ·exp(imt), where t runs over 2π in step with arc length.

Coefficients are complex, along the last axis, for m from −order to order.
"""

import numpy as np

from auricle.core import Complexes, Floats, Ints, Outline
from auricle.descriptors.expansion import require_order
from auricle.kernels.compiled import serial

HIGHEST_ORDER = 200


def contour_coefficients(outline: Outline, order: int) -> Complexes:
    """Exact for the polygon, with t = 0 at its first point."""
    require_order(order, 1, HIGHEST_ORDER, "a contour")
    return _coefficients(outline.points, order)


def harmonics(coefficients: Complexes) -> Ints:
    """The m of each coefficient."""
    return np.arange(coefficients.shape[-1]) - coefficients.shape[-1] // 2


def started_at(coefficients: Complexes, starts: Floats | float) -> Complexes:
    """The same curves, with t = 0 where it was `starts`."""
    return coefficients * np.exp(1j * np.multiply.outer(starts, harmonics(coefficients)))


def series_values(coefficients: Complexes, count: int) -> Complexes:
    """At `count` even steps of t from 0."""
    spectrum = np.zeros((*coefficients.shape[:-1], count), complex)
    np.add.at(spectrum.T, harmonics(coefficients) % count, coefficients.T)  # orders past count / 2 wrap around
    return np.fft.ifft(spectrum, norm="forward")


def contour_points(coefficients: Complexes, count: int) -> Floats:
    """(count, 2) points of one curve."""
    return series_values(coefficients, count).view(float).reshape(count, 2)


def elliptic_coefficients(coefficients: Complexes) -> Floats:
    """Kuhl and Giardina's a, b, c, d for each order from 1: x = Σ a·cos mt + b·sin mt, and y likewise with c and d."""
    order = len(coefficients) // 2
    forward, backward = coefficients[order + 1 :], coefficients[:order][::-1]
    cosines, sines = forward + backward, 1j * (forward - backward)
    return np.column_stack([cosines.real, sines.real, cosines.imag, sines.imag])


@serial
def _coefficients(points: Floats, order: int) -> Complexes:
    """Integrated twice by parts, the curve is its bends: the jumps of its unit tangent, at the corners."""
    count = len(points)
    work = np.empty((7, count))
    bend_x, bend_y, places, step_cos, step_sin, cos, sin = work[0], work[1], work[2], work[3], work[4], work[5], work[6]
    length = sum_x = sum_y = 0.0
    for point in range(count):
        dx, dy = points[point, 0] - points[point - 1, 0], points[point, 1] - points[point - 1, 1]
        edge = np.sqrt(dx * dx + dy * dy)
        sum_x += edge * (points[point, 0] - dx / 2)
        sum_y += edge * (points[point, 1] - dy / 2)
        length += edge
        places[point], cos[point], sin[point] = length, dx / edge, dy / edge  # of the edge that arrives here
    for point in range(count):
        bend_x[point - 1], bend_y[point - 1] = cos[point] - cos[point - 1], sin[point] - sin[point - 1]
    for point in range(count):
        cos[point], sin[point] = 1.0, 0.0
        angle = 2 * np.pi * (places[point] - places[0]) / length
        step_cos[point], step_sin[point] = np.cos(angle), np.sin(angle)

    found = np.empty(2 * order + 1, np.complex128)
    found[order] = complex(sum_x / length, sum_y / length)
    for m in range(1, order + 1):
        x_cos = x_sin = y_cos = y_sin = 0.0
        for point in range(count):
            c = cos[point] * step_cos[point] - sin[point] * step_sin[point]
            s = sin[point] * step_cos[point] + cos[point] * step_sin[point]
            cos[point], sin[point] = c, s
            x_cos, x_sin = x_cos + bend_x[point] * c, x_sin + bend_x[point] * s
            y_cos, y_sin = y_cos + bend_y[point] * c, y_sin + bend_y[point] * s
        factor = -length / (2 * np.pi * m) ** 2
        found[order + m] = complex(factor * (x_cos + y_sin), factor * (y_cos - x_sin))
        found[order - m] = complex(factor * (x_cos - y_sin), factor * (y_cos + x_sin))
    return found
