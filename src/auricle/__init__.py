"""The shape of human ears, and what that shape does to sound.

Each name is imported when it is first used, so that `import auricle` and `auricle --help` load no numerical library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from auricle.acoustics.hrtf import Hrtf
    from auricle.acoustics.spectral import spectral_difference
    from auricle.align.generalised import centroid_size, procrustes
    from auricle.align.icp import icp
    from auricle.align.missing import estimate_missing
    from auricle.anatomy.canal import measure_canal
    from auricle.anatomy.extremes import curvature_extremes, height_extremes
    from auricle.anatomy.semilandmarks import points_along, points_over
    from auricle.core import AuricleError, InputError, Landmarks, Outline, Surface, Transform
    from auricle.correspondence.spline import ThinPlateSpline
    from auricle.descriptors.tube import fourier_surface
    from auricle.io.landmarks import read_landmarks, write_landmark_table, write_landmarks
    from auricle.io.meshes import read_surface, write_surface
    from auricle.io.outlines import read_outlines
    from auricle.io.outlines_writing import write_outline
    from auricle.io.scans import Scan, read_scan, read_scans
    from auricle.io.sofa import read_sofa, write_sofa
    from auricle.lddmm.deformation import Deformation, Kernel
    from auricle.lddmm.matching import MatchOptions
    from auricle.model.shape_model import ShapeModel
    from auricle.workflows.carry import carry
    from auricle.workflows.check import check
    from auricle.workflows.compare import compare
    from auricle.workflows.demo import demo
    from auricle.workflows.describe import describe
    from auricle.workflows.fit import fit
    from auricle.workflows.hrtf import hrtf, simulate_hrtf
    from auricle.workflows.landmarks import landmarks
    from auricle.workflows.match import match
    from auricle.workflows.outlines import outlines
    from auricle.workflows.personalize import personalize
    from auricle.workflows.project import project
    from auricle.workflows.shapes import sample, shape
    from auricle.workflows.similar import similar
    from auricle.workflows.study import study
    from auricle.workflows.survey import survey
    from auricle.workflows.survey_use import extract
    from auricle.workflows.synth import synth_ears
    from auricle.workflows.synth_head import synth_head
    from auricle.workflows.synth_impressions import synth_impressions

    __version__: str

__all__ = [
    "AuricleError",
    "Deformation",
    "Hrtf",
    "InputError",
    "Kernel",
    "Landmarks",
    "MatchOptions",
    "Outline",
    "Scan",
    "ShapeModel",
    "Surface",
    "ThinPlateSpline",
    "Transform",
    "carry",
    "centroid_size",
    "check",
    "compare",
    "curvature_extremes",
    "demo",
    "describe",
    "estimate_missing",
    "extract",
    "fit",
    "fourier_surface",
    "height_extremes",
    "hrtf",
    "icp",
    "landmarks",
    "match",
    "measure_canal",
    "outlines",
    "personalize",
    "points_along",
    "points_over",
    "procrustes",
    "project",
    "read_landmarks",
    "read_outlines",
    "read_scan",
    "read_scans",
    "read_sofa",
    "read_surface",
    "sample",
    "shape",
    "similar",
    "simulate_hrtf",
    "spectral_difference",
    "study",
    "survey",
    "synth_ears",
    "synth_head",
    "synth_impressions",
    "write_landmark_table",
    "write_landmarks",
    "write_outline",
    "write_sofa",
    "write_surface",
]

# No name may be that of a subpackage, which would take its place on being imported.
_HOMES = {
    "acoustics.hrtf": ("Hrtf",),
    "acoustics.spectral": ("spectral_difference",),
    "align.generalised": ("centroid_size", "procrustes"),
    "align.icp": ("icp",),
    "align.missing": ("estimate_missing",),
    "anatomy.canal": ("measure_canal",),
    "anatomy.extremes": ("curvature_extremes", "height_extremes"),
    "anatomy.semilandmarks": ("points_along", "points_over"),
    "core": ("AuricleError", "InputError", "Landmarks", "Outline", "Surface", "Transform"),
    "correspondence.spline": ("ThinPlateSpline",),
    "descriptors.tube": ("fourier_surface",),
    "io.landmarks": ("read_landmarks", "write_landmark_table", "write_landmarks"),
    "io.meshes": ("read_surface", "write_surface"),
    "io.outlines": ("read_outlines",),
    "io.outlines_writing": ("write_outline",),
    "io.scans": ("Scan", "read_scan", "read_scans"),
    "io.sofa": ("read_sofa", "write_sofa"),
    "lddmm.deformation": ("Deformation", "Kernel"),
    "lddmm.matching": ("MatchOptions",),
    "model.shape_model": ("ShapeModel",),
    "workflows.carry": ("carry",),
    "workflows.check": ("check",),
    "workflows.compare": ("compare",),
    "workflows.demo": ("demo",),
    "workflows.describe": ("describe",),
    "workflows.fit": ("fit",),
    "workflows.hrtf": ("hrtf", "simulate_hrtf"),
    "workflows.landmarks": ("landmarks",),
    "workflows.match": ("match",),
    "workflows.outlines": ("outlines",),
    "workflows.personalize": ("personalize",),
    "workflows.project": ("project",),
    "workflows.shapes": ("sample", "shape"),
    "workflows.similar": ("similar",),
    "workflows.study": ("study",),
    "workflows.survey": ("survey",),
    "workflows.survey_use": ("extract",),
    "workflows.synth": ("synth_ears",),
    "workflows.synth_head": ("synth_head",),
    "workflows.synth_impressions": ("synth_impressions",),
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:  # or type checkers would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        for home, names in _HOMES.items():
            if name in names:
                value = getattr(import_module(f"{__name__}.{home}"), name)
                return import_module(f"{__name__}.core.arguments").offered(value)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
