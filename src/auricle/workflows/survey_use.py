"""Using a finished survey: placing new scans in it, and handing one cluster's scans to `fit`."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import nsmallest
from pathlib import Path

import numpy as np

from auricle.batch.runner import Batch, Failure, Progress
from auricle.core import AuricleError, Floats, InputError, Surface
from auricle.impressions.census import Census, lot_of
from auricle.impressions.cleanup import read_impression
from auricle.impressions.examining import laid_surface
from auricle.impressions.intake import take_in
from auricle.impressions.labels import Labels
from auricle.impressions.ledger import open_ledger
from auricle.impressions.placing import cropped, place
from auricle.impressions.reference import Reference
from auricle.impressions.summary import SUMMARY_FILE, SurveySummary, read_summary
from auricle.io.folders import Paths, as_list
from auricle.io.meshes import write_surface
from auricle.io.tables import each_own_row, write_table
from auricle.io.units import require_known_unit
from auricle.model.results import ScanResult, read_scores, readable
from auricle.model.shape_model import ShapeModel
from auricle.stats.neighbours import nearest
from auricle.workflows.file_set import FileSet
from auricle.workflows.survey import require_apart
from auricle.workflows.survey_population import Population, place_population
from auricle.workflows.survey_stages import describe_new, examine_new, frozen_reference
from auricle.workflows.survey_tables import TABLES, write_tables

NEIGHBOURS = 10
MOST_PROJECTED = 20_000  # each has a mesh in the result

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class PlacedScan(ScanResult):
    """`neighbours` are the ids of the survey's nearest scans, with their distances, the nearest first."""

    cluster: int | None = None
    neighbours: dict[str, float] = field(default_factory=dict, repr=False)


def project_on_survey(
    folder: Path,
    scans: Paths,
    out: str | Path | None,
    table: str | Path | None,
    unit: str | None,
    batch: Batch,
) -> Sequence[ScanResult]:
    """Examine new scans exactly as the survey did its own. The survey is unchanged."""
    require_known_unit(unit)
    reference, summary = _finished(folder)
    model, paths, labels = ShapeModel.load(folder), as_list(scans), Labels(table)
    if out is not None:
        require_apart(Path(out), paths)
    files = None if out is None else FileSet(out, "project", (*TABLES, "neighbours.csv", "fitted/**/*.ply"), [table])
    with open_ledger(None) as ledger:
        take_in(ledger, paths, unit)
        if ledger.file_count() > MOST_PROJECTED:
            raise InputError(f"`project` takes up to {MOST_PROJECTED:,} scans at a time; `survey` adds any number")
        labels.match_ids(ledger.files())
        examine_new(ledger, reference, batch)
        labels.weigh(ledger.records())
        describe_new(ledger, reference, model.representation, batch)
        census = Census.of(ledger, labels)
        population = place_population(census, model, summary.sample, summary.clusters)
        known = read_scores(folder / "scores.csv", model.mode_count)
        results = list(_results(census, population, reference.surface, *known))
        if files:
            with files.staged() as stage:
                write_tables(stage, census, population)
                _write_placed(stage, results)
    return results


def extract(
    survey: str | Path,
    out: str | Path,
    *,
    cluster: int | None = None,
    count: int = 200,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Path]:
    """Write up to `count` of a cluster's ok scans, or of all, for `fit`: clean, posed, left, and cut to the region."""
    folder = Path(survey)
    reference, summary = _finished(folder)
    numbers = [each.number for each in summary.clusters]
    if cluster is not None and cluster not in numbers:
        raise InputError(f"{folder} has {len(numbers)} clusters, and no cluster {cluster}")
    if count < 1:
        raise InputError("the count must be at least 1")
    wanted = (row for row in each_own_row(folder / "scans.csv") if row["status"] == "ok")
    ids = nsmallest(count, (row["id"] for row in wanted if not cluster or row["cluster"] == str(cluster)), key=lot_of)
    with open_ledger(folder, write=False) as ledger:
        members = [file for file in map(ledger.file_named, sorted(ids)) if file]
    if not members:
        raise InputError(f"{folder} has no such scan that is ok")
    calls = [(file.path, file.unit or None, reference) for file in members]
    files, written = FileSet(out, "extract", ["**/*.ply"], keep=False), []
    with files.staged() as stage, Batch(workers, None, progress, scheduler) as batch:
        for row, outcome in batch.stream("Cutting out scans", _cut_out, calls, len(calls)):
            if isinstance(outcome, Failure):
                log.warning("%s is left out: %s", members[row].id, outcome.reason)
            else:
                written.append(f"{members[row].id}.ply")
                write_surface(stage / written[-1], outcome)
        if not written:
            raise AuricleError("none of the scans can be read now; if the archive has moved, run `survey` on it again")
    return [Path(out) / name for name in sorted(written)]


def _cut_out(path: Path, unit: str | None, reference: Reference) -> Surface:
    impression = read_impression(path, unit)
    placed = place(impression, reference)
    if isinstance(impression.shape, Surface):
        return cropped(impression, placed, reference)
    return reference.surface.with_vertices(placed.laid)  # a cloud has no triangles of its own


def _finished(folder: Path) -> tuple[Reference, SurveySummary]:
    with open_ledger(folder, write=False) as ledger:
        reference = frozen_reference(ledger)
    summary = read_summary(folder) if (folder / SUMMARY_FILE).is_file() else None
    # A run that made the reference anew may have been stopped before its results replaced the old ones.
    if not (reference and summary and np.array_equal(summary.basis.region.vertices, reference.surface.vertices)):
        raise InputError(f"the survey in {folder} did not finish; the same command resumes it")
    return reference, summary


def _results(
    census: Census, population: Population, region: Surface, ids: Sequence[str], scores: Floats
) -> Iterator[PlacedScan]:
    rows = np.flatnonzero(census.described)
    neighbours = {
        int(row): {ids[index]: length for index, length in zip(indices, lengths.tolist(), strict=True)}
        for row, indices, lengths in zip(rows, *nearest(scores, population.scores[rows], NEIGHBOURS), strict=True)
    }
    for row, each in enumerate(census.standings()):
        result = PlacedScan(each.file.id, each.status, "; ".join(each.reasons), person=census.labels.person(each.file))
        if found := each.found:
            (offsets,) = census.ledger.rows("offsets", [each.file.number])
            fitted = found.transform.inverse().apply(laid_surface(region, offsets))
            result = replace(
                result,
                side=found.side,
                unit=found.unit,
                remarks=found.remarks,
                transform=found.transform,
                fitted=fitted,
            )
        if census.described[row]:
            result = replace(
                result, **population.place_of(row), scores=population.scores[row], neighbours=neighbours[row]
            )
        yield result


def _write_placed(folder: Path, results: Sequence[PlacedScan]) -> None:
    rows = (
        readable([each.id, rank, name, distance])
        for each in results
        for rank, (name, distance) in enumerate(each.neighbours.items(), 1)
    )
    write_table(folder / "neighbours.csv", ("id", "rank", "neighbour", "distance"), rows)
    for each in results:
        if each.fitted:
            write_surface(folder / "fitted" / f"{each.id}.ply", each.fitted)
