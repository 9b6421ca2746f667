"""The report on a model that `outlines` wrote."""

from pathlib import Path

import numpy as np

from auricle.core import Floats
from auricle.io.outlines import ALIGNED_TABLE
from auricle.model.results import named_numbers
from auricle.model.shape_model import ShapeModel
from auricle.report.saved import read_saved_scans
from auricle.report.specimens import Wording, size_range, write_specimen_page
from auricle.report.tracings import Tracer

BY_AREA = "about the root of the area that only one of the two covers"
# For each method, its name and what its distances are.
DESCRIPTORS = {
    "contour": ("Fourier contour", "the root mean square, point for point"),
    "disc": ("Zernike moments on the disc", BY_AREA),
    "area": ("Fourier series of the solid", BY_AREA),
}


def write_outline_report(folder: Path) -> None:
    """Draw FOLDER/report.html, one file that works offline, from the results saved in the folder."""
    model = ShapeModel.load(folder)
    descriptor, measure = DESCRIPTORS[model.method]
    scans, aligned = read_saved_scans(folder, model.mode_count, worst_by="distance"), _read_aligned(folder)
    tracer = Tracer(model, list(aligned.values()), solid=model.method != "contour")
    scaled = model.placement.group == "similarity"
    unit = "outline sizes" if scaled else "file units"
    distances = [scan.number("distance") for scan in scans if scan.scores]
    headline = f"{np.sqrt(np.mean(np.square(distances))):#.3g}", f"root mean square distance from the mean, in {unit}"
    settings = {
        "Descriptor": f"{descriptor}, {model.representation.size:,} numbers",
        "Alignment": ("With" if scaled else "Without") + " scaling" + ", right ones mirrored" * model.placement.mirror,
        "Size (root mean square radius)": size_range(scans),
    }
    words = Wording("Outline model", unit, measure, headline, settings)
    write_specimen_page(folder, model.pca, scans, aligned, tracer, words)


def _read_aligned(folder: Path) -> dict[str, Floats]:
    """Not by `read_outlines`, which would judge every outline again, and refuse the table of a large study."""
    with (folder / ALIGNED_TABLE).open(encoding="utf-8", newline="") as file:
        file.readline()
        ids, rows = named_numbers(file, 3, "outlines")
    starts = np.flatnonzero(rows[:, 0] == 1)
    return {ids[start]: points for start, points in zip(starts, np.split(rows[:, 1:], starts[1:]), strict=True)}
