"""Legacy VTK (polygonal data and unstructured grids), and what VTP needs of VTK, through cvista.

Python opens every file, since VTK takes only names in UTF-8, and does not say why a write failed.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from cvista.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from cvista.vtkCommonCore import vtkLogger, vtkObject, vtkOutputWindow, vtkPoints, vtkStringOutputWindow
from cvista.vtkCommonDataModel import vtkCellArray, vtkPolyData
from cvista.vtkIOCore import vtkLZ4DataCompressor
from cvista.vtkIOLegacy import vtkDataSetReader, vtkPolyDataWriter
from cvista.vtkIOXML import vtkXMLPolyDataWriter

from auricle.core import InputError, Ints, Surface
from auricle.io.formats.polygons import polygon_surface, require_whole_cells
from auricle.io.limits import require_mesh_counts

COUNTS = rb"(?im)^[ \t]*(POINTS|VERTICES|LINES|POLYGONS|TRIANGLE_STRIPS|CELLS|CELL_TYPES)((?:[ \t]+-?\d+)+)"
CELLS = rb"(?i)\b(?:VERTICES|LINES|POLYGONS|TRIANGLE_STRIPS|CELLS)\s+([+-]?\d+)\s+([+-]?\d+)[^\n]*\n"
ATTRIBUTES = rb"(?i)\n[ \t]*(?:POINT|CELL)_DATA[ \t]+\d"
NEXT_SECTION = rb"POINTS +\d+ +[a-z]|(?:VERTICES|LINES|POLYGONS|TRIANGLE_STRIPS|CELLS) +\d+ +\d+\s*\n|CELL_TYPES +\d"
FIELDS = rb"(?is)\n[ \t]*FIELD.*?(?=%b|\Z)" % NEXT_SECTION
# VTK's numbers for the kinds of cell.
POINTS_AND_LINES, TRIANGLE, STRIP, POLYGON, PIXEL, QUAD = range(5), 5, 6, 7, 8, 9
CURVED_FACES = (22, 23, 28, 30, 34, 36, 69, 70, 76, 77)

_MESSAGES_LOCK = Lock()  # VTK has one message window for the whole process


def read(path: Path) -> Surface:
    content = _geometry(path.read_bytes())
    reader = vtkDataSetReader()
    reader.ReadFromInputStringOn()
    reader.SetBinaryInputString(content, len(content))
    with _errors_raised("it is cut short or damaged, or not a VTK file of polygons"):
        reader.Update()
        mesh = reader.GetOutput()
    if mesh is None or not mesh.IsA("vtkPointSet") or mesh.IsA("vtkStructuredGrid") or not mesh.GetNumberOfPoints():
        raise InputError("it holds no polygonal data or unstructured grid")

    if mesh.IsA("vtkPolyData"):
        corners, sizes = map(np.concatenate, zip(_cells(mesh.GetPolys()), _cells(mesh.GetStrips()), strict=True))
        strips = np.arange(len(sizes)) >= mesh.GetNumberOfPolys()
    else:
        corners, sizes, strips = _faces_of_grid(mesh)
    return polygon_surface(vtk_to_numpy(mesh.GetPoints().GetData()), corners, sizes, strips)


def write(path: Path, surface: Surface) -> None:
    writer = vtkPolyDataWriter()
    writer.SetFileTypeToBinary()
    writer.SetFileVersion(42)  # many programs cannot read version 5.1
    content = _written(writer, surface).GetOutputStdString()  # as text, if it happens to be valid UTF-8
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def xml_text(surface: Surface) -> str:
    return _written(vtkXMLPolyDataWriter(), surface).GetOutputString()


def from_lz4(block: bytes, size: int) -> bytes:
    data = bytearray(size)
    with _errors_raised("it is damaged: a compressed block cannot be unpacked"):
        length = vtkLZ4DataCompressor().Uncompress(block, len(block), data, size)
    return bytes(data[:length])


def _written(writer: Any, surface: Surface) -> Any:
    points, cells, mesh = vtkPoints(), vtkCellArray(), vtkPolyData()
    points.SetData(numpy_to_vtk(surface.vertices, deep=True))
    offsets = np.arange(0, surface.faces.size + 1, 3)
    cells.SetData(*(numpy_to_vtkIdTypeArray(array, deep=True) for array in (offsets, surface.faces.ravel())))
    mesh.SetPoints(points)
    mesh.SetPolys(cells)
    writer.SetInputData(mesh)
    writer.WriteToOutputStringOn()
    with _errors_raised("VTK could not encode the surface"):
        writer.Write()
    return writer


def _geometry(content: bytes) -> bytes:
    """The points and cells alone, if they are safe to give to VTK. It crashes on a FIELD that it cannot read."""
    version, _, body = [*content.removeprefix(b"\xef\xbb\xbf").split(b"\n", 2), b"", b""][:3]  # the second is a title
    body = re.sub(FIELDS, b"\n", re.split(ATTRIBUTES, body, maxsplit=1)[0])
    binary = body.lstrip()[:6].upper() == b"BINARY"
    has_offsets = bool(re.match(rb"# vtk DataFile Version [5-9]\.\d", version))  # one more than there are cells
    counts = _declared_counts(body)
    if max(counts.get(b"CELLS", 0) - has_offsets, 0) != counts.get(b"CELL_TYPES", 0):  # VTK drops the others
        raise InputError("it is cut short or damaged: some of its cells have no type")
    if not has_offsets:
        _refuse_overrunning_cells(body, binary)
    return b"%b\n\n%b" % (version, body if binary else body.rstrip(b"\0\x1a") + b"\n")


def _declared_counts(body: bytes) -> dict[bytes, int]:
    """Each section's count, if none is absurd: VTK allocates whatever a header claims, and aborts if it cannot."""
    declared = {}
    for section, numbers in re.findall(COUNTS, body):
        counts = [int(number) for number in numbers.split()]
        require_mesh_counts(**{"vertices" if section.upper() in (b"POINTS", b"VERTICES") else "faces": counts[0]})
        if absurd := [count for count in counts if not 0 <= count <= len(body)]:
            raise InputError(f"it is cut short or damaged: it declares {absurd[0]:,} items, which it cannot hold")
        declared[section.upper()] = counts[0]
    return declared


def _refuse_overrunning_cells(body: bytes, binary: bool) -> None:
    """Before version 5, each cell starts with its size, which VTK follows blindly, past the end of its memory."""
    for section in re.finditer(CELLS, body):
        length, rest = int(section[2]), body[section.end() :]
        if binary:
            numbers = np.frombuffer(rest, ">i4", min(length, len(rest) // 4)).tolist()
        else:
            numbers = list(map(int, rest.split(maxsplit=length)[:length]))
        position = cell_count = 0
        if numbers[::4].count(3) * 4 == len(numbers):  # all triangles, which need no walk
            position, cell_count = len(numbers), len(numbers) // 4
        while position < len(numbers) and numbers[position] >= 0:
            position += numbers[position] + 1
            cell_count += 1
        if (position, len(numbers), cell_count) != (length, length, int(section[1])):
            raise InputError("it is cut short or damaged: its cells are not the ones it declares")


def _faces_of_grid(grid: Any) -> tuple[Ints, Ints, Any]:
    """The corners and sizes of its flat cells, and which are strips. Points, lines and solids are passed over."""
    corners, sizes = _cells(grid.GetCells())
    kinds = vtk_to_numpy(grid.GetCellTypes()) if len(sizes) else np.empty(0)
    flat = np.isin(kinds, [TRIANGLE, STRIP, POLYGON, QUAD, PIXEL])
    if np.isin(kinds, CURVED_FACES).any() or not (flat.any() or np.isin(kinds, POINTS_AND_LINES).all()):
        raise InputError("it has solid or curved cells; extract its surface as triangles")
    corners = corners.copy()
    third = (np.cumsum(sizes) - 2)[(kinds == PIXEL) & (sizes == 4)]  # a pixel lists its corners row by row
    corners[third], corners[third + 1] = corners[third + 1], corners[third]
    return corners[flat.repeat(sizes)], sizes[flat], kinds[flat] == STRIP


def _cells(cells: Any) -> tuple[Ints, Ints]:
    """All cells' vertex numbers end to end, and each cell's size."""
    if cells is None or cells.GetNumberOfCells() == 0:
        return np.empty(0, dtype=int), np.empty(0, dtype=int)
    corners, sizes = vtk_to_numpy(cells.GetConnectivityArray()), np.diff(vtk_to_numpy(cells.GetOffsetsArray()))
    require_whole_cells(corners, sizes)  # VTK does not
    return corners, sizes


@contextmanager
def _errors_raised(message: str) -> Iterator[None]:
    """Keep VTK's messages off the terminal, and raise if they tell of an error: VTK itself only logs."""
    with _MESSAGES_LOCK:
        window, verbosity = vtkOutputWindow.GetInstance(), vtkLogger.GetCurrentVerbosityCutoff()
        messages, shown = vtkStringOutputWindow(), vtkObject.GetGlobalWarningDisplay()
        vtkOutputWindow.SetInstance(messages)
        vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
        vtkObject.SetGlobalWarningDisplay(1)  # a program that turns warnings off loses the errors too
        try:
            yield
        finally:
            vtkObject.SetGlobalWarningDisplay(shown)
            vtkOutputWindow.SetInstance(window)
            vtkLogger.SetStderrVerbosity(verbosity)
    output = messages.GetOutput()  # bytes, when it quotes binary junk
    if "error" in str(output).lower():  # in any case, since "Error reading binary data" is only a warning
        raise InputError(message)
