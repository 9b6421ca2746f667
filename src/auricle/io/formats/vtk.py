"""Legacy VTK (polygonal data and unstructured grids) and VTP, through cvista."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from cvista.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from cvista.vtkCommonCore import vtkLogger, vtkOutputWindow, vtkPoints, vtkStringOutputWindow
from cvista.vtkCommonDataModel import VTK_POLYGON, VTK_QUAD, VTK_TRIANGLE, VTK_TRIANGLE_STRIP, vtkCellArray, vtkPolyData
from cvista.vtkIOLegacy import vtkDataSetReader, vtkPolyDataWriter
from cvista.vtkIOXML import vtkXMLPolyDataReader, vtkXMLPolyDataWriter

from auricle.core import InputError, Ints, Surface
from auricle.io.formats.polygons import polygon_surface

LEGACY_COUNTS = (
    rb"(?im)^[ \t]*(?:POINTS|VERTICES|LINES|POLYGONS|TRIANGLE_STRIPS|CELLS|\w+_DATA|CELL_TYPES)((?: +-?\d+)+)"
)
LEGACY_CELLS = rb"(?i)\b(?:VERTICES|LINES|POLYGONS|TRIANGLE_STRIPS|CELLS)\s+([+-]?\d+)\s+([+-]?\d+)[^\n]*\n"
XML_COUNTS = rb"""NumberOf\w+\s*=\s*["']\s*(-?\d+)"""
BEST_COMPRESSION = 100  # items per byte: far beyond any real mesh

_MESSAGES_LOCK = Lock()  # VTK has one message window for the whole process


def read(path: Path) -> Surface:
    content = path.read_bytes()
    if _is_xml(path):
        if b"</VTKFile>" not in content:
            raise InputError("it is cut short, or not VTP: it has no closing </VTKFile>")
        _refuse_absurd_counts(re.findall(XML_COUNTS, content), BEST_COMPRESSION * len(content))
        reader = vtkXMLPolyDataReader()
    else:
        body = content.split(b"\n", 2)[-1]  # the second line is free text
        _refuse_absurd_counts(re.findall(LEGACY_COUNTS, body), len(body))
        if not re.match(rb"# vtk DataFile Version [5-9]\.\d", content):
            _refuse_overrunning_cells(body)
        reader = vtkDataSetReader()
    reader.SetFileName(str(path))
    with _errors_raised(InputError("it is cut short or damaged, or not a VTK file of polygons")):
        reader.Update()
        mesh = reader.GetOutput()
    if mesh is None or not mesh.IsA("vtkPointSet") or mesh.IsA("vtkStructuredGrid") or not mesh.GetNumberOfPoints():
        raise InputError("it holds no polygonal data or unstructured grid")

    if mesh.IsA("vtkPolyData"):
        corners, sizes = map(np.concatenate, zip(_cells(mesh.GetPolys()), _cells(mesh.GetStrips()), strict=True))
        strips = np.arange(len(sizes)) >= mesh.GetNumberOfPolys()
    else:
        corners, sizes = _cells(mesh.GetCells())
        kinds = np.array([mesh.GetCellType(cell) for cell in range(len(sizes))])
        flat = np.isin(kinds, [VTK_TRIANGLE, VTK_TRIANGLE_STRIP, VTK_POLYGON, VTK_QUAD])
        corners, sizes, strips = corners[flat.repeat(sizes)], sizes[flat], kinds[flat] == VTK_TRIANGLE_STRIP
    return polygon_surface(vtk_to_numpy(mesh.GetPoints().GetData()), corners, sizes, strips)


def write(path: Path, surface: Surface) -> None:
    points, cells, mesh = vtkPoints(), vtkCellArray(), vtkPolyData()
    points.SetData(numpy_to_vtk(surface.vertices, deep=True))
    offsets = np.arange(0, surface.faces.size + 1, 3)
    cells.SetData(*(numpy_to_vtkIdTypeArray(array, deep=True) for array in (offsets, surface.faces.ravel())))
    mesh.SetPoints(points)
    mesh.SetPolys(cells)
    if _is_xml(path):
        writer = vtkXMLPolyDataWriter()
    else:
        writer = vtkPolyDataWriter()
        writer.SetFileTypeToBinary()
        writer.SetFileVersion(42)  # many programs cannot read version 5.1
    writer.SetInputData(mesh)
    writer.SetFileName(str(path))
    with _errors_raised(OSError("VTK could not write it")):
        writer.Write()


def _is_xml(path: Path) -> bool:
    return path.suffix.lower() == ".vtp"


def _refuse_absurd_counts(declared: list[bytes], limit: int) -> None:
    """VTK allocates whatever a header claims, and aborts if it cannot."""
    for count in map(int, b" ".join(declared).split()):
        if not 0 <= count <= limit:
            raise InputError(f"it is cut short or damaged: it declares {count} items, which it cannot hold")


def _refuse_overrunning_cells(body: bytes) -> None:
    """Before version 5, each cell starts with its size, which VTK follows blindly, past the end of its memory."""
    binary = body.lstrip()[:6].upper() == b"BINARY"
    for section in re.finditer(LEGACY_CELLS, body):
        length, rest = int(section[2]), body[section.end() :]
        if binary:
            numbers = np.frombuffer(rest, ">i4", min(length, len(rest) // 4)).tolist()
        else:
            numbers = [int(word) for word in rest.split(maxsplit=length)[:length]]
        position = cell_count = 0
        while position < len(numbers) and numbers[position] >= 0:
            position += numbers[position] + 1
            cell_count += 1
        if (position, len(numbers), cell_count) != (length, length, int(section[1])):
            raise InputError("it is cut short or damaged: its cells are not the ones it declares")


def _cells(cells: Any) -> tuple[Ints, Ints]:
    """All cells' vertex numbers end to end, and each cell's size."""
    if cells is None or cells.GetNumberOfCells() == 0:
        return np.empty(0, dtype=int), np.empty(0, dtype=int)
    return vtk_to_numpy(cells.GetConnectivityArray()), np.diff(vtk_to_numpy(cells.GetOffsetsArray()))


@contextmanager
def _errors_raised(error: Exception) -> Iterator[None]:
    """Keep VTK's messages off the terminal, and raise `error` if they tell of one: VTK itself only logs."""
    with _MESSAGES_LOCK:
        window, verbosity = vtkOutputWindow.GetInstance(), vtkLogger.GetCurrentVerbosityCutoff()
        messages = vtkStringOutputWindow()
        vtkOutputWindow.SetInstance(messages)
        vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
        try:
            yield
        finally:
            vtkOutputWindow.SetInstance(window)
            vtkLogger.SetStderrVerbosity(verbosity)
    output = messages.GetOutput()  # bytes, when it quotes binary junk
    if "error" in str(output).lower():
        raise error
