"""Head-related transfer functions, with the frequencies and directions that they belong to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.acoustics.directions import (
    as_directions,
    in_plane,
    interpolation,
    mirrored,
    plane_angles,
    solid_angle_weights,
)
from auricle.acoustics.impulse import Hrirs, impulse_responses
from auricle.acoustics.spectra import SAME, minimum_phase, resampled
from auricle.core import Complexes, Floats, InputError, Ints, read_only
from auricle.core.arguments import checked, checked_fields
from auricle.core.arrays import chosen_rows

EARS = ("left", "right")


@checked_fields
@dataclass(frozen=True, eq=False, repr=False)
class Hrtf:
    """The pressure at each blocked ear canal, over the free-field pressure at the head's centre.

    `values` is (ears, directions, frequencies), for the time factor exp(+iωt) and with no delay added.
    `frequencies` rise, in Hz. `directions` is (n, 3): azimuth and elevation in degrees, and distance in metres.
    `ears` holds "left", "right" or both; `receivers` is their (ears, 3) positions in metres, x front, y left, z up.
    `record` is lines of text on how the values were found. Values above `max_frequency`, the highest frequency that
    was solved, mean nothing; left at infinity, it becomes the last frequency.
    """

    values: Complexes
    frequencies: Floats
    directions: Floats
    ears: tuple[str, ...]
    receivers: Floats
    record: tuple[str, ...] = ()
    max_frequency: float = np.inf

    def __post_init__(self) -> None:
        values, frequencies = read_only(self.values, np.complex128), read_only(self.frequencies)
        directions, receivers, ears = as_directions(self.directions), read_only(self.receivers), tuple(self.ears)
        if not ears or len(set(ears)) < len(ears) or not set(ears) <= set(EARS):
            raise InputError(f"the ears must be 'left', 'right' or both, not {self.ears!r}")
        if frequencies.ndim != 1 or not frequencies.size or not np.isfinite(frequencies).all():
            raise InputError("the frequencies must be a list of finite numbers")
        if frequencies[0] < 0 or (np.diff(frequencies) <= 0).any():
            raise InputError("the frequencies must rise, from 0 Hz or more")
        if values.shape != (shape := (len(ears), len(directions), len(frequencies))):
            raise InputError(f"the values must be (ears, directions, frequencies), here {shape}, not {values.shape}")
        if not np.isfinite(values).all():
            raise InputError("some values are not finite (NaN or infinity)")
        if receivers.shape != (len(ears), 3) or not np.isfinite(receivers).all():
            raise InputError("each ear needs one finite position")
        if not self.max_frequency >= frequencies[0]:
            raise InputError(f"the highest solved frequency, {self.max_frequency:g} Hz, is below every frequency")
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "frequencies", frequencies)
        object.__setattr__(self, "directions", directions)
        object.__setattr__(self, "ears", ears)
        object.__setattr__(self, "receivers", receivers)
        object.__setattr__(self, "record", tuple(self.record))
        object.__setattr__(self, "max_frequency", float(min(self.max_frequency, frequencies[-1])))

    def __repr__(self) -> str:
        band = f"{len(self.frequencies)} frequencies to {self.max_frequency:g} Hz"
        return f"Hrtf({' and '.join(self.ears)}, {len(self.directions)} directions, {band})"

    @checked
    def hrirs(self, sampling_rate: float) -> Hrirs:
        """Causal impulse responses. The frequencies must be evenly spaced, from 0 or from their spacing."""
        reach = float(np.linalg.norm(self.receivers, axis=1).max())
        return impulse_responses(self.values, self.frequencies, self.max_frequency, sampling_rate, reach)

    @checked
    def at(self, frequencies: ArrayLike) -> Hrtf:
        """At other, rising frequencies. Those that are not held are interpolated, if held ones are close."""
        wanted = np.atleast_1d(np.asarray(frequencies, dtype=float))
        values = resampled(self.values, self.frequencies, self.max_frequency, wanted)
        return replace(self, values=values, frequencies=wanted, max_frequency=np.inf)

    @checked
    def dtf(self, over: Floats | None = None) -> Hrtf:
        """Directional transfer functions: each ear over its root mean square by solid angle, with minimum phase.

        The mean is taken over all directions, or over those in `over`, which this set must cover.
        """
        if over is None:
            weights = solid_angle_weights(self.directions)
        else:
            over = as_directions(over)
            mixing, covered = interpolation(self.directions, over)
            if not covered.all():
                raise InputError(f"{np.sum(~covered)} of the directions to average over are not covered")
            weights = solid_angle_weights(over) @ mixing
        solved = self.frequencies <= self.max_frequency * (1 + SAME)
        level = np.sqrt(weights @ np.abs(self.values[..., solved]) ** 2)
        if not level.any(axis=1).all():
            raise InputError("an ear is silent in every direction")
        return replace(self, values=self.values / minimum_phase(level, self.frequencies)[:, None])

    def median_plane(self) -> Hrtf:
        """The directions held in the median plane, from below over the back and the top to the front."""
        chosen = np.flatnonzero(in_plane(self.directions, "median"))
        if not chosen.size:
            raise InputError("none of its directions lies in the median plane")
        return self.subset(chosen[np.argsort(plane_angles(self.directions[chosen], "median"), kind="stable")])

    @checked
    def subset(self, kept_directions: NDArray[np.bool_] | Ints) -> Hrtf:
        kept = chosen_rows(np.arange(len(self.directions)), kept_directions)
        return replace(self, values=self.values[:, kept], directions=self.directions[kept])

    @checked
    def of_ears(self, ears: Sequence[str]) -> Hrtf:
        """These ears, in this order."""
        if missing := [ear for ear in ears if ear not in self.ears]:
            raise InputError(f"it has no {missing[0]} ear")
        chosen = [self.ears.index(ear) for ear in ears]
        return replace(self, values=self.values[chosen], ears=tuple(ears), receivers=self.receivers[chosen])

    def mirrored(self) -> Hrtf:
        """That of the head's mirror image."""
        ears = tuple(EARS[1 - EARS.index(ear)] for ear in self.ears)
        return replace(self, directions=mirrored(self.directions), ears=ears, receivers=self.receivers * (1, -1, 1))


def both_ears(left: Hrtf, right: Hrtf, record: Sequence[str]) -> Hrtf:
    """From two single ears at the same directions and frequencies."""
    values, receivers = np.vstack([left.values, right.values]), np.vstack([left.receivers, right.receivers])
    return replace(left, values=values, ears=EARS, receivers=receivers, record=tuple(record))
