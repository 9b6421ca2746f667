"""Files past the limits, with absurd headers, or damaged at random, all under a cap on memory and time."""

import io
import struct
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from capped import read_capped
from damage import LANDMARKS, damaged, image, sound_files
from mesh_files import ALL, ascii_vtp, off, ply_header, vtp_by_vtk
from scan_shapes import CUBE_CORNERS, CUBE_QUADS, cube

from auricle.core import InputError
from auricle.io import limits, sofa
from auricle.io.meshes import read_surface
from auricle.workflows import band, head

FACES = limits.MOST_FACES + 1


def npz(shape, data, compression=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive, archive.open("a.npy", "w") as entry:
        np.lib.format.write_array_header_1_0(entry, {"descr": "<f8", "fortran_order": False, "shape": shape})
        entry.write(data)
    return file.getvalue()


def png(side):
    content = image("png")
    header = content[12:16] + struct.pack(">II", side, side) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


def excessive_files():
    """The reader, name, first bytes, whole size if the rest is a hole, and what the message must say."""
    ply = ply_header(CUBE_CORNERS, range(FACES), "binary_little_endian")
    vtp = ascii_vtp(CUBE_CORNERS, CUBE_QUADS)
    packed = vtp_by_vtk(cube(), raw=True)
    blocks = packed.index(b"_", packed.index(b"<Appended")) + 1 + int(packed.split(b'offset="')[2].split(b'"')[0])
    grid = "# vtk DataFile Version 5.1\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 3 float\n0 0 0 1 0 0 0 1 0\n"
    grid += "CELLS 2 3\nOFFSETS vtktypeint64\n0 2000000000\n"
    turns = np.linspace(0, 2 * np.pi, limits.MOST_CONCAVE_CORNERS + 2)[1:]
    flower = (2 + np.sin(9 * turns))[:, None] * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    return [
        ("mesh", "large.obj", "v", limits.LARGEST_MESH_FILE + 1, "limit is 2,000 MB"),
        ("mesh", "many.stl", bytes(80) + struct.pack("<I", FACES), 84 + 50 * FACES, "20,000,001 faces"),
        ("mesh", "many.ply", ply, 14 * FACES + 100_000_000, "20,000,001 faces"),
        ("mesh", "claims.ply", ply.replace(str(FACES), "19000000"), 1000, "cut short"),
        ("mesh", "offsets.vtp", vtp.replace(" 24\n", " 2000000000\n"), None, "damaged"),
        ("mesh", "claims.vtp", vtp.replace('Points="8"', 'Points="50000000"'), None, "lacks some"),
        ("mesh", "blocks.vtp", packed[:blocks] + b"\xff" * 4 + packed[blocks + 4 :], None, "damaged"),
        ("mesh", "offsets.vtk", grid + "CONNECTIVITY vtktypeint64\n0 1 2\nCELL_TYPES 1\n5\n", None, "faces is damaged"),
        ("mesh", "flower.off", off(flower, [range(len(flower))]), None, "1,001 corners"),
        ("table", "large.csv", "id", limits.LARGEST_TABLE + 1, "limit is 1,000 MB"),
        ("table", "long.csv", "id\n" + "a\n" * limits.MOST_LINES, None, "10,000,001 lines"),
        ("landmarks", "large.tps", "LM=3", limits.LARGEST_LANDMARK_FILE + 1, "limit is 256 MB"),
        ("outlines", "large.tps", "LM=3", limits.LARGEST_LANDMARK_FILE + 1, "limit is 256 MB"),
        ("landmarks", "claims.tps", "LM=4000000000000\n1 2\n", None, "4000000000000"),
        ("landmarks", "claims.nts", "1 1000000 300000 0\n1 2\n", None, "but 2 follow"),
        ("landmarks", "claims.txt", LANDMARKS[".txt"].replace("\n1\n", "\n1000000\n"), None, "has 2 points"),
        ("outlines", "large.png", png(10_000), None, "80 million pixels"),
        ("outlines", "huge.png", png(1_000_000), None, "80 million pixels"),
        ("arrays", "claims.npz", npz((10**6, 10**6), bytes(8)), None, "1,000,000,000,000 values"),
        ("arrays", "packed.npz", npz((10**5,), bytes(800_000), zipfile.ZIP_DEFLATED), None, "100 times"),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap on memory")
def test_no_file_costs_more_than_a_message(tmp_path):
    jobs, causes, random = [], [], np.random.default_rng(0)

    def add(reader, name, content, size, cause):
        with (path := tmp_path / f"{len(jobs)}-{name}").open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.truncate(size)
        jobs.append((reader, path))
        causes.append(cause)

    for file in excessive_files():
        add(*file)
    for reader, suffix, content in sound_files(tmp_path):
        add(reader, f"sound{suffix}", content, None, "")
        for _ in range(12):
            add(reader, f"damaged{suffix}", damaged(content, random), None, None)
    for (_, path), cause, message in zip(jobs, causes, read_capped(jobs), strict=True):
        assert not message or message.startswith(str(path))
        assert cause is None or (cause in message if cause else not message), (path.name, message)
        path.unlink()


@pytest.mark.parametrize(("suffix", "encode"), ALL)
def test_faces_count_in_every_format_and_once_polygons_are_cut(tmp_path, monkeypatch, suffix, encode):
    content = encode(CUBE_CORNERS, cube().faces if suffix == ".stl" else CUBE_QUADS)
    (path := tmp_path / f"a{suffix}").write_bytes(content.encode() if isinstance(content, str) else content)
    monkeypatch.setattr(limits, "MOST_FACES", 12)
    assert len(read_surface(path).faces) == 12
    monkeypatch.setattr(limits, "MOST_FACES", 11)
    with pytest.raises(InputError, match="12 faces, and the limit is 11"):
        read_surface(path)


def test_the_manual_states_each_limit():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
    for name, value in vars(limits).items():
        if name.startswith("MOST_"):
            assert f"| {value:,} " in page, name
        elif name.endswith(("_FILE", "_TABLE")):
            assert f"| {value // 10**6:,} MB " in page, name
    assert f"| {head.MOST_FACES:,} " in page
    assert f"| A SOFA file | {sofa.LARGEST_FILE // 10**6:,} MB " in page and f"| {sofa.MOST_VALUES:,} " in page
    for low, high in (band.SOLVABLE, band.SWEEPABLE, band.SAMPLING_RATES):
        assert f"| {low:,g} to {high:,g} Hz " in page
