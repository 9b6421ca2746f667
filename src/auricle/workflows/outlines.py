"""A shape model from closed outlines: pose, descriptor, principal components and statistics."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from auricle.align.placement import Placement
from auricle.anatomy.names import side_in_name
from auricle.core import Floats, InputError, Outline
from auricle.descriptors.contours_pose import family_guides, pose_outlines, procrustes_outline
from auricle.io.folders import Paths, as_list
from auricle.io.outlines import Reading, outline_files, read_each_outline, read_outlines, write_outline_table
from auricle.model.shape_model import ShapeModel
from auricle.model.statistics import Statistics
from auricle.stats.validation import Validation, validate
from auricle.workflows.describe import OF_OUTLINES, encode_each, method_of, space_for
from auricle.workflows.landmarks_folder import ALIGNED, specimen_files, write_analysis
from auricle.workflows.landmarks_specimens import Specimen
from auricle.workflows.outlines_specimens import hand_for, of_one_hand, outline_specimens
from auricle.workflows.shapes import Model, opened
from auricle.workflows.statistics import analyse
from auricle.workflows.terms import columns_of

Outlines = Paths | Mapping[str, Outline]


@dataclass(frozen=True)
class OutlineAnalysis:
    """`specimens` are in the order of their files. `aligned` and `vectors` hold those that did not fail."""

    model: ShapeModel[Outline]
    specimens: list[Specimen]
    aligned: dict[str, Outline]
    vectors: Floats
    validation: list[Validation]
    statistics: Statistics


def outlines(
    paths: Outlines,
    out: str | Path | None = None,
    *,
    table: str | Path | None = None,
    descriptor: str = "contour",
    order: int | None = None,
    scale: bool = True,
    clusters: int | None = None,
    seed: int = 0,
) -> OutlineAnalysis:
    """Lay outlines on their mean, describe them, find principal components and clusters, and test the table's columns.

    `paths` are files and folders, or what `read_outlines` gave. `descriptor` is "contour", "zernike" or "solid". With
    `out`, the results and the report are written there.
    """
    method_of(descriptor, OF_OUTLINES)
    if isinstance(paths, Mapping):
        readings, given = {name: Reading(outline) for name, outline in _checked(paths).items()}, []
    else:
        readings, given = read_each_outline(paths), as_list(paths)
    specimens, files = outline_specimens(readings, table), None
    if out is not None:
        files = specimen_files(Path(out), "outlines", given, outline_files(given) if given else [], table)
    usable, sided = of_one_hand([specimen for specimen in specimens if not specimen.fault])

    shapes = [Outline(specimen.landmarks.points) for specimen in usable]
    template = procrustes_outline(shapes, scale=scale)
    # The model keeps what these are laid on, so that new outlines land as they did.
    frame: dict[str, Any] = {"template": template, "guides": family_guides(shapes, template)}
    posed = pose_outlines(shapes, **frame, scale=scale)
    aligned = {specimen.id: each.outline for specimen, each in zip(usable, posed, strict=True)}
    space = replace(space_for(descriptor, list(aligned.values()), order), **frame)
    vectors = encode_each(space, aligned)
    model = ShapeModel.of(space, vectors, Placement("similarity" if scale else "rigid", sided))

    sizes, people = np.array([each.size for each in posed]), [specimen.person for specimen in usable]
    measured = {specimen.id: specimen for specimen in _measured(usable, model, vectors, sizes)}
    specimens = [measured.get(specimen.id, specimen) for specimen in specimens]
    columns = columns_of([specimen.groups for specimen in usable], [specimen.side for specimen in usable])
    statistics = analyse(model, vectors, list(aligned), people, columns, sizes, clusters=clusters, seed=seed)
    validation = validate(vectors, space.metric, space.points, people, seed)
    if files:
        from auricle.report.outline_report import write_outline_report  # scoring new outlines does without it

        with files.staged() as stage:
            write_analysis(stage, model, specimens, validation, statistics)
            write_outline_table(stage / ALIGNED["outlines"], aligned)
            write_outline_report(stage)
    return OutlineAnalysis(model, specimens, aligned, vectors, validation, statistics)


def outline_scores(model: Model, paths: Outlines) -> dict[str, Floats]:
    """The scores of new outlines in any pose, which are laid on the model's template as its own were."""
    model = opened(model)
    vectors = outline_vectors(model, paths)
    scores = model.pca.scores(np.array(list(vectors.values())), model.representation.metric)
    return dict(zip(vectors, scores, strict=True))


def outline_vectors(model: Model, paths: Outlines) -> dict[str, Floats]:
    """As `outline_scores`, but the whole vectors, with what no mode describes."""
    model = opened(model)
    if not isinstance(model.template, Outline):
        raise InputError("this model is not one of outlines; `auricle outlines` makes one")
    given = _checked(paths) if isinstance(paths, Mapping) else read_outlines(paths)
    shapes = list(given.values())
    if model.placement.mirror:
        shapes = [hand_for(outline, side_in_name(name), model.template) for name, outline in given.items()]
    guides = model.representation.guides  # type: ignore[attr-defined]
    posed = pose_outlines(shapes, model.template, guides, scale=model.placement.group == "similarity")
    aligned = {name: each.outline for name, each in zip(given, posed, strict=True)}
    return dict(zip(given, encode_each(model.representation, aligned), strict=True))


def _checked(given: Mapping[str, Outline]) -> Mapping[str, Outline]:
    if not given:
        raise InputError("there are no outlines")
    for name, outline in given.items():
        if not isinstance(outline, Outline):
            raise InputError(f"{name} must be an Outline, not {type(outline).__name__}")
    return given


def _measured(specimens: list[Specimen], model: ShapeModel[Any], vectors: Floats, sizes: Floats) -> list[Specimen]:
    metric = model.representation.metric
    scores, distances = model.pca.scores(vectors, metric), model.pca.distances(vectors, metric).tolist()
    return [
        replace(specimen, size=size, distance=distance, outlier=bool(distance > model.outlier_distance), scores=own)
        for specimen, size, distance, own in zip(specimens, sizes.tolist(), distances, scores, strict=True)
    ]
