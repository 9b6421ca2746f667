"""The shapes of a model that are most like a given one."""

from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from auricle.core import Floats, InputError, Ints, Outline
from auricle.model.results import read_scores
from auricle.model.shape_model import MODEL_FILE, ShapeModel
from auricle.stats.blocks import spans
from auricle.stats.neighbours import nearest, nearest_in_blocks

MOST_SEARCHED = 5000  # ids, for one that is spelt nearly as the query


class Neighbour(NamedTuple):
    id: str
    distance: float


def similar(
    model: str | Path, query: str | Path, *, count: int = 5, any_pose: bool = False
) -> dict[str, list[Neighbour]]:
    """For the query, by its id, the `count` nearest shapes in the model's folder, nearest first.

    `query` is an id in `scores.csv`, which is left out of its own list; or for a model of outlines, a file or folder of
    them, each of which gets a list. With `any_pose`, a Zernike model compares magnitudes, which turning leaves alone.
    """
    if count < 1:
        raise InputError("the count must be at least 1")
    folder = Path(model) if Path(model).is_dir() else Path(model).parent
    opened = ShapeModel.load(model)
    if not Path(model).is_dir() and Path(model).name != MODEL_FILE:
        raise InputError(f"{model} has no scores of its own; give the folder that holds {MODEL_FILE} and scores.csv")
    invariants = getattr(opened.representation, "invariants", None)
    if any_pose and invariants is None:
        raise InputError(f"{model} has no magnitudes to compare in any pose; they need the descriptor 'zernike'")
    ids, scores = read_scores(folder / "scores.csv", opened.mode_count)

    own = ids.index(str(query)) if str(query) in ids else None
    if own is None:
        names, vectors = _new_vectors(opened, query, ids, folder)
        queries = opened.pca.scores(vectors, opened.representation.metric)
    else:
        names, queries = [str(query)], scores[[own]]
        vectors = opened.pca.rebuild(queries)
    if any_pose and invariants:
        indices, distances = _nearest_magnitudes(opened, invariants, scores, vectors, count + 1)
    else:
        indices, distances = nearest(scores, queries, count + 1)
    return {
        name: [Neighbour(ids[row], length) for row, length in zip(rows, lengths, strict=True) if row != own][:count]
        for name, rows, lengths in zip(names, indices.tolist(), distances.tolist(), strict=True)
    }


def _new_vectors(model: ShapeModel[Any], query: str | Path, ids: list[str], folder: Path) -> tuple[list[str], Floats]:
    of_outlines = isinstance(model.template, Outline)
    if not str(query) or not Path(query).exists():
        close = get_close_matches(str(query), ids[:MOST_SEARCHED], 1, 0.8)
        nor = ", nor is it a file" if of_outlines else ""
        hint = f"did you mean {close[0]!r}?" if close else f"its first is {ids[0]!r}"
        raise InputError(f"{str(query)!r} is no id in {folder / 'scores.csv'}{nor}; {hint}")
    if not of_outlines:
        raise InputError(
            f"{query} is a file, which only a model of outlines takes; give an id from {folder / 'scores.csv'}, "
            "or place a new scan with `auricle project`"
        )
    from auricle.workflows.outlines import outline_vectors  # an id does without all that this loads

    vectors = outline_vectors(model, query)
    return list(vectors), np.array(list(vectors.values()))


def _nearest_magnitudes(
    model: ShapeModel[Any], invariants: Callable[[Floats], Floats], scores: Floats, vectors: Floats, count: int
) -> tuple[Ints, Floats]:
    blocks = (invariants(model.pca.rebuild(scores[span])) for span in spans(len(scores), model.representation.size))
    return nearest_in_blocks(blocks, invariants(vectors), count)
