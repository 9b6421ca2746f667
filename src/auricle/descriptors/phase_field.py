"""From a grey field, such as an average of solids, to a real shape, by the Modica-Mortola functional.

With u₀ the field and lengths in grid cells, the energy of u is ∫ ε·|∇u|² + u²(1 − u)²/ε + λ·(u − u₀)². The first two
terms are a third of the boundary's length or area. Grids should have about seven cells to the field's shortest wave.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.fft import dctn, idctn
from scipy.ndimage import gaussian_filter

from auricle.core import Floats, InputError, Outline, Surface

WIDTH = 0.5  # ε: a thinner boundary would stick to the grid
FIDELITY = 1.0  # λ: a faint speck goes if it is under about two cells in radius
SETTLED = 2e-3  # the largest change in a step
MOST_STEPS = 100
LEAST_SHARE = 0.5  # of the field's integral, which the shape must hold
LEEWAY = 0.35  # lets the boundary lie a cell from the binary field's
CLEARANCE = 1e-3  # a node on the boundary itself would give faces with no area


def energy(phase: Floats, field: Floats) -> float:
    slopes = sum(np.square(np.diff(phase, axis=axis)).sum() for axis in range(phase.ndim))
    wells, misfit = np.square(phase * (1 - phase)).sum(), np.square(phase - field.clip(0, 1)).sum()
    return float(WIDTH * slopes + wells / WIDTH + FIDELITY * misfit)


def descent(field: Floats) -> Iterator[Floats]:
    """Phase fields from the field itself on, each of lower `energy`, until they settle.

    A step replaces the wells by parabolas that lie above them, and finds the exact minimum by a cosine transform.
    So no step raises the energy, and there is no step size to choose.
    """
    phase = target = field.clip(0, 1)
    waves = np.ix_(*(2 - 2 * np.cos(np.pi * np.arange(count) / count) for count in field.shape))
    divisor = np.asarray(WIDTH * sum(waves) + 1 / WIDTH + FIDELITY, dtype=phase.dtype)
    yield phase
    for _ in range(MOST_STEPS):
        pull = phase * phase * (3 - 2 * phase) / WIDTH + FIDELITY * target
        before, phase = phase, idctn(dctn(pull) / divisor)
        yield phase
        if np.abs(phase - before).max() < SETTLED:
            return


def sharpened(field: Floats) -> Floats:
    """A 2D or 3D field, about 1 inside a shape and 0 outside, as zeros and ones."""
    for phase in descent(field.astype(np.float32)):
        inside = phase > 0.5
    return inside.astype(float)


def boundary_level(field: Floats) -> float:
    """A half, or less for a field so faint that little would be left: one of thin shapes that hardly overlap."""
    least = max(int(LEAST_SHARE * field.sum()), 1)
    if np.count_nonzero(field > 0.5) >= least:
        return 0.5
    level = float(np.partition(field, -min(least, field.size), axis=None)[-min(least, field.size)])
    if not level > 0 or field.sum() < 1:
        raise InputError("these coefficients describe an empty shape; stay nearer the mean")
    return min(level * (1 - CLEARANCE), 0.5)


def outline_of(field: Floats, corner: ArrayLike, spacing: ArrayLike) -> Outline:
    """The outline of the largest piece of a grey (nx, ny) field, which is sharpened here.

    Node (i, j) lies at `corner + spacing * (i, j)`.
    """
    from contourpy import contour_generator

    loops = [np.asarray(loop) for loop in contour_generator(z=_settled(field).T).lines(0.5)]
    largest = max(loops, key=lambda loop: abs(loop[:-1, 0] @ loop[1:, 1] - loop[1:, 0] @ loop[:-1, 1]))
    return Outline(np.asarray(corner) + np.asarray(spacing) * (largest - 1))


def surface_of(field: Floats, corner: Floats, spacing: float | Floats) -> Surface:
    """The watertight skin of a grey (nx, ny, nz) field, which is sharpened here."""
    from auricle.mesh.level_set import level_surface  # libigl is slow to load, and outlines do without it

    return level_surface(_settled(field), corner - spacing, spacing, 0.5)


def _settled(field: Floats) -> Floats:
    """Values that pass a half on the shape's boundary, with one more layer of nodes all round, outside it.

    The binary field says what is inside. Within a cell of its boundary the grey field decides, since the binary one
    has steps, and the functional shrinks all that is convex.
    """
    field = field * (0.5 / boundary_level(field))
    guide = gaussian_filter(sharpened(field), 1.0)
    values = field.clip(guide - LEEWAY, guide + LEEWAY)
    if values.max() <= 0.5:  # the whole shape is no more than a speck
        values = field
    values = np.where(values > 0.5, np.maximum(values, 0.5 + CLEARANCE), np.minimum(values, 0.5 - CLEARANCE))
    return np.pad(values, 1)
