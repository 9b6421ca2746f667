"""STL, ASCII and binary. The format has no vertex numbers, so corners are welded."""

import itertools
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyvista_stl

from auricle.core import Floats, InputError, Surface
from auricle.io.limits import require_mesh_counts
from auricle.mesh.clean import weld

HEADER_SIZE = 84
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def read(path: Path) -> Surface:
    with path.open("rb") as file:
        header = file.read(HEADER_SIZE)
    count, length = _count(header), path.stat().st_size
    # Binary files may start with "solid" too, but text in the place of the count would claim gigabytes.
    if _size(count) <= length:
        require_mesh_counts(faces=count)
        # The library refuses trailing bytes and names that are not UTF-8, and takes half an ASCII file for a whole one.
        if count and _size(count) == length and str(path).isprintable():
            return weld(Surface(*pyvista_stl.read(path)))  # it keeps −0.0 apart from 0.0
        corners = _binary_corners(path.read_bytes())
        return weld(Surface(corners, np.arange(len(corners)).reshape(-1, 3)))
    if re.match(rb"(\xef\xbb\xbf)?\s*solid", header, re.I):
        return weld(_text_surface(path.read_bytes().lower()))
    raise InputError(f"it is cut short, or not STL: {length} bytes cannot hold the faces its header declares")


def write(path: Path, surface: Surface) -> None:
    facets = np.zeros(len(surface.faces), dtype=FACET)
    facets["normal"], facets["corners"] = surface.face_normals, surface.vertices[surface.faces]
    path.write_bytes(b"auricle".ljust(HEADER_SIZE - 4) + len(facets).to_bytes(4, "little") + facets.tobytes())


def _count(content: bytes, start: int = 0) -> int:
    return int.from_bytes(content[start + HEADER_SIZE - 4 : start + HEADER_SIZE], "little")


def _size(count: int) -> int:
    return HEADER_SIZE + count * FACET.itemsize


def _binary_corners(content: bytes) -> Floats:
    """Of one solid, or of several whose files were joined end to end."""
    solids: list[Floats] = []
    start = 0
    while (count := _count(content, start)) and start + _size(count) <= len(content):
        solids.append(np.frombuffer(content, FACET, count, start + HEADER_SIZE)["corners"].reshape(-1, 3))
        start += _size(count)
    rest = content[start or HEADER_SIZE :]
    if len(rest) % FACET.itemsize == 0 and rest.strip(b"\0\x1a \r\n"):
        raise InputError(f"it is damaged: it holds {len(rest) // FACET.itemsize:,} more faces than its header declares")
    require_mesh_counts(faces=sum(map(len, solids)) // 3)
    return np.concatenate([np.empty((0, 3)), *solids])


def _text_surface(text: bytes) -> Surface:
    end = max(text.rfind(b"endsolid"), text.rfind(b"end solid"))
    if end < 0 or re.search(rb"[\r\n]\s*(solid|facet)", text[end:]):
        raise InputError("it is cut short: it is neither a whole binary STL nor text that ends with 'endsolid'")
    require_mesh_counts(faces=(count := text.count(b"endloop")))
    facets = re.findall(rb"loop" + rb"\s++vertex\s++(\S++\s++\S++\s++\S++)" * 3 + rb"\s++endloop", text)
    if len(facets) != count:
        raise InputError("it is damaged: a facet does not have three corners of three numbers each")
    numbers: dict[bytes, int] = defaultdict(itertools.count().__next__)  # each corner is written about six times
    faces = np.fromiter(map(numbers.__getitem__, itertools.chain.from_iterable(facets)), np.int64)
    return Surface(np.array(b" ".join(numbers).split(), dtype=float).reshape(-1, 3), faces.reshape(-1, 3))
