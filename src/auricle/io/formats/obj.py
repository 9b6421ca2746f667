"""Wavefront OBJ. Only `v` and `f` lines are read, since libraries renumber vertices by texture and material."""

import re
from io import BytesIO
from pathlib import Path

import numpy as np

from auricle.core import Floats, InputError, Ints, Surface
from auricle.io.formats.polygons import polygon_surface
from auricle.io.formats.text import counts_by_line, leading_numbers, without_comments, word_starts
from auricle.io.limits import require_mesh_counts

MANY_UNUSED = 8
VERTEX_LINE, FACE_LINE = rb"[ \t]*+v(?!\S).*+", rb"[ \t]*+f(?!\S).*+"
RUNS = rb"\n(?:(%b(?:\n%b)*+)|(%b(?:\n%b)*+))" % (VERTEX_LINE, VERTEX_LINE, FACE_LINE, FACE_LINE)
SOUND_LINE = rb"\s*(v(\s+[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?){3}(\s.*)?|f(\s+[-+]?\d+[-+/\d]*){3,}\s*)?"


def read(path: Path) -> Surface:
    text = b"\n" + without_comments(path).replace(b"\\\n", b" ")
    runs = re.findall(RUNS, text)  # each is of vertices or of faces, whose negative numbers count back from there
    vertex_counts, face_counts = ([run[kind].count(b"\n") + bool(run[kind]) for run in runs] for kind in (0, 1))
    require_mesh_counts(vertices=sum(vertex_counts), faces=sum(face_counts))
    vertex_lines, face_lines = (b"\n".join(run[kind] for run in runs if run[kind]) for kind in (0, 1))
    try:
        vertices = np.loadtxt(BytesIO(vertex_lines), usecols=(1, 2, 3), ndmin=2) if vertex_lines else np.empty((0, 3))
        numbers, sizes = _faces(face_lines)
    except ValueError:
        lines = (vertex_lines + b"\n" + face_lines).split(b"\n")
        line = next((line for line in lines if not re.fullmatch(SOUND_LINE, line)), lines[-1])
        shown = line.strip()[:80].decode(errors="replace")
        raise InputError(f"it is cut short or damaged at the line {shown!r}") from None
    before = np.cumsum(vertex_counts, dtype=np.int64).repeat(face_counts).repeat(sizes)
    surface = polygon_surface(vertices, np.where(numbers < 0, numbers + before, numbers - 1), sizes)
    # OBJ declares no counts, and some whole files lack the last line end: only both signs together show a cut.
    unused = len(vertices) - np.count_nonzero(np.bincount(surface.faces.ravel()))
    if not text.endswith(b"\n") and unused > max(MANY_UNUSED, len(vertices) / 100):
        raise InputError("it is cut short: it stops in mid-line, and many of its vertices have no face")
    return surface


def _faces(lines: bytes) -> tuple[Floats, Ints]:
    """The vertex numbers, without those of textures and normals that follow a slash, and how many each face has."""
    bare = lines.translate(bytes.maketrans(b"f/", b"  "))
    numbers, starts = leading_numbers(bare), word_starts(bare)
    of_vertex = np.frombuffer(lines, np.uint8)[starts - 1] != ord("/")
    sizes = counts_by_line(bare, starts[of_vertex]) if lines else np.empty(0, int)
    if len(numbers) != len(starts) or (sizes < 3).any() or lines.count(b"f") != len(sizes) or b"." in lines:
        raise ValueError
    if b"/" in lines and re.search(rb"/(?<=\s/)", lines):
        raise ValueError  # what follows a detached slash would pass for a vertex
    if (last := lines[lines.rfind(b"\n") + 1 :].split()[1:]) and last[0].count(b"/") != last[-1].count(b"/"):
        raise ValueError  # it is cut within its last corner
    return numbers[of_vertex], sizes


def write(path: Path, surface: Surface) -> None:
    lines = [f"v {x} {y} {z}\n" for x, y, z in surface.vertices.tolist()]
    lines += [f"f {a} {b} {c}\n" for a, b, c in (surface.faces + 1).tolist()]
    path.write_bytes("".join(lines).encode())
