"""Signs that a list of points is not one closed outline, in order."""

import numpy as np

from auricle.core import Outline

SCAN_LINES = 128


def tangled_share(outline: Outline) -> float:
    """The share of the enclosed area that the outline goes round backwards or more than once: 0 if it never crosses."""
    (x, y), (next_x, next_y) = outline.points.T, np.roll(outline.points, -1, axis=0).T
    heights = np.linspace(y.min(), y.max(), SCAN_LINES + 2)[1:-1]
    lines, edges = np.nonzero((y <= heights[:, None]) != (next_y <= heights[:, None]))
    rises = (next_y - y)[edges]
    places = x[edges] + (next_x - x)[edges] * (heights[lines] - y[edges]) / rises
    order = np.lexsort((places, lines))
    windings, widths = -np.sign(rises[order]).cumsum()[:-1], np.diff(places[order])  # 0 again at each line's end
    return float(widths[(windings < 0) | (windings > 1)].sum() / max(widths[windings != 0].sum(), 1e-300))


def gap_share(outline: Outline) -> float:
    """The share of the length that lies in one edge far longer than any other, as where an open curve was closed."""
    lengths = np.sort(np.linalg.norm(outline.points - np.roll(outline.points, 1, axis=0), axis=1))
    return float(lengths[-1] / lengths.sum()) if lengths[-1] > 5 * lengths[-2] else 0.0
