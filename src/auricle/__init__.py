"""The shape of human ears, and what that shape does to sound.

Each name is imported when it is first used, so that `import auricle` and `auricle --help` load no numerical library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from auricle.acoustics.hrtf import Hrtf
    from auricle.acoustics.spectral import spectral_difference
    from auricle.core import AuricleError, InputError, Surface, Transform
    from auricle.io.meshes import read_surface, write_surface
    from auricle.io.scans import Scan, read_scan, read_scans
    from auricle.io.sofa import read_sofa, write_sofa
    from auricle.lddmm.deformation import Deformation, Kernel
    from auricle.lddmm.matching import MatchOptions
    from auricle.model.shape_model import ShapeModel
    from auricle.workflows.check import check
    from auricle.workflows.compare import compare
    from auricle.workflows.demo import demo
    from auricle.workflows.fit import fit, project
    from auricle.workflows.hrtf import hrtf, simulate_hrtf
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
    "MatchOptions",
    "Scan",
    "ShapeModel",
    "Surface",
    "Transform",
    "check",
    "compare",
    "demo",
    "fit",
    "hrtf",
    "match",
    "personalize",
    "project",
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
    "write_sofa",
    "write_surface",
]

# No name may be that of a subpackage, which would take its place on being imported.
_HOMES = {
    "acoustics.hrtf": ("Hrtf",),
    "acoustics.spectral": ("spectral_difference",),
    "core": ("AuricleError", "InputError", "Surface", "Transform"),
    "io.meshes": ("read_surface", "write_surface"),
    "io.scans": ("Scan", "read_scan", "read_scans"),
    "io.sofa": ("read_sofa", "write_sofa"),
    "lddmm.deformation": ("Deformation", "Kernel"),
    "lddmm.matching": ("MatchOptions",),
    "model.shape_model": ("ShapeModel",),
    "workflows.check": ("check",),
    "workflows.compare": ("compare",),
    "workflows.demo": ("demo",),
    "workflows.fit": ("fit", "project"),
    "workflows.hrtf": ("hrtf", "simulate_hrtf"),
    "workflows.match": ("match",),
    "workflows.personalize": ("personalize",),
    "workflows.study": ("study",),
    "workflows.shapes": ("sample", "shape"),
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
