"""How far apart two sets of spectra are: equation 19 of Zolfaghari et al., across grids and sampling rates."""

from dataclasses import dataclass

import numpy as np

from auricle.acoustics.directions import Plane, interpolation, plane_angles, plane_directions
from auricle.acoustics.hrtf import EARS, Hrtf
from auricle.acoustics.spectra import SAME, available
from auricle.core import Floats, InputError, read_only

BAND = (200.0, 16_000.0)  # Hz
SPACING = 100.0  # Hz
FLOOR = 1e-10  # of magnitudes, so that an exact zero has a level


@dataclass(frozen=True, eq=False, repr=False)
class SpectralDifference:
    """`levels` is (2, ears, angles, frequencies): both sets in dB, at `angles` in degrees around `plane`.

    As a number it is `db`; as text it also says over what, since the band moves the figure by whole decibels.
    """

    levels: Floats
    ears: tuple[str, ...]
    plane: Plane
    angles: Floats
    frequencies: Floats

    @property
    def by_direction(self) -> Floats:
        """(ears, angles): the standard deviation over frequency of the difference in dB."""
        return np.std(self.levels[0] - self.levels[1], axis=-1)

    @property
    def by_ear(self) -> dict[str, float]:
        return dict(zip(self.ears, self.by_direction.mean(axis=1).tolist(), strict=True))

    @property
    def db(self) -> float:
        """The mean over directions and ears."""
        return float(self.by_direction.mean())

    @property
    def band(self) -> tuple[float, float]:
        return float(self.frequencies[0]), float(self.frequencies[-1])

    @property
    def scope(self) -> str:
        low, high = self.band
        return (
            f"{low:.0f} to {high:.0f} Hz ({len(self.frequencies)} frequencies), "
            f"{len(self.angles)} directions in the {self.plane} plane"
        )

    def __float__(self) -> float:
        return self.db

    def __format__(self, spec: str) -> str:
        return format(self.db, spec) if spec else repr(self)

    def __repr__(self) -> str:
        return f"{self.db:.2f} dB over {self.scope}"


def spectral_difference(
    first: Hrtf, second: Hrtf, band: tuple[float, float] = BAND, plane: Plane = "median"
) -> SpectralDifference:
    """Compare the sets as they are given, which for the paper's figure is as DTFs.

    It takes the ears that both have, the part of `band` (Hz) that both hold, and every 5° of `plane` that both cover.
    """
    ears, frequencies = shared_ears(first, second), shared_frequencies(first, second, band)
    directions = covered_by_both(first, second, plane_directions(plane))
    if not len(directions):
        raise InputError(f"they cover no part of the {plane} plane in common")
    levels = read_only([_levels(each.of_ears(ears), directions, frequencies) for each in (first, second)])
    return SpectralDifference(levels, ears, plane, read_only(plane_angles(directions, plane)), read_only(frequencies))


def shared_ears(first: Hrtf, second: Hrtf) -> tuple[str, ...]:
    if not (ears := tuple(ear for ear in EARS if ear in first.ears and ear in second.ears)):
        raise InputError(f"they have no ear in common: one has the {first.ears[0]}, and the other the {second.ears[0]}")
    return ears


def shared_frequencies(first: Hrtf, second: Hrtf, band: tuple[float, float]) -> Floats:
    """Evenly spaced over as much of the band as both hold; if either is too sparse to interpolate, those it has."""
    require_band(band)
    low = max(band[0], first.frequencies[0], second.frequencies[0])
    high = min(band[1], first.max_frequency, second.max_frequency)

    def in_both(wanted: Floats) -> Floats:
        return wanted[np.all([available(each.frequencies, each.max_frequency, wanted) for each in (first, second)], 0)]

    even = np.linspace(low, high, max(1, round((high - low) / SPACING)) + 1)
    if low < high and len(in_both(even)) == len(even):
        return even
    held = in_both(np.union1d(first.frequencies, second.frequencies))
    held = held[(held >= band[0]) & (held <= band[1]) & (np.diff(held, prepend=-1) > SAME * held)]
    if len(held) < 2:
        raise InputError(f"they have fewer than two frequencies in common from {band[0]:g} to {band[1]:g} Hz")
    return held


def require_band(band: tuple[float, float]) -> None:
    if not 0 <= band[0] < band[1]:
        raise InputError(f"a band must rise from 0 Hz or more, and {band[0]:g} to {band[1]:g} Hz does not")


def covered_by_both(first: Hrtf, second: Hrtf, directions: Floats) -> Floats:
    return directions[interpolation(first.directions, directions)[1] & interpolation(second.directions, directions)[1]]


def _levels(hrtf: Hrtf, directions: Floats, frequencies: Floats) -> Floats:
    """Levels are interpolated between directions, since complex values with different delays would cancel."""
    mixing, _ = interpolation(hrtf.directions, directions)
    used = np.flatnonzero(mixing.sum(axis=0))
    magnitudes = np.abs(hrtf.subset(used).at(frequencies).values)
    return mixing[:, used].toarray() @ (20 * np.log10(np.maximum(magnitudes, FLOOR)))
