"""Damage that the HDF5 library does not survive."""

import re
import struct

from auricle.core import InputError

HEAP = re.compile(rb"GCOL\x01\0\0\0(.{8})", re.DOTALL)  # its signature, version and size
ENTRY = struct.Struct("<H6xQ")  # an index and a size; a heap's own header is as long


def require_sound_heaps(content: bytes) -> None:
    """A global heap has no checksum, and the library walks it for ever if an entry has no length."""
    for heap in HEAP.finditer(content):
        at, end = heap.end(), min(heap.start() + int.from_bytes(heap[1], "little"), len(content))
        while at + ENTRY.size <= end:
            index, size = ENTRY.unpack_from(content, at)
            length = ENTRY.size + -(-size // 8) * 8 if index else size  # entry 0 is the free space, with its header
            if not 0 < length <= end - at:
                raise InputError(f"it is damaged at byte {at:,}")
            at += length
