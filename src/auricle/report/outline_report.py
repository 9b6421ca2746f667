"""The report on a model that `outlines` wrote."""

from array import array
from collections import defaultdict
from pathlib import Path

import numpy as np

from auricle.core import Floats, InputError
from auricle.io.outlines import ALIGNED_TABLE
from auricle.io.tables import naming, read_text, split_rows
from auricle.model.shape_model import ShapeModel
from auricle.model.statistics import read_statistics
from auricle.report.findings import statistics_sections
from auricle.report.gallery import modes_section
from auricle.report.page import REPORT_FILE, write_page
from auricle.report.population import Terms, score_sections, summary_section, variances_section
from auricle.report.saved import read_saved_scans, read_validation
from auricle.report.specimens import specimens_section, superimposed_section
from auricle.report.tracings import Tracer

BY_AREA = "about the root of the area that only one of the two covers"
# For each method, its name and what its distances are.
DESCRIPTORS = {
    "contour": ("Fourier contour", "the root mean square, point for point"),
    "disc": ("Zernike moments on the disc", BY_AREA),
    "area": ("Fourier series of the solid", BY_AREA),
}


def write_outline_report(folder: str | Path) -> Path:
    """Draw FOLDER/report.html, one file that works offline, from the results saved in the folder."""
    folder = Path(folder)
    model, statistics = ShapeModel.load(folder), read_statistics(folder)
    if model.method not in DESCRIPTORS:
        raise InputError(f"{folder} does not hold a model of outlines")
    descriptor, measure = DESCRIPTORS[model.method]
    scans, aligned = read_saved_scans(folder, model.mode_count, worst_by="distance"), _read_aligned(folder)
    tracer = Tracer(model, list(aligned.values()), solid=model.method != "contour")
    scaled = model.placement.group == "similarity"
    terms = Terms("specimen", ("individual", "individuals"), "specimens", "outline sizes" if scaled else "file units")
    distances, sizes = ([scan.number(column) for scan in scans if scan.scores] for column in ("distance", "size"))
    headline = (
        f"{np.sqrt(np.mean(np.square(distances))):#.3g}",
        f"root mean square distance from the mean, in {terms.unit}",
    )
    alignment = ("With" if scaled else "Without") + " scaling" + (", right ones mirrored" * model.placement.mirror)
    settings = {
        "Descriptor": f"{descriptor}, {model.representation.size:,} numbers",
        "Alignment": alignment,
        "Size (root mean square radius)": f"{min(sizes):.4g} to {max(sizes):.4g}, in the files’ unit",
    }
    sections = [
        summary_section(scans, model.pca.shares, terms, headline, settings),
        superimposed_section(scans, aligned, tracer),
        modes_section(model.pca, tracer),
        variances_section(model.variances, model.pca.shares, read_validation(folder), terms),
        *score_sections(scans, model.pca, statistics, terms),
        *statistics_sections(statistics, model.pca.mean, tracer),
        specimens_section(scans, aligned, tracer, measure),
    ]
    write_page(folder / REPORT_FILE, "Outline model", sections)
    return folder / REPORT_FILE


def _read_aligned(folder: Path) -> dict[str, Floats]:
    """Not by `read_outlines`, which would judge every outline again, and refuse the table of a large study."""
    coordinates: dict[str, array[float]] = defaultdict(lambda: array("d"))
    with naming(path := folder / ALIGNED_TABLE):
        for line, (name, _, x, y) in split_rows(read_text(path), ","):
            if line > 1:
                coordinates[name].extend((float(x), float(y)))
    return {name: np.reshape(numbers, (-1, 2)) for name, numbers in coordinates.items()}
