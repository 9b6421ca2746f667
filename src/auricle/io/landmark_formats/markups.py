"""3D Slicer's markups, .mrk.json."""

import json
import re
from typing import Any

import numpy as np

from auricle.core import Floats, InputError, Landmarks
from auricle.io.landmark_formats.specimen import Specimen, numbered_by_slicer, own_names
from auricle.io.limits import LARGEST_COORDINATE

SCHEMA = (
    "https://raw.githubusercontent.com/Slicer/Slicer/main/Modules/Loadable/Markups/Resources/Schema/"
    "markups-schema-v1.0.0.json#"
)
TOOLS = ("roi", "plane", "line", "angle")  # markups that measure or crop, and hold no landmarks


def recognises(text: str) -> bool:
    kinds = set(re.findall(r'"type"\s*:\s*"(\w+)"', text.lower()))
    return '"markups"' in text and not (kinds and kinds <= set(TOOLS))


def to_lps(points: Floats, system: str) -> Floats:
    if system.upper() not in ("LPS", "RAS"):
        raise InputError(f"its coordinate system must be LPS or RAS, not {system[:40]!r}")
    return points * (-1, -1, 1) if system.upper() == "RAS" else points


def read(text: str) -> list[Specimen]:
    try:
        markups = [item for item in json.loads(text)["markups"] if item.get("type", "").lower() not in TOOLS]
        parts = [_part(markup) for markup in markups if markup.get("controlPoints")]
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: it is damaged ({error.msg})") from None
    except InputError:
        raise
    except KeyError, TypeError, AttributeError, ValueError, RecursionError:
        raise InputError("it is not laid out as Slicer's markups are") from None
    if not parts:
        return []
    automatic = all(numbered_by_slicer(part.names) for part in parts)
    names = () if automatic else own_names([label for part in parts for label in part.names])
    return [Specimen(np.concatenate([part.points for part in parts]), names, unit=parts[0].unit)]


def write(landmarks: Landmarks) -> str:
    points = [
        {"id": str(number), "label": name, "position": np.nan_to_num(point).tolist()}
        | {"positionStatus": "undefined" if np.isnan(point[0]) else "defined"}
        for number, (name, point) in enumerate(zip(landmarks.names, landmarks.points, strict=True), 1)
    ]
    markup = {"type": "Fiducial", "coordinateSystem": "LPS", "controlPoints": points}
    return json.dumps({"@schema": SCHEMA, "markups": [markup]}, indent=2) + "\n"


def _part(markup: dict[str, Any]) -> Specimen:
    controls = markup["controlPoints"]
    points = np.array([_position(control, number) for number, control in enumerate(controls, 1)])
    labels = tuple(str(control.get("label") or "") for control in controls)
    unit = markup.get("coordinateUnits", "")
    unit = unit[0] if isinstance(unit, list) and unit else unit  # a coded unit starts with its symbol
    return Specimen(to_lps(points, markup.get("coordinateSystem", "LPS")), labels, unit=str(unit))


def _position(control: dict[str, Any], number: int) -> list[float]:
    position = control.get("position")
    if not position or control.get("positionStatus", "defined").lower() in ("undefined", "preview", "missing"):
        return [np.nan] * 3
    try:
        point = [np.nan if value is None else float(value) for value in position] if type(position) is list else []
    except TypeError, ValueError, OverflowError:
        point = []
    if len(point) != 3 or any(abs(value) > LARGEST_COORDINATE for value in point):
        raise InputError(f"the position of control point {number} must be three numbers, not {str(position)[:60]}")
    return point
