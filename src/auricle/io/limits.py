"""The most that a file may hold. docs/limits.md states each, and a test keeps the two alike."""

from pathlib import Path

from auricle.core import InputError

LARGEST_MESH_FILE = 2_000_000_000  # bytes
MOST_FACES = 20_000_000
MOST_VERTICES = 3 * MOST_FACES
MOST_CONCAVE_CORNERS = 1_000  # cutting such a polygon takes time as the square, at best
LARGEST_COORDINATE = 1e30  # beyond this a number is a "no data" marker or damage, and areas overflow

LARGEST_TABLE = 1_000_000_000  # bytes
LARGEST_LANDMARK_FILE = 256_000_000  # bytes, and of outlines too
MOST_LINES = 10_000_000
MOST_LANDMARKS = 100_000
MOST_SPECIMENS = 1_000_000

MOST_PIXELS = 80_000_000
MOST_UNPACKED = 100  # times an archive's own size; auricle's are not compressed at all


def require_file_size(path: Path, largest: int, advice: str) -> None:
    if (size := path.stat().st_size) > largest:
        raise InputError(f"it has {size / 1e6:,.0f} MB, and the limit is {largest / 1e6:,.0f} MB; {advice}")


def require_mesh_counts(*, vertices: int = 0, faces: int = 0) -> None:
    """For what a header declares, before anything of that size is made."""
    for count, most, what in ((faces, MOST_FACES, "faces"), (vertices, MOST_VERTICES, "vertices")):
        if count > most:
            raise InputError(f"it declares {count:,} {what}, and the limit is {most:,}; decimate it, if it is whole")
