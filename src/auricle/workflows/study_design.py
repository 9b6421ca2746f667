"""What the options of `study` ask for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from auricle.core import InputError
from auricle.lddmm.space import Morph
from auricle.model.shape_model import ShapeModel
from auricle.report import gallery
from auricle.workflows.band import SOLVABLE, Band, within
from auricle.workflows.loudness import sampled_frequencies

MEAN, MEAN_AGAIN = "mean", "mean_remeshed"
WEIGHTS = (-2.0, -1.0, 1.0, 2.0)
MOST_SD = 10
LOWEST_TOP = 1000  # Hz; a spectral difference needs a band
PAINTED = (8000.0, 90.0)  # about the first notch, from the front


@dataclass(frozen=True)
class Design:
    """`weights` rise and leave out 0, which is always simulated. `modes` is empty until the default is known."""

    modes: tuple[int, ...]
    weights: tuple[float, ...]
    band: Band
    paint: tuple[float, float]

    @classmethod
    def of(
        cls,
        modes: Sequence[float] | None,
        sd: Sequence[float],
        max_frequency: float,
        paint: tuple[float, float] | None,
    ) -> Design:
        """Checks all that can be checked without the model."""
        band = Band.of(None, within((LOWEST_TOP, SOLVABLE[1]), "--max-frequency", max_frequency), None)
        if modes is not None and not (len(modes) and all(mode >= 1 and mode % 1 == 0 for mode in modes)):
            raise InputError("--modes must be whole numbers from 1")
        if not all(abs(each) <= MOST_SD for each in sd) or not (weights := {float(f"{each:g}") for each in sd} - {0}):
            raise InputError(f"--sd must be from -{MOST_SD} to {MOST_SD}, and not only 0")
        sampled = sampled_frequencies(max_frequency)
        frequency, angle = paint or (sampled[abs(sampled - PAINTED[0]).argmin()], PAINTED[1])
        if not abs(angle) <= 180:
            raise InputError(f"the angle of --paint must be from -180 to 180 degrees, not {angle:g}")
        paint = within((SOLVABLE[0], max_frequency), "--paint", frequency), 180.0 if angle == -180 else float(angle)
        return cls(tuple(dict.fromkeys(map(int, () if modes is None else modes))), tuple(sorted(weights)), band, paint)

    def within(self, model: ShapeModel[Morph]) -> Design:
        return replace(self, modes=self.modes or (1, 2)[: model.mode_count])

    @property
    def shown(self) -> list[float]:
        return sorted({*map(float, gallery.WEIGHTS), *self.weights})

    def morphs(self, model: ShapeModel[Morph]) -> dict[str, Morph]:
        """The shapes to simulate, by name. The mean comes first, and again last for the noise floor."""
        moved = {shape_name(mode, sd): model.mode(mode, sd) for mode in self.modes for sd in self.weights}
        return {MEAN: model.shape(), **moved, MEAN_AGAIN: model.shape()}


def shape_name(mode: int, sd: float) -> str:
    return f"mode{mode}_sd{sd:+g}" if sd else MEAN
