"""The units of scans that may be any anatomy. Size alone tells little then, but the scans are of one kind."""

import logging
from collections.abc import Callable, Sequence

import numpy as np

from auricle.anatomy.pose import LEAST_LIKENESS
from auricle.anatomy.reference import locate_ear
from auricle.core import InputError, Surface, Transform
from auricle.io.scans import Scan
from auricle.io.units import EAR, MM_PER_UNIT, SizeRange
from auricle.mesh.parts import diagonal
from auricle.workflows.sources import Source

SPREAD = 3.0  # how many times larger or smaller than the typical one a scan may be; only one unit then fits
CLOSE = 1.5  # a scan this close to the typical size in another unit shows what that size is
LARGEST_IN_METRES, SMALLEST_IN_MM = 0.5, 2.0
WHOLE_EAR = EAR._replace(smallest=2 * EAR.smallest)

log = logging.getLogger("auricle")


def read_alike(sources: Sequence[Source]) -> list[Scan]:
    """A few whole scans, each in the unit that makes it about as large as the others."""
    scans = [source.unconverted() for source in sources]
    expected = expected_size(sources, [diagonal(scan.surface) for scan in scans], lambda row: scans[row].surface)
    return [source.converted(scan, expected) for source, scan in zip(sources, scans, strict=True)]


def expected_size(
    sources: Sequence[Source], diagonals: Sequence[float], surface_at: Callable[[int], Surface]
) -> SizeRange:
    """From the diagonals as stored. `surface_at` gives a scan as stored, should its shape be needed."""
    known = [size * scale for source, size in zip(sources, diagonals, strict=True) if (scale := source.known_scale)]
    if known:
        return sizes_around(float(np.median(known)))
    middle = int(np.argsort(diagonals)[(len(diagonals) - 1) // 2])
    unit = _shown_by_others(diagonals, diagonals[middle]) or _likely_unit(surface_at(middle), sources[middle])
    return sizes_around(diagonals[middle] * MM_PER_UNIT[unit])


def sizes_around(typical: float) -> SizeRange:
    """The diagonals that scans may have, beside a typical one in mm."""
    if WHOLE_EAR.holds(typical):
        return EAR
    return SizeRange("these scans", *(float(f"{typical * factor:.2g}") for factor in (1 / SPREAD, SPREAD)))


def _shown_by_others(diagonals: Sequence[float], middle: float) -> str | None:
    """Of files in several units, only one unit for the middle one may bring the most to its size."""
    sizes = np.outer(diagonals, list(MM_PER_UNIT.values()))
    counts = {
        unit: (np.abs(np.log(sizes / (middle * scale))) < np.log(CLOSE)).sum() for unit, scale in MM_PER_UNIT.items()
    }
    best = [unit for unit, count in counts.items() if count == max(counts.values())]
    return best[0] if len(best) == 1 else None


def _likely_unit(stored: Surface, source: Source) -> str:
    size = diagonal(stored)
    if size < LARGEST_IN_METRES:
        return "m"
    if size >= EAR.smallest:
        return "mm"
    if size < SMALLEST_IN_MM:
        raise InputError(f"{source.place}: its diagonal of {size:.4g} may be in cm or in m; state the unit with --unit")
    if locate_ear(Transform.of(MM_PER_UNIT["cm"]).apply(stored)).likeness >= LEAST_LIKENESS:
        return "cm"
    log.warning(
        "%s is no ear, so its diagonal of %.3g is taken to be in mm; --unit states the unit", source.place, size
    )
    return "mm"
