"""The report on a model that `landmarks` wrote."""

from pathlib import Path

import numpy as np

from auricle.align.generalised import procrustes
from auricle.model.shape_model import ShapeModel
from auricle.report.saved import read_saved_scans
from auricle.report.sketches import Sketcher
from auricle.report.specimens import Wording, size_range, write_specimen_page


def write_landmark_report(folder: Path) -> None:
    """Draw FOLDER/report.html, one file that works offline, from the results saved in the folder."""
    model = ShapeModel.load(folder)
    scans, sketcher = read_saved_scans(folder, model.mode_count, worst_by="distance"), Sketcher(model)
    fitted = [scan for scan in scans if scan.scores]
    # The scores on all modes give back each shape as it was superimposed.
    vectors = model.pca.rebuild(np.array([scan.scores for scan in fitted]))
    aligned = {scan.id: model.representation.points(vector) for scan, vector in zip(fitted, vectors, strict=True)}
    if scaled := model.placement.group == "similarity":
        unit, measure = "centroid sizes", "Riemannian"
        angles = np.array([scan.number("distance") for scan in fitted])
    else:
        unit, measure = "file units", "in the files’ unit"
        angles = procrustes(np.array(list(aligned.values()))).distances
    headline = f"{np.sqrt(np.mean(angles**2)):#.3g}", "root mean square Riemannian distance from the mean"
    settings = {
        "Landmarks": f"{len(sketcher.mean.points):,} in {sketcher.key.kind}",
        "Alignment": "Procrustes, " + ("with scaling" if scaled else "without scaling"),
        "Centroid size": size_range(scans),
    }
    words = Wording("Landmark model", unit, measure, headline, settings)
    write_specimen_page(folder, model.pca, scans, aligned, sketcher, words)
