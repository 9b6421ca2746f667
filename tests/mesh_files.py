"""Mesh files, encoded here and not by auricle."""

import struct

import numpy as np


def lines(rows, prefix=""):
    return "".join(prefix + " ".join(map(str, row)) + "\n" for row in rows)


def counted(cells):
    return lines([len(cell), *cell] for cell in cells)


def ply_header(points, cells, encoding="ascii", element="face"):
    return (
        f"ply\nformat {encoding} 1.0\nelement vertex {len(points)}\n"
        + lines("xyz", "property double ")
        + f"element {element} {len(cells)}\nproperty list uchar int vertex_indices\nend_header\n"
    )


def ascii_ply(points, cells, element="face"):
    return ply_header(points, cells, element=element) + lines(points) + counted(cells)


def big_endian_ply(points, cells):
    faces = b"".join(struct.pack(f">B{len(cell)}i", len(cell), *cell) for cell in cells)
    return ply_header(points, cells, "binary_big_endian").encode() + np.array(points, ">f8").tobytes() + faces


def ascii_stl(points, cells):
    facets = (f"facet normal 0 0 0\nouter loop\n{lines(points[cell], 'vertex ')}endloop\nendfacet\n" for cell in cells)
    return f"solid ear\n{''.join(facets)}endsolid ear\n"


def obj(points, cells):
    return lines(points, "v ") + lines(([corner + 1 for corner in cell] for cell in cells), "f ")


def off(points, cells):
    return f"OFF\n{len(points)} {len(cells)} 0\n{lines(points)}{counted(cells)}"


def ascii_vtk(points, cells, kind="POLYGONS", dataset="POLYDATA"):
    return (
        f"# vtk DataFile Version 3.0\near\nASCII\nDATASET {dataset}\nPOINTS {len(points)} double\n{lines(points)}"
        f"{kind} {len(cells)} {sum(len(cell) + 1 for cell in cells)}\n{counted(cells)}"
    )


def grid_vtk(points, cells):
    kinds = [{2: 3, 3: 5, 4: 9}.get(len(cell), 7) for cell in cells]
    return ascii_vtk(points, cells, "CELLS", "UNSTRUCTURED_GRID") + f"CELL_TYPES {len(cells)}\n{lines([kinds])}"


def ascii_vtp(points, cells):
    return f"""<VTKFile type="PolyData"><PolyData><Piece NumberOfPoints="{len(points)}" NumberOfPolys="{len(cells)}">
<Points><DataArray type="Float64" NumberOfComponents="3" format="ascii">{lines(points)}</DataArray></Points><Polys>
<DataArray type="Int32" Name="connectivity" format="ascii">{lines(cells)}</DataArray>
<DataArray type="Int32" Name="offsets" format="ascii">{lines([np.cumsum([len(cell) for cell in cells])])}</DataArray>
</Polys></Piece></PolyData></VTKFile>"""


NUMBERED = [
    (".ply", ascii_ply),
    (".ply", big_endian_ply),
    (".obj", obj),
    (".off", off),
    (".vtk", ascii_vtk),
    (".vtk", grid_vtk),
    (".vtp", ascii_vtp),
]
ALL = [*NUMBERED, (".stl", ascii_stl)]


def vtp_by_vtk(surface, mode="Appended", compressor="ZLib", raw=False, big=False):
    from cvista.util.numpy_support import numpy_to_vtk
    from cvista.vtkCommonCore import vtkPoints
    from cvista.vtkCommonDataModel import vtkCellArray, vtkPolyData
    from cvista.vtkIOXML import vtkXMLPolyDataWriter

    points, cells, mesh, writer = vtkPoints(), vtkCellArray(), vtkPolyData(), vtkXMLPolyDataWriter()
    points.SetData(numpy_to_vtk(surface.vertices, deep=True))
    for face in surface.faces.tolist():
        cells.InsertNextCell(3, face)
    mesh.SetPoints(points)
    mesh.SetPolys(cells)
    mesh.GetPointData().SetScalars(numpy_to_vtk(surface.vertices[:, 0].copy(), deep=True))
    writer.SetInputData(mesh)
    getattr(writer, f"SetDataModeTo{mode}")()
    getattr(writer, f"SetCompressorTypeTo{compressor}")()
    writer.SetEncodeAppendedData(not raw)
    writer.SetBlockSize(96)  # so that some arrays end with a whole block, and some with a part
    if big:
        writer.SetByteOrderToBigEndian()
        writer.SetHeaderTypeToUInt64()
    writer.WriteToOutputStringOn()
    writer.Write()
    content = writer.GetOutputString()
    return content.encode() if isinstance(content, str) else content
