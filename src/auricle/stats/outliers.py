"""Which shapes lie too far from the rest."""

import numpy as np
from scipy.spatial.distance import cdist

from auricle.core import Floats

ROBUST_SDS = 3.5
SD_PER_MAD = 1.4826
LEAST_RATIO = 1.5  # a few shapes can lie at nearly one distance by chance, which would make any other an outlier


def outlier_limit(distances: Floats) -> float:
    """The distance from the mean beyond which a shape is an outlier. Medians keep outliers from raising it."""
    logarithms = np.log(np.maximum(distances, np.finfo(float).tiny))
    middle = np.median(logarithms)
    spread = SD_PER_MAD * np.median(np.abs(logarithms - middle))
    return float(np.exp(middle + max(ROBUST_SDS * spread, np.log(LEAST_RATIO))))


def to_company(rows: Floats, members: int) -> Floats:
    """How far each row must reach to gather a group of so many, itself included. It is large for a lone one."""
    return np.partition(cdist(rows, rows), members - 1, axis=1)[:, members - 1]
