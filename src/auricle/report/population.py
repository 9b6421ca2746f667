"""The sections that show numbers only: the summary, the variances, the scores and their histograms."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from auricle.core import Floats
from auricle.model.statistics import Statistics
from auricle.report.page import Section
from auricle.report.saved import SavedScan
from auricle.stats.pca import Pca
from auricle.stats.validation import Validation

ENOUGH_VARIANCE = 0.9
MOST_BARS = 20
SCORE_AXES, HISTOGRAMS = 12, 6
SIDES = {"L": "left", "R": "right", "": ""}


class Terms(NamedTuple):
    """The words of one kind of report."""

    noun: str  # for one shape
    owners: tuple[str, str]  # whose shapes they are: one, and several
    listing: str  # the name of the section that lists the shapes
    unit: str
    variance_unit: str = ""  # if it is not the square of `unit`


class Scatter(NamedTuple):
    """The shapes to plot, of `total`. `outliers` and `pairs` are row numbers, and `columns` are to colour by."""

    ids: Sequence[str]
    scores: Floats
    outliers: list[int]
    pairs: list[tuple[int, int]]
    columns: list[tuple[str, list[str]]]
    total: int


def summary_section(
    scans: Sequence[SavedScan], shares: Floats, terms: Terms, headline: tuple[str, str], settings: Mapping[str, str]
) -> Section:
    """`headline` is a figure that suits the kind of model, and what it is."""
    fitted = [scan for scan in scans if scan.scores]
    return Section(
        "summary",
        "Summary",
        {
            "terms": terms,
            "scans": len(scans),
            "statuses": Counter(scan.status for scan in scans),
            "sides": Counter(scan.cells["side"] for scan in fitted),
            "people": len({scan.cells["person"] or scan.id for scan in fitted}),
            "outliers": sum(scan.outlier for scan in fitted),
            "modes": len(shares),
            "enough": enough_modes(shares),
            "headline": headline,
            "settings": settings,
        },
    )


def enough_modes(shares: Floats) -> tuple[int, float]:
    """How many modes hold most of the variance, and that share: less than usual, if the model has too few."""
    count = min(int(np.searchsorted(np.cumsum(shares), ENOUGH_VARIANCE)) + 1, len(shares))
    return count, min(ENOUGH_VARIANCE, float(shares.sum()))


def variances_section(variances: Floats, shares: Floats, validation: Sequence[Validation], terms: Terms) -> Section:
    """With no `validation`, only what the variances tell."""
    curves = {name: [getattr(row, name) for row in validation] for name in Validation._fields}
    if not validation:
        curves |= {"modes": list(range(1, len(shares) + 1)), "compactness": np.cumsum(shares).tolist()}
    bars = {"variances": variances[:MOST_BARS].tolist(), "shares": shares[:MOST_BARS].tolist()}
    return Section(
        "variances",
        "How good the model is",
        {
            "terms": terms,
            "bars": min(MOST_BARS, len(shares)),
            "modes": len(shares),
            "validated": bool(validation),
            "held_out": any(row.generalisation is not None for row in validation),
        },
        scripts=("variances",),
        data={"unit": terms.unit, "varianceUnit": terms.variance_unit, **bars, **curves},
    )


def score_sections(scans: Sequence[SavedScan], pca: Pca, statistics: Statistics | None, terms: Terms) -> list[Section]:
    fitted = sorted((scan for scan in scans if scan.scores), key=lambda scan: scan.id)
    scatter = Scatter(
        [scan.id for scan in fitted],
        np.array([scan.scores[:SCORE_AXES] for scan in fitted]),
        [index for index, scan in enumerate(fitted) if scan.outlier],
        _pairs(fitted),
        _columns(fitted, statistics),
        len(fitted),
    )
    return scatter_sections(scatter, pca, terms)


def scatter_sections(scatter: Scatter, pca: Pca, terms: Terms) -> list[Section]:
    """The scatter plot and the histograms, which share their data. Scores are plotted in standard deviations."""
    scores = scatter.scores[:, :SCORE_AXES].T
    values = {
        "terms": terms,
        "shares": pca.shares[: len(scores)],
        "columns": [name for name, _ in scatter.columns],
        "shown": len(scatter.ids),
        "total": scatter.total,
    }
    data = {
        "ids": list(scatter.ids),
        "scores": (scores / np.sqrt(pca.variances[: len(scores), None])).round(3).tolist(),
        "outliers": scatter.outliers,
        "pairs": scatter.pairs,
        "columns": [{"name": name, "values": cells} for name, cells in scatter.columns],
    }
    first = {"shares": pca.shares[: min(len(scores), HISTOGRAMS)]}
    return [
        Section("scores", "Scores", values | {"paired": bool(scatter.pairs)}, scripts=("groups", "scores"), data=data),
        Section("histograms", "Histograms", values | first, scripts=("groups", "histograms")),
    ]


def _columns(scans: Sequence[SavedScan], statistics: Statistics | None) -> list[tuple[str, list[str]]]:
    """What the scans can be coloured by, with the likeliest choice first."""
    groups = [scan.groups for scan in scans]
    sides = [SIDES[scan.cells["side"]] for scan in scans]
    columns = [("side", sides)] if any(sides) else []
    columns += [(name, [own[name] for own in groups]) for name in groups[0]]
    columns += [("status", [scan.status for scan in scans])]
    if statistics and statistics.clustering:
        numbers = dict(zip(statistics.ids, statistics.clustering.labels.tolist(), strict=True))
        columns += [("cluster found", [f"cluster {numbers[scan.id]}" if scan.id in numbers else "" for scan in scans])]
    return columns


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
