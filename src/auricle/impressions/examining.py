"""All that a survey does to one scan, in whichever process."""

from pathlib import Path
from typing import Any

import numpy as np

from auricle.anatomy.canal import Canal, measure_canal
from auricle.core import Floats, InputError, Surface, Transform
from auricle.impressions.cleanup import read_impression
from auricle.impressions.ledger import MEASURES, SECTION, Examined
from auricle.impressions.placing import place
from auricle.impressions.reference import Reference
from auricle.io.files import file_digest
from auricle.model.shape_model import Representation


def examine(path: Path, unit: str | None, reference: Reference, guide: Canal | None) -> tuple[Examined, Floats]:
    """What was found, and the offsets that lay the reference on the scan. `guide` is the reference's own canal."""
    impression = read_impression(path, unit)
    placed = place(impression, reference)
    measures: Floats
    sections: Floats
    remarks, measures, sections = impression.remarks, np.full(len(MEASURES), np.nan), np.empty((0, len(SECTION)))
    if guide is not None:
        try:
            measures, sections = _as_rows(measure_canal(placed.transform.apply(impression.shape), guide))
        except InputError as error:
            remarks += (f"the canal was not measured: {error}",)
    found = Examined(
        *(file_digest(path), placed.side, impression.unit, placed.confidence, placed.coverage, placed.misfit),
        doubts=impression.doubts + placed.doubts,
        remarks=remarks,
        matrix=(placed.transform @ Transform.of(impression.mm_per_unit)).matrix[:3],
        signature=impression.signature,
        measures=measures,
        sections=sections,
    )
    return found, placed.laid - reference.surface.vertices


def canal_of(reference: Reference) -> Canal | None:
    """None for an archive of shapes that have none, such as conchae."""
    try:
        return measure_canal(reference.surface)
    except InputError:
        return None


def laid_surface(region: Surface, offsets: Floats) -> Surface:
    return region.with_vertices(region.vertices + offsets.reshape(-1, 3))


def encode(offsets: Floats, region: Surface, space: Representation[Any]) -> Floats:
    return space.encode(laid_surface(region, offsets))


def _as_rows(canal: Canal) -> tuple[Floats, Floats]:
    bends = np.column_stack([canal.bend_positions, canal.bend_angles, canal.bend_points])
    sections = np.column_stack([canal.positions, canal.centreline, canal.areas, canal.major, canal.minor])
    return np.append(canal.length, bends), sections
