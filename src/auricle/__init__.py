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
    from auricle.anatomy.extremes import curvature_extremes, height_extremes
    from auricle.anatomy.semilandmarks import points_along, points_over
    from auricle.core import AuricleError, InputError, Landmarks, Surface, Transform
    from auricle.correspondence.spline import ThinPlateSpline
    from auricle.io.landmarks import read_landmarks, write_landmark_table, write_landmarks
    from auricle.io.meshes import read_surface, write_surface
    from auricle.io.scans import Scan, read_scan, read_scans
    from auricle.io.sofa import read_sofa, write_sofa
    from auricle.lddmm.deformation import Deformation, Kernel
    from auricle.lddmm.matching import MatchOptions
    from auricle.model.shape_model import ShapeModel
    from auricle.workflows.carry import carry
    from auricle.workflows.check import check
    from auricle.workflows.compare import compare
    from auricle.workflows.demo import demo
    from auricle.workflows.fit import fit, project
    from auricle.workflows.hrtf import hrtf, simulate_hrtf
    from auricle.workflows.landmarks import landmarks
    from auricle.workflows.match import match
    from auricle.workflows.personalize import personalize
    from auricle.workflows.shapes import sample, shape
    from auricle.workflows.study import study
    from auricle.workflows.synth import synth_ears
    from auricle.workflows.synth_head import synth_head

    __version__: str

__all__ = [
    "AuricleError",
    "Deformation",
    "Hrtf",
    "InputError",
    "Kernel",
    "Landmarks",
    "MatchOptions",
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
    "estimate_missing",
    "fit",
    "height_extremes",
    "hrtf",
    "icp",
    "landmarks",
    "match",
    "personalize",
    "points_along",
    "points_over",
    "procrustes",
    "project",
    "read_landmarks",
    "read_scan",
    "read_scans",
    "read_sofa",
    "read_surface",
    "sample",
    "shape",
    "simulate_hrtf",
    "spectral_difference",
    "study",
    "synth_ears",
    "synth_head",
    "write_landmark_table",
    "write_landmarks",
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
    "anatomy.extremes": ("curvature_extremes", "height_extremes"),
    "anatomy.semilandmarks": ("points_along", "points_over"),
    "core": ("AuricleError", "InputError", "Landmarks", "Surface", "Transform"),
    "correspondence.spline": ("ThinPlateSpline",),
    "io.landmarks": ("read_landmarks", "write_landmark_table", "write_landmarks"),
    "io.meshes": ("read_surface", "write_surface"),
    "io.scans": ("Scan", "read_scan", "read_scans"),
    "io.sofa": ("read_sofa", "write_sofa"),
    "lddmm.deformation": ("Deformation", "Kernel"),
    "lddmm.matching": ("MatchOptions",),
    "model.shape_model": ("ShapeModel",),
    "workflows.carry": ("carry",),
    "workflows.check": ("check",),
    "workflows.compare": ("compare",),
    "workflows.demo": ("demo",),
    "workflows.fit": ("fit", "project"),
    "workflows.hrtf": ("hrtf", "simulate_hrtf"),
    "workflows.landmarks": ("landmarks",),
    "workflows.match": ("match",),
    "workflows.personalize": ("personalize",),
    "workflows.shapes": ("sample", "shape"),
    "workflows.study": ("study",),
    "workflows.synth": ("synth_ears",),
    "workflows.synth_head": ("synth_head",),
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:  # or type checkers would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
