"""A survey's scans to check: the reasons in numbers, and pictures of doubtful scans and outliers."""

import numpy as np
from scipy.spatial import KDTree

from auricle.core import Floats, Surface
from auricle.impressions.summary import ShownScan, SurveySummary
from auricle.mesh.distances import distances_over
from auricle.mesh.topology import boundary_edges
from auricle.report.page import Section
from auricle.report.palette import colours_of
from auricle.report.two_views import TwoViews

FULL_COLOUR = 3  # mm
VOXEL = 0.25  # mm
NEIGHBOURS = 10
FLAKE = 0.6  # a point's triangle, as a share of the distance to the last of its neighbours


def troubles_section(summary: SurveySummary) -> Section:
    region = summary.basis.region
    values = {
        "counts": summary.counts,
        "reasons": sorted(summary.reasons, key=lambda reason: (reason.status != "failed", -reason.count)),
        "doubtful": [(scan, _picture(scan, region)) for scan in summary.doubtful],
        "outliers": [(scan, _picture(scan, region)) for scan in summary.outliers],
        "limit": FULL_COLOUR,
    }
    return Section("troubles", "Scans to check", values)


def _picture(scan: ShownScan, region: Surface) -> str:
    surface = _flakes(scan.points) if scan.faces is None else Surface(scan.points, scan.faces)
    if scan.placed:
        views = TwoViews(np.vstack([scan.points, region.vertices]))
        distances = distances_over(surface.vertices, region, VOXEL)
    else:
        views, distances = TwoViews(scan.points), np.full(len(surface.vertices), np.nan)
    silhouette = views.silhouette(region) if scan.placed else None
    edges = () if scan.faces is None else boundary_edges(scan.faces)
    return views.picture(surface, colours_of(distances / FULL_COLOUR), silhouette, edges)


def _flakes(points: Floats) -> Surface:
    """A small triangle at each point, in the plane of its neighbours, so that a cloud is shaded as a surface is."""
    gaps, rows = KDTree(points).query(points, np.arange(min(NEIGHBOURS, len(points))) + 1)
    near = points[rows] - points[rows].mean(axis=1, keepdims=True)
    planes = np.linalg.eigh(near.transpose(0, 2, 1) @ near)[1][:, :, 1:].transpose(0, 2, 1)
    angles = 2 * np.pi * np.arange(3) / 3
    corners = np.column_stack([np.cos(angles), np.sin(angles)]) @ planes * FLAKE * np.median(gaps[:, -1])
    return Surface((points[:, None] + corners).reshape(-1, 3), np.arange(3 * len(points)).reshape(-1, 3))
