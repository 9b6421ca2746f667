"""Made-up tubes whose sections and bends are known, built with none of the package's own generators."""

from typing import NamedTuple

import numpy as np
from scipy.special import erf

from auricle.core import Surface

BENDS = ((6.0, 40.0), (15.0, -30.0))


class Swept(NamedTuple):
    surface: Surface
    places: np.ndarray
    centres: np.ndarray
    areas: np.ndarray

    def centre_at(self, place):
        return np.array([np.interp(place, self.places, axis) for axis in self.centres.T]).T

    def places_of(self, points):
        rows = np.linalg.norm(points[:, None] - self.centres, axis=2).argmin(axis=1)
        directions = np.gradient(self.centres, self.places, axis=0)[rows]
        return self.places[rows] + ((points - self.centres[rows]) * directions).sum(axis=1)


def tapering(places):
    return 48 * np.exp(-places / 45)


def swept(length=24.0, area=tapering, bends=BENDS, ratio=1.4, bowl=True, tip=None, around=56, step=0.4):
    """Twisting ellipses square to a line that starts along z. Its curvature is a Gaussian at each (place, degrees).

    The bowl opens backward from place 0, lopsidedly. `tip` is the height of a cap, in radii.
    """
    places = np.linspace(0, length, round(length / step) + 1)
    turn = sum((np.radians(angle) * (1 + erf((places - at) / 2.6)) / 2 for at, angle in bends), 0 * places)
    directions = np.stack([np.sin(turn), 0 * turn, np.cos(turn)], axis=1)
    centres = np.vstack([[0, 0, 0], ((directions[1:] + directions[:-1]) / 2).cumsum(axis=0) * places[1]])
    areas, angles = area(places), np.arange(around) * 2 * np.pi / around
    ellipse = np.cos(angles) / np.sqrt(ratio) + 1j * np.sin(angles) * np.sqrt(ratio)
    flat = (np.sqrt(areas / np.pi) * np.exp(0.02j * places))[:, None, None] * ellipse[:, None]
    rings = centres[:, None] + flat.real * np.cross([0, 1, 0], directions)[:, None] + flat.imag * [0, 1, 0]
    if bowl:
        out = np.linspace(1.45, 0.04, 30)[:, None, None]
        reach = (7 + 3 * np.cos(angles))[:, None] * rings[0] / np.linalg.norm(rings[0], axis=1, keepdims=True)
        rings = np.concatenate(
            [rings[0] + reach * np.sin(out) - 9 * (1 - np.cos(out) + 0.15 * out) * directions[0], rings]
        )
    if tip is not None:
        arc = np.linspace(0, np.pi / 2, 13)[1:, None, None]
        height = tip * np.sqrt(areas[-1] / np.pi) * np.sin(arc) * directions[-1]
        rings = np.concatenate([rings, centres[-1] + (rings[-1] - centres[-1]) * np.cos(arc) + height])
    return Swept(ring_mesh(rings), places, centres, areas)


def ring_mesh(rings):
    numbers = np.arange(rings[..., 0].size).reshape(rings.shape[:2])
    beside = np.roll(numbers, -1, axis=1)
    corners = [numbers[:-1], beside[:-1], beside[1:], numbers[:-1], beside[1:], numbers[1:]]
    return Surface(rings.reshape(-1, 3), np.stack(corners, axis=2).reshape(-1, 3))


def ball(radius, upto=np.pi):
    down, around = np.meshgrid(np.linspace(0, upto, 40), np.arange(60) * np.pi / 30, indexing="ij")
    return ring_mesh(radius * np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], 2))


def cloud_of(surface, count, noise=0.0, seed=0):
    random = np.random.default_rng(seed)
    faces = random.choice(len(surface.faces), count, p=surface.face_areas / surface.area)
    points = np.einsum("nk,nkd->nd", random.dirichlet([1, 1, 1], count), surface.vertices[surface.faces[faces]])
    return points + random.normal(scale=noise, size=points.shape)
