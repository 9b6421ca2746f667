"""The arguments that several commands share. A value that is wrong in itself is a wrong call, with exit code 2."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, BadParameter, Option

import auricle
from auricle.cli.text import printable

MOST_PEOPLE = 100_000
WIDEST_KERNEL = 10_000  # mm


def match_options(**values: Any) -> auricle.MatchOptions:
    """Only the options that were given are passed on, so that the defaults are the library's."""
    with as_wrong_call():
        return auricle.MatchOptions(**{name: value for name, value in values.items() if value is not None})


def finite(value: float) -> float:
    if not math.isfinite(value):
        raise BadParameter(f"{value} is not a finite number")
    return value


def numbers(option: str, text: str | None, count: int | None = None) -> list[float] | None:
    if text is None:
        return None
    try:
        found = [float(word) for word in text.split(",")]
    except ValueError:
        found = [math.nan]
    if not all(map(math.isfinite, found)) or count not in (None, len(found)):
        amount = f"{count} numbers" if count else "numbers"
        raise BadParameter(f"{option} takes {amount} with commas between them, not '{printable(text)}'")
    return found


def _mesh_name(path: Path) -> Path:
    from auricle.io.meshes import require_mesh_name  # here, since it loads NumPy

    with as_wrong_call():
        require_mesh_name(path)
    return path


def shape_name(path: Path) -> Path:
    """A mesh, or the table or drawing that a model of landmarks or outlines writes."""
    return path if path.suffix.lower() in (".csv", ".svg") else _mesh_name(path)


@contextmanager
def as_wrong_call() -> Iterator[None]:
    try:
        yield
    except auricle.InputError as error:
        raise BadParameter(printable(str(error))) from None


def path_argument(name: str, help: str) -> Any:
    """The library reports an unreadable file, so that it neither stops the others nor counts as a wrong call."""
    return Argument(metavar=name, help=help, readable=False, show_default=False)


def path_option(*flags: str, metavar: str, help: str, **more: Any) -> Any:
    return Option(*flags, metavar=metavar, help=help, readable=False, **more)


Scans = Annotated[list[Path], path_argument("SCANS", "Mesh files, or folders of them.")]
Model = Annotated[Path, path_argument("MODEL", "A model's folder, or its model.npz.")]
OutFolder = Annotated[Path, path_option("-o", "--out", metavar="DIR", help="The folder to write.")]
OutMesh = Annotated[
    Path,
    path_option("-o", "--out", metavar="FILE", help="A .ply, .stl, .obj, .off, .vtk or .vtp.", callback=_mesh_name),
]
OutSofa = Annotated[Path, path_option("-o", "--out", metavar="FILE.sofa", help="The SOFA file to write.")]
Directions = Annotated[
    Path | None,
    path_option(
        "--directions",
        metavar="SOFA_OR_CSV",
        help="A CSV has azimuth,elevation,distance, in degrees and metres. [default: every 5 degrees, at 1.5 m]",
    ),
]
SamplingRate = Annotated[float | None, Option(metavar="HZ", help="Of the impulse responses. [default: 48000]")]
Table = Annotated[
    Path | None, path_option("--table", metavar="CSV", help="Columns id, and any of person, side and your own.")
]
LandmarkFiles = Annotated[
    list[Path] | None,
    path_option(
        "--landmarks",
        metavar="PATH",
        help="A file or folder of landmarks, in the frame and unit of the mesh with their id. May be repeated.",
    ),
]
UnitName = Literal["mm", "cm", "m"]
Unit = Annotated[UnitName | None, Option(help="The files' unit. [default: that which suits their size]")]
HeadUnit = Annotated[UnitName | None, Option(help="The head's unit. [default: that which suits a head]")]
Workers = Annotated[int | None, Option(min=1, metavar="N", help="Worker processes. [default: one for each core]")]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Work on a Dask cluster, such as tcp://host:8786. [default: on this machine]"),
]
Seed = Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same shapes.")]
Clusters = Annotated[
    int | None, Option(min=2, metavar="K", help="How many clusters to sort the shapes into. [default: chosen]")
]
People = Annotated[
    int,
    Option("--people", "--count", min=1, max=MOST_PEOPLE, metavar="N", help="Each person has a left and a right ear."),
]

KernelWidth = Annotated[
    float | None,
    Option(
        max=WIDEST_KERNEL,
        metavar="MM",
        help="How far a deformation reaches. [default: 10 on ears, else from the shapes' size]",
    ),
]
KernelName = Annotated[Literal["cauchy", "gaussian"] | None, Option(help="The kernel's shape. [default: cauchy]")]
Gamma = Annotated[float | None, Option(metavar="X", help="The weight of smoothness against fit. [default: 5e-5]")]
DataTerm = Annotated[
    Literal["currents", "varifolds"] | None, Option(help="How surfaces are compared. [default: currents]")
]
ControlSpacing = Annotated[
    float | None,
    Option(metavar="X", help="Between control points, in kernel widths; 0 for every vertex. [default: 0.4]"),
]
CellSpacing = Annotated[
    float | None, Option(metavar="X", help="Between the patches compared, in kernel widths. [default: 0.16]")
]
Iterations = Annotated[int | None, Option(metavar="N", help="The most at the finest stage. [default: 100]")]
