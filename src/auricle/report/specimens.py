"""Single specimens against the mean: all superimposed, and the worst one by one."""

from collections.abc import Mapping, Sequence

import numpy as np

from auricle.core import Floats
from auricle.report.page import Section
from auricle.report.saved import SavedScan
from auricle.report.sketches import Sketcher

MOST_POINTS = 40_000  # more would turn slowly, and show no more
MOST_ROWS = 200
FEWEST_PICTURES, MOST_PICTURES = 4, 24
ASTRAY = 4  # times a landmark's median distance from the mean
MOST_MARKED = 6


def superimposed_section(scans: Sequence[SavedScan], aligned: Mapping[str, Floats], sketcher: Sketcher) -> Section:
    """`scans` are worst first. Of too many, the suspect ones take up to half the room, and the rest are sampled."""
    fitted = [scan for scan in scans if scan.id in aligned]
    room = max(MOST_POINTS // len(sketcher.mean.points), 2)
    suspect, rest = [scan for scan in fitted if scan.suspect], [scan for scan in fitted if not scan.suspect]
    suspect = suspect[: max(room // 2, room - len(rest))]
    chosen = np.linspace(0, len(rest) - 1, min(len(rest), room - len(suspect))).round().astype(int)
    ids = [scan.id for scan in [*suspect, *(rest[index] for index in chosen)]]
    cloud = {"points": sketcher.packed(np.array([aligned[name] for name in ids])), "ids": ids, "suspect": len(suspect)}
    picture = sketcher.sketch(sketcher.mean.points, sketcher.mean.points) | {"cloud": cloud, "named": True}
    return Section(
        "superimposed",
        "Superimposed",
        {"picture": picture, "shown": len(ids), "fitted": len(fitted), "suspect": len(suspect), "key": sketcher.key},
        scripts=("sketch",),
        data=sketcher.for_page(),
    )


def specimens_section(
    scans: Sequence[SavedScan], aligned: Mapping[str, Floats], sketcher: Sketcher, measure: str
) -> Section:
    """`scans` are worst first. `measure` says what kind of distance they have."""
    mean = sketcher.mean.points
    usual = np.median(np.linalg.norm(np.array(list(aligned.values())) - mean, axis=2), axis=0)

    def picture(points: Floats) -> dict[str, object]:
        offsets = np.linalg.norm(points - mean, axis=1)
        farthest = np.argsort(-offsets)[:MOST_MARKED]
        return sketcher.sketch(points, mean, farthest[offsets[farthest] > ASTRAY * usual[farthest]])

    fitted = [scan for scan in scans if scan.id in aligned]
    suspect = sum(scan.suspect for scan in fitted)
    pictures = [
        (scan, picture(aligned[scan.id])) for scan in fitted[: np.clip(suspect, FEWEST_PICTURES, MOST_PICTURES)]
    ]
    values = {"scans": scans[:MOST_ROWS], "count": len(scans), "pictures": pictures, "suspect": suspect}
    return Section(
        "specimens", "Specimens to check", values | {"measure": measure, "astray": ASTRAY, "key": sketcher.key}
    )
