"""The report on a model that `landmarks` wrote."""

from pathlib import Path

import numpy as np

from auricle.align.generalised import procrustes
from auricle.model.shape_model import ShapeModel
from auricle.model.statistics import read_statistics
from auricle.report.findings import statistics_sections
from auricle.report.gallery import modes_section
from auricle.report.page import REPORT_FILE, write_page
from auricle.report.population import Terms, score_sections, summary_section, variances_section
from auricle.report.saved import read_saved_scans, read_validation
from auricle.report.sketches import Sketcher
from auricle.report.specimens import specimens_section, superimposed_section


def write_landmark_report(folder: str | Path) -> Path:
    """Draw FOLDER/report.html, one file that works offline, from the results saved in the folder."""
    folder = Path(folder)
    model, statistics = ShapeModel.load(folder), read_statistics(folder)
    scans, sketcher = read_saved_scans(folder, model.mode_count, worst_by="distance"), Sketcher(model)
    fitted = [scan for scan in scans if scan.scores]
    # The scores on all modes give back each shape as it was superimposed.
    vectors = model.pca.rebuild(np.array([scan.scores for scan in fitted]))
    aligned = {scan.id: model.representation.points(vector) for scan, vector in zip(fitted, vectors, strict=True)}
    scaled = model.placement.group == "similarity"
    terms = Terms("specimen", ("individual", "individuals"), "specimens", "centroid sizes" if scaled else "file units")
    distances, sizes = (np.array([scan.number(column) for scan in fitted]) for column in ("distance", "size"))
    if not scaled:  # the table then has distances in the files' unit
        distances = procrustes(np.array(list(aligned.values()))).distances
    headline = (
        f"{np.sqrt(np.mean(distances**2)):#.3g}",
        "root mean square Riemannian distance from the mean",
    )
    settings = {
        "Landmarks": f"{len(sketcher.mean.points):,} in {sketcher.key.kind}",
        "Alignment": "Procrustes, " + ("with scaling" if scaled else "without scaling"),
        "Centroid size": f"{min(sizes):.4g} to {max(sizes):.4g}, in the files’ unit",
    }
    sections = [
        summary_section(scans, model.pca.shares, terms, headline, settings),
        superimposed_section(scans, aligned, sketcher),
        modes_section(model.pca, sketcher),
        variances_section(model.variances, model.pca.shares, read_validation(folder), terms),
        *score_sections(scans, model.pca, statistics, terms),
        *statistics_sections(statistics, model.pca.mean, sketcher),
        specimens_section(scans, aligned, sketcher, "Riemannian" if scaled else "in the files’ unit"),
    ]
    write_page(folder / REPORT_FILE, "Landmark model", sections)
    return folder / REPORT_FILE
