"""The long stages of a survey. Each does only what the ledger lacks, and keeps it there as it goes."""

import logging
from dataclasses import replace
from heapq import nsmallest
from pkgutil import resolve_name
from typing import Any

from auricle.batch.runner import Batch, Failure
from auricle.core import InputError
from auricle.impressions.census import Census, lot_of
from auricle.impressions.examining import canal_of, encode, examine, laid_surface
from auricle.impressions.intake import stamp_of
from auricle.impressions.labels import AGREEMENT, Labels
from auricle.impressions.ledger import Ledger, Rows
from auricle.impressions.reference import Reference, build_reference
from auricle.impressions.swapping import swap_hands
from auricle.io.archives import from_arrays, to_arrays
from auricle.model.shape_model import REPRESENTATIONS, Representation
from auricle.model.vertex_space import VertexSpace
from auricle.workflows.describe import OF_SURFACES, space_for

DEFAULT_SHARE = 0.95
REFERENCE_SAMPLE, LABELLED_SAMPLE, SPACE_SAMPLE = 200, 40, 200
TRIAL_SCANS, OUTGROWN = 10, 4  # a reference from fewer is made again when the archive has so many times as many

log = logging.getLogger(__name__)


def frozen_reference(ledger: Ledger) -> Reference | None:
    stored = ledger.frozen("reference")
    return from_arrays(Reference, stored) if stored else None


def settle_reference(ledger: Ledger, labels: Labels, unit: str | None, share: float | None, batch: Batch) -> Reference:
    if frozen := frozen_reference(ledger):
        if share not in (None, frozen.share):
            raise InputError(f"the region was frozen at a share of {frozen.share:g}; for another, use a new folder")
        # A first try on a few files must not judge a whole archive.
        usable = ledger.file_count() - ledger.failure_count()
        if frozen.sample_size >= TRIAL_SCANS or usable < OUTGROWN * frozen.sample_size:
            return frozen
        log.warning("the reference was made from only %d scans, so it is made again", frozen.sample_size)
        share = frozen.share
    labelled = nsmallest(LABELLED_SAMPLE, filter(labels.side, ledger.files()), key=lambda file: lot_of(file.id))
    labelled = labelled if labels.can_settle_hand(labelled) else []
    drawn = nsmallest(REFERENCE_SAMPLE, ledger.files(), key=lambda file: (file not in labelled, lot_of(file.id)))
    files = sorted(drawn, key=lambda file: lot_of(file.id))
    paths, sides = [file.path for file in files], [(labelled and labels.side(file)) or "" for file in files]
    stored = to_arrays(build_reference(paths, sides, batch, unit=unit, share=share or DEFAULT_SHARE))
    for number in ledger.thaw():
        ledger.forget(number)
    ledger.freeze("reference", stored)
    return from_arrays(Reference, stored)  # as a resumed run has it


def follow_labels(ledger: Ledger, labels: Labels, reference: Reference) -> Reference:
    """Labels settle which hand is left, also when they come after the reference was frozen."""
    agreeing, against = labels.weigh(ledger.records())
    if not against or against < AGREEMENT * (agreeing + against):
        return reference
    statement = f"Labels settled which hand is left: {against:,} of {agreeing + against:,} agree."
    log.warning("left and right are now swapped throughout, to follow the labels")
    return swap_hands(ledger, reference, f"{statement} They swapped the sides that were first found.")


def examine_new(ledger: Ledger, reference: Reference, batch: Batch) -> None:
    numbers, guide = ledger.unexamined(), canal_of(reference)
    calls = ((file.path, file.unit or None, reference, guide) for file in map(ledger.file, numbers))
    for row, outcome in batch.stream("Examining scans", examine, calls, len(numbers)) if len(numbers) else ():
        file = ledger.file(numbers[row])
        if isinstance(outcome, Failure):
            ledger.fail(file.number, outcome.reason.removeprefix(f"{file.path}: "))
        else:
            found, offsets = outcome
            # The checksum of a file that changed meanwhile may be of other bytes than those that were examined.
            ledger.record(
                file.number, found if stamp_of(file.path) == file.stamp else replace(found, digest=""), offsets
            )
        ledger.commit_if_due()
    ledger.commit()


def settle_space(ledger: Ledger, labels: Labels, reference: Reference, descriptor: str) -> Representation[Any]:
    """The box or ball of a descriptor is frozen when that is first used. Only the last one's vectors are kept."""
    ledger.keep_vectors_of(descriptor)
    if descriptor == "surface":
        return space_for(descriptor, [reference.surface])
    if not (stored := ledger.frozen(descriptor)):
        census = Census.of(ledger, labels)
        sample = census.numbers[census.drawn(census.modelled, SPACE_SAMPLE)]
        shapes = [laid_surface(reference.surface, offsets) for offsets in ledger.rows("offsets", sample)]
        stored = to_arrays(space_for(descriptor, shapes or [reference.surface]))
        ledger.freeze(descriptor, stored)
    return from_arrays(resolve_name(REPRESENTATIONS[OF_SURFACES[descriptor]]), stored)


def describe_new(ledger: Ledger, reference: Reference, space: Representation[Any], batch: Batch) -> None:
    if rows_of(space) == "offsets" or not len(numbers := ledger.undescribed()):
        return
    calls = ((offsets, reference.surface, space) for offsets in ledger.rows("offsets", numbers))
    for row, outcome in batch.stream("Describing shapes", encode, calls, len(numbers), group=128):
        if isinstance(outcome, Failure):
            ledger.fail(numbers[row], f"it has no scores: {outcome.reason}")
        else:
            ledger.store("vectors", numbers[row], outcome)
        ledger.commit_if_due()
    ledger.commit()


def rows_of(space: Representation[Any]) -> Rows:
    """Where its vectors are. The offsets are those of "surface" already."""
    return "offsets" if isinstance(space, VertexSpace) else "vectors"
