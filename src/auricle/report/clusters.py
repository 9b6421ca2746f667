"""The section on clusters, for any kind of model."""

from collections.abc import Sequence

from auricle.core import Floats
from auricle.model.statistics import Cluster, Clustering
from auricle.report.artist import Painter
from auricle.report.page import Section

MOST_CLUSTERS = 10
MODES, WEIGHTS = 2, (-1, 1)
STABLE = 0.75


def clusters_section(
    clustering: Clustering, clusters: Sequence[Cluster], mean: Floats, painter: Painter, listing: str = "clusters.csv"
) -> Section:
    """`mean` is the model's mean vector, and `listing` the file that gives each shape's cluster."""
    shown = clusters[:MOST_CLUSTERS]
    means = painter.pictures([cluster.pca.mean for cluster in shown], mean)
    members = sum(cluster.members for cluster in clusters)
    rows = [
        {"cluster": cluster, "share": cluster.members / members, "mean": picture, "modes": _modes(cluster, painter)}
        for cluster, picture in zip(shown, means, strict=True)
    ]
    values = {"rows": rows, "count": len(clusters), "clustering": clustering, "key": painter.key}
    return Section(
        "clusters", "Clusters", values | {"stable": STABLE, "listing": listing, "columns": 1 + MODES * len(WEIGHTS)}
    )


def _modes(cluster: Cluster, painter: Painter) -> list[dict[str, object]]:
    pca = cluster.pca
    steps = [(mode + 1, sd) for mode in range(min(MODES, len(pca.variances))) for sd in WEIGHTS]
    pictures = painter.pictures([pca.along(mode, sd) for mode, sd in steps], pca.mean)
    return [
        {"number": mode, "share": pca.shares[mode - 1], "weight": sd, "picture": picture}
        for (mode, sd), picture in zip(steps, pictures, strict=True)
    ]
