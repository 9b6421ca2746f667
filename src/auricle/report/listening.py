"""The section where one slider moves the ear and its DTF, and a noise can be heard through it."""

import numpy as np

from auricle.core import Floats
from auricle.model.study_results import ModeSounds, StudyResults
from auricle.report.currents import MeanShape
from auricle.report.hrtf_figures import level_limits
from auricle.report.labels import NAMED_ANGLES
from auricle.report.packing import quantised
from auricle.report.page import Section
from auricle.report.palette import signed_limit
from auricle.report.study_ear import StudyEar

OVERHEAD = np.arange(90, -91, -10)  # degrees: front, up, back
LOST_ENERGY = 1e-5  # the most that any response loses at each end


def listening_section(results: StudyResults, ear: StudyEar) -> Section:
    sounds, weights = results.sounds, results.sounds.weights.tolist()
    mean_levels = sounds.levels[0, weights.index(0)]
    changes = sounds.levels - mean_levels  # small, so that a byte holds each finely
    path, responses = _overhead(sounds)
    modes = [
        {
            "shapes": [quantised(ear.mixing @ shapes[sd].vertices, "int16") for sd in weights],
            "changes": [quantised(change, "int8") for change in changes[row]],
            "responses": [quantised(response, "int16") for response in responses[row]],
        }
        for row, shapes in enumerate(ear.shapes)
    ]
    return Section(
        "listening",
        "Shape and sound",
        {"modes": results.modes.tolist(), "shares": results.shares, "weights": weights},
        scripts=("currents", "stage", "flyover", "listening"),
        data={
            **MeanShape(ear.light, results.feature_size).for_page(),
            "weights": weights,
            "modes": modes,
            "angles": sounds.angles.tolist(),
            "namedAngles": list(NAMED_ANGLES.items()),
            "kilohertz": (sounds.frequencies / 1e3).tolist(),
            "meanLevels": quantised(mean_levels, "int16"),
            "levelLimits": level_limits(sounds.levels),
            "changeLimit": signed_limit(changes[:, sounds.weights != 0]),
            "path": path.tolist(),
            "samplingRate": sounds.sampling_rate,
        },
    )


def _overhead(sounds: ModeSounds) -> tuple[Floats, Floats]:
    """The angles from front to back, and their responses without silent ends.

    One factor scales them all, so that the loudest passes white noise at its own level.
    """
    chosen = list(dict.fromkeys(np.abs(sounds.angles - OVERHEAD[:, None]).argmin(axis=1)))
    responses = sounds.responses[:, :, chosen]
    energy = np.cumsum(responses.reshape(-1, responses.shape[-1]) ** 2, axis=1)
    total = energy[:, -1:]
    first = (energy > LOST_ENERGY * total).any(axis=0).argmax()
    last = (energy >= (1 - LOST_ENERGY) * total).all(axis=0).argmax()
    return sounds.angles[chosen], responses[..., first : last + 1] / np.sqrt(total.max())
