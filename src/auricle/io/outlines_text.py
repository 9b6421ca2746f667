"""The outlines in tables and TPS files. The files' syntax is that of landmarks."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from auricle.core import Floats, InputError
from auricle.io.landmark_formats import numbers, table, tps
from auricle.io.landmark_formats.specimen import Specimen
from auricle.io.limits import MOST_LANDMARKS

WIDEST_JOIN = 0.1  # between two curves, of the length of them all


@dataclass(frozen=True)
class Tracing(Specimen):
    """The points of one outline in their order, or the `fault` that left it with none."""

    fault: str = ""
    doubts: tuple[str, ...] = ()
    image: str = ""  # the name of the file that it was traced from


def table_tracings(text: str) -> list[Tracing]:
    if not table.recognises(text):
        raise InputError("no columns are named as coordinates: use x,y or id,x,y")
    return [_tracing(partial(_in_order, each), each.id, each.line) for each in table.read(text)]


def tps_tracings(text: str) -> list[Tracing]:
    records = tps.read_records(text)
    return [
        _tracing(partial(_of_record, record), name, record.landmarks.line, record.unit, record.image)
        for record, name in zip(records, tps.record_ids(records), strict=True)
    ]


def _tracing(points_of: Callable[[], Floats], name: str, line: int, unit: str = "", image: str = "") -> Tracing:
    try:
        return Tracing(points_of(), (), name, line, unit, image=image)
    except InputError as error:
        return Tracing(np.empty((0, 2)), (), name, line, fault=str(error), image=image)


def _in_order(specimen: Specimen) -> Floats:
    """Points that are numbered follow their numbers, since a spreadsheet's rows may have been sorted."""
    counted = [found for name in specimen.names if (found := re.fullmatch(r"(\D*?)(-?\d+)([.,]0+)?", name))]
    if len(counted) < len(specimen.points) or len({found[1] for found in counted}) > 1:
        return _plane_points(specimen.points)
    places = [abs(int(found[2])) if found[1] else int(found[2]) for found in counted]
    return _plane_points(specimen.points[np.argsort(places, kind="stable")])


def _plane_points(points: Floats) -> Floats:
    """Without the empty cells that pad a short outline, or a z that never changes."""
    empty = np.isnan(points[:, :2])
    count, missing = int((~empty).any(axis=1).sum()), empty[:, 0] | empty[:, 1]
    if missing[:count].any():
        raise InputError(f"its point {missing.argmax() + 1} is missing a coordinate; fill it in, or remove the point")
    if count > MOST_LANDMARKS:
        raise InputError(f"it has more than {MOST_LANDMARKS:,} points")
    if len(np.unique(points[:count, 2:])) > 1:
        raise InputError("its points have a third coordinate that varies, and an outline has only x and y")
    return points[:count, :2]


def _of_record(record: tps.Record) -> Floats:
    """Its outline; or else its curves, joined; or else its landmarks."""
    if record.coded:
        raise InputError(f"its outline is stored as {record.coded}; save it as x, y coordinates")
    if len(record.outlines) > 1:
        raise InputError(f"it has {len(record.outlines)} outlines; give each an LM= of its own")
    pieces = record.pieces(record.outlines or record.curves or [record.landmarks])
    # Among other negative coordinates, -1 -1 is a place and not the mark of a missing point.
    if not any(((piece < 0) & (piece != -1).any(axis=1, keepdims=True)).any() for piece in pieces):
        pieces = [numbers.without_codes(piece, [-1]) for piece in pieces]
    curves = [_plane_points(piece) for piece in pieces if len(piece)]
    if not curves or not all(map(len, curves)):
        raise InputError("it has no points")
    return _joined(curves) * (record.scale or 1)


def _joined(curves: list[Floats]) -> Floats:
    """Each curve is followed by the one with the nearest end, whichever way that was drawn."""
    widest = WIDEST_JOIN * sum(np.linalg.norm(np.diff(curve, axis=0), axis=1).sum() for curve in curves)
    chain, rest = [curves[0]], curves[1:]
    while rest:
        gaps = np.linalg.norm(np.array([curve[[0, -1]] for curve in rest]) - chain[-1][-1], axis=2)
        nearest, backwards = divmod(int(gaps.argmin()), 2)
        if gaps.min() > min(widest, np.linalg.norm(chain[-1][-1] - chain[0][0])):
            raise InputError(f"its {len(curves)} curves do not join end to end into one outline")
        chain.append(rest.pop(nearest)[:: -1 if backwards else 1])
    return np.concatenate(chain)
