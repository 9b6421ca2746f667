"""From all the scans of a survey to the little that its report shows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import Literal

import numpy as np

from auricle.core import Floats, InputError, Transform
from auricle.impressions import summary as kept
from auricle.impressions.census import DUPLICATE, Census, Standing
from auricle.impressions.cleanup import read_impression
from auricle.impressions.ledger import MEASURES, SECTION
from auricle.impressions.reference import Reference
from auricle.impressions.sizing import size_range
from auricle.model.statistics import Cluster
from auricle.report.light_mesh import shown_scan
from auricle.workflows.survey_population import Population

SIZING_SAMPLE = 4000
MEASURED_SAMPLE = 50_000  # which gives a percentile to a hundredth of the spread
LEAST_MEASURED = 5
Kind = tuple[Literal["doubtful", "failed"], str]


def summarise(
    census: Census,
    population: Population,
    sample: kept.Sample,
    clusters: tuple[Cluster, ...],
    reference: Reference,
    descriptor: str,
    tolerance: float,
    seed: int,
) -> kept.SurveySummary:
    kinds: Counter[Kind] = Counter()
    examples: dict[Kind, list[int]] = defaultdict(list)
    for row in np.flatnonzero(~census.sound).tolist():
        for kind in _kinds(census.standing(row)):
            kinds[kind] += 1
            if len(examples[kind]) < kept.MOST_DOUBTFUL:
                examples[kind].append(row)
    outliers = population.outliers[census.sound[population.outliers]]
    ok, (failed, left, right) = int(census.sound.sum()), (int((census.sides == side).sum()) for side in ("", "L", "R"))
    counts = kept.Counts(ok, left + right - ok, failed, left, right, len(census.modelled), len(outliers))
    reasons = tuple(
        kept.Reason(*kind, count, census.ids[examples[kind][0]]) for kind, count in kinds.most_common(kept.MOST_REASONS)
    )
    # One of each kind in turn. A picture of a duplicate would show nothing wrong.
    of_kinds = [rows for (status, text), rows in examples.items() if status == "doubtful" and DUPLICATE not in text]
    doubtful = dict.fromkeys(row for row in chain(*zip_longest(*of_kinds)) if row is not None)

    measures, profile = _canals(census)
    sizes, rule = _sizes(census, reference, tolerance, seed)
    notes = {
        "Too few scans are ok, so the doubtful ones shape the statistics too.": counts.modelled > counts.ok,
        "The scans have no canal to measure, or too few of them do.": not measures,
        f"The canals' percentiles are those of {MEASURED_SAMPLE:,} scans.": counts.modelled > MEASURED_SAMPLE,
        "There are too few scans to work out sizes and test them.": not sizes,
        "There are too few people to look for clusters.": not clusters,
    }
    return kept.SurveySummary(
        counts,
        kept.Basis(reference.surface, reference.share, reference.sample_size, reference.hand_statement, descriptor),
        *(sample, reasons, clusters, measures, profile, sizes, rule),
        tuple(islice(_shown(census, population, list(doubtful)), kept.MOST_DOUBTFUL)),
        tuple(_shown(census, population, outliers[: kept.MOST_OUTLIERS].tolist())),
        tuple(note for note, applies in notes.items() if applies),
    )


def _kinds(standing: Standing) -> Iterator[Kind]:
    for reason in standing.reasons:
        text = f"{DUPLICATE}another scan" if reason.startswith(DUPLICATE) else _in_general(reason)
        yield "doubtful" if standing.found else "failed", text


def _in_general(reason: str) -> str:
    """Without the figures that differ from scan to scan, nor the clause that gives them."""
    return re.sub(r"-?\d([\d.,e+-]*\d)?", "…", re.sub(r"(: [^:]*| \([^(]*)\d[^:]*$", "", reason))


def _shown(census: Census, population: Population, rows: Sequence[int]) -> Iterator[kept.ShownScan]:
    for row in rows:
        file, found, reasons = census.standing(row)
        assert found is not None
        with suppress(InputError):  # it was examined in an earlier run, and cannot be reached now
            impression = read_impression(file.path, found.unit)
            transform = found.transform @ Transform.of(1 / impression.mm_per_unit)
            ratio = population.distances[row] / np.sqrt(population.model.pca.total_variance)
            reason = "; ".join(reasons) or f"{ratio:.1f} times the usual distance from the mean"
            yield shown_scan(file.id, reason, impression.shape, transform)


def _canals(census: Census) -> tuple[tuple[kept.Measure, ...], kept.Profile | None]:
    numbers = census.numbers[census.drawn(census.modelled, MEASURED_SAMPLE)]
    canals = [(each.measures, each.sections) for each in map(census.ledger.record_of, numbers) if len(each.sections)]
    if len(canals) < LEAST_MEASURED:
        return (), None
    columns = dict(zip(MEASURES, np.array([measures for measures, _ in canals]).T, strict=True))
    known = {
        name: values[np.isfinite(values)] for name, values in columns.items() if name[-2:] not in ("_x", "_y", "_z")
    }
    measures = tuple(
        kept.Measure(name, len(values), _percentiles(values))
        for name, values in known.items()
        if len(values) >= LEAST_MEASURED
    )
    sections = dict(zip(SECTION, np.concatenate([sections for _, sections in canals]).T, strict=True))
    positions, counts = np.unique(sections["position"], return_counts=True)
    positions, counts = positions[counts >= LEAST_MEASURED], counts[counts >= LEAST_MEASURED]
    along = (
        np.column_stack([_percentiles(sections[name][sections["position"] == position]) for position in positions])
        for name in ("area", "major", "minor")
    )
    return measures, kept.Profile(positions, counts, *along)


def _percentiles(values: Floats) -> Floats:
    return np.percentile(values, kept.PERCENTILES)


def _sizes(
    census: Census, reference: Reference, tolerance: float, seed: int
) -> tuple[tuple[kept.SizeSet, ...], kept.SizingRule | None]:
    rows, region = census.drawn(census.modelled, SIZING_SAMPLE), reference.surface
    laid = census.offsets(rows).reshape(len(rows), -1, 3) + region.vertices.astype(np.float32)
    sizing = size_range(laid, region, census.people.among(rows), tolerance=tolerance, seed=seed)
    if sizing is None:
        return (), None
    shares = zip(sizing.counts.tolist(), sizing.shares.tolist(), strict=True)
    sets = tuple(kept.SizeSet(share, sizing.shapes(count), sizing.size_shares(count)) for count, share in shares)
    return sets, kept.SizingRule(tolerance, sizing.statement)
