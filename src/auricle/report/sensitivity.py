"""Which places and which modes the sound is most sensitive to, and the page's sections on both."""

import numpy as np

from auricle.core import Floats
from auricle.model.study_results import Sensitivity
from auricle.report import labels
from auricle.report.packing import packed, quantised
from auricle.report.page import Section
from auricle.report.palette import signed_limit
from auricle.report.study_ear import StudyEar

UNIT = "dB if 1 cm² of skin rose by 1 mm"


def nearest_stored(sensitivity: Sensitivity, frequency: float, angle: float) -> tuple[int, int]:
    """The indices of the nearest frequency, and of the nearest angle around the circle."""
    turns = (sensitivity.angles - angle + 180) % 360 - 180
    return int(np.abs(sensitivity.frequencies - frequency).argmin()), int(np.abs(turns).argmin())


def ranking_section(sensitivity: Sensitivity, shares: Floats) -> Section:
    order = sensitivity.loudest_first
    ranked = {
        "modes": (order + 1).tolist(),
        "db": sensitivity.by_mode[order].tolist(),
        "shares": shares[order].tolist(),
    }
    return Section("ranking", "The loudest modes", ranked, scripts=("ranking",), data=ranked)


def places_section(sensitivity: Sensitivity, ear: StudyEar, chosen: tuple[int, int]) -> Section:
    """`chosen` indexes the frequency and the angle that are shown first."""

    def painting(values: Floats) -> dict[str, object]:
        limit = signed_limit(values)
        return {"limit": limit, "values": quantised(np.clip(ear.mixing @ values, -limit, limit), "int8")}

    return Section(
        "places",
        "Where shape matters",
        {
            "frequencies": [labels.frequency(hertz) for hertz in sensitivity.frequencies],
            "directions": [labels.direction(angle) for angle in sensitivity.angles],
            "chosen": chosen,
            "unit": UNIT,
        },
        scripts=("stage", "places"),
        data={
            "vertices": quantised(ear.light.vertices, "int16"),
            "faces": packed(ear.light.faces, "uint16"),
            "microphone": ear.microphone.tolist(),
            "paintings": [[painting(values) for values in row] for row in sensitivity.by_place],
        },
    )
