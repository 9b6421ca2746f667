"""Reading and writing mesh files, in the format that the suffix names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

from auricle.core import Floats, InputError, Surface
from auricle.io.files import writing
from auricle.io.formats.polygons import NoFaces
from auricle.io.formats.xyz import read_points
from auricle.io.limits import LARGEST_COORDINATE, LARGEST_MESH_FILE, require_file_size

_MODULES = {".stl": "stl", ".ply": "ply", ".obj": "obj", ".off": "off", ".vtk": "vtk", ".vtp": "vtp"}
MESH_SUFFIXES = tuple(_MODULES)
SHAPE_SUFFIXES = (*MESH_SUFFIXES, ".xyz")


def read_surface(path: str | Path) -> Surface:
    """The mesh as stored, in the file's unit, with polygons and strips cut into triangles.

    Vertices keep their numbers, unused and coincident ones too; an STL has none, and is welded.
    Raises `InputError`, naming the file and the cause.
    """
    path = Path(path)
    _require_file(path)
    module = _format_module(path)
    with _faults_named(path):
        surface: Surface = module.read(path)
        _require_sane(surface.vertices)
    return surface


def read_shape(path: str | Path) -> Surface | Floats:
    """As `read_surface`, but a file with no faces, or an .xyz file, gives its (n, 3) points."""
    path = Path(path)
    _require_file(path)
    read = read_points if path.suffix.lower() == ".xyz" else _format_module(path).read
    with _faults_named(path):
        try:
            shape: Surface | Floats = read(path)
        except NoFaces as cloud:
            shape = np.array(cloud.points, dtype=float).reshape(-1, 3)
        _require_sane(shape.vertices if isinstance(shape, Surface) else shape)
    return shape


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


def _require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path}: it is a folder, not a mesh file")
    if path.suffix.lower() not in SHAPE_SUFFIXES and not os.path.lexists(path):
        raise InputError(f"{path}: there is no such file")


def _require_sane(points: Floats) -> None:
    if len(points) == 0:
        raise InputError("it has no faces and no points")
    if not np.isfinite(points).all():
        raise InputError(f"point {np.argwhere(~np.isfinite(points))[0, 0]} is not finite (NaN or infinity)")
    if np.abs(points).max() > LARGEST_COORDINATE:
        raise InputError(f"it has a coordinate beyond {LARGEST_COORDINATE:g}")


@contextmanager
def _faults_named(path: Path) -> Iterator[None]:
    """Whatever goes wrong with reading the file becomes an `InputError` that names it."""
    try:
        if path.stat().st_size == 0:
            raise InputError("the file is empty")
        require_file_size(path, LARGEST_MESH_FILE, "decimate it, or save it as binary PLY")
        with np.errstate(all="ignore"):  # damaged numbers are refused, so need no warning as well
            yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: it cannot be opened ({error.strerror})") from error
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"{path}: it is damaged ({str(error)[:120]})") from error
