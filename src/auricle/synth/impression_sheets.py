"""Sheets: (rows, columns, 3) grids of points whose rows are closed loops. They are cut, capped and meshed here."""

import numpy as np

from auricle.core import Floats, Surface

_CAP_ROWS = 10


def between(sheet: Floats, first: Floats, last: Floats) -> Floats:
    """The part between two fractional rows, which may differ from column to column."""
    rows = np.linspace(first, last, len(sheet))
    return _points_at(sheet, rows, np.broadcast_to(np.arange(sheet.shape[1], dtype=float), rows.shape))


def last_rows_below(heights: Floats, level: float) -> Floats:
    """For each column of a sheet's heights, the fractional row where it last rises through a level, or its end."""
    row = len(heights) - 2 - (heights[-2::-1] < level).argmax(axis=0)
    below, above = np.take_along_axis(heights, np.stack([row, row + 1]), axis=0)
    return row + np.clip((level - below) / np.maximum(above - below, 1e-9), 0, 1)


def takes_cap(sheet: Floats) -> bool:
    """Whether all of the last row is in sight of its centre. If not, a cap would overlap itself."""
    fan = _fan(sheet[-1])[1]
    return bool((fan @ fan.sum(axis=0) > 0).all())


def capped(sheet: Floats, bulge: float) -> Floats:
    """Closed beyond its last row by a dome `bulge` high, or with 0 by a flat lid."""
    rim = sheet[-1]
    centre, fan = _fan(rim)
    normal = fan.sum(axis=0)
    normal *= np.sign(normal @ (rim - sheet[-2]).sum(axis=0)) / np.linalg.norm(normal)
    radii = np.cos(np.linspace(0, np.pi / 2, _CAP_ROWS + 1))[1:, None, None]
    return np.concatenate([sheet, centre + radii * (rim - centre) + bulge * np.sqrt(1 - radii**2) * normal])


def meshed(sheet: Floats, faces: float, random: np.random.Generator) -> Surface:
    """About so many triangles, on rings of scattered vertices that owe nothing to the sheet's own rows and columns.

    A first or last row that is one point closes the mesh there.
    """
    perimeters = np.linalg.norm(np.roll(sheet, 1, axis=1) - sheet, axis=2).sum(axis=1)
    distances = np.r_[0, np.linalg.norm(np.diff(sheet, axis=0), axis=2).mean(axis=1).cumsum()]
    edge = np.sqrt(2 * np.trapezoid(perimeters, distances) / faces)
    stations, step = np.linspace(0, distances[-1], round(distances[-1] / edge) + 1, retstep=True)
    lengths = np.interp(stations, distances, perimeters)
    counts = np.where(lengths < 1e-9, 1, np.maximum(np.round(lengths / edge), 4)).astype(int)

    ring = np.repeat(np.arange(len(counts)), counts)
    starts = np.cumsum(counts) - counts
    vertex = np.arange(len(ring))
    place = vertex - starts[ring]
    # The middle of the edge from each vertex to the next, in turns around the ring.
    middles = (place + random.random(len(counts))[ring]) / counts[ring]
    turns = middles + (random.uniform(-0.2, 0.2, len(ring)) - 0.5) / counts[ring]
    inner = (ring > 0) & (ring < ring[-1])
    along = stations[ring] + inner * step * random.uniform(-0.15, 0.15, len(ring))
    vertices = _points_at(sheet, np.interp(along, distances, np.arange(len(sheet))), turns * sheet.shape[1])

    # Each edge makes a triangle with the vertex that faces it on either neighbouring ring.
    following = starts[ring] + (place + 1) % counts[ring]
    triangles = []
    for shift, (start, end) in ((-1, (vertex, following)), (1, (following, vertex))):
        kept = (counts[ring] > 1) & (ring + shift >= 0) & (ring + shift <= ring[-1])
        other = ring[kept] + shift
        passed = np.searchsorted(ring + middles, other + middles[kept]) - starts[other]
        triangles.append(np.stack([start[kept], end[kept], starts[other] + passed % counts[other]], axis=1))
    return Surface(vertices, np.concatenate(triangles))


def _fan(rim: Floats) -> tuple[Floats, Floats]:
    """A loop's centre, and the area vectors of the triangles from there to its edges."""
    edges = np.roll(rim, -1, axis=0) - rim
    centre = np.average(rim + edges / 2, axis=0, weights=np.linalg.norm(edges, axis=1))
    return centre, np.cross(rim - centre, edges) / 2


def _points_at(sheet: Floats, rows: Floats, columns: Floats) -> Floats:
    width, points = sheet.shape[1], sheet.reshape(-1, 3)
    row, column = np.minimum(rows.astype(int), len(sheet) - 2), np.floor(columns).astype(int)
    down, across = (rows - row)[..., None], (columns - column)[..., None]
    left, right = (
        points.take(index, axis=0) * (1 - down) + points.take(index + width, axis=0) * down
        for index in (row * width + column % width, row * width + (column + 1) % width)
    )
    return left + across * (right - left)
