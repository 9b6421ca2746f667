"""The frequencies that the options of `hrtf` ask for."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from auricle.core import Floats, InputError

MAX_FREQUENCY, SAMPLING_RATE = 20_000.0, 48_000.0
PAPER_FREQUENCY = 16_000.0  # a pinna gives few cues above it
SPACING = 100.0  # Hz, for responses of 10 ms; a torso's echoes and a pinna's ringing end within about 5
SOLVABLE = (20, 24_000)
SWEEPABLE = (2 * SPACING, SOLVABLE[1])
SAMPLING_RATES = (8_000, 384_000)


@dataclass(frozen=True, eq=False)
class Band:
    """Rising positive frequencies, and the one that the mesh must serve. Only a sweep has a sampling rate."""

    frequencies: Floats
    mesh_frequency: float
    sampling_rate: float | None

    @property
    def swept(self) -> bool:
        return self.sampling_rate is not None

    @classmethod
    def of(cls, frequencies: ArrayLike | None, max_frequency: float | None, sampling_rate: float | None) -> Band:
        if frequencies is None:
            rate = within(SAMPLING_RATES, "--sampling-rate", SAMPLING_RATE if sampling_rate is None else sampling_rate)
            top = within(SWEEPABLE, "--max-frequency", MAX_FREQUENCY if max_frequency is None else max_frequency)
            top = min(top, rate / 2)
            return cls(np.linspace(0, top, math.ceil(top / SPACING) + 1)[1:], top, rate)
        if sampling_rate is not None:
            raise InputError("--frequencies gives transfer functions, which have no --sampling-rate")
        listed = np.unique([within(SOLVABLE, "--frequencies", each) for each in np.ravel(frequencies).tolist()])
        if not len(listed):
            raise InputError("--frequencies is empty")
        top = listed[-1] if max_frequency is None else max_frequency
        return cls(listed, within((listed[-1], SOLVABLE[1]), "--max-frequency", top), None)


def within(limits: tuple[float, float], option: str, value: float) -> float:
    if not limits[0] <= value <= limits[1]:
        raise InputError(f"{option} must be from {limits[0]:g} to {limits[1]:g} Hz, not {value:g}")
    return float(value)


def require_positive(name: str, value: float) -> None:
    if not 0 < value < math.inf:
        raise InputError(f"the {name} must be a positive number, not {value}")
