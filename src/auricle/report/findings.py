"""The sections on a population's statistics, for any kind of model: tests, maps of differences and clusters."""

import numpy as np

from auricle.core import Floats
from auricle.model.statistics import LEVEL, Finding, Statistics
from auricle.report.artist import Artist
from auricle.report.clusters import clusters_section
from auricle.report.page import Section

MOST_MAPS = 12
QUESTIONS = {
    "groups": "Does shape differ by “{column}”?",
    "pair": "Between “{first}” and “{second}”?",
    "covariate": "Does shape change with “{column}”?",
    "allometry": "Does shape change with size?",
    "size": "Does size differ by “{column}”?",
}


def statistics_sections(statistics: Statistics | None, mean: Floats, artist: Artist) -> list[Section]:
    """Those that have anything to show. `mean` is the model's mean vector."""
    if statistics is None:
        return []
    sections = []
    if statistics.tests or statistics.notes:
        tests = [(_question(test), test) for test in statistics.tests]
        sections.append(Section("tests", "Tests", {"tests": tests, "notes": statistics.notes, "level": LEVEL}))
    if statistics.maps:
        sections.append(_maps_section(statistics, artist))
    if statistics.clustering:
        sections.append(clusters_section(statistics.clustering, statistics.clusters, mean, artist))
    return sections


def _question(test: Finding) -> str:
    return QUESTIONS[test.kind].format(column=test.column, first=test.first, second=test.second)


def _maps_section(statistics: Statistics, artist: Artist) -> Section:
    """Of too many maps, those with the most points that differ."""
    counts = np.array([(found.p <= LEVEL).sum() for found in statistics.maps])
    maps = [
        {
            "found": statistics.maps[index],
            "count": counts[index],
            **artist.difference(statistics, statistics.maps[index]),
        }
        for index in np.sort(np.argsort(-counts, kind="stable")[:MOST_MAPS])
    ]
    return Section(
        "maps", "Where groups differ", {"maps": maps, "count": len(counts), "key": artist.key, "level": LEVEL}
    )
