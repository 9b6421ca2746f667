"""The figures and the report on what `study` saved."""

from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from auricle.io.archives import from_arrays, read_arrays
from auricle.io.files import writing
from auricle.model.study_results import SENSITIVITY_FILE, SHAPES_FILE, SOUNDS_FILE, STUDY_FILE, StudyResults
from auricle.report.gallery import gallery_section
from auricle.report.listening import listening_section
from auricle.report.page import REPORT_FILE, Section, write_page
from auricle.report.raster import data_url
from auricle.report.sensitivity import nearest_stored, places_section, ranking_section
from auricle.report.sensitivity_figure import sensitivity_figure
from auricle.report.study_ear import StudyEar
from auricle.report.study_figures import shapes_figure, sounds_figure

DPI = 170
PAGE_FIGURE_SIZE = 2000  # pixels, on the longer side


def write_study_report(folder: Path, painted: tuple[float, float]) -> None:
    """Draw the three figures and report.html from FOLDER/study.npz alone.

    The ear is painted at the stored frequency and angle nearest to `painted`, in Hz and degrees.
    """
    results = from_arrays(StudyResults, read_arrays(folder / STUDY_FILE))
    ear = StudyEar(results)
    gallery = ear.gallery()
    _save(folder / SHAPES_FILE, shapes_figure(gallery))
    _save(folder / SOUNDS_FILE, sounds_figure(results))
    on_sensitivity = []
    if found := results.sensitivity:
        chosen = nearest_stored(found, *painted)
        _save(folder / SENSITIVITY_FILE, sensitivity_figure(results, ear, chosen))
        on_sensitivity = [ranking_section(found, results.shares), places_section(found, ear, chosen)]
    sections = [
        Section("differences", "Spectral differences", {"results": results}),
        listening_section(results, ear),
        *on_sensitivity,
        gallery_section(gallery, "The shapes"),
        _spectra_section(folder / SOUNDS_FILE),
    ]
    write_page(folder / REPORT_FILE, "Study of shape and sound", sections)


def _save(path: Path, figure: Figure) -> None:
    with writing(path) as temporary:
        figure.savefig(temporary, dpi=DPI)


def _spectra_section(figure: Path) -> Section:
    with Image.open(figure) as image:
        picture = data_url(image.convert("RGB"), PAGE_FIGURE_SIZE)
        return Section("spectra", "The DTFs", {"picture": picture, "inches": image.width / DPI})
