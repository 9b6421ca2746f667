"""The sections on a population's statistics, for any kind of model: tests, maps of differences and clusters."""

import numpy as np

from auricle.core import Floats
from auricle.model.statistics import LEVEL, Cluster, Finding, Statistics
from auricle.report.artist import Artist
from auricle.report.page import Section

MOST_MAPS = 12
MOST_CLUSTERS = 10
CLUSTER_MODES, CLUSTER_WEIGHTS = 2, (-2, 2)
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
    if statistics.clusters:
        sections.append(_clusters_section(statistics, mean, artist))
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


def _clusters_section(statistics: Statistics, mean: Floats, artist: Artist) -> Section:
    clusters = statistics.clusters[:MOST_CLUSTERS]
    means = artist.pictures([cluster.pca.mean for cluster in clusters], mean)
    rows = [
        {"cluster": cluster, "mean": picture, "modes": _modes(cluster, artist)}
        for cluster, picture in zip(clusters, means, strict=True)
    ]
    values = {"rows": rows, "count": len(statistics.clusters), "clustering": statistics.clustering, "key": artist.key}
    return Section("clusters", "Clusters", values | {"columns": 1 + CLUSTER_MODES * len(CLUSTER_WEIGHTS)})


def _modes(cluster: Cluster, artist: Artist) -> list[dict[str, object]]:
    pca = cluster.pca
    steps = [(mode, sd) for mode in range(min(CLUSTER_MODES, len(pca.variances))) for sd in CLUSTER_WEIGHTS]
    vectors = [pca.mean + sd * np.sqrt(pca.variances[mode]) * pca.modes[mode] for mode, sd in steps]
    return [
        {"number": mode + 1, "share": pca.shares[mode], "weight": sd, "picture": picture}
        for (mode, sd), picture in zip(steps, artist.pictures(vectors, pca.mean), strict=True)
    ]
