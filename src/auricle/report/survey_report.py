"""The report on a survey: what shapes exist, and which sizes to make."""

from pathlib import Path

from auricle.core import Floats
from auricle.impressions.summary import Sample, SurveySummary, read_summary
from auricle.model.shape_model import ShapeModel
from auricle.report.clusters import MOST_CLUSTERS, clusters_section
from auricle.report.families import families_section
from auricle.report.labels import percent
from auricle.report.measurements import measurements_section
from auricle.report.mode_rows import modes_section
from auricle.report.offsets import REACH, OffsetPainter
from auricle.report.page import REPORT_FILE, Section, write_page
from auricle.report.population import SIDES, Scatter, Terms, enough_modes, scatter_sections, variances_section
from auricle.report.sizes import first_shown, sizing_section
from auricle.report.troubles import troubles_section

DESCRIPTORS = {
    "surface": "The reference’s vertices, laid on each scan",
    "solid": "Fourier series of the solid",
    "zernike": "Zernike moments in the ball",
    "tube": "Fourier surface of the canal",
}
SOLIDS = ("solid", "zernike")


def write_survey_report(folder: str | Path) -> Path:
    """Draw FOLDER/report.html, one file that works offline, from the model and the summary alone."""
    folder = Path(folder)
    model, summary = ShapeModel.load(folder), read_summary(folder)
    pca, clusters, solid = model.pca, summary.clusters, summary.basis.descriptor in SOLIDS
    painter = OffsetPainter(model, [cluster.pca.mean for cluster in clusters[:MOST_CLUSTERS]], solid)
    terms = Terms("scan", ("person", "people"), "troubles", "mm", "mm³" if solid else "")
    sections = [_overview_section(summary, pca.shares), families_section(pca, clusters, painter)]
    if summary.sample.clustering:
        sections.append(clusters_section(summary.sample.clustering, clusters, pca.mean, painter, "scans.csv"))
    if summary.sizes and summary.sizing:
        sections.append(sizing_section(summary.sizes, summary.sizing, summary.basis.region))
    if any(measure.count for measure in summary.measures):
        sections.append(measurements_section(summary.measures, summary.profile))
    sections += [
        modes_section(pca, painter, range(-REACH, REACH + 1)),
        variances_section(model.variances, pca.shares, (), terms),
        *scatter_sections(_scatter(summary.sample, summary.counts.modelled), pca, terms),
        troubles_section(summary),
    ]
    write_page(folder / REPORT_FILE, "Survey", sections)
    return folder / REPORT_FILE


def _overview_section(summary: SurveySummary, shares: Floats) -> Section:
    basis, counts = summary.basis, summary.counts
    values = {
        "counts": counts,
        "enough": enough_modes(shares),
        "clustering": summary.sample.clustering,
        "clusters": len(summary.clusters),
        "range": first_shown(summary.sizes) if summary.sizes else None,
        "rule": summary.sizing,
        "settings": {
            "Sides": f"{counts.left:,} left, {counts.right:,} right",
            "Reference": f"From {basis.sample_size:,} scans; alignment is rigid, with right ears mirrored",
            "Region": f"The {basis.region.area:,.0f} mm² that {percent(basis.share)} of those cover",
            "Descriptor": DESCRIPTORS.get(basis.descriptor, basis.descriptor),
        },
        "notes": [basis.hand_statement, *summary.notes],
    }
    return Section("overview", "Summary", values)


def _scatter(sample: Sample, total: int) -> Scatter:
    columns = [("side", [SIDES[side] for side in sample.sides]), ("status", list(sample.statuses))]
    if sample.clustering:
        columns.insert(0, ("cluster", [f"cluster {number}" for number in sample.clustering.labels]))
    return Scatter(sample.ids, sample.scores, sample.outliers.tolist(), [], columns, total)
