"""The page on landmarks or outlines, with its sections on single specimens: all superimposed, and the worst."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from auricle.core import Floats
from auricle.model.statistics import read_statistics
from auricle.report.artist import ASTRAY, Portraitist
from auricle.report.findings import statistics_sections
from auricle.report.mode_rows import modes_section
from auricle.report.page import REPORT_FILE, Section, write_page
from auricle.report.population import Terms, score_sections, summary_section, variances_section
from auricle.report.saved import SavedScan, read_validation
from auricle.stats.pca import Pca

MOST_POINTS = 40_000  # more would turn slowly, and show no more
MOST_ROWS = 200
FEWEST_PICTURES, MOST_PICTURES = 4, 24


class Wording(NamedTuple):
    """`unit` is that of the scores, and `measure` says what kind of distance the specimens have."""

    title: str
    unit: str
    measure: str
    headline: tuple[str, str]
    settings: Mapping[str, str]


def write_specimen_page(
    folder: Path,
    pca: Pca,
    scans: Sequence[SavedScan],
    aligned: Mapping[str, Floats],
    artist: Portraitist,
    words: Wording,
) -> None:
    """`scans` are worst first, and `aligned` has the points of those that did not fail."""
    terms = Terms("specimen", ("individual", "individuals"), "specimens", words.unit)
    statistics = read_statistics(folder)
    sections = [
        summary_section(scans, pca.shares, terms, words.headline, words.settings),
        _superimposed_section(scans, aligned, artist),
        modes_section(pca, artist),
        variances_section(pca.variances, pca.shares, read_validation(folder), terms),
        *score_sections(scans, pca, statistics, terms),
        *statistics_sections(statistics, pca.mean, artist),
        _specimens_section(scans, aligned, artist, words.measure),
    ]
    write_page(folder / REPORT_FILE, words.title, sections)


def size_range(scans: Sequence[SavedScan]) -> str:
    sizes = [scan.number("size") for scan in scans if scan.scores]
    return f"{min(sizes):.4g} to {max(sizes):.4g}, in the files’ unit"


def _superimposed_section(scans: Sequence[SavedScan], aligned: Mapping[str, Floats], artist: Portraitist) -> Section:
    """Of too many, the suspect ones take up to half the room, and the rest are sampled."""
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


def _specimens_section(
    scans: Sequence[SavedScan], aligned: Mapping[str, Floats], artist: Portraitist, measure: str
) -> Section:
    fitted = [scan for scan in scans if scan.id in aligned]
    suspect = sum(scan.suspect for scan in fitted)
    worst = fitted[: np.clip(suspect, FEWEST_PICTURES, MOST_PICTURES)]
    portraits = artist.portraits([aligned[scan.id] for scan in worst], list(aligned.values()))
    pictures = list(zip(worst, portraits, strict=True))
    values = {"scans": scans[:MOST_ROWS], "count": len(scans), "pictures": pictures, "suspect": suspect}
    return Section(
        "specimens", "Specimens to check", values | {"measure": measure, "astray": ASTRAY, "key": artist.key}
    )
