"""PLY, ASCII and binary.

VTK's reader crashes on a truncated binary file, invents the rest of an ASCII one, and rounds to single precision.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle.core import InputError, Surface
from auricle.io.formats.polygons import polygon_surface
from auricle.io.formats.text import leading_numbers
from auricle.io.limits import require_mesh_counts

LONGEST_HEADER = 1_000_000  # bytes
BYTE_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">"}
TYPES = {
    **{"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"},
    **{f"{sign}int{8 * size}": f"{sign or 'i'}{size}" for sign in ("", "u") for size in (1, 2, 4, 8)},
    **{"float": "f4", "double": "f8", "float32": "f4", "float64": "f8"},
}
# Each property's values end to end, and how many of them belong to each row.
Columns = dict[str, tuple[NDArray[Any], NDArray[Any]]]


@dataclass(frozen=True)
class _Property:
    name: str
    value_type: np.dtype
    length_type: np.dtype | None  # lists only


@dataclass(frozen=True)
class _Element:
    name: str
    count: int
    properties: list[_Property]


def read(path: Path) -> Surface:
    with path.open("rb") as file:
        start = file.read(LONGEST_HEADER)
        header = re.match(rb"(?:\xef\xbb\xbf)?\s*ply\s(.*?)^[ \t\r]*end_header[ \t]*\r?\n", start, re.S | re.M | re.I)
        if not header:
            raise InputError("it has no complete PLY header")
        byte_order, elements = _parse_header(header[1].decode("latin-1"))
        counts = {element.name: element.count for element in elements}
        require_mesh_counts(vertices=counts.get("vertex", 0), faces=counts.get("face", 0))
        file.seek(header.end())
        body = file.read()
    if byte_order is None:  # in binary, so that one parser serves both encodings
        body = leading_numbers(body.replace(b"\0", b" ").replace(b"\x1a", b" ")).tobytes()

    offset, found = 0, {}
    for element in elements:
        found[element.name], offset = _read_element(element, body, offset)

    if not set("xyz") <= found.get("vertex", {}).keys():
        raise InputError("its vertices have no x, y and z")
    vertices = np.column_stack([found["vertex"][axis][0] for axis in "xyz"])
    cells = found.get("face") or found.get("tristrips", {})
    corners, sizes = cells.get("vertex_indices") or cells.get("vertex_index") or (np.empty(0), np.empty(0))
    if found.get("face"):
        return polygon_surface(vertices, corners, sizes)
    # A strip ends at −1 and at the end of its row.
    corners = np.insert(corners.astype(float), np.cumsum(sizes, dtype=np.int64), -1)
    sizes = np.diff(np.flatnonzero(corners == -1), prepend=-1) - 1
    return polygon_surface(vertices, corners[corners != -1], sizes, strips=True)


def write(path: Path, surface: Surface) -> None:
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(surface.vertices)}\n"
        "property double x\nproperty double y\nproperty double z\n"
        f"element face {len(surface.faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    faces = np.empty(len(surface.faces), dtype=[("size", "u1"), ("corners", "<i4", 3)])
    faces["size"], faces["corners"] = 3, surface.faces
    path.write_bytes(header.encode() + surface.vertices.astype("<f8").tobytes() + faces.tobytes())


def _parse_header(header: str) -> tuple[str | None, list[_Element]]:
    """The byte order (None for ASCII) and the elements."""
    byte_order = None
    elements: list[_Element] = []

    def dtype(name: str) -> np.dtype:
        return np.dtype(byte_order + TYPES[name] if byte_order else float)

    for line in header.split("\n"):
        match line.lower().split():
            case ["format", encoding, *_] if encoding == "ascii" or encoding in BYTE_ORDERS:
                byte_order = BYTE_ORDERS.get(encoding)
            case ["element", name, count] if count.isdecimal():
                elements.append(_Element(name, int(count), []))
            case ["property", "list", length, value, name] if elements and {length, value} <= TYPES.keys():
                elements[-1].properties.append(_Property(name, dtype(value), dtype(length)))
            case ["property", value, name] if elements and value in TYPES:
                elements[-1].properties.append(_Property(name, dtype(value), None))
            case ["format" | "element" | "property", *_]:
                raise InputError(f"its header has a line that is not PLY: {line.strip()[:80]!r}")
    return byte_order, elements


def _read_element(element: _Element, body: bytes, offset: int) -> tuple[Columns, int]:
    """The element's columns, and the offset at which the next one starts."""
    if element.count == 0 or not element.properties:
        return {}, offset
    if element.count > len(body) - offset:
        raise _cut_short(element)

    # Nearly always every row is laid out like the first, and all can be read at once.
    first, _ = _walk_rows(element, body, offset, 1)
    fields: list[Any] = []
    for item in element.properties:
        if item.length_type is not None:
            fields.append((f"{item.name} length", item.length_type))
        fields.append((item.name, item.value_type, (len(first[item.name][0]),)))
    layout = np.dtype(fields)
    end = offset + element.count * layout.itemsize
    lists = [item.name for item in element.properties if item.length_type is not None]
    if end <= len(body):
        rows = np.frombuffer(body, layout, element.count, offset)
        if all((rows[f"{name} length"] == first[name][1]).all() for name in lists):
            return {name: (rows[name].ravel(), sizes.repeat(len(rows))) for name, (_, sizes) in first.items()}, end
    if not lists:
        raise _cut_short(element)
    return _walk_rows(element, body, offset, element.count)


def _walk_rows(element: _Element, body: bytes, offset: int, count: int) -> tuple[Columns, int]:
    def take(size: int) -> bytes:
        nonlocal offset
        if not 0 <= size <= len(body) - offset:
            raise _cut_short(element)
        offset += size
        return body[offset - size : offset]

    chunks: dict[str, list[bytes]] = {item.name: [] for item in element.properties}
    for _ in range(count):
        for item in element.properties:
            length = 1
            if item.length_type is not None:
                length = int(np.frombuffer(take(item.length_type.itemsize), item.length_type)[0])
            chunks[item.name].append(take(length * item.value_type.itemsize))
    columns = {}
    for item in element.properties:
        sizes = np.array([len(chunk) for chunk in chunks[item.name]]) // item.value_type.itemsize
        columns[item.name] = np.frombuffer(b"".join(chunks[item.name]), item.value_type), sizes
    return columns, offset


def _cut_short(element: _Element) -> InputError:
    return InputError(
        f"it is cut short or damaged: it lacks some of the {element.count} {element.name} rows it declares"
    )
