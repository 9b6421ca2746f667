"""A scan that is in a file or in memory."""

from dataclasses import dataclass, replace
from pathlib import Path

from auricle.anatomy.crops import Crop
from auricle.core import InputError, Surface
from auricle.io.meshes import read_surface
from auricle.io.scans import Scan
from auricle.io.units import EAR, MM_PER_UNIT, SizeRange, require_known_unit, settle_ear_or_head, settle_unit
from auricle.mesh.clean import clean
from auricle.mesh.parts import diagonal

Shape = str | Path | Scan | Surface


@dataclass(frozen=True)
class Source:
    """A file is read by the worker that needs it. A bare surface is in millimetres.

    With a `crop`, the place holds a head and the scan is that ear of it. A file with no `unit` gets the one in which
    it has the `expected` size. `contents` are those of a file that is `loaded` already.
    """

    place: Path | Scan | Surface
    unit: str | None = None
    crop: Crop | None = None
    expected: SizeRange = EAR
    contents: Surface | None = None

    @classmethod
    def of(cls, shape: Shape, unit: str | None) -> Source:
        require_known_unit(unit)
        return cls(shape if isinstance(shape, Scan | Surface) else Path(shape), unit)

    @property
    def template_id(self) -> str:
        """The id of its landmarks, where it is a template."""
        if isinstance(self.place, Surface):
            return "template"
        return self.place.id if isinstance(self.place, Scan) else self.place.stem

    @property
    def coarse(self) -> bool:
        """Whether it is the ear of a head whose mesh is too coarse there to show a pinna."""
        return self.crop is not None and self.crop.coarse

    @property
    def known_scale(self) -> float | None:
        """How many mm each unit of `unconverted` is, where that need not be guessed."""
        return MM_PER_UNIT.get(self.unit or "") if isinstance(self.place, Path) else 1.0

    def loaded(self) -> Source:
        """So that `unconverted` and `as_stored` read a file only once between them."""
        return replace(self, contents=self._stored(self.place)) if isinstance(self.place, Path) else self

    def unconverted(self) -> Scan:
        """Clean and whole, but a file keeps its own numbers."""
        if not isinstance(self.place, Path):
            return self._whole(or_head=False)
        stored = self._stored(self.place)
        try:
            cleaned = clean(stored)
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None
        return Scan(self.place.stem, cleaned.surface, remarks=cleaned.remarks)

    def converted(self, scan: Scan, expected: SizeRange) -> Scan:
        """What `unconverted` gave, in mm."""
        return scan.taken_in(*self.unit_for(diagonal(scan.surface), expected)) if isinstance(self.place, Path) else scan

    def unit_for(self, size: float, expected: SizeRange) -> tuple[str, tuple[str, ...]]:
        """The unit in which `unconverted` has this diagonal, and any remarks on it."""
        try:
            return settle_unit(size, self.unit if isinstance(self.place, Path) else "mm", expected)
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None

    def read(self, or_head: bool = False) -> Scan:
        """`or_head` lets a file have the size of a head, when its unit is settled."""
        if self.crop is None:
            return self._whole(or_head)
        head = self._whole(or_head=True)
        return replace(head, surface=self.crop.cut_from(head.surface))

    def as_stored(self) -> Surface:
        """In the file's own unit and, unless it is cut from a head, numbering."""
        if self.crop or isinstance(self.place, Scan):
            scan = self.read()
            return scan.surface.with_vertices(scan.surface.vertices / scan.mm_per_unit)
        return self.place if isinstance(self.place, Surface) else self._stored(self.place)

    def _stored(self, path: Path) -> Surface:
        return self.contents or read_surface(path)

    def _whole(self, or_head: bool) -> Scan:
        if isinstance(self.place, Surface):
            cleaned = clean(self.place)
            return Scan("surface", cleaned.surface, remarks=cleaned.remarks)
        if isinstance(self.place, Scan):
            return self.place
        scan = self.unconverted()
        if not or_head:
            return self.converted(scan, self.expected)
        try:
            return scan.taken_in(*settle_ear_or_head(scan.surface, diagonal(scan.surface), self.unit))
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None
