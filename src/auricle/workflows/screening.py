"""Reading every scan before the long work: which are usable, and which are heads that stand for their ears."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from auricle.anatomy.crops import Crop, find_crops
from auricle.anatomy.names import Side
from auricle.batch.runner import Batch, Failure
from auricle.core import InputError, Surface
from auricle.io.units import HEAD, MM_PER_UNIT
from auricle.lddmm.matching import EAR_WIDTH
from auricle.lddmm.space import LARGEST_AREA
from auricle.mesh.parts import diagonal
from auricle.workflows.alike import expected_size, sizes_around
from auricle.workflows.inputs import Entry
from auricle.workflows.sources import Source
from auricle.workflows.table_rows import first_few

LARGEST_EAR = LARGEST_AREA * EAR_WIDTH**2  # mm²; any scan may become the template
SAME_SIZE = 1e-7  # relative: the rounding of single precision

log = logging.getLogger("auricle")


@dataclass(frozen=True)
class Size:
    area: float
    diagonal: float

    @classmethod
    def of(cls, surface: Surface) -> Size:
        return cls(surface.area, diagonal(surface))

    @property
    def more_than_an_ear(self) -> bool:
        return self.diagonal >= HEAD.smallest or self.area > LARGEST_EAR


@dataclass(frozen=True)
class Screened:
    """Entries in order of id. Each has either a size, or a fault that says why it cannot be used."""

    entries: list[Entry]
    sizes: dict[str, Size]
    faults: dict[str, str]


@dataclass(frozen=True)
class FoundEar:
    """Only the place is kept, and whoever needs the skin cuts it out again."""

    crop: Crop
    size: Size


@dataclass(frozen=True)
class FoundEars:
    left: FoundEar | None
    right: FoundEar | None


def screen(entries: Sequence[Entry], batch: Batch, ears: bool, template: Surface | None = None) -> Screened:
    """With `ears`, each head gives way to an entry for each of its ears.

    Other anatomy is expected to be about as large as any `template`, or else as the other scans.
    """
    sizes = batch.map("Reading", _measure, [(entry.source, ears) for entry in entries])
    if not ears:
        entries, sizes = _in_millimetres(entries, sizes, template)
    outcomes, heads = [], []
    for entry, size in zip(entries, sizes, strict=True):
        if ears and isinstance(size, Size) and size.more_than_an_ear:
            heads.append(entry)
            continue
        outcomes.append(_announced(entry, size))
        if entry.ear_rows and isinstance(size, Size):
            log.warning("the table has rows for the ears of %s, which is not taken as a head", entry.id)
    if heads:
        taken = {entry.id.casefold() for entry in entries}
        found = batch.map("Finding ears", _find_ears, [(head.source,) for head in heads])
        for head, its_ears in zip(heads, found, strict=True):
            outcomes += [_announced(*outcome) for outcome in _split(head, its_ears, taken)]
    outcomes.sort(key=lambda outcome: outcome[0].id)
    return Screened(
        [entry for entry, _ in outcomes],
        {entry.id: size for entry, size in outcomes if isinstance(size, Size)},
        {entry.id: fault.reason for entry, fault in outcomes if isinstance(fault, Failure)},
    )


def warn_of_copies(sizes: Mapping[str, Size]) -> None:
    """A copy, in any pose or unit, counts twice in a model and gives the answer away in its validation."""
    copies = [
        f"{first} and {second}"
        for (first, one), (second, other) in pairwise(sorted(sizes.items(), key=lambda item: item[1].area))
        if math.isclose(one.area, other.area, rel_tol=SAME_SIZE)
        and math.isclose(one.diagonal, other.diagonal, rel_tol=10 * SAME_SIZE)
    ]
    if copies:
        log.warning("these seem to be copies of one scan, and each counts in the model: %s", first_few(copies))


def _announced(entry: Entry, size: Size | Failure) -> tuple[Entry, Size | Failure]:
    """Warn of a fault now. Its row already has the id, so the reason there goes without the file's name."""
    if isinstance(size, Size):
        return entry, size
    reason = size.reason.removeprefix(f"{entry.source.place}: ")
    log.warning("%s", size.reason if reason != size.reason else f"{entry.id}: {reason}")
    return entry, Failure(reason)


def _split(head: Entry, found: FoundEars | Failure, taken: set[str]) -> list[tuple[Entry, Size | Failure]]:
    if isinstance(found, Failure):
        return [(replace(head, side=None), found)]
    sides: dict[Side, FoundEar | None] = {"L": found.left, "R": found.right}
    ears = {side: ear for side, ear in sides.items() if ear}
    stem = head.id
    while any(f"{stem}_{side}".casefold() in taken for side in ears):
        stem += "_head"
    ids = {side: f"{stem}_{side}" for side in ears}
    taken.update(name.casefold() for name in ids.values())
    if stem != head.id:
        log.warning("another scan has the id of an ear of %s, so its ears are %s", head.id, ", ".join(ids.values()))
    hidden = Failure("no pinna was found on this side of the head; hair may hide it")
    return [
        (head.ear(ids[side], ear.crop), ear.size if ear.crop.seen or ear.crop.coarse else hidden)
        for side, ear in ears.items()
    ]


def _measure(source: Source, ears: bool) -> Size:
    """Of other anatomy, in the file's own unit."""
    return Size.of((source.read(or_head=True) if ears else source.unconverted()).surface)


def _in_millimetres(
    entries: Sequence[Entry], stored: list[Size | Failure], template: Surface | None
) -> tuple[Sequence[Entry], list[Size | Failure]]:
    read = [
        (entry.source, size.diagonal) for entry, size in zip(entries, stored, strict=True) if isinstance(size, Size)
    ]
    if not read:
        return entries, stored
    sources, diagonals = zip(*read, strict=True)
    if template is None:
        expected = expected_size(sources, diagonals, lambda row: sources[row].unconverted().surface)
    else:
        expected = sizes_around(diagonal(template))

    def converted(entry: Entry, size: Size | Failure) -> Size | Failure:
        if isinstance(size, Failure):
            return size
        try:
            scale = MM_PER_UNIT[entry.source.unit_for(size.diagonal, expected)[0]]
        except InputError as error:
            return Failure(str(error))
        return Size(size.area * scale**2, size.diagonal * scale)

    entries = [replace(entry, source=replace(entry.source, expected=expected)) for entry in entries]
    return entries, [converted(entry, size) for entry, size in zip(entries, stored, strict=True)]


def _find_ears(source: Source) -> FoundEars:
    head = source.read(or_head=True).surface
    ears = {side: FoundEar(crop, Size.of(crop.cut_from(head))) for side, crop in find_crops(head).items()}
    if not ears:
        raise InputError(
            "it is too large for an ear, and no pinna was found on it as a head; "
            "crop it to one ear, check --unit, or use --no-mirror for other anatomy"
        )
    return FoundEars(ears.get("L"), ears.get("R"))
