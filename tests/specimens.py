"""Made-up landmark specimens."""

import numpy as np
from scipy.stats import special_ortho_group

from auricle.core import Landmarks


def shapes(count=20, landmarks=9, dimension=3, noise=0.4, seed=0):
    random = np.random.default_rng(seed)
    mean = np.random.default_rng(7).normal(size=(landmarks, dimension)) * [12, 9, 7][:dimension]
    return mean + random.normal(0, noise, (count, landmarks, dimension))


def posed(points, seed=0, resize=True):
    random = np.random.default_rng(seed)
    dimension = points.shape[2]
    turns = np.array([special_ortho_group.rvs(dimension, random_state=random) for _ in points])
    sizes = random.uniform(0.5, 2, (len(points), 1, 1)) if resize else 1
    return points @ turns * sizes + random.normal(0, 100, (len(points), 1, dimension))


def named(points):
    return {f"s{number:02d}": Landmarks(each) for number, each in enumerate(points)}
