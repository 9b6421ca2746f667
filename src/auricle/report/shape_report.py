"""The report on a model that `fit` wrote."""

from pathlib import Path

import numpy as np

from auricle.align.placement import Placement
from auricle.lddmm.space import MomentumSpace
from auricle.model.shape_model import ShapeModel
from auricle.model.statistics import read_statistics
from auricle.model.vertex_space import VertexSpace
from auricle.report.explorer import explorer_section
from auricle.report.findings import statistics_sections
from auricle.report.fits import fits_section
from auricle.report.gallery import first_modes, gallery_section
from auricle.report.mesh_artist import MeshArtist
from auricle.report.modes import ModeShapes
from auricle.report.page import REPORT_FILE, write_page
from auricle.report.population import Terms, score_sections, summary_section, variances_section
from auricle.report.saved import read_saved_scans, read_validation
from auricle.report.view import view_of

TERMS = Terms("scan", ("person", "people"), "fits", "mm")


def write_report(folder: str | Path) -> Path:
    """Draw FOLDER/report.html, one file that works offline, from the results saved in the folder."""
    folder = Path(folder)
    model, statistics = ShapeModel.load(folder), read_statistics(folder)
    space, shares = model.representation, model.pca.shares
    assert isinstance(space, MomentumSpace | VertexSpace)
    scans = read_saved_scans(folder, model.mode_count, worst_by="error_mean")
    view = view_of(space.template, is_ear=model.placement.mirror)
    shapes = ModeShapes(model, view)
    errors = [scan.number("error_mean") for scan in scans if scan.scores]
    headline = f"{np.mean(errors):.3f} mm", f"mean fit error; {max(errors):.3f}\N{NO-BREAK SPACE}mm at worst"
    sections = [
        summary_section(scans, shares, TERMS, headline, _settings(space, model.placement)),
        explorer_section(shapes, shares, linear=isinstance(space, VertexSpace)),
        gallery_section(first_modes(shapes, shares), "The first modes"),
        variances_section(model.variances, shares, read_validation(folder), TERMS),
        *score_sections(scans, model.pca, statistics, TERMS),
        *statistics_sections(statistics, model.pca.mean, MeshArtist(shapes, model.placement.mirror)),
        fits_section(folder, scans, space.template, view, shapes.feature_size),
    ]
    write_page(folder / REPORT_FILE, "Shape model", sections)
    return folder / REPORT_FILE


def _settings(space: MomentumSpace | VertexSpace, placement: Placement) -> dict[str, str]:
    template = f"{len(space.template.vertices):,} vertices"
    if isinstance(space, MomentumSpace):
        options = space.options
        own = {
            "Method": f"LDDMM, γ = {options.gamma:g}",
            "Kernel": f"{options.kernel.capitalize()}, {options.width:g} mm",
        }
        template += f", {len(space.controls):,} control points"
    else:
        own = {"Method": "Thin-plate spline and projection", "Landmarks": f"{len(space.landmarks.points):,}"}
    alignment = placement.group + (", right ears mirrored" if placement.mirror else ", no mirroring")
    return own | {"Alignment": alignment, "Template": template}
