"""The 3D view of a survey's mean shape and of each cluster's, with sliders for their own modes."""

from collections.abc import Sequence

from auricle.core import Floats
from auricle.mesh.measures import vertex_normals
from auricle.model.statistics import Cluster
from auricle.report.clusters import MOST_CLUSTERS
from auricle.report.labels import percent
from auricle.report.offsets import REACH, OffsetPainter
from auricle.report.packing import packed, quantised
from auricle.report.page import Section
from auricle.report.two_views import FROM_THE_FRONT
from auricle.report.view import centred_view
from auricle.stats.pca import Pca

SLIDERS, CLUSTER_SLIDERS = 6, 3


def families_section(pca: Pca, clusters: Sequence[Cluster], painter: OffsetPainter) -> Section:
    mean = painter.offsets.base
    view = centred_view(mean, FROM_THE_FRONT)
    families = {"all scans": pca.truncated(SLIDERS)} | {
        f"cluster {cluster.number} ({cluster.members:,})": cluster.pca.truncated(CLUSTER_SLIDERS)
        for cluster in clusters[:MOST_CLUSTERS]
    }

    def shape(vector: Floats) -> dict[str, object]:
        return quantised(view.apply(painter.vertices(vector)), "int16")

    def family(own: Pca) -> dict[str, object]:
        modes = range(1, len(own.variances) + 1)
        tracks = [[shape(own.along(mode, sd)) for sd in range(-REACH, REACH + 1)] for mode in modes]
        return {"mean": shape(own.mean), "tracks": tracks, "shares": [percent(share) for share in own.shares]}

    sliders = max(len(own.variances) for own in families.values())
    return Section(
        "families",
        "What shapes exist",
        {"names": list(families), "sliders": sliders, "reach": REACH, "key": painter.key},
        scripts=("stage", "sliders", "families"),
        data={
            "faces": packed(mean.faces, "uint16"),
            "normals": quantised(vertex_normals(view.apply(mean)), "int16"),
            "families": [family(own) for own in families.values()],
            "limit": painter.key.limit,
        },
    )
