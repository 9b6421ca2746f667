"""STL, ASCII and binary. The format has no vertex numbers, so corners are welded."""

import re
from pathlib import Path

import numpy as np
import pyvista_stl

from auricle.core import Floats, InputError, Surface
from auricle.mesh.clean import weld

HEADER_SIZE = 84
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def read(path: Path) -> Surface:
    content = path.read_bytes()
    count = int.from_bytes(content[HEADER_SIZE - 4 : HEADER_SIZE], "little")
    size = HEADER_SIZE + count * FACET.itemsize
    if count and size == len(content):
        return weld(Surface(*pyvista_stl.read(path)))  # the library keeps −0.0 apart from 0.0

    # The library refuses trailing bytes, and takes half an ASCII file for a whole one.
    # Binary files may start with "solid" too, but text in the place of the count would claim gigabytes.
    if size <= len(content):
        corners = np.frombuffer(content, FACET, count, HEADER_SIZE)["corners"].reshape(-1, 3)
    elif re.match(rb"(\xef\xbb\xbf)?\s*solid", content, re.I):
        corners = _text_corners(content.lower())
    else:
        raise InputError(f"it is cut short, or not STL: {len(content)} bytes cannot hold the faces its header declares")
    return weld(Surface(corners, np.arange(len(corners)).reshape(-1, 3)))


def write(path: Path, surface: Surface) -> None:
    facets = np.zeros(len(surface.faces), dtype=FACET)
    facets["normal"], facets["corners"] = surface.face_normals, surface.vertices[surface.faces]
    path.write_bytes(b"auricle".ljust(HEADER_SIZE - 4) + len(facets).to_bytes(4, "little") + facets.tobytes())


def _text_corners(text: bytes) -> Floats:
    end = max(text.rfind(b"endsolid"), text.rfind(b"end solid"))
    if end < 0 or re.search(rb"[\r\n]\s*(solid|facet)", text[end:]):
        raise InputError("it is cut short: it is neither a whole binary STL nor text that ends with 'endsolid'")
    facets = re.findall(rb"loop" + rb"\s+vertex\s+(\S+)\s+(\S+)\s+(\S+)" * 3 + rb"\s+endloop", text)
    if len(facets) != text.count(b"endloop"):
        raise InputError("it is damaged: a facet does not have three corners of three numbers each")
    return np.array([float(number) for facet in facets for number in facet]).reshape(-1, 3)
