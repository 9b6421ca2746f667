"""The sections that show numbers only: the summary, the variances and the scores."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from auricle.core import Floats
from auricle.report.page import Section
from auricle.report.saved import SavedScan
from auricle.stats.validation import Validation

ENOUGH_VARIANCE = 0.9
MOST_BARS = 20


def summary_section(scans: Sequence[SavedScan], shares: Floats, settings: Mapping[str, str]) -> Section:
    fitted = [scan for scan in scans if scan.scores]
    return Section(
        "summary",
        "Summary",
        {
            "scans": len(scans),
            "statuses": Counter(scan.status for scan in scans),
            "sides": Counter(scan.cells["side"] for scan in fitted),
            "people": len({scan.cells["person"] or scan.id for scan in fitted}),
            "outliers": sum(scan.outlier for scan in fitted),
            "modes": len(shares),
            "enough_variance": ENOUGH_VARIANCE,
            "enough_modes": min(int(np.searchsorted(np.cumsum(shares), ENOUGH_VARIANCE)) + 1, len(shares)),
            "mean_error": np.mean([scan.error for scan in fitted]),
            "worst_error": max(scan.error for scan in fitted),
            "settings": settings,
        },
    )


def variances_section(variances: Floats, shares: Floats, validation: Sequence[Validation]) -> Section:
    curves = {name: [getattr(row, name) for row in validation] for name in Validation._fields}
    return Section(
        "variances",
        "How good the model is",
        {
            "bars": min(MOST_BARS, len(shares)),
            "modes": len(shares),
            "held_out": any(row.generalisation is not None for row in validation),
        },
        scripts=("variances",),
        data={"variances": variances[:MOST_BARS].tolist(), "shares": shares[:MOST_BARS].tolist(), **curves},
    )


def scores_section(scans: Sequence[SavedScan], variances: Floats, shares: Floats) -> Section:
    """Scores are plotted in standard deviations, the unit of the sliders."""
    fitted = sorted((scan for scan in scans if scan.scores), key=lambda scan: scan.id)
    scores = np.array([scan.scores for scan in fitted]).T
    groups = [scan.groups for scan in fitted]
    sides = [{"L": "left", "R": "right", "": ""}[scan.cells["side"]] for scan in fitted]
    columns = [("side", sides)] if any(sides) else []
    columns += [(name, [own[name] for own in groups]) for name in groups[0]]
    columns += [("status", [scan.status for scan in fitted])]
    return Section(
        "scores",
        "Scores",
        {"shares": shares[: len(scores)], "columns": [name for name, _ in columns], "sided": any(sides)},
        scripts=("scores",),
        data={
            "ids": [scan.id for scan in fitted],
            "scores": (scores / np.sqrt(variances[: len(scores), None])).round(3).tolist(),
            "outliers": [index for index, scan in enumerate(fitted) if scan.outlier],
            "pairs": _pairs(fitted),
            "columns": [{"name": name, "values": values} for name, values in columns],
        },
    )


def _pairs(scans: Sequence[SavedScan]) -> list[tuple[int, int]]:
    """Indices that link each person's ears: every ear to their first of the other side."""
    ears = [(scan.cells["person"], scan.cells["side"]) for scan in scans]
    first = {ear: index for index, ear in reversed(list(enumerate(ears)))}
    pairs = set()
    for index, (person, side) in enumerate(ears):
        other = first.get((person, "R" if side == "L" else "L"))
        if person and side and other is not None:
            pairs.add((min(index, other), max(index, other)))
    return sorted(pairs)
