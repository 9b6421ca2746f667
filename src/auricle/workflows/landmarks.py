"""A shape model from landmarks alone: generalised Procrustes analysis, principal components and statistics."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from auricle.align.generalised import Superimposition, procrustes
from auricle.align.handedness import hands
from auricle.align.missing import estimate_missing, placed_mean
from auricle.align.placement import Placement
from auricle.core import Floats, InputError, Landmarks
from auricle.io.folders import Paths, as_list
from auricle.io.landmarks import landmark_files, read_landmarks, write_landmark_table
from auricle.model.landmark_space import LandmarkSpace, points_like, require_shape
from auricle.model.results import ScanResult
from auricle.model.shape_model import ShapeModel
from auricle.model.statistics import Statistics
from auricle.report.landmark_report import write_landmark_report
from auricle.stats.swaps import likely_swaps
from auricle.stats.validation import Validation, validate
from auricle.workflows.landmarks_folder import ALIGNED, specimen_files, write_analysis
from auricle.workflows.landmarks_specimens import Specimen, alone, list_specimens, of_one_hand, screened, stacked
from auricle.workflows.statistics import analyse
from auricle.workflows.terms import columns_of

Reference = str | Path | Landmarks

log = logging.getLogger("auricle")


@dataclass(frozen=True)
class LandmarkAnalysis:
    """`specimens` are in the order of their files. `procrustes` has a row for each of those that did not fail."""

    model: ShapeModel[Landmarks]
    specimens: list[Specimen]
    procrustes: Superimposition
    validation: list[Validation]
    statistics: Statistics


def landmarks(
    paths: Paths | Mapping[str, Landmarks],
    out: str | Path | None = None,
    *,
    table: str | Path | None = None,
    scale: bool = True,
    reflect: bool = False,
    reference: Reference | None = None,
    clusters: int | None = None,
    seed: int = 0,
) -> LandmarkAnalysis:
    """Superimpose specimens, find the principal components of their tangent coordinates, and test the table's columns.

    `paths` are files and folders, or what `read_landmarks` gave. A `reference` takes the mean's place as the shape on
    which specimens are laid: a specimen's id, a file of one specimen, or landmarks. With `out`, the results and the
    report are written there.
    """
    given = _alike(paths) if isinstance(paths, Mapping) else read_landmarks(paths)
    named, files = [] if isinstance(paths, Mapping) else as_list(paths), None
    if out is not None:
        files = specimen_files(Path(out), "landmarks", named, landmark_files(named) if named else [], table, reference)
    specimens = screened(list_specimens(given, table))
    usable = [specimen for specimen in specimens if not specimen.fault]
    usable = usable if reflect else of_one_hand(usable)
    guide = placed_mean(stacked(usable), reflect)
    points = estimate_missing(stacked(usable), guide, reflect)
    usable = [
        replace(each, landmarks=each.landmarks.with_points(own)) for each, own in zip(usable, points, strict=True)
    ]

    pole = None if reference is None else _pole(reference, specimens, usable, guide, reflect)
    fit = procrustes(points, scale=scale, reflect=reflect, reference=pole)
    if not fit.converged:
        log.warning("the mean shape did not settle; the specimens may be too unlike, or numbered differently")
    sided = any(specimen.mirrored for specimen in usable)
    space = LandmarkSpace(usable[0].landmarks.with_points(fit.mean), fit.pole, guide, scale, reflect, sided)
    vectors = space.vectors(fit)
    model = ShapeModel.of(space, vectors, Placement("similarity" if scale else "rigid", sided))

    measured = {specimen.id: specimen for specimen in _measured(usable, fit, model, vectors, scale)}
    specimens = [measured.get(specimen.id, specimen) for specimen in specimens]
    people = [specimen.person for specimen in usable]
    columns = columns_of([specimen.groups for specimen in usable], [specimen.side for specimen in usable])
    statistics = analyse(model, vectors, list(measured), people, columns, fit.sizes, clusters=clusters, seed=seed)
    validation = validate(vectors, space.metric, space.points, people, seed)
    if files:
        with files.staged() as stage:
            write_analysis(stage, model, specimens, validation, statistics)
            aligned = dict(zip(measured, map(model.template.with_points, fit.aligned), strict=True))
            write_landmark_table(stage / ALIGNED["landmarks"], aligned)
            write_landmark_report(stage)
    return LandmarkAnalysis(model, specimens, fit, validation, statistics)


def place_specimens(model: ShapeModel[Landmarks], paths: Paths | Mapping[str, Landmarks]) -> list[ScanResult]:
    """The scores of new specimens in any pose. No specimen affects another, and one that is faulty fails alone."""
    space, results = model.representation, []
    assert isinstance(space, LandmarkSpace)
    for name, own in (paths if isinstance(paths, Mapping) else read_landmarks(paths)).items():
        try:
            specimen = alone(Specimen(name, model.template.with_points(points_like(model.template, own))))
            vector = space.encode(specimen.landmarks)[None]
        except InputError as error:
            results.append(ScanResult(name, "failed", str(error)))
            continue
        if not (space.sided or space.reflect) and hands(stacked([specimen]), space.placed_mean)[0] < 0:
            specimen = specimen.doubted("it looks mirrored; check its side and its numbering")
        distance = float(model.pca.distances(vector, space.metric)[0])
        if outlier := distance > model.outlier_distance:
            specimen = specimen.doubted("it lies far from the model's specimens")
        (scores,) = model.pca.scores(vector, space.metric)
        results.append(
            ScanResult(name, specimen.status, specimen.reason, distance=distance, outlier=outlier, scores=scores)
        )
    if not results:
        raise InputError("there are no specimens")
    return results


def _alike(specimens: Mapping[str, Landmarks]) -> dict[str, Landmarks]:
    """With the first one's names, in its order."""
    if not specimens:
        raise InputError("there are no specimens")
    first, alike = next(iter(specimens.values())), {}
    for name, own in specimens.items():
        try:
            alike[name] = first.with_points(points_like(first, own))
            if len(own.names) != len(first.names):
                raise InputError(f"it has {len(own.names)} landmarks, and the first specimen has {len(first.names)}")
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return alike


def _pole(
    reference: Reference, specimens: Sequence[Specimen], usable: Sequence[Specimen], guide: Floats, reflect: bool
) -> Floats:
    """The reference's points. One that is no specimen is matched to them by name, and completed as they are."""
    for specimen in (*usable, *specimens):
        if specimen.id == reference:
            if specimen.fault:
                raise InputError(f"{specimen.id} cannot be the reference: {specimen.fault}")
            return specimen.landmarks.points
    if not isinstance(reference, Landmarks):
        if not Path(reference).is_file():
            raise InputError(f"the reference {str(reference)!r} is neither a specimen's id nor a file")
        found = list(read_landmarks(reference).values())
        if len(found) != 1:
            raise InputError(f"{reference} holds {len(found)} specimens, and a reference is one")
        reference = found[0]
    try:
        points = points_like(usable[0].landmarks, reference)[None]
        require_shape(points[0])
        if not reflect and hands(points, guide)[0] < 0:
            raise InputError("it looks like a mirror image of the specimens; mirror it, or allow --reflect")
        return estimate_missing(points, guide, reflect)[0]
    except InputError as error:
        raise InputError(f"the reference cannot be used: {error}") from None


def _measured(
    specimens: Sequence[Specimen], fit: Superimposition, model: ShapeModel[Landmarks], vectors: Floats, scale: bool
) -> list[Specimen]:
    metric, names = model.representation.metric, model.template.names
    scores, lengths = model.pca.scores(vectors, metric), model.pca.distances(vectors, metric)
    measured = []
    for row, (specimen, swaps) in enumerate(zip(specimens, likely_swaps(fit.aligned), strict=True)):
        specimen = specimen.doubted(*(f"landmarks {names[a]} and {names[b]} look swapped" for a, b in swaps))
        measured.append(
            replace(
                specimen.remarked("mirrored to fit") if fit.reflected[row] else specimen,
                size=float(fit.sizes[row]),
                distance=float((fit.distances if scale else lengths)[row]),
                outlier=bool(lengths[row] > model.outlier_distance),
                scores=scores[row],
            )
        )
    return measured
