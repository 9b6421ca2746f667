"""Made-up outlines."""

import numpy as np
from scipy.spatial import KDTree

from auricle.core import Outline


def outline_through(places):
    return Outline(np.column_stack([places.real, places.imag]))


def lobed(waves, radius=1.0, count=200):
    """A circle whose log radius has a wave of this complex height for each number of lobes."""
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    heights = sum((height * np.exp(1j * lobes * angles)).real for lobes, height in waves.items())
    return outline_through(radius * np.exp(heights + 1j * angles))


def bean(count=200):
    """It has no symmetry."""
    return lobed({2: 0.3, 3: 0.12j + 0.05, 4: 0.04, 5: 0.03j}, count=count)


def population(families, members, spread, seed=0):
    """Each family's members in turn, all in one pose and starting at the same place."""
    random = np.random.default_rng(seed)
    return [
        lobed({lobes: waves.get(lobes, 0) + spread * (random.normal(size=2) @ [1, 1j]) for lobes in range(2, 7)})
        for waves in families
        for _ in range(members)
    ]


def scrambled(outline, random, scale=1.0):
    """In another place and pose, from another start, and the other way round."""
    places = np.roll(outline.points @ [1, 1j], random.integers(len(outline.points)))[::-1]
    return outline_through(places * scale * np.exp(2j * np.pi * random.random()) + random.normal(size=2) @ [9, 9j])


def gap(first, second):
    """The greatest distance from either polygon to the other."""
    shares = np.linspace(0, 1, 50)[:, None, None]
    one, other = (
        (shares * each.points + (1 - shares) * np.roll(each.points, 1, axis=0)).reshape(-1, 2)
        for each in (first, second)
    )
    return max(KDTree(one).query(second.points)[0].max(), KDTree(other).query(first.points)[0].max())
