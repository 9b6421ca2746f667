"""A point's place on a tube: the angle u around the centreline, and the share v of the length along it."""

from typing import NamedTuple

import numpy as np

from auricle.core import Floats, InputError, Ints
from auricle.kernels.spread import nearest
from auricle.mesh.centreline import Tube
from auricle.mesh.centreline_smoothing import smoothed

STATIONS_PER_RADIUS, FEWEST_STATIONS, MOST_STATIONS = 16, 33, 400
WALL_BAND = 0.4  # radii from a section's ellipse
MOST_POINTS = 60_000


class Chart(NamedTuple):
    """Even stations along a centreline, with `axes` (k, 3, 3): towards u = 0, towards u = 90°, and along.

    `forms` (k, 2, 2) are the sections' ellipses xᵀFx = 1 in the first two axes.
    """

    centres: Floats
    axes: Floats
    forms: Floats
    length: float

    def on_wall(self, wall: Floats) -> tuple[Floats, Floats, Floats]:
        """Those of (3, n) points that are on the wall, as (m, 3), with their u and v."""
        reach = (1 + WALL_BAND) / np.sqrt(np.linalg.eigvalsh(self.forms).min())
        middle = self.centres.mean(axis=0)
        centres = self.centres - middle
        points = wall.T[(abs(wall.T - middle) < abs(centres).max(axis=0) + reach).all(axis=1)]
        points = points[:: len(points) // MOST_POINTS + 1]
        rows = nearest(points, self.centres)
        local = (self.axes[rows] @ (points - self.centres[rows])[:, :, None])[:, :, 0]
        v = rows / (len(centres) - 1) + local[:, 2] / self.length
        kept = (v >= 0) & (v <= 1) & (abs(self._radii(local[:, :2], rows) - 1) < WALL_BAND)
        return points[kept], np.arctan2(local[kept, 1], local[kept, 0]), v[kept]

    def ellipses(self, u: Floats, v: Floats) -> Floats:
        """(n, 3) points on the sections' ellipses."""
        rows = np.round(v * (len(self.centres) - 1)).astype(int)
        flat = np.column_stack([np.cos(u), np.sin(u)])
        flat /= self._radii(flat, rows)[:, None]
        local = np.column_stack([flat, (v - rows / (len(self.centres) - 1)) * self.length])
        return self.centres[rows] + (local[:, None] @ self.axes[rows])[:, 0]

    def _radii(self, flat: Floats, rows: Ints) -> Floats:
        return np.sqrt(np.einsum("ni,nij,nj->n", flat, self.forms[rows], flat))


def tube_chart(tube: Tube, across: Floats) -> Chart:
    """u = 0 is towards `across` halfway along, and is carried both ways without twist."""
    count = int(np.clip(STATIONS_PER_RADIUS * tube.length / tube.radius, FEWEST_STATIONS, MOST_STATIONS)) | 1
    places = np.linspace(0, tube.length, count)
    centres, directions = tube.line(places)
    half = count // 2
    if np.linalg.norm(np.cross(across, directions[half])) < 0.2 * np.linalg.norm(across):
        raise InputError("its tube lies across the others, so it is not aligned with them")
    first = np.vstack([_carried(across, directions[half::-1])[:0:-1], _carried(across, directions[half:])])
    axes = np.stack([first, np.cross(directions, first), directions], axis=1)
    duals = tube.frames[:, 1:3] / tube.semi_axes[:, :, None] ** 2
    forms = smoothed(tube.places, (duals.mT @ duals).reshape(-1, 9), places, 0.15 * tube.radius, 0)[0]
    return Chart(centres, axes, axes[:, :2] @ forms.reshape(-1, 3, 3) @ axes[:, :2].mT, tube.length)


def _carried(vector: Floats, directions: Floats) -> Floats:
    carried = np.empty_like(directions)
    for row, direction in enumerate(directions):
        carried[row] = vector = vector - (vector @ direction) * direction
    return carried / np.linalg.norm(carried, axis=1, keepdims=True)
