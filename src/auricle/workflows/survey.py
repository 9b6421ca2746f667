"""What shapes an archive of ear impressions holds, and which sizes to make."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from auricle.batch.runner import Batch, Progress
from auricle.core import InputError
from auricle.impressions.census import Census
from auricle.impressions.intake import take_in
from auricle.impressions.labels import Labels
from auricle.impressions.ledger import open_ledger
from auricle.impressions.reference import require_share
from auricle.impressions.summary import PERCENTILES, SUMMARY_FILE, SurveySummary
from auricle.io.folders import Paths, as_list, is_output
from auricle.io.meshes import SHAPE_SUFFIXES, write_surface
from auricle.io.scans import each_candidate
from auricle.io.tables import write_table
from auricle.io.units import require_known_unit
from auricle.mesh.closing import closed
from auricle.model.results import readable, write_modes
from auricle.model.shape_model import MODEL_FILE, ShapeModel
from auricle.report.survey_report import write_survey_report
from auricle.workflows.describe import OF_SURFACES, method_of
from auricle.workflows.file_set import FileSet
from auricle.workflows.statistics_files import write_clusters
from auricle.workflows.survey_population import model_population
from auricle.workflows.survey_stages import describe_new, examine_new, follow_labels, settle_reference, settle_space
from auricle.workflows.survey_summary import summarise
from auricle.workflows.survey_tables import TABLES, write_tables

OUTPUTS = (
    *(*TABLES, MODEL_FILE, SUMMARY_FILE, "modes.csv", "percentiles.csv", "sizes.csv", "reference.ply", "report.html"),
    *("clusters/mean_[0-9]*.ply", "clusters/model_[0-9]*.npz", "clusters/summary.csv", "clusters/modes.csv"),
    "sizes/size_[0-9]*_of_[0-9]*.stl",
)


@dataclass(frozen=True)
class Survey:
    """The rows of single scans are in the folder's tables, and not in memory."""

    model: ShapeModel[Any]
    summary: SurveySummary


def survey(
    scans: Paths,
    out: str | Path,
    *,
    descriptor: str = "surface",
    clusters: int | None = None,
    table: str | Path | None = None,
    unit: str | None = None,
    share: float | None = None,
    tolerance: float = 1.0,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Survey:
    """Clean, pose, measure, describe and cluster every mesh or cloud, and write the results and a report to `out`.

    Scans that `out` knows already are not examined again. The first run freezes the reference, and the region that
    `share` of the scans cover (0.95). An ear fits a size that lies within `tolerance` mm of it. `table` may give the
    `side` and `person` of any of the scans.
    """
    method_of(descriptor, OF_SURFACES)
    require_known_unit(unit)
    if share is not None:
        require_share(share)
    if not 0 < tolerance < math.inf or (clusters is not None and clusters < 1):
        raise InputError("the tolerance and the number of clusters must be above 0")
    folder, paths, labels = Path(out), as_list(scans), Labels(table)
    require_apart(folder, paths)
    files = FileSet(folder, "survey", OUTPUTS, [table], keep=False)
    with open_ledger(folder) as ledger:
        with Batch(workers, None, progress, scheduler) as batch:
            take_in(ledger, paths, unit)
            labels.match_ids(ledger.files())
            reference = settle_reference(ledger, labels, unit, share, batch)
            examine_new(ledger, reference, batch)
            reference = follow_labels(ledger, labels, reference)
            space = settle_space(ledger, labels, reference, descriptor)
            describe_new(ledger, reference, space, batch)
        census = Census.of(ledger, labels)
        laid = reference if descriptor == "surface" else None  # the others were chosen for what they weigh
        population, sample, found = model_population(census, space, clusters, seed, laid)
        summary = summarise(census, population, sample, found, reference, descriptor, tolerance, seed)
        with files.staged() as stage:
            write_tables(stage, census, population)
            _write_findings(stage, population.model, summary)
            write_survey_report(stage)
    return Survey(population.model, summary)


def require_apart(folder: Path, paths: list[Path]) -> None:
    """A search skips a sub-folder that holds results, and would take those at its top for scans."""
    place = folder.resolve()
    for searched in (path.resolve() for path in paths if path.is_dir()):
        within = place.is_relative_to(searched) and place.is_dir() and not is_output(place)
        if place == searched or (within and any(each_candidate(place, SHAPE_SUFFIXES))):
            raise InputError(f"{folder} is searched for scans; choose another output folder")


def _write_findings(folder: Path, model: ShapeModel[Any], summary: SurveySummary) -> None:
    region = summary.basis.region
    model.save(folder / MODEL_FILE)
    summary.save(folder / SUMMARY_FILE)
    write_modes(folder, model)
    write_surface(folder / "reference.ply", region)
    write_clusters(folder / "clusters", model, summary.clusters)

    rows = [[each.name, None, each.count, *each.percentiles.tolist()] for each in summary.measures]
    if profile := summary.profile:
        for name, values in (("area", profile.areas), ("major", profile.major), ("minor", profile.minor)):
            places = zip(profile.positions.tolist(), profile.counts.tolist(), values.T.tolist(), strict=True)
            rows += [[name, position, count, *own] for position, count, own in places]
    columns = ("measure", "position", "count", *(f"p{percentile}" for percentile in PERCENTILES))
    write_table(folder / "percentiles.csv", columns, map(readable, rows))

    sizes = []
    for each in summary.sizes:
        for size, (vertices, share) in enumerate(zip(each.shapes, each.shares.tolist(), strict=True), 1):
            name = f"sizes/size_{size}_of_{len(each.shapes)}.stl"
            write_surface(folder / name, closed(region.with_vertices(vertices)))
            sizes.append(readable([len(each.shapes), each.share, size, share, name]))
    write_table(folder / "sizes.csv", ("sizes", "share_fitted", "size", "share", "file"), sizes)
