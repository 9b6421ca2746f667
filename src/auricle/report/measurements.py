"""The section on the canals' measurements."""

from collections.abc import Sequence

import numpy as np

from auricle.impressions.summary import PERCENTILES, Measure, Profile
from auricle.report.page import Section

LABELS = {
    "length": "Scanned length, mm",
    "first_bend_position": "First bend’s position, mm",
    "first_bend_angle": "First bend’s angle, °",
    "second_bend_position": "Second bend’s position, mm",
    "second_bend_angle": "Second bend’s angle, °",
}
PROFILES = {"areas": ("Area", "mm²"), "major": ("Major axis", "mm"), "minor": ("Minor axis", "mm")}
LEAST_REACHING = 0.05  # of the canals: beyond that, the percentiles describe a few deep impressions


def measurements_section(measures: Sequence[Measure], profile: Profile | None) -> Section:
    rows = [(LABELS.get(each.name, each.name.replace("_", " ").capitalize()), each) for each in measures]
    values: dict[str, object] = {"rows": rows, "percentiles": PERCENTILES, "profiles": []}
    if profile is None or not profile.counts.any():
        return Section("measurements", "Canals", values)
    fewest = int(np.ceil(LEAST_REACHING * profile.counts.max()))
    kept = (profile.counts >= fewest) & np.isfinite([getattr(profile, name) for name in PROFILES]).all(axis=(0, 1))
    data = {
        "positions": profile.positions[kept].tolist(),
        "counts": profile.counts[kept].tolist(),
        "percentiles": PERCENTILES,
        "profiles": [
            {"title": f"{label}, {unit}", "rows": getattr(profile, name)[:, kept].astype(float).round(2).tolist()}
            for name, (label, unit) in PROFILES.items()
        ],
    }
    values |= {"profiles": [label for label, _ in PROFILES.values()], "fewest": fewest}
    return Section("measurements", "Canals", values, scripts=("measurements",), data=data)
