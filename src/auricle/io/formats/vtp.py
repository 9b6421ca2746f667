"""VTK's XML polygonal data, in any encoding.

VTK's own reader allocates whatever a damaged offset or block header claims, and aborts the process if it cannot.
"""

import lzma
import re
import zlib
from base64 import b64decode
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np
from numpy.typing import NDArray

from auricle.core import InputError, Surface
from auricle.io.formats.polygons import polygon_surface
from auricle.io.limits import MOST_FACES, require_mesh_counts

TYPES = ("Float32", "Float64", *(f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)))
LZ4_GAIN = 255  # the most that the method can compress by


def read(path: Path) -> Surface:
    file = _File.of(path.read_bytes())
    if not (pieces := file.root.findall("PolyData/Piece")):
        raise InputError("it holds no polygonal data")
    require_mesh_counts(
        vertices=sum(_count(piece, "Points") for piece in pieces),
        faces=sum(_count(piece, "Polys") + _count(piece, "Strips") for piece in pieces),
    )
    points: list[NDArray[Any]] = []
    corners, sizes, strips = [], [], []
    for piece in pieces:
        for kind in ("Polys", "Strips"):
            ends = file.values(piece, f"{kind}/DataArray[@Name='offsets']", _count(piece, kind)).astype(np.int64)
            sizes.append(np.diff(ends, prepend=0))
            if (sizes[-1] < 0).any() or (total := int(ends.max(initial=0))) > 3 * MOST_FACES:
                raise InputError("its list of faces is damaged")
            numbers = file.values(piece, f"{kind}/DataArray[@Name='connectivity']", total)
            corners.append(numbers.astype(np.int64) + sum(map(len, points)))
            strips.append(np.full(len(ends), kind == "Strips"))
        points.append(
            file.values(piece, "Points/*[@NumberOfComponents='3']", 3 * _count(piece, "Points")).reshape(-1, 3)
        )
    return polygon_surface(
        np.concatenate(points), np.concatenate(corners), np.concatenate(sizes), np.concatenate(strips)
    )


def write(path: Path, surface: Surface) -> None:
    from auricle.io.formats.vtk import xml_text  # here, so that reading does not load VTK

    path.write_bytes(xml_text(surface).encode())


def _count(piece: Element, kind: str) -> int:
    if (count := int(piece.get(f"NumberOf{kind}", 0))) < 0:
        raise InputError(f"it is damaged: it declares {count} {kind.lower()}")
    return count


@dataclass(frozen=True)
class _File:
    """The XML, and the data that is appended to it."""

    root: Element
    appended: bytes
    raw: bool

    @classmethod
    def of(cls, content: bytes) -> _File:
        if (end := content.rfind(b"</VTKFile>")) < 0:
            raise InputError("it is cut short, or not VTP: it has no closing </VTKFile>")
        appended, raw = b"", False
        if tag := re.search(rb"<AppendedData([^>]*)>\s*_", content):  # raw bytes are not XML
            appended, raw = content[tag.end() : content.rfind(b"</AppendedData>")], b"raw" in tag[1]
            end = tag.start()
        try:
            return cls(fromstring(content[:end].lstrip() + b"</VTKFile>"), appended, raw)
        except (ParseError, LookupError) as error:  # the second is for an unknown encoding
            raise InputError(f"it is damaged ({error})") from None

    def values(self, piece: Element, place: str, count: int) -> NDArray[Any]:
        if count == 0:
            return np.empty(0)
        name = place.partition("/")[0].lower()
        if (array := piece.find(place)) is None:
            raise InputError(f"it is damaged: an array of its {name} is missing")
        kind = self._type(array.get("type"))
        if array.get("format") == "ascii":
            values = np.array(_own_text(array).split()[:count], dtype=kind)
        else:
            values = np.frombuffer(self._unpacked(self._stored(array), count * kind.itemsize), kind)
        if len(values) < count:
            raise InputError(f"it is cut short or damaged: it lacks some of the {name} that it declares")
        return values

    def _type(self, name: str | None) -> np.dtype:
        if name not in TYPES:
            raise InputError(f"it is damaged: {name!r:.40} is no type of number")
        return np.dtype(name.lower()).newbyteorder(">" if self.root.get("byte_order") == "BigEndian" else "<")

    def _stored(self, array: Element) -> bytes:
        if array.get("format") == "appended":
            start = int(array.get("offset", ""))
            starts = (int(other.attrib["offset"]) for other in self.root.iterfind(".//*[@offset]"))
            stored = self.appended[start : min((later for later in starts if later > start), default=None)]
            if self.raw:
                return stored
        else:
            stored = _own_text(array).encode()
        # A header may be encoded apart from its data, with padding of its own.
        return b"".join(map(b64decode, re.findall(rb"[^=]+=*", stored)))

    def _unpacked(self, stored: bytes, size: int) -> bytes:
        """At most `size` bytes, whatever the header claims."""
        word = self._type(self.root.get("header_type", "UInt32"))
        if not (method := self.root.get("compressor")):
            return stored[word.itemsize :][: min(size, int(np.frombuffer(stored, word, 1)[0]))]
        count, block_size, _ = np.frombuffer(stored, word, 3).tolist()
        start, data = (3 + count) * word.itemsize, bytearray()
        for length in np.frombuffer(stored, word, count, 3 * word.itemsize).tolist():
            if (wanted := min(block_size, size - len(data))) > 0:
                data += _decompressed(method, stored[start : start + length], wanted)
            start += length
        return bytes(data)


def _own_text(array: Element) -> str:
    """Without that of the notes, such as a range, that VTK puts among the numbers."""
    return " ".join(text or "" for text in (array.text, *(note.tail for note in array)))


def _decompressed(method: str, block: bytes, size: int) -> bytes:
    if method == "vtkLZ4DataCompressor" and size <= LZ4_GAIN * len(block):
        from auricle.io.formats.vtk import from_lz4  # here, so that no other method loads VTK

        return from_lz4(block, size)
    kinds: dict[str, Any] = {
        "vtkZLibDataCompressor": zlib.decompressobj,
        "vtkLZMADataCompressor": lzma.LZMADecompressor,
    }
    if method not in kinds:
        raise InputError(f"it is damaged, or its compression is unknown: {method!r:.40}")
    try:
        unpacker = kinds[method]()
        data: bytes = unpacker.decompress(block, size + 1)  # one more, to reach the checksum
    except (zlib.error, lzma.LZMAError) as error:
        raise InputError(f"it is damaged ({error})") from None
    if not unpacker.eof or len(data) != size:
        raise InputError("it is damaged: a compressed block is not of the size that it declares")
    return data
