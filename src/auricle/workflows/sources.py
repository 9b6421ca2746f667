"""A scan that is in a file or in memory."""

from dataclasses import dataclass
from pathlib import Path

from auricle.core import Surface
from auricle.io.meshes import read_surface
from auricle.io.scans import Scan, read_scan
from auricle.mesh.clean import clean

Shape = str | Path | Scan | Surface


@dataclass(frozen=True)
class Source:
    """A file is read by the worker that needs it. A bare surface is in millimetres."""

    place: Path | Scan | Surface
    unit: str | None = None

    @classmethod
    def of(cls, shape: Shape, unit: str | None) -> "Source":
        return cls(shape if isinstance(shape, Scan | Surface) else Path(shape), unit)

    def read(self) -> Scan:
        if isinstance(self.place, Surface):
            cleaned = clean(self.place)
            return Scan("surface", cleaned.surface, remarks=cleaned.remarks)
        return self.place if isinstance(self.place, Scan) else read_scan(self.place, self.unit)

    def as_stored(self) -> Surface:
        """In the file's own unit and numbering."""
        if isinstance(self.place, Scan):
            return self.place.surface.with_vertices(self.place.surface.vertices / self.place.mm_per_unit)
        return self.place if isinstance(self.place, Surface) else read_surface(self.place)
