"""ASCII OFF, with or without colours, normals and texture coordinates."""

import re
from pathlib import Path

from auricle.core import InputError, Surface
from auricle.io.formats.polygons import polygon_surface
from auricle.io.limits import require_mesh_counts


def read(path: Path) -> Surface:
    text = re.sub(r"#.*", "", path.read_text(encoding="utf-8-sig", errors="replace").rstrip("\0\x1a"))
    header = re.match(r"\s*(?:ST)?C?N?OFF\s*(\d+)[ \t]+(\d+).*", text)
    if not header:
        raise InputError("it has no ASCII OFF header")
    vertex_count, face_count = int(header[1]), int(header[2])
    require_mesh_counts(vertices=vertex_count, faces=face_count)
    rows = [words for line in text[header.end() :].split("\n") if (words := line.split())]
    vertices = [row[:3] for row in rows[:vertex_count]]
    faces = rows[vertex_count : vertex_count + face_count]
    if (
        len(rows) < vertex_count + face_count
        or any(len(vertex) < 3 for vertex in vertices)
        or any(len(face) <= int(face[0]) for face in faces)
    ):
        raise InputError(f"it is cut short or damaged: it declares {vertex_count} vertices and {face_count} faces")
    return polygon_surface(
        [[float(word) for word in vertex] for vertex in vertices],
        [int(word) for face in faces for word in face[1 : 1 + int(face[0])]],
        [int(face[0]) for face in faces],
    )


def write(path: Path, surface: Surface) -> None:
    lines = [f"OFF\n{len(surface.vertices)} {len(surface.faces)} 0\n"]
    lines += [f"{x} {y} {z}\n" for x, y, z in surface.vertices.tolist()]
    lines += [f"3 {a} {b} {c}\n" for a, b, c in surface.faces.tolist()]
    path.write_bytes("".join(lines).encode())
