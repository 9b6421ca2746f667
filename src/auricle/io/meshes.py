"""Reading and writing mesh files, in the format that the suffix names."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

from auricle.core import InputError, Surface
from auricle.io.files import writing

_MODULES = {".stl": "stl", ".ply": "ply", ".obj": "obj", ".off": "off", ".vtk": "vtk", ".vtp": "vtk"}
MESH_SUFFIXES = tuple(_MODULES)
LARGEST_COORDINATE = 1e30  # beyond this a number is a "no data" marker or damage, and areas overflow


def read_surface(path: str | Path) -> Surface:
    """The mesh as stored, in the file's unit, with polygons and strips cut into triangles.

    Vertices keep their numbers, unused and coincident ones too; an STL has none, and is welded.
    Raises `InputError`, naming the file and the cause.
    """
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path}: it is a folder, not a mesh file")
    module = _format_module(path)
    try:
        if path.stat().st_size == 0:
            raise InputError("the file is empty")
        with np.errstate(all="ignore"):  # damaged numbers are refused, so need no warning as well
            surface: Surface = module.read(path)
        if np.abs(surface.vertices).max() > LARGEST_COORDINATE:
            raise InputError(f"it has a coordinate beyond {LARGEST_COORDINATE:g}")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: it cannot be opened ({error.strerror})") from error
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"{path}: it is damaged ({str(error)[:120]})") from error
    return surface


def write_surface(path: str | Path, surface: Surface) -> None:
    """Write the file whole or not at all. STL holds single precision; the other formats lose nothing."""
    module = _format_module(Path(path))
    with writing(path) as temporary:
        module.write(temporary, surface)


def require_mesh_name(path: str | Path) -> None:
    if Path(path).suffix.lower() not in _MODULES:
        raise InputError(f"{path}: a mesh file's name must end in one of {', '.join(MESH_SUFFIXES)}")


def _format_module(path: Path) -> ModuleType:
    """Imported on demand, so that no format pays for loading another's library."""
    require_mesh_name(path)
    return import_module(f"auricle.io.formats.{_MODULES[path.suffix.lower()]}")
