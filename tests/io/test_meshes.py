import os
import struct
import sys

import numpy as np
import pytest
import trimesh
from mesh_files import (
    ALL,
    NUMBERED,
    ascii_ply,
    ascii_stl,
    ascii_vtk,
    ascii_vtp,
    big_endian_ply,
    grid_vtk,
    lines,
    obj,
    off,
    ply_header,
    vtp_by_vtk,
)
from scan_shapes import CUBE_CORNERS, CUBE_QUADS, assert_same, assert_same_triangles, crown, cube, joined

from auricle.core import InputError, Surface
from auricle.io.meshes import MESH_SUFFIXES, read_shape, read_surface, write_surface
from auricle.mesh.topology import boundary_edges


@pytest.fixture
def saved(tmp_path):
    def save(suffix, content):
        path = tmp_path / f"scan{suffix}"
        if isinstance(content, Surface):
            write_surface(path, content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture(autouse=True)
def silent(capfd, recwarn):
    yield
    assert capfd.readouterr() == ("", "")
    assert not [warning for warning in recwarn if warning.category is RuntimeWarning]


def assert_refused(path, cause=""):
    with pytest.raises(InputError) as refusal:
        read_surface(path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert cause in str(refusal.value).removeprefix(str(path))


@pytest.mark.parametrize("suffix", [".ply", ".obj", ".off", ".vtk", ".vtp", ".PLY", ".VTP"])
def test_numbering_and_precision_survive_writing(tmp_path, suffix):
    vertices = np.vstack([[7, 7, 7], crown().vertices, crown().vertices[0], [9, 9, 9]]) + 1e7 / 3
    surface = Surface(vertices, np.vstack([crown().faces + 1, [len(vertices) - 2, 2, 3]]))
    path = tmp_path / "née à" / f"=ear 1{suffix}"
    write_surface(path, surface)
    assert_same(read_surface(path), surface)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("suffix", [".stl", ".ply", ".obj", ".off"])
def test_another_library_reads_what_is_written(saved, suffix):
    assert_same_triangles(trimesh.load_mesh(saved(suffix, crown()), process=False), crown())


@pytest.mark.parametrize(("suffix", "encode"), NUMBERED)
def test_quads_among_triangles(saved, suffix, encode):
    cells = [*cube().faces[:2], *CUBE_QUADS[1:]]
    assert_same(read_surface(saved(suffix, encode(CUBE_CORNERS, cells))), cube(1))


@pytest.mark.parametrize("start", range(6))
def test_a_concave_polygon_does_not_fold(saved, start):
    outline = [[0, 0, 0], [3, 0, 0], [3, 1, 0], [1, 1, 0], [1, 3, 0], [0, 3, 0]]
    surface = read_surface(saved(".off", off(outline, [np.roll(range(6), start)])))
    assert surface.area == pytest.approx(5)
    assert surface.area_vectors.sum(axis=0) == pytest.approx([0, 0, 5])


def test_strips_keep_one_winding(saved):
    points = [[x, y, 0] for x in range(4) for y in (1, 0)]
    for path in (
        saved(".vtk", ascii_vtk(points, [range(6), range(4, 8)], "TRIANGLE_STRIPS")),
        saved(".ply", ascii_ply(points, [[*range(6), -1, *range(4, 8)]], "tristrips")),
    ):
        assert read_surface(path).area_vectors.tolist() == [[0, 0, 0.5]] * 6


def test_textures_and_materials_do_not_renumber(saved):
    points = [[0, 0, 0], [9, 9, 9], [1, 0, 0], [0, 1, 0], [1, 1, 0]]
    expected = Surface(points, [[0, 2, 3], [2, 4, 3]])
    text = lines(points, "v ") + "vt 0 0\nvt 1 1\nusemtl a\nf 1/1 3/1 4/1\nusemtl b\nf -3/2 -1/2 \\\n-2/2 # last"
    assert_same(read_surface(saved(".obj", text)), expected)
    header = ply_header(points, expected.faces).replace("end_h", "property list uchar float texcoord\nend_h")
    text = header + lines(points) + "3 0 2 3 6 0 0 0 0 0 0\n3 2 4 3 6 1 1 1 1 1 1\n"
    assert_same(read_surface(saved(".ply", text)), expected)


def test_negative_obj_numbers_count_back_from_their_own_line(saved):
    text = "v 0 0 0\nvn 0 0 1\n\tv 1 0 0 1 1 1\nv 0 1 0\nf -3//1 -2//1 -1//1\rv 1 1 0\n f\t2 -1 -2\nv 5 5 5\n"
    assert read_surface(saved(".obj", text)).faces.tolist() == [[0, 1, 2], [1, 3, 2]]
    for line in ("v 1 2", "v 1 2 x", "f 1 2", "f 1 2 c", "f 1 2 3 f 2 3 4", "f 1/1 2/1 3", "f 1 / 1 2 / 2 3 / 3"):
        assert_refused(saved(".obj", text + line), f"at the line {line!r}")


def test_the_colours_of_an_off_file_are_not_coordinates_or_corners(saved):
    text = "COFF\n4 2 0\n0 0 0 9 9 9\n\n1 0 0 9 9 9\n0 1 0\n1 1 0.5 1\n3 0 1 2 0.5 0.5 1\n3 1 3 2 255\nthe end"
    expected = Surface([[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0.5]], [[0, 1, 2], [1, 3, 2]])
    assert_same(read_surface(saved(".off", text)), expected)
    assert_refused(saved(".off", text.replace("3 1 3", "3 1.5 3")), "not whole")


@pytest.mark.parametrize("tail", [b"", b"\n", b"\0\0\0", b"\r\nend"])
def test_trailing_bytes_and_a_binary_header_that_says_solid(saved, tail):
    surface = crown()
    stl = saved(".stl", surface).read_bytes()
    for suffix, content in [
        (".STL", stl),
        (".stl", b"solid ear\n".ljust(80) + stl[80:]),
        (".stl", ascii_stl(surface.vertices, surface.faces).encode()),
        (".ply", saved(".ply", surface).read_bytes()),
        (".ply", ascii_ply(surface.vertices, surface.faces).encode()),
    ]:
        found = read_surface(saved(suffix, content + tail))
        assert_same_triangles(found, surface)
        assert len(found.vertices) == len(surface.vertices)


@pytest.mark.parametrize(("suffix", "encode"), [pair for pair in ALL if pair[1] is not big_endian_ply])
def test_windows_line_ends(saved, suffix, encode):
    text = encode(cube().vertices, cube().faces).replace("\n", "\r\n")
    assert_same_triangles(read_surface(saved(suffix, text)), cube())


def test_several_solids_in_one_stl(saved):
    points, faces = cube().vertices, cube().faces
    text = ascii_stl(points, faces[:5]) + ascii_stl(points, faces[5:]).upper()
    assert_same_triangles(read_surface(saved(".stl", text)), cube())
    assert_refused(saved(".stl", text[:-200]), "cut short")


def test_an_stl_corner_at_minus_zero_is_welded(saved):
    corners = cube().vertices[cube().faces].reshape(-1, 3)
    corners[0] = -0.0
    loose = Surface(corners, np.arange(36).reshape(-1, 3))
    for content in (loose, ascii_stl(loose.vertices, loose.faces)):
        surface = read_surface(saved(".stl", content))
        assert (len(surface.vertices), len(boundary_edges(surface.faces))) == (8, 0)


@pytest.mark.parametrize(("suffix", "encode"), ALL + [(suffix, None) for suffix in MESH_SUFFIXES])
def test_a_truncated_file_is_refused(saved, suffix, encode):
    surface = crown()
    content = saved(suffix, encode(surface.vertices, surface.faces) if encode else surface).read_bytes()
    ends = [int(share * len(content)) for share in (0.001, 0.01, 0.2, 0.5, 0.8, 0.95)]
    if suffix == ".obj":  # declares no counts, so only a cut in mid-line that loses many faces shows
        ends = [len(content[:end].rstrip()) for end in ends]
    else:
        ends.append(len(content) - 10)
    for end in ends:
        assert_refused(saved(suffix, content[:end]))


@pytest.mark.parametrize("suffix", MESH_SUFFIXES)
def test_empty_foreign_and_missing_files(saved, tmp_path, suffix):
    assert_refused(saved(suffix, b""), "empty")
    assert_refused(saved(suffix, np.random.default_rng(0).bytes(500)))
    assert_refused(saved(suffix, "<html>Not found</html>"))
    assert_refused(tmp_path / f"absent{suffix}", "cannot be opened")


@pytest.mark.parametrize(("suffix", "encode"), ALL)
def test_a_nan_vertex_is_refused(saved, suffix, encode):
    points = CUBE_CORNERS.copy()
    points[3, 1] = np.nan
    assert_refused(saved(suffix, encode(points, cube().faces)), "" if suffix == ".vtk" else "not finite")


@pytest.mark.parametrize(("suffix", "encode"), NUMBERED)
def test_a_face_with_a_missing_vertex_is_refused(saved, suffix, encode):
    assert_refused(saved(suffix, encode(CUBE_CORNERS, [[0, 1, 2, 8]])), "outside 0 to 7")


def test_points_or_lines_alone_are_refused(saved):
    for suffix, text in [
        (".ply", ascii_ply(CUBE_CORNERS, [])),
        (".off", off(CUBE_CORNERS, [[0, 1]])),
        (".obj", obj(CUBE_CORNERS, []) + "l 1 2 3\n"),
        (".vtk", ascii_vtk(CUBE_CORNERS, [[0, 1, 2]], "LINES")),
    ]:
        assert_refused(saved(suffix, text), "points or lines")


@pytest.mark.parametrize(("suffix", "encode"), [pair for pair in NUMBERED if pair[0] != ".obj"])
@pytest.mark.parametrize("count", [b"49", b"72"], ids=["vertices", "faces"])
def test_absurd_counts_are_refused(saved, suffix, encode, count):
    surface = crown(7).with_vertices(np.ones((49, 3)))
    content = saved(suffix, encode(surface.vertices, surface.faces)).read_bytes()
    assert_refused(saved(suffix, content.replace(count, b"4000000000000", 1)), "4,000,000,000,000")


@pytest.mark.parametrize("size", [2**30, -(2**30)])
def test_a_damaged_vtk_cell_size_is_refused(saved, size):
    content = saved(".vtk", cube()).read_bytes()
    first = cube().faces[0]
    assert_refused(saved(".vtk", content.replace(struct.pack(">4i", 3, *first), struct.pack(">4i", size, *first))))
    assert_refused(saved(".vtk", ascii_vtk(CUBE_CORNERS, CUBE_QUADS).replace("\n4 0 1", f"\n{size} 0 1")))


def test_an_absurd_stl_count_is_refused(saved):
    assert_refused(saved(".stl", bytes(80) + b"\xff" * 4 + bytes(50)), "cannot hold")


def test_unknown_suffixes_and_unwritable_places(saved):
    assert_refused(saved(".txt", "1 2 3"), ".stl, .ply")
    with pytest.raises(InputError, match="cannot be written"):
        write_surface(saved(".txt", "a file, not a folder") / "ear.ply", cube())


@pytest.mark.parametrize("compressor", ["None", "ZLib", "LZ4", "LZMA"])
def test_every_encoding_of_vtp(saved, compressor):
    for mode, raw in [("Ascii", False), ("Binary", False), ("Appended", False), ("Appended", True)]:
        for big in (False, True):
            assert_same(read_surface(saved(".vtp", vtp_by_vtk(crown(4), mode, compressor, raw, big))), crown(4), 1e-12)


def test_the_pieces_of_a_vtp_are_joined(saved):
    first, second = (ascii_vtp(part.vertices, part.faces) for part in (cube(), crown(3)))
    text = first[: first.index("</PolyData>")] + second[second.index("<Piece") :]
    assert_same(read_surface(saved(".vtp", text)), joined(cube(), crown(3)))


def test_no_face_of_a_vtk_grid_is_lost_unnoticed(saved):
    text = grid_vtk(CUBE_CORNERS, CUBE_QUADS)
    assert_same(read_surface(saved(".vtk", text.replace("4 0 1 3 2", "4 0 1 2 3").replace("\n9 ", "\n8 "))), cube(1))
    assert_refused(saved(".vtk", text.replace("\n9 ", "\n23 ")), "curved")
    assert_refused(saved(".vtk", text.replace("9", "10")), "solid")
    assert_refused(saved(".vtk", text.replace("CELL_TYPES 6\n9 9", "CELL_TYPES 4\n")), "no type")


def test_a_vtk_files_fields_and_attributes_are_passed_over(saved):
    field = "FIELD FieldData 2\npoints 1 1 int\n7\nTIME 1 1 double\n0.5\n"
    text = ascii_vtk(CUBE_CORNERS, CUBE_QUADS).replace("POINTS", f"{field}POINTS").replace("POLYG", f"{field}POLYG")
    assert_same(read_surface(saved(".vtk", text + "POINT_DATA 8\nSCALARS s float\nLOOKUP_TABLE default\n1 2")), cube(1))
    for end in ("TIME", " FieldData"):
        assert_refused(saved(".vtk", text[: text.index(end)]))


def test_vtks_errors_count_in_a_program_that_turned_them_off(saved):
    from cvista.vtkCommonCore import vtkObject

    vtkObject.GlobalWarningDisplayOff()
    try:
        assert_refused(saved(".vtk", ascii_vtk(CUBE_CORNERS, CUBE_QUADS) + "TRIANGLE_STR"))
        assert not vtkObject.GetGlobalWarningDisplay()
    finally:
        vtkObject.GlobalWarningDisplayOn()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse these names")
@pytest.mark.parametrize("suffix", MESH_SUFFIXES)
def test_a_name_need_not_be_utf8(tmp_path, suffix):
    path = tmp_path / os.fsdecode(b"J\xf6rg") / f"ear{suffix}"
    write_surface(path, cube())
    assert_same_triangles(read_surface(path), cube())


def test_no_face_of_a_binary_stl_is_lost_unnoticed(saved):
    first, second = (saved(".stl", part).read_bytes() for part in (cube(), crown(3)))
    assert_same_triangles(read_surface(saved(".stl", first + second)), joined(cube(), crown(3)))
    assert_same_triangles(read_surface(saved(".stl", first + bytes(100))), cube())
    for count in (0, 5):
        assert_refused(saved(".stl", first[:80] + struct.pack("<I", count) + first[84:]), f"{12 - count} more faces")


@pytest.mark.parametrize(
    "text",
    [
        'Scan 7\n\nz;y;x\n"3";"−2,5";"1,5"\n6;5;4\n',
        "id,X,Y,Z\n1,1.5,-2.5,3\n2,4,5,6\n",
        "//X Y Z R\n1.5 -2.5 3 9\n4 5 6 9\n",
        "# the z y x of a scan\n2\n1.5 -2.5 3\n4 5 6\n",
    ],
)
def test_a_cloud_as_spreadsheets_and_scanners_save_it(saved, text):
    assert read_shape(saved(".xyz", text)).tolist() == [[1.5, -2.5, 3], [4, 5, 6]]
    with pytest.raises(InputError, match=f"line {len(text.splitlines()) + 1} is damaged"):
        read_shape(saved(".xyz", text + "7 8 n/a"))


@pytest.mark.parametrize("first", ["n/a,2,3", ",2,3"])
def test_a_damaged_first_point_is_no_title(saved, first):
    with pytest.raises(InputError, match="line 2 is damaged"):
        read_shape(saved(".xyz", f"x,y,z\n{first}\n4,5,6\n"))


def test_files_from_many_writers(data):
    paths = [path for path in (data / "mesh-formats").glob("*/*") if path.suffix.lower() in MESH_SUFFIXES]
    assert len(paths) > 25
    others = {path.name for path in (data / "mesh-formats").glob("*/*")} - {path.name for path in paths}
    assert others == {"LICENSE", "LICENSE.md", "Copyright.txt"}
    face_counts = {"Bunny.vtp": 1000, "SuperQuadric.vtp": 512, "fran_cut.vtk": 4224, "polyEx.vtk": 12}
    face_counts["polygonfaces.obj"] = 3  # not flat, so its area depends on how it is cut
    for path in paths:
        if path.name in ("points_ascii.ply", "points_bin.ply", "Ring.vtp", "a.vtp"):
            assert_refused(path, "points or lines")
        elif path.name in face_counts:
            assert len(read_surface(path).faces) == face_counts[path.name]
        else:
            expected = trimesh.load_mesh(path, process=False, skip_materials=True)
            assert read_surface(path).area == pytest.approx(expected.area, rel=1e-3), path.name
