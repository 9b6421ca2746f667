"""ASCII OFF, with or without colours, normals and texture coordinates."""

import re
from pathlib import Path

import numpy as np

from auricle.core import InputError, Surface
from auricle.io.formats.polygons import polygon_surface
from auricle.io.formats.text import counts_by_line, leading_numbers, without_comments, word_starts
from auricle.io.limits import require_mesh_counts


def read(path: Path) -> Surface:
    text = without_comments(path)
    header = re.match(rb"\s*(?:ST)?C?N?OFF\s*(\d+)[ \t]+(\d+).*", text)
    if not header:
        raise InputError("it has no ASCII OFF header")
    vertex_count, face_count = int(header[1]), int(header[2])
    require_mesh_counts(vertices=vertex_count, faces=face_count)
    damaged = InputError(f"it is cut short or damaged: it declares {vertex_count} vertices and {face_count} faces")
    body = text[header.end() :]
    numbers, counts = leading_numbers(body), counts_by_line(body, word_starts(body))
    counts = counts[counts > 0][: vertex_count + face_count]
    if len(counts) < vertex_count + face_count or len(numbers) < counts.sum() or (counts[:vertex_count] < 3).any():
        raise damaged
    vertex_starts, face_starts = np.split(np.cumsum(counts) - counts, [vertex_count])
    sizes = numbers[face_starts].astype(np.int64)
    if ((sizes != numbers[face_starts]) | (sizes < 0) | (sizes >= counts[vertex_count:])).any():
        raise damaged
    corners = np.arange(sizes.sum()) + np.repeat(face_starts + 1 - (np.cumsum(sizes) - sizes), sizes)
    return polygon_surface(numbers[vertex_starts[:, None] + np.arange(3)], numbers[corners], sizes)


def write(path: Path, surface: Surface) -> None:
    lines = [f"OFF\n{len(surface.vertices)} {len(surface.faces)} 0\n"]
    lines += [f"{x} {y} {z}\n" for x, y, z in surface.vertices.tolist()]
    lines += [f"3 {a} {b} {c}\n" for a, b, c in surface.faces.tolist()]
    path.write_bytes("".join(lines).encode())
