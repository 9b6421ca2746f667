"""Swapping left and right in a survey, when labels show that its reference is a right ear. No scan is read again."""

from dataclasses import replace

import numpy as np

from auricle.core import Floats, Transform
from auricle.impressions.ledger import MEASURES, SECTION, Ledger
from auricle.impressions.mould import RIGID
from auricle.impressions.reference import Reference
from auricle.io.archives import to_arrays

MIRROR = np.diag(Transform.mirror().linear)


def swap_hands(ledger: Ledger, reference: Reference, statement: str) -> Reference:
    """Mirror the reference and all that was found against it, in one commit."""
    for number in ledger.thaw():
        found, (offsets,) = ledger.record_of(number), ledger.rows("offsets", [number])
        mirrored = replace(
            found,
            side="R" if found.side == "L" else "L",
            matrix=MIRROR[:, None] * found.matrix,
            measures=found.measures * _signs(MEASURES),
            sections=found.sections * _signs(SECTION),
        )
        ledger.forget(number)
        ledger.record(number, mirrored, offsets.reshape(-1, 3) * MIRROR)
    mould = reference.mould
    motions = mould.motions * MIRROR[:, None]
    # The first motions stay the turns about, and the shifts along, each axis.
    motions[:, :, :RIGID] *= np.append(-MIRROR, MIRROR)
    mould = replace(
        mould,
        surface=Transform.mirror().apply(mould.surface),
        motions=motions.astype(np.float32),
        scan_centre=mould.scan_centre * MIRROR,
    )
    reference = replace(reference, mould=mould, hand_statement=statement)
    ledger.freeze("reference", to_arrays(reference))
    return reference


def _signs(columns: tuple[str, ...]) -> Floats:
    return np.array([-1.0 if column.rpartition("_")[2] == "y" else 1.0 for column in columns])
