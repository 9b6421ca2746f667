"""What a study found, as it is saved for the figures and the report. Ears are in mm, in the head's frame."""

from dataclasses import dataclass

import numpy as np

from auricle.core import Floats, Ints, Surface

STUDY_FILE = "study.npz"
SHAPES_FILE, SOUNDS_FILE, SENSITIVITY_FILE = "figure3.png", "figure4.png", "sensitivity.png"


@dataclass(frozen=True, eq=False)
class ModeEars:
    """`vertices` is (modes, weights, n, 3): the `mean` ear moved along each mode. `weights` rise, and hold 0.

    A shape that is only drawn, and too violent to follow, is NaN.
    """

    mean: Surface
    weights: Floats
    vertices: Floats


@dataclass(frozen=True, eq=False)
class ModeSounds:
    """The median plane of each simulated shape. `weights` rise, hold 0, and are among those of the shapes.

    `levels` is (modes, weights, angles, frequencies), the DTFs in dB; 0° is up and 90° the front. `responses` is
    (modes, weights, angles, taps), the same as impulse responses. `differences` is (modes, weights), the paper's
    table 1 in dB, and `noise_floor` is that figure between two meshes of the mean shape.
    """

    weights: Floats
    angles: Floats
    frequencies: Floats
    levels: Floats
    responses: Floats
    sampling_rate: float
    differences: Floats
    noise_floor: float


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """How the DTF answers to small motions of the mean ear, at median-plane `angles` and at `frequencies`.

    `by_mode` has the spectral difference in dB that one standard deviation of each of the model's modes is predicted
    to make. `by_place` is (frequencies, angles, n): at each vertex of the mean ear, the change of level in dB if
    a square centimetre of skin there rose by 1 mm.
    """

    frequencies: Floats
    angles: Floats
    by_mode: Floats
    by_place: Floats

    @property
    def loudest_first(self) -> Ints:
        return np.argsort(-self.by_mode, kind="stable")


@dataclass(frozen=True, eq=False)
class StudyResults:
    """`modes` count from 1, and `shares` has the share of variance of every mode of the model.

    `feature_size` is the model's kernel width, `microphone` lies on the mean ear, and `facts` are sentences on
    the head and the simulation. There is no `sensitivity` if its solves failed.
    """

    modes: Ints
    shares: Floats
    feature_size: float
    microphone: Floats
    shapes: ModeEars
    sounds: ModeSounds
    sensitivity: Sensitivity | None
    facts: tuple[str, ...]
