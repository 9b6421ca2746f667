"""Single specimens against the mean: all superimposed, and the worst one by one."""

from collections.abc import Mapping, Sequence

import numpy as np

from auricle.core import Floats
from auricle.report.artist import Portraitist
from auricle.report.page import Section
from auricle.report.saved import SavedScan
from auricle.report.sketches import ASTRAY

MOST_POINTS = 40_000  # more would turn slowly, and show no more
MOST_ROWS = 200
FEWEST_PICTURES, MOST_PICTURES = 4, 24


def superimposed_section(scans: Sequence[SavedScan], aligned: Mapping[str, Floats], artist: Portraitist) -> Section:
    """`scans` are worst first. Of too many, the suspect ones take up to half the room, and the rest are sampled."""
    fitted = [scan for scan in scans if scan.id in aligned]
    room = max(MOST_POINTS // artist.point_count, 2)
    suspect, rest = [scan for scan in fitted if scan.suspect], [scan for scan in fitted if not scan.suspect]
    suspect = suspect[: max(room // 2, room - len(rest))]
    chosen = np.linspace(0, len(rest) - 1, min(len(rest), room - len(suspect))).round().astype(int)
    ids = [scan.id for scan in [*suspect, *(rest[index] for index in chosen)]]
    picture = artist.crowd({name: aligned[name] for name in ids}, len(suspect))
    shared = artist.for_page()
    return Section(
        "superimposed",
        "Superimposed",
        {"picture": picture, "shown": len(ids), "fitted": len(fitted), "suspect": len(suspect), "key": artist.key},
        scripts=("sketch",) if shared else (),
        data=shared,
    )


def specimens_section(
    scans: Sequence[SavedScan], aligned: Mapping[str, Floats], artist: Portraitist, measure: str
) -> Section:
    """`scans` are worst first. `measure` says what kind of distance they have."""
    fitted = [scan for scan in scans if scan.id in aligned]
    suspect = sum(scan.suspect for scan in fitted)
    worst = fitted[: np.clip(suspect, FEWEST_PICTURES, MOST_PICTURES)]
    portraits = artist.portraits([aligned[scan.id] for scan in worst], list(aligned.values()))
    pictures = list(zip(worst, portraits, strict=True))
    values = {"scans": scans[:MOST_ROWS], "count": len(scans), "pictures": pictures, "suspect": suspect}
    return Section(
        "specimens", "Specimens to check", values | {"measure": measure, "astray": ASTRAY, "key": artist.key}
    )
