"""The report on a model that `fit` wrote."""

from pathlib import Path

from auricle.align.distribution import Placement
from auricle.lddmm.space import MomentumSpace
from auricle.model.shape_model import ShapeModel
from auricle.report.explorer import explorer_section
from auricle.report.fits import fits_section
from auricle.report.gallery import first_modes, gallery_section
from auricle.report.modes import ModeShapes
from auricle.report.page import REPORT_FILE, write_page
from auricle.report.population import scores_section, summary_section, variances_section
from auricle.report.saved import read_saved_scans, read_validation
from auricle.report.view import view_of

SCORE_AXES = 12


def write_report(folder: str | Path) -> Path:
    """Draw FOLDER/report.html, one file that works offline, from the results saved in the folder."""
    folder = Path(folder)
    model = ShapeModel.load(folder)
    space, shares = model.representation, model.pca.shares
    assert isinstance(space, MomentumSpace)
    scans = read_saved_scans(folder, min(SCORE_AXES, model.mode_count))
    view = view_of(model.template, is_ear=model.placement.mirror)
    shapes = ModeShapes(model, view)
    sections = [
        summary_section(scans, shares, _settings(space, model.placement)),
        explorer_section(shapes, shares),
        gallery_section(first_modes(shapes, shares), "The first modes"),
        variances_section(model.variances, shares, read_validation(folder)),
        scores_section(scans, model.variances, shares),
        fits_section(folder, scans, model.template, view, space.options.width),
    ]
    write_page(folder / REPORT_FILE, "Shape model", sections)
    return folder / REPORT_FILE


def _settings(space: MomentumSpace, placement: Placement) -> dict[str, str]:
    options = space.options
    return {
        "Method": f"LDDMM, γ = {options.gamma:g}",
        "Kernel": f"{options.kernel.capitalize()}, {options.width:g} mm",
        "Alignment": placement.group + (", right ears mirrored" if placement.mirror else ", no mirroring"),
        "Template": f"{len(space.template.vertices):,} vertices, {len(space.controls):,} control points",
    }
