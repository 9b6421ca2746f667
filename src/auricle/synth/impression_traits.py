"""The numbers that set one made-up impression apart from another, and the families planted among them."""

from collections.abc import Mapping

import numpy as np
from scipy.linalg import helmert

from auricle.core import Floats

# Each trait's mean, and its standard deviation within a family. Angles are in degrees and lengths in mm.
# Around the canal, 0° is the front and 90° is up. A name that starts with "log" is that of a factor's logarithm.
TRAITS = {
    "entry_forward": (25.0, 6.0),
    "entry_upward": (3.0, 6.0),
    "first_bend_position": (4.5, 0.7),
    "log_first_bend_angle": (float(np.log(45)), 0.16),
    "first_bend_towards": (150.0, 10.0),
    "bend_spacing": (8.0, 0.9),
    "log_second_bend_angle": (float(np.log(36)), 0.18),
    "second_bend_towards": (-10.0, 14.0),
    "log_ovality": (0.0, 0.1),
    "oval_lean": (0.0, 10.0),
    "log_concha_size": (0.0, 0.05),
    "log_concha_width": (0.0, 0.06),
    "log_concha_depth": (0.0, 0.08),
    "log_concha_height": (0.0, 0.05),
    "concha_lean": (0.0, 0.06),
    "concha_flare": (0.0, 0.07),
}
LARGEST_SCORE = 2.5  # in standard deviations; rarer combinations fold the wall

# Families are the corners of a regular simplex along these contrasts, in the traits' own units.
# None touches the canal's areas, which so keep their statistics, and none is a plain change of size.
_CONTRASTS: tuple[Mapping[str, float], ...] = (
    {"log_concha_width": 0.26, "log_concha_height": -0.17, "log_first_bend_angle": 0.2, "entry_forward": 4.0},
    {"entry_upward": 17.0, "concha_lean": 0.3, "log_second_bend_angle": -0.2},
    {"entry_forward": -21.0, "concha_flare": 0.33, "log_ovality": 0.15},
    {"log_concha_depth": 0.4, "first_bend_towards": -50.0, "concha_lean": -0.3},
)
MOST_FAMILIES = len(_CONTRASTS) + 1


def typical_traits() -> dict[str, float]:
    return {name: mean for name, (mean, _) in TRAITS.items()}


def draw_traits(family: int, families: int, random: np.random.Generator) -> dict[str, float]:
    """The traits of one member of a family. Over all families they average to the typical ones."""
    traits = {name: mean + spread * float(scores(random)) for name, (mean, spread) in TRAITS.items()}
    for contrast, weight in zip(_CONTRASTS, helmert(families)[:, family], strict=False):
        for name, step in contrast.items():
            traits[name] += step * float(weight)
    return traits


def scores(random: np.random.Generator, shape: tuple[int, ...] = ()) -> Floats:
    return np.clip(random.normal(size=shape), -LARGEST_SCORE, LARGEST_SCORE)
